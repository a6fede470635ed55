"""Whether one output is the same in both programs, and how nearly."""

import re

import numpy as np

from differential.case import NUMBERS, Case, Record
from differential.closeness import close, lines_of, same_words, without_iterations, words_only
from differential.verdict import Verdict
from glmlite.arrays import Floats

ROUNDING = 1e-6
# An iterative fit stops when its likelihood is settled, with fewer digits in the estimates.
STOPPING = 1e-3
GLS_FLOOR = 1e-4  # for correlations, exponents and statistics that happen to be near zero
# MASS takes the standard error of theta one step before its last, which may be 1e-4 away.
THETA_STEP = 5e-4
_THETA_ERROR = re.compile(r"Std\. Err\.:.*")
_COEFFICIENTS = re.compile(r"Coefficients:.*?(?=\n\n)", flags=re.DOTALL)
_LIKELIHOOD_TABLE = re.compile(r"\n\n +Model +df +AIC.*", flags=re.DOTALL)


def r_part(key: str, case: Case, ours: Record) -> str:
    """Our printout, without the table of likelihoods that we add below R's comparisons."""
    added = key == "pair" and case.function != "gls"
    return _LIKELIHOOD_TABLE.sub("", ours[key]) if added else ours[key]


def compare(key: str, case: Case, ours: Record, r: Record) -> Verdict | None:
    """The verdict if the two agree."""
    if not ours[key] or not r[key]:
        return None if ours[key] or r[key] else Verdict.NEITHER
    iterative = case.function != "lm"
    if key in NUMBERS:
        pair, scale = (ours.numbers(key), r.numbers(key)), _scale(key, ours)
        if close(*pair, ROUNDING * scale):
            return Verdict.IDENTICAL
        return Verdict.OPTIMISER if iterative and close(*pair, STOPPING * scale) else None
    text = r_part(key, case, ours)
    if lines_of(text) == lines_of(r[key]):
        return Verdict.IDENTICAL
    if same_words(text, r[key], ROUNDING):
        return Verdict.NOISE
    if not iterative:
        return None
    texts = [without_iterations(each) for each in (text, r[key])]
    if key in ("print", "summary") and all(compare(k, case, ours, r) for k in ("coef", "se")):
        # An estimate near zero agrees in standard errors, which its digits cannot show.
        texts = [_COEFFICIENTS.sub(lambda m: " ".join(words_only(m[0])), each) for each in texts]
    errors = [match[0] for each in texts if (match := _THETA_ERROR.search(each))]
    if len(errors) == 2 and same_words(errors[0], errors[1], THETA_STEP / ours.number("theta")):
        texts = [_THETA_ERROR.sub("", each) for each in texts]
    floor = GLS_FLOOR if case.function == "gls" else 0
    return Verdict.OPTIMISER if same_words(texts[0], texts[1], STOPPING, floor) else None


def _scale(key: str, ours: Record) -> Floats:
    size = np.abs(ours.numbers(key))
    if key == "coef":
        return size + np.nan_to_num(ours.numbers("se"))
    if key == "predict":
        return size + float(np.abs(ours.numbers("eta")).mean())
    return np.ones(1) + size / 1e3 if key == "loglik" else size
