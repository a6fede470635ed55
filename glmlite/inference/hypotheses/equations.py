"""Reading linear equations, such as "2 * a - b = 1", whose names may hold any character."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import FormulaError, ModelError, did_you_mean
from glmlite.formula import Call, Chain, Name, Node, Number, deparse, fold, number_text, parse
from glmlite.frame.coercion import listed

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SYMBOL = re.compile(r"[<>=]=|[-+*/()=]")
_NAME_END = re.compile(r"(?<=\S)(?=\s*([-+*/)=<>]|$))")
_UNKNOWN = re.compile(r"(`[^`]*`|\([^()]*\)|[^-+*/=<>)])+|.")
_RELATIONS = {"=": "==", "==": "==", "<=": "<=", ">=": ">="}


@dataclass(frozen=True)
class Equation:
    """`weights` times the named quantities, in some `relation` to `rhs`."""

    label: str
    weights: Floats
    relation: str
    rhs: float


class EquationReader:
    """Reads equations in `names`, each of which is a `noun` in error messages."""

    def __init__(self, names: Sequence[str], noun: str = "coefficient") -> None:
        self.names, self.noun = names, noun
        self._exact = {name: index for index, name in enumerate(names)}
        self._longest = 2 * max(map(len, names), default=0) + 10

    def read(self, text: str) -> Equation:
        """One equation. An expression alone is set equal to zero."""
        pieces = re.split(r"([<>=]?=)", " ".join(self._tokens(text)))
        left, relation, right = (*pieces, "=", "0")[:3]
        try:
            if len(pieces) > 3:
                raise FormulaError("It has more than one '='")
            tree = parse(left)
            with np.errstate(all="ignore"):
                before, after = fold(tree, self._combine), fold(parse(right), self._combine)
                weights, rhs = (before - after)[:-1], float(after[-1] - before[-1])
        except FormulaError:
            raise ModelError(
                f"{text!r} is not one linear equation, such as 'a - 2 * b = 1'."
            ) from None
        if before[-1] or after[:-1].any():
            label = written(weights, self.names)
        else:
            label = re.sub(r"v(\d+)", lambda match: self.names[int(match[1])], deparse(tree))
        return Equation(label, weights, _RELATIONS[relation], rhs)

    def _tokens(self, text: str) -> Iterator[str]:
        """The text as R code, with name number i spelt vi."""
        position, previous, on_right = 0, "", False
        while (position := len(text) - len(text[position:].lstrip())) < len(text):
            number, name = _NUMBER.match(text, position), self._name_at(text, position)
            if name and number and name[1] <= number.end():
                # A level may look like a number. As a multiplier or on the right, it is one.
                scales = previous == "/" or text[number.end() :].lstrip().startswith("*")
                name = None if on_right or scales or name[1] < number.end() else name
            if name:
                token, position = f"v{name[0]}", name[1]
            elif match := number or _SYMBOL.match(text, position):
                token, position = match[0], match.end()
            else:
                raise self._unknown(text, position)
            if token[0] in "v(" and _NUMBER.fullmatch(previous):
                yield "*"
            previous, on_right = token, on_right or token in _RELATIONS
            yield token

    def _name_at(self, text: str, start: int) -> tuple[int, int] | None:
        """The longest name that starts here, and its end. Spaces and backticks matter first."""
        stop = start + self._longest
        ends = [m.end() for m in _NAME_END.finditer(text, start + 1) if m.end() < stop][::-1]
        for end in ends:
            if text[start:end] in self._exact:
                return self._exact[text[start:end]], end
        if text[start] in "+-*/=" or _NUMBER.match(text, start):
            return None
        bare = {name.replace("`", ""): index for name, index in self._exact.items()}
        squeezed = {"".join(name.split()): index for name, index in bare.items()}
        for end in ends:
            name = text[start:end].replace("`", "")
            index = bare.get(name, squeezed.get("".join(name.split())))
            if index is not None and text[start:end].count("`") % 2 == 0:
                return index, end
        return None

    def _unknown(self, text: str, position: int) -> ModelError:
        match = _UNKNOWN.match(text, position)
        name = match[0].strip().strip("`") if match else text
        if name[:1] in "<>":
            return ModelError(f"In {text!r}, write the null hypothesis with '=', '<=' or '>='.")
        advice = did_you_mean(name, self.names) or f" They are {listed(self.names)}."
        return ModelError(f"There is no {self.noun} {name!r}, in {text!r}.{advice}")

    def _combine(self, node: Node, args: list[Floats]) -> Floats:
        """An expression as its weights, followed by its constant."""
        if isinstance(node, Name | Number):
            form: Floats = np.zeros(len(self.names) + 1)
            if isinstance(node, Name):
                form[int(node.name[1:])] = 1
            else:
                form[-1] = node.value
            return form
        if isinstance(node, Call) and node.function in ("(", "+", "-"):
            return -args[0] if node.function == "-" else args[0]
        if not isinstance(node, Chain):
            raise FormulaError("It is not linear.")
        form = args[0]
        for operator, operand in zip(node.operators, args[1:], strict=True):
            if operator in ("+", "-"):
                form = form + operand if operator == "+" else form - operand
            elif not operand[:-1].any():
                form = form * operand[-1] if operator == "*" else form / operand[-1]
            elif operator == "*" and not form[:-1].any():
                form = form[-1] * operand
            else:
                raise FormulaError("It is not linear.")
        return form


def written(weights: Floats, names: Sequence[str], plus: str = " + ", times: str = " * ") -> str:
    """A weighted sum of the names, as text."""
    text = ""
    for index in np.flatnonzero(weights).tolist():
        weight = float(weights[index])
        multiplier = "" if abs(weight) == 1 else number_text(abs(weight)) + times
        text += (" - " if weight < 0 else plus if text else "") + multiplier + names[index]
    return text.lstrip() or "0"
