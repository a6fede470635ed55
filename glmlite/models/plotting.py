"""Not written yet."""


class Plotting:
    pass
