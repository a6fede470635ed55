"""The rules that give each output of a case its verdict."""

import re

import numpy as np

from differential import audit
from differential.agreement import compare, r_part
from differential.case import NUMBERS, PRINTOUTS, Case, Record
from differential.closeness import close, without_call, words_only
from differential.verdict import Verdict, furthest

_GAVE_UP = re.compile("did not converge|limit reached|stopped at boundary")
_ROUNDED_OFF = "numerically 0 or 1"
_CORRELATION = re.compile(r"Correlation Structure:.*\n.*\n.*\n.*\n")


def judge(case: Case, ours: Record, r: Record) -> dict[str, Verdict]:
    """A verdict for each output, or one for the whole fit when there is nothing to compare."""
    if ours["fault"]:
        return {"fault": Verdict.UNEXPLAINED}
    if ours["fit.error"]:
        return {"fit": Verdict.BOTH_REFUSE if r["fit.error"] else Verdict.UNEXPLAINED}
    audited = r.under("gaps.") or r
    objections = audit.objections(ours, audited)
    objections += audit.objections(ours.under("smaller."), audited.under("smaller."))
    if objections:
        return dict.fromkeys(objections, Verdict.UNEXPLAINED)
    return {key: _verdict(key, case, ours, r) for key in (*PRINTOUTS, *NUMBERS)}


def _verdict(key: str, case: Case, ours: Record, r: Record) -> Verdict:
    """Agreement, or else the first documented difference whose conditions hold."""
    if agrees := compare(key, case, ours, r):
        return agrees
    # R must agree once it is given only the rows of positive weight, or is told of the gaps.
    for prefix, verdict in (("positive.", Verdict.ZERO_WEIGHTS), ("gaps.", Verdict.GAPS)):
        if again := r.under(prefix):
            told = [
                Record(record | {key: _CORRELATION.sub("", without_call(record[key]))})
                for record in (ours, again)
            ]
            return furthest(verdict, _verdict(key, case, *told))
    if found := _about_fit(ours, r):
        return found
    same_words = words_only(r_part(key, case, ours)) == words_only(r[key])
    if audit.is_exact(ours) and (key in ("se", "loglik") or (key in PRINTOUTS and same_words)):
        return Verdict.EXACT
    if r.number("referee.no_null") == 1 and _only_null_differs(key, case, ours, r):
        return Verdict.NO_NULL
    if key == "pair":
        return _about_pair(case, ours, r)
    if key == "predict" and _only_inestimable_differ(case, ours, r):
        return Verdict.NOT_ESTIMABLE
    if key in ("print", "summary") and _null_is_short(key, case, ours, r):
        return Verdict.R_SUBMODEL
    if key == "anova" and ours[key] and "computationally singular" in r["anova.error"]:
        return Verdict.R_FAILS
    if key == "anova" and _a_stage_is_short(ours, r):
        return Verdict.R_SUBMODEL
    return Verdict.UNEXPLAINED


def _about_fit(ours: Record, r: Record) -> Verdict | None:
    """Reasons for every output to differ. The audit has confirmed what it could."""
    said, noticeable = ours["fit.warnings"], audit.slack(ours) / 100
    refereed = bool(r["referee.claimed"])
    shortfall = r.number("referee.r") - r.number("referee.claimed")
    gain = 2 * (ours.number("loglik") - r.number("loglik"))
    is_gls, is_no_worse = "correlation" in ours, bool(r["fit.error"]) or gain > -audit.SHORTFALL
    # nlme refuses aliased columns, and with them the column of an interval that `cut` left empty.
    has_dead_column = np.isnan(ours.numbers("coef")).any() or "cut(" in ours["print"]
    is_aliased = "fit is singular" in r["fit.error"] and has_dead_column
    rules = {
        Verdict.SEPARATION: refereed and audit.SEPARATION in said,
        Verdict.BOUNDARY: (refereed and audit.BOUNDARY in said)
        or (is_gls and "boundary of its range" in said and is_no_worse),
        Verdict.POISSON: refereed and audit.POISSON in said,
        Verdict.NO_MAXIMUM: is_gls and audit.NO_MAXIMUM in said and is_no_worse,
        Verdict.R_FAILS: (refereed and bool(r["fit.error"])) or is_aliased,
        Verdict.R_DROPS: r.number("rank") < r.number("referee.rank"),
        Verdict.R_SHORT: shortfall > noticeable
        or (shortfall > 0 and noticeable < 1e-9 and not audit.is_exact(ours) and "stages" in ours)
        or (refereed and bool(_GAVE_UP.search(r["fit.warnings"]))),
        Verdict.R_CAPS: not ours["theta"]
        and _ROUNDED_OFF in r["fit.warnings"]
        and abs(r.number("referee.r") - r.number("deviance")) > noticeable,
    }
    return next((verdict for verdict, holds in rules.items() if holds), None)


def _only_null_differs(key: str, case: Case, ours: Record, r: Record) -> bool:
    """The empty model has no valid means. Either program may give it NaN, Inf or an error."""
    if key == "anova":
        mine, theirs = ours.numbers("stages")[1:], r.numbers("stages")[1:]
        return close(mine, theirs, audit.slack(ours))
    if key == "pair":
        return case.smaller.partition("~ ")[2].partition(" + offset")[0] == "0"
    return key in PRINTOUTS and _agrees_but_for_null(key, case, ours, r)


def _agrees_but_for_null(key: str, case: Case, ours: Record, r: Record) -> bool:
    rest = [Record(each | {key: re.sub("Null [dD]eviance.*", "", each[key])}) for each in (ours, r)]
    return bool(compare(key, case, *rest))


def _about_pair(case: Case, ours: Record, r: Record) -> Verdict:
    small, r_small = ours.under("smaller."), r.under("smaller.")
    if "different rows" in ours["pair.error"] and small["nobs"] != ours["nobs"]:
        return Verdict.OTHER_ROWS
    is_fixed = any(re.search("varFixed|fixed =", case.options.get(o, "")) for o in case.dropped)
    if "not nested" in ours["pair.warnings"] and (is_fixed or r.number("nested") == 0):
        return Verdict.NOT_NESTED
    if "No coefficients" in small["fit.error"] and not np.isfinite(r_small.number("deviance")):
        return Verdict.NO_NULL
    if ours["pair"] and ours["theta"] and small["df_residual"] == ours["df_residual"]:
        return Verdict.NOT_NESTED
    if ours["pair"] and (r_small["fit.error"] or _about_fit(small, r_small)):
        return Verdict.R_SUBMODEL
    if "refitted by ML" in ours["pair.warnings"]:
        return furthest(Verdict.REML, _about_refit(case, ours, r.under("by_ml.")))
    return Verdict.UNEXPLAINED


def _about_refit(case: Case, ours: Record, by_ml: Record) -> Verdict:
    """R must print the same table once it refits by ML too, unless its refits fall short."""
    table = Record(pair=ours["pair"].partition("\n\n")[0])
    if agrees := compare("pair", case, table, by_ml):
        return agrees
    if not by_ml["pair"]:
        return Verdict.R_SUBMODEL if by_ml["pair.error"] else Verdict.UNEXPLAINED
    excess = ours.numbers("pair_loglik") - by_ml.numbers("loglik")
    is_short = excess.min() > -audit.SHORTFALL and excess.max() > audit.SHORTFALL / 100
    return Verdict.R_SUBMODEL if is_short else Verdict.UNEXPLAINED


def _only_inestimable_differ(case: Case, ours: Record, r: Record) -> bool:
    """Whether we give NaN for just the rows outside the row space of R's model matrix."""
    if not r["estimable"] or not r["predict"] or not ours["predict.warnings"]:
        return False
    masked = np.where(r.numbers("estimable") == 1, r.numbers("predict"), np.nan)
    return bool(compare("predict", case, ours, Record(predict=" ".join(map(str, masked)))))


def _null_is_short(key: str, case: Case, ours: Record, r: Record) -> bool:
    """With an offset, the null deviance needs a fit of its own. All else must agree."""
    has_offset = "offset" in case.formula or "offset" in case.options
    is_short = r.number("null_deviance") > ours.number("null_deviance")
    failed = is_short or _ROUNDED_OFF in r["fit.warnings"]
    return has_offset and failed and _agrees_but_for_null(key, case, ours, r)


def _a_stage_is_short(ours: Record, r: Record) -> bool:
    """Whether R's sequential fits failed, or ended above ours."""
    if not ours["stages"] or not r["stages"]:
        return bool(ours["stages"] and r["stages.error"])
    theirs, mine, slack = r.numbers("stages"), ours.numbers("stages"), audit.slack(ours)
    excess = np.nan_to_num(theirs) - np.nan_to_num(mine)
    if _ROUNDED_OFF in r["stages.warnings"] and abs(excess[-1]) <= slack:
        return True  # its deviances are capped, so they can be lower as well
    gave_up = _GAVE_UP.search(r["stages.warnings"])
    return bool(
        (excess > -slack - 1e-4 * np.nan_to_num(mine)).all()
        and (gave_up or (excess > slack / 100).any())
    )
