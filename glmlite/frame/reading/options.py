"""The options that settle what a file leaves ambiguous."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import TypedDict

from glmlite.errors import DataError, did_you_mean


class ReadKeywords(TypedDict, total=False):
    """The keywords of `read_data` and `open_table`."""

    decimal: str
    thousands: str
    na_values: str | float | Iterable[str | float]
    text: str | Iterable[str]
    encoding: str
    sep: str | None
    header: bool | None
    skip: int | None
    sheet: str | None
    name: str | None


@dataclass(frozen=True)
class Options:
    """Those keywords, checked and with their defaults."""

    decimal: str = "."
    thousands: str = ""
    na_values: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    encoding: str = "utf-8"
    sep: str | None = None
    header: bool | None = None
    skip: int | None = None
    sheet: str | None = None
    name: str | None = None

    @classmethod
    def of(cls, keywords: ReadKeywords) -> "Options":
        """Check the user's keywords."""
        known = [field.name for field in fields(cls)]
        for key in keywords:
            if key not in known:
                raise DataError(f"There is no option {key!r} for files.{did_you_mean(key, known)}")
        lists = {key: _strings(keywords.get(key, ())) for key in ("na_values", "text")}
        return cls(**(dict(keywords) | lists))  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        if self.decimal not in (".", ","):
            raise DataError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.thousands not in ("", ",", ".", " ", "'") or self.thousands == self.decimal:
            raise DataError(
                "thousands must be a comma, point, space or apostrophe other than "
                f"decimal={self.decimal!r}, not {self.thousands!r}."
            )
        if self.sep is not None and not (isinstance(self.sep, str) and len(self.sep) == 1):
            raise DataError(f"sep must be one character, not {self.sep!r}.")
        if self.skip is not None and not (isinstance(self.skip, int) and self.skip >= 0):
            raise DataError(f"skip must be a number of lines, not {self.skip!r}.")

    @property
    def changed(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]

    @property
    def missing(self) -> tuple[str, ...]:
        """The cell texts that stand for a missing value."""
        return ("", "NA", *self.na_values)


def _strings(values: object) -> tuple[str, ...]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(map(str, values))
    return (str(values),)
