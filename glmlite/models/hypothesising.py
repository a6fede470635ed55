"""Not written yet."""


class Hypothesising:
    pass
