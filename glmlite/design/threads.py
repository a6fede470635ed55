"""Mapping a function on one thread per core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from glmlite.design.blas import serial_blas

Item = TypeVar("Item")
T = TypeVar("T")

# Between NumPy calls threads take turns at the interpreter, so more than this gain nothing.
MOST_THREADS = 8


def thread_count() -> int:
    """The cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, MOST_THREADS)


class _Lent(threading.local):
    pool: ThreadPoolExecutor | None = None


_lent = _Lent()


def inside_same_threads() -> bool:
    """Whether a map would find its threads ready."""
    return _lent.pool is not None


@contextmanager
def same_threads() -> Iterator[None]:
    """Use one set of threads for every map inside, since starting them costs a short pass."""
    outer = _lent.pool
    with _pool() as pool:
        _lent.pool = pool
        try:
            yield
        finally:
            _lent.pool = outer


def _pool() -> AbstractContextManager[ThreadPoolExecutor]:
    return nullcontext(_lent.pool) if _lent.pool else ThreadPoolExecutor(thread_count())


def map_in_order(function: Callable[[Item], T], items: Iterable[Item]) -> Iterator[T]:
    """`map` on threads. Few items are in hand at once, which bounds memory and lets Ctrl-C in."""
    most_pending = 2 * thread_count()
    pending: deque[Future[T]] = deque()
    with serial_blas, _pool() as pool:
        try:
            for item in items:
                pending.append(pool.submit(function, item))
                if len(pending) > most_pending:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            wait([future for future in pending if not future.cancel()])
