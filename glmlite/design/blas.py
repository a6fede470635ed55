"""Holding BLAS to one thread, and leaving it as it was found."""

import os
import threading
from functools import cache

from threadpoolctl import LibController, ThreadpoolController


@cache
def _libraries() -> list[LibController]:
    # The others, such as MKL, keep a limit for each thread, which no other thread could lift.
    return list(ThreadpoolController().select(threading_layer="pthreads").lib_controllers)


def _set_threads(library: LibController, count: int) -> None:
    library.set_num_threads(count)
    # From version 3.8, threadpoolctl ignores every other thread until this one gives up control.
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread()


class _SerialBlas:
    """The limit is process-wide, so overlapping fits share it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._found: dict[LibController, int] = {}
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._lock.acquire,
                after_in_parent=self._lock.release,
                after_in_child=self._forget_holders,
            )

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit()
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders = max(self._holders - 1, 0)
            try:
                if not self._holders:
                    self._lift()
            except KeyboardInterrupt:
                self._lift()
                raise

    def _limit(self) -> None:
        try:
            for library in _libraries():
                if (count := library.num_threads) > 1:
                    self._found[library] = count
                    _set_threads(library, 1)
        except KeyboardInterrupt:
            self._lift()
            raise

    def _lift(self) -> None:
        for library, count in self._found.items():
            if library.num_threads == 1:  # otherwise the user has since chosen another
                _set_threads(library, count)
        self._found.clear()

    def _forget_holders(self) -> None:
        """A forked child has none of the threads that were fitting."""
        self._holders = 0
        self._lock.release()
        self._lift()


serial_blas = _SerialBlas()
