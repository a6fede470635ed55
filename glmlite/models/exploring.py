"""Not written yet."""


class Exploring:
    pass
