import threading

import pytest
from threadpoolctl import threadpool_info

from glmlite import glm_nb
from glmlite.design.threads import inside_same_threads, map_in_order, same_threads, thread_count
from tests.support import large_path, random_frame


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


def test_maps_share_threads_and_can_go_on_after_one_fails():
    def visit(item):
        if item == -1:
            raise ValueError
        return threading.current_thread()

    with same_threads():
        first = set(map_in_order(visit, range(50)))
        with pytest.raises(ValueError), same_threads():
            list(map_in_order(visit, range(-5, 50)))
        used = first | set(map_in_order(visit, range(50)))
    assert len(used) <= thread_count()
    assert not any(thread.is_alive() for thread in used)


def test_a_map_inside_a_map_does_not_wait_for_its_own_threads():
    with same_threads():
        totals = list(map_in_order(lambda n: sum(map_in_order(abs, range(n))), range(20)))
    assert totals == [n * (n - 1) // 2 for n in range(20)]


@pytest.mark.filterwarnings("ignore::glmlite.errors.ConvergenceWarning")
def test_a_fit_leaves_no_thread_behind():
    before = set(threading.enumerate())
    with large_path(block_rows=100):
        glm_nb("count ~ x + g", random_frame(1, 400))
    assert set(threading.enumerate()) <= before
    assert not inside_same_threads()
