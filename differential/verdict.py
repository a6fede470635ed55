"""The classes of outcome, from the closest agreement to none."""

from enum import Enum


class Verdict(Enum):
    # An output that neither gives, such as a prediction for a new level, is no disagreement.
    NEITHER = "Neither gives this output"
    IDENTICAL = "Identical text"
    NOISE = "Rounding noise"
    OPTIMISER = "Rounding noise: where the optimiser stopped"
    EXACT = "Rounding noise: an exact fit"
    BOTH_REFUSE = "Both refuse the model"
    NOT_ESTIMABLE = "Documented: prediction not estimable"
    NOT_NESTED = "Documented: pair not nested, or of one size"
    OTHER_ROWS = "Documented: pair on different rows"
    REML = "Documented: REML pair refitted by ML"
    ZERO_WEIGHTS = "Documented: zero weights"
    GAPS = "Documented: gaps kept in a series"
    NO_NULL = "Documented: null model out of range"
    R_CAPS = "Documented: R caps the deviance"
    R_DROPS = "Documented: R drops a column with a huge offset"
    R_SUBMODEL = "Documented: R fails or stops short on a submodel"
    R_SHORT = "Documented: R stops short of the maximum"
    R_FAILS = "Documented: R gives an error"
    NO_MAXIMUM = "Documented: gls likelihood without a maximum"
    POISSON = "Documented: theta is infinite"
    BOUNDARY = "Documented: maximum on the boundary"
    SEPARATION = "Documented: separation"
    UNEXPLAINED = "Unexplained"


def furthest(*verdicts: Verdict) -> Verdict:
    """The one that is furthest from agreement."""
    return max(verdicts, key=list(Verdict).index)
