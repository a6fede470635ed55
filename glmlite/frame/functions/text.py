"""Functions of text, worked out once for each distinct value."""

from collections.abc import Callable

from glmlite.arrays import Floats
from glmlite.frame import coercion as co
from glmlite.frame.functions.calling import Function
from glmlite.frame.functions.factors import crossed_cells
from glmlite.frame.values import Strings, Value


def _paste(*values: Value, sep: Value | str = " ") -> Strings:
    factors = [co.as_factor(value) for value in values]
    separator, spellings = co.word(sep, "sep"), [(*f.levels, "NA") for f in factors]
    cells, members = crossed_cells(factors)
    labels = [separator.join(s[k] for s, k in zip(spellings, m, strict=True)) for m in members]
    return co.strings(labels, cells)


def _map_text(x: Value, change: Callable[[str], str]) -> Strings:
    factor = co.as_factor(x)
    return co.strings([change(level) for level in factor.levels], factor.codes)


def _substring(x: Value, start: Value, stop: Value) -> Strings:
    first, last = co.whole(start, "start", 1, 10**9), co.whole(stop, "stop", 0, 10**9)
    return _map_text(x, lambda text: text[first - 1 : last])


def _nchar(x: Value) -> Floats:
    factor = co.as_factor(x)
    return co.per_level(factor, [len(level) for level in factor.levels])


TABLE: dict[str, Function] = {
    "as.character": lambda x: _map_text(x, str),
    "tolower": lambda x: _map_text(x, str.lower),
    "toupper": lambda x: _map_text(x, str.upper),
    "trimws": lambda x: _map_text(x, str.strip),
    "substr": _substring,
    "nchar": _nchar,
    "paste": _paste,
    "paste0": lambda *values: _paste(*values, sep=""),
}
