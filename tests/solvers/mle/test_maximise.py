import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmlite.solvers.mle.box import Box
from glmlite.solvers.mle.maximise import maximise as maximise_together
from glmlite.solvers.mle.maximise import point_by_point

OPEN = Box(np.full(2, -np.inf), np.full(2, np.inf))


def maximise(loglik, start, box):
    return maximise_together(point_by_point(loglik), start, box)


def test_a_curved_valley():
    found = maximise(
        lambda p: -((1 - p[0]) ** 2) - 100 * (p[1] - p[0] ** 2) ** 2, np.array([-1.2, 1]), OPEN
    )
    assert found.is_proper
    assert_allclose(found.x, [1, 1], atol=1e-7)
    assert_allclose(found.root @ found.root.T, [[0.5, 1], [1, 2.005]], rtol=1e-5)


def test_a_start_on_a_saddle_is_left():
    found = maximise(lambda p: -((p[0] ** 2 - 4) ** 2) - p[1] ** 2, np.zeros(2), OPEN)
    assert_allclose(np.abs(found.x), [2, 0], atol=1e-7)


def test_a_maximum_at_a_cliff_is_found_but_has_no_curvature():
    found = maximise(
        lambda p: -9 * np.log(p[1] - p[0]) if p[0] <= 1 and p[1] >= 3 else -np.inf,
        np.array([-10.0, 10]),
        OPEN,
    )
    assert found.x == pytest.approx([1, 3], abs=1e-5)
    assert found.singular.all()


def test_a_start_on_a_bound_can_leave_it():
    found = maximise(
        lambda p: -np.square(p - [0.3, 2]).sum(), np.zeros(2), Box(np.zeros(2), np.ones(2))
    )
    assert_allclose(found.x, [0.3, 1])
    assert found.on_bound.tolist() == [False, True]
