import itertools
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import ThreadpoolController, threadpool_info

from glmlite import glm
from glmlite.design.blas import _set_threads, serial_blas
from tests.support import large_path, random_frame

LIBRARIES = ThreadpoolController().select(threading_layer="pthreads").lib_controllers
needs_limit = pytest.mark.skipif(not LIBRARIES, reason="BLAS has no process-wide thread limit")


def counts():
    return {library.num_threads for library in LIBRARIES}


@pytest.fixture(autouse=True)
def two_blas_threads():
    # Inside `threadpool_limits`, other threads' limits would be ignored, and any test would pass.
    found = [library.num_threads for library in LIBRARIES]
    for library in LIBRARIES:
        _set_threads(library, 2)
    yield
    for library, count in zip(LIBRARIES, found, strict=True):
        _set_threads(library, count)


@needs_limit
def test_the_last_thread_out_lifts_a_limit_that_another_set():
    with ThreadPoolExecutor(1) as other:
        other.submit(serial_blas.__enter__).result()
        with serial_blas:
            other.submit(serial_blas.__exit__).result()
            assert counts() == {1}
        assert counts() == {2}


def test_fits_from_several_threads_agree_and_leave_blas_as_it_was():
    frames = [random_frame(seed, 400) for seed in range(8)]

    def fit(frame):
        return glm("count ~ x + g * h", frame, family="poisson").coef.tolist()

    before = threadpool_info()
    with large_path(block_rows=100):
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(fit, frames))
        assert counts() == {2 for _ in LIBRARIES}
        assert together == [fit(frame) for frame in frames]
    assert threadpool_info() == before


@needs_limit
def test_a_limit_that_the_user_sets_meanwhile_is_kept():
    with serial_blas:
        for library in LIBRARIES:
            library.set_num_threads(3)
    assert counts() == {3}


@needs_limit
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_a_fit_has_its_threads_back():
    def child():
        assert counts() == {2}
        with serial_blas:
            assert counts() == {1}
        assert counts() == {2}

    with serial_blas:
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(30)
        assert counts() == {1}
    assert process.exitcode == 0


@pytest.mark.parametrize("interrupted_call", range(2 * len(LIBRARIES)))
def test_an_interrupt_while_the_limit_changes_leaves_blas_as_it_was(interrupted_call, monkeypatch):
    calls = itertools.count()

    def set_threads(library, count):
        if next(calls) == interrupted_call:
            raise KeyboardInterrupt
        _set_threads(library, count)

    monkeypatch.setattr("glmlite.design.blas._set_threads", set_threads)
    with pytest.raises(KeyboardInterrupt), serial_blas:
        pass
    assert counts() == {2}
