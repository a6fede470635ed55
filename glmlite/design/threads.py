"""One thread per core, with BLAS held to one thread meanwhile."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
T = TypeVar("T")

# Between NumPy calls threads take turns at the interpreter, so more than this gain nothing.
MOST_THREADS = 8


def thread_count() -> int:
    """The cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, MOST_THREADS)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _SerialBlas:
    """The limit is process-wide, so overlapping fits share it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(_blas().limit(limits=1))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.close()


serial_blas = _SerialBlas()


class _Lent(threading.local):
    pool: ThreadPoolExecutor | None = None


_lent = _Lent()


def has_threads() -> bool:
    """Whether the caller is inside `same_threads`."""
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
