"""`glmlite fit`."""

import json
import math
import re
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from glmlite.cli.arguments import FITTING, READING
from glmlite.errors import ModelError
from glmlite.frame import Data
from glmlite.frame.reading.opening import open_table
from glmlite.inference.comparing.comparison import Comparison, compare
from glmlite.inference.tidy import fit_statistics
from glmlite.models.glm import glm
from glmlite.models.gls import gls
from glmlite.models.gls_fit import GlsFit
from glmlite.models.linear import LinearFit
from glmlite.models.lm import lm
from glmlite.progress import shows_progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_VARIANCE_FUNCTION = re.compile(r"\s*(~|(nlme::)?var[A-Z]\w*\()")


def run_fit(args: Namespace) -> None:
    """Fit each formula, and print the summary or the comparison."""
    options = _given(args, FITTING)
    fitter = _fitter(options)
    figure = args.plot and _figure(args.plot)
    data = Data.capture(open_table(args.data, **_given(args, READING)))
    data.sees_caller = False
    fits = [fitter(formula, data, **options) for formula in args.formulas]
    names = [str(number + 1) for number in range(len(fits))]
    comparison = shows_progress(compare)(fits, names) if len(fits) > 1 else None
    if args.json:
        print(json.dumps(_finite(_numbers(fits, comparison)), indent=2, allow_nan=False))
    else:
        print(comparison or fits[0].summary())
    if figure:
        fits[-1].plot(ax=figure.subplots(2, 2))
        figure.savefig(args.plot)


def _given(args: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _fitter(options: dict[str, Any]) -> Callable[..., LinearFit]:
    has_variance = bool(_VARIANCE_FUNCTION.match(options.get("weights", "")))
    is_gls = has_variance or "method" in options or "correlation" in options
    if is_gls and "family" in options:
        raise ModelError(
            "--family is for glm, and --method, --correlation and variance functions are for gls. "
            "Use one or the other."
        )
    if "start" in options and "family" not in options:
        raise ModelError("--start is for glm. Give --family too.")
    return gls if is_gls else glm if "family" in options else lm


def _figure(path: Path) -> "Figure":
    """An empty figure, once it is known that it can be saved there."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 8), layout="constrained")
    formats = figure.canvas.get_supported_filetypes().keys() - {"pgf"}  # which needs LaTeX
    if path.suffix[1:].lower() not in formats:
        raise ModelError(f"--plot needs a name that ends in .png, .pdf or .svg, not {path}.")
    if not path.parent.is_dir():
        raise ModelError(f"--plot cannot write {path}: there is no folder {path.parent}.")
    return figure


def _numbers(fits: list[LinearFit], comparison: Comparison | None) -> dict[str, object]:
    models = [_model(fit) for fit in fits]
    if comparison is None:
        return models[0]
    return {
        "models": models,
        "anova": comparison.to_frame().to_dict("records"),
        "lrt": comparison.lrt.to_dict("records"),
        "notes": list(comparison.notes),
    }


def _model(fit: LinearFit) -> dict[str, object]:
    table = fit.summary().coefficients.reindex(list(fit.names))
    table.columns = pd.Index(["estimate", "std.error", "statistic", "p.value"])
    structures = {}
    if isinstance(fit, GlsFit):
        structures["correlation"] = fit.correlation_parameters.to_dict()
        structures["variance"] = fit.variance_parameters.to_dict()
    return {
        "model": fit.kind,
        "formula": fit.formula,
        "family": fit.family.name,
        "link": fit.family.link.name,
        "converged": fit.converged,
        "coefficients": table.to_dict("index"),
        **fit_statistics(fit),
        **structures,
        "n.missing": fit.frame.n_missing,
    }


def _finite(value: Any) -> object:
    """With plain numbers, and null for those that JSON cannot write."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
