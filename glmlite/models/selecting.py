"""Not written yet."""


class Selecting:
    pass
