"""R's `step`: add or drop the term that lowers the AIC most, until none does."""

from collections.abc import Callable, Iterator, Sequence
from math import inf, isfinite
from typing import Generic, TypeVar

import numpy as np

from glmlite.design import Contrasts
from glmlite.errors import ModelError
from glmlite.formula import deparse_lines, parse
from glmlite.inference.selection.candidates import candidate_values
from glmlite.inference.selection.scope import Variables, addable, changed, droppable
from glmlite.inference.selection.single_terms import (
    Columns,
    Refittable,
    additions,
    criterion,
    deletions,
)
from glmlite.report.numbers import format_numbers
from glmlite.report.table import Table

F = TypeVar("F", bound=Refittable)
Move = tuple[str, Variables]  # "+" or "-", and a term

# Criteria that agree to this many decimals are tied, and the move listed first wins.
TIE_DECIMALS = 7


class Search(Generic[F]):
    """A stepwise search. With `lower` None no term leaves, and with `upper` empty none joins."""

    def __init__(
        self,
        origin: F,
        lower: Sequence[Variables] | None,
        upper: Sequence[Variables],
        k: float,
        contrasts: Contrasts | None,
        show: Callable[[object], None] | None,
    ) -> None:
        self.origin, self.lower, self.upper = origin, lower, upper
        self.k, self.contrasts, self.show = k, contrasts, show
        self.values = candidate_values(origin.frame, upper)

    def run(self, steps: int) -> F:
        """The model at which the search stops."""
        fit, aic = self.origin, criterion(self.origin, self.k)
        if not isfinite(aic):
            cause = "fits perfectly" if fit.family.has_likelihood else "has no likelihood"
            raise ModelError(
                f"step needs an AIC, but this {fit.family.name} model {cause}. "
                "Choose terms with drop1(test='F') and add1."
            )
        self._announce("Start", fit, aic)
        for _ in range(steps):
            if (move := self._best_move(fit)) is None:
                break
            fit = self.origin.with_formula(changed(fit.formula, move[0], [move[1]]))
            previous, aic = aic, criterion(fit, self.k)
            self._announce("\nStep", fit, aic)
            # A table's AIC can be approximate, and going on from a rise could cycle.
            if not -inf < aic < previous + 10**-TIE_DECIMALS:
                break
        return fit

    def _best_move(self, fit: F) -> Move | None:
        moves: list[Move | None] = [None]
        table: Columns = {}
        for sign, terms, columns in self._tables(fit):
            useful = columns["Df"][1:] != 0
            if sign == "-" and not useful.all():
                return sign, terms[np.flatnonzero(~useful)[-1]]
            moves += [(sign, term) for term, kept in zip(terms, useful, strict=True) if kept]
            for name, column in columns.items():
                table[name] = np.append(table.get(name, column[:1]), column[1:][useful])
        if not table:
            return None
        aic = table["AIC"]
        order = np.argsort(np.round(aic - aic[0], TIE_DECIMALS), kind="stable")
        ranked: list[Move | None] = [moves[index] for index in order]
        if self.show:
            labels = [f"{move[0]} {':'.join(move[1])}" if move else "<none>" for move in ranked]
            self.show(Table({name: column[order] for name, column in table.items()}, labels))
        return ranked[0]

    def _tables(self, fit: F) -> Iterator[tuple[str, list[Variables], Columns]]:
        model = fit.frame.terms
        if self.lower is not None and (terms := droppable(model, self.lower)):
            yield "-", terms, deletions(fit, terms, None, self.k)
        if terms := addable(model, self.upper):
            yield "+", terms, additions(fit, terms, None, self.k, self.values, self.contrasts)

    def _announce(self, stage: str, fit: F, aic: float) -> None:
        if self.show:
            title = f"{stage}:  AIC={format_numbers([round(aic, 2)])[0]}"
            self.show("\n".join([title, *deparse_lines(parse(fit.formula)), ""]))
