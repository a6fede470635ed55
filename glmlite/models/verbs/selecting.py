"""Choosing terms: `drop1`, `add1` and `step`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from glmlite.arrays import Floats
from glmlite.errors import ModelError, match_choice, warn
from glmlite.formula import deparse_lines, model_terms, parse
from glmlite.frame import ModelFrame
from glmlite.inference.comparing.deviance import Test
from glmlite.inference.selection import scope as scopes
from glmlite.inference.selection.scope import Range, Scope, Variables
from glmlite.models.call import Call
from glmlite.progress import shows_progress
from glmlite.report.base import noted
from glmlite.report.table import Table

if TYPE_CHECKING:
    from glmlite.inference.selection.single_terms import Columns, Refittable

BY_ML = "The models were refitted by ML, because REML cannot compare different fixed effects."


class Selecting:
    """The methods of a linear fit that compare it with its neighbours, all on its own rows."""

    call: Call
    frame: ModelFrame

    @shows_progress
    def drop1(self, scope: Scope | None = None, *, test: Test = None, k: float = 2) -> Table:
        """The model without each term that no interaction contains, or each term of `scope`.

        `test` is "F", "Chisq" (or "LRT") or, for glm, "Rao". `k` is the AIC's penalty for each
        coefficient.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ iq", dataIQ).drop1().to_frame().round(2)
                 Df  Sum of Sq    RSS   AIC
        <none>  NaN        NaN   1.17 -3.26
        iq      1.0      19.63  20.80  9.13
        """
        from glmlite.inference.selection.single_terms import checked_test, deletions

        model = self.frame.terms
        terms = scopes.droppable(model)
        if scope is not None:
            terms = [model.terms[i] for i in scopes.positions(scopes.terms_of(scope, model), model)]
        fit = self._comparable()
        return self._table("deletions", terms, deletions(fit, terms, checked_test(fit, test, k), k))

    @shows_progress
    def add1(self, scope: Scope, *, test: Test = None, k: float = 2) -> Table:
        """The model with each further term of `scope` whose margins it already has.

        `scope` is the largest model, such as "~ . + x" or "~ .^2", or a list of terms. `test` and
        `k` are as in `drop1`.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ 1", dataIQ).add1("~ . + iq").to_frame()["AIC"].round(2).to_dict()
        {'<none>': 9.13, 'iq': -3.26}
        """
        from glmlite.inference.selection.candidates import candidate_values
        from glmlite.inference.selection.single_terms import additions, checked_test

        model = self.frame.terms
        upper = scopes.terms_of(scope, model)
        terms = scopes.absent(upper, model.terms)
        if scopes.is_formula(scope):
            terms = scopes.addable(model, upper)
        if not terms:
            raise ModelError("The scope has no term that the model lacks. Try '~ . + x'.")
        values, fit = candidate_values(self.frame, terms), self._comparable()
        chosen, contrasts = checked_test(fit, test, k), self.call.options["contrasts"]
        return self._table("additions", terms, additions(fit, terms, chosen, k, values, contrasts))

    @shows_progress
    def step(
        self,
        scope: Range | None = None,
        *,
        direction: str | None = None,
        k: float = 2,
        trace: bool = True,
        steps: int = 1000,
    ) -> Self:
        """Add and drop terms while the AIC falls, and return the last fit.

        `scope` is the largest model, or `{"lower": ..., "upper": ...}`. `direction` is "both",
        "backward" or "forward"; as in R, it is "both" with a scope and "backward" without. For the
        BIC, `k` is log(n). `trace` prints each step.

        >>> from glmlite import lm
        >>> from glmlite.datasets import dataIQ
        >>> lm("perf ~ 1", dataIQ).step("~ iq", trace=False).formula
        'perf ~ iq'
        """
        from glmlite.inference.selection.single_terms import checked_test
        from glmlite.inference.selection.stepwise import Search

        direction = match_choice("direction", direction, (None, "both", "backward", "forward"))
        if not isinstance(steps, int) or steps < 0:
            raise ModelError(f"steps must be a whole number, 0 or more, not {steps!r}.")
        direction = direction or ("backward" if scope is None else "both")
        lower, upper = scopes.limits(scope, self.frame.terms)
        origin = self._comparable()
        checked_test(origin, None, k)
        found = Search(
            origin,
            None if direction == "forward" else lower,
            () if direction == "backward" else upper,
            k,
            self.call.options["contrasts"],
            show=print if trace else None,
        ).run(steps)
        if found is origin:
            return self
        chosen = self.with_formula(found.formula) if self._by_reml else cast(Self, found)
        return chosen._with_plain_call()

    def _with_plain_call(self) -> Self:
        """The plain fit of the same call, unless variables that left still cost rows."""
        if not self.call.extras:
            return self
        plain: Self = replace(self.call, extras={}).fit()
        if plain.frame.n == self.frame.n:
            return plain
        warn(
            f"{self.call.rows_note()} To use all {plain.frame.n:,} rows rather than "
            f"{self.frame.n:,}, refit with update('. ~ .')."
        )
        return self

    def with_formula(self, formula: str) -> Self:
        from glmlite.inference.selection.candidates import contrasts_within

        call = self.call
        contrasts = contrasts_within(call.options["contrasts"], model_terms(formula, ()))
        return self._refit(formula, contrasts=contrasts)

    def with_contrasts(self, contrasts: dict[str, Floats]) -> Self:
        return self._refit(None, contrasts={**(self.call.options["contrasts"] or {}), **contrasts})

    def _refit(self, formula: str | None, **changes: Any) -> Self:
        """Like `update`, but a variable that leaves does not bring back the rows that it lacks."""
        if "start" in self.call.options:
            changes["start"] = None
        call, extras = self.call.updated(formula, changes), dict(self.call.extras)
        if self.frame.n_missing:
            kept = call.terms().variables
            old = self.frame.terms.variables
            gone = set(self.frame.incomplete or old) - kept.keys()
            extras |= {label: node for label, node in old.items() if label in gone}
        fit: Self = replace(call, extras=extras).fit()
        return fit

    @property
    def _by_reml(self) -> bool:
        return cast("Refittable", self).restricted

    def _comparable(self) -> "Refittable":
        if not self._by_reml:
            return cast("Refittable", self)
        warn(BY_ML)
        return cast("Refittable", self._refit(None, method="ML"))

    def _table(self, title: str, terms: Sequence[Variables], columns: "Columns") -> Table:
        formula = deparse_lines(parse(self.frame.terms.formula))
        heading = [f"Single term {title}", "", "Model:", *formula]
        notes = noted([BY_ML] if self._by_reml else [])
        return Table(columns, ["<none>", *map(":".join, terms)], heading, notes)
