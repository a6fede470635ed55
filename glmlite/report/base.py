"""The base of every printed result: one sequence of parts, rendered as text or as HTML."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from glmlite.advice import no_attribute
from glmlite.report.layout import Part


class Report(ABC):
    """A result that prints as it does in R, and shows as HTML tables in a notebook."""

    @abstractmethod
    def parts(self) -> Sequence[Part]:
        """The lines and tables of the printout, in order."""

    def __repr__(self) -> str:
        return to_text(self.parts())

    def _repr_html_(self) -> str:
        from glmlite.report.html import to_html

        return to_html(self.parts())

    if not TYPE_CHECKING:  # which would take every misspelling for an attribute

        def __getattr__(self, name: str) -> object:
            if hasattr(type(self), name):  # a property failed, and has its own message
                return object.__getattribute__(self, name)
            raise no_attribute(type(self).__name__, name, dir(self))


def to_text(parts: Iterable[Part]) -> str:
    """R's text, without a final line end."""
    return "\n".join(part if isinstance(part, str) else "\n".join(part.lines()) for part in parts)


def noted(notes: Sequence[str]) -> list[str]:
    """The closing lines of a printout that otherwise ends in a line of text."""
    return ["", *notes] if notes else []
