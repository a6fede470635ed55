from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from glmlite import glm
from glmlite.design.threads import map_in_order
from tests.support import large_path, random_frame


def test_fits_from_several_threads_agree_and_leave_blas_as_it_was():
    frames = [random_frame(seed, 400) for seed in range(8)]

    def fit(frame):
        return glm("count ~ x + g * h", frame, family="poisson").coef.tolist()

    with threadpool_limits(2, "blas"), large_path(block_rows=100):
        before = threadpool_info()
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(fit, frames))
        assert together == [fit(frame) for frame in frames]
        assert threadpool_info() == before


def test_an_interrupt_stops_the_work_and_restores_blas():
    visited, before = [], threadpool_info()

    def visit(item):
        visited.append(item)
        if item == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(map_in_order(visit, range(10_000)))
    assert len(visited) < 100
    assert threadpool_info() == before
