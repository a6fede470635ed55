"""Not written yet."""


class Tidying:
    pass
