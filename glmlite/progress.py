"""A progress bar for work that turns out to be long."""

import sys
import time
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from glmlite.advice import usage

if TYPE_CHECKING:
    from collections.abc import Callable

    from tqdm import tqdm

QUIET_SECONDS = 2.0

P = ParamSpec("P")
T = TypeVar("T")


class _Task:
    def __init__(self, label: str) -> None:
        self.label = label
        self.began = time.monotonic()
        self.rows = 0
        self.bar: tqdm | None = None

    def advance(self, rows: int) -> None:
        self.rows += rows
        if self.bar is not None:
            self.bar.update(rows)
        elif time.monotonic() - self.began > QUIET_SECONDS and _someone_is_watching():
            from tqdm import tqdm

            self.bar = tqdm(
                desc=self.label, initial=self.rows, unit=" rows", unit_scale=True, leave=False
            )


_current: ContextVar[_Task | None] = ContextVar("task", default=None)


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def shows_progress(function: "Callable[P, T]") -> "Callable[P, T]":
    """Count the rows that `function` passes over, in one bar however deeply calls nest."""

    label = function.__name__.strip("_")

    @wraps(function)
    def tracked(*args: P.args, **kwargs: P.kwargs) -> T:
        if _current.get() is not None:
            return function(*args, **kwargs)
        task = _Task(label)
        token = _current.set(task)
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next is None:  # it was never entered
                raise TypeError(f"{error}. {usage(function)}") from None
            raise
        finally:
            _current.reset(token)
            if task.bar is not None:
                task.bar.close()

    return tracked


def verb() -> str:
    """What the user called, for a message."""
    task = _current.get()
    return "This" if task is None else task.label


def advance(rows: int) -> None:
    """Report that `rows` more rows have been processed."""
    if (task := _current.get()) is not None:
        task.advance(rows)
