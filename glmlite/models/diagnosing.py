"""Not written yet."""


class Diagnosing:
    pass
