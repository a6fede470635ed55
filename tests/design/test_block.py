import numpy as np
import pytest

from glmlite import model_matrix
from glmlite.design import Design, Rows, layout
from glmlite.design.block import assemble
from glmlite.formula import model_terms
from glmlite.frame import Data, model_frame
from tests.support import large_path

FORMULAS = [
    "y ~ x + g + h",
    "y ~ 0 + h + g:x",
    "y ~ g * h * x",
    "y ~ poly(x, 2):h:z + g",
    "y ~ ordered(h) * C(g, contr.sum) + I(x + 1e6)",
    "y ~ g:poly(z, 2):h + h:x",
]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("packed", [True, False])
def test_products_on_codes_equal_those_of_the_full_matrix(d, formula, packed, monkeypatch):
    if not packed:
        monkeypatch.setattr(layout, "MOST_CELLS_ALONE", 0)
        monkeypatch.setattr(layout, "MOST_CELLS_CROSSED", 0)
        monkeypatch.setattr(layout, "MOST_DENSE_CODING", 0)
    frame = model_frame(model_terms(formula, ()), Data.capture(d), weights="w")
    with large_path(block_rows=50):
        design = Design.of(frame)
        rows = Rows(frame, design)
    full = design.shifted_rows(model_matrix(formula, d).to_numpy())
    beta = np.random.default_rng(1).normal(size=(design.width, 2))
    y, w = d.y.to_numpy(), d.w.to_numpy()
    both = np.column_stack([full, y])

    def close(got, want):
        np.testing.assert_allclose(got, want, rtol=1e-11, atol=1e-9)

    assert design.pieces
    close(rows.matrix().T, full)
    close(rows.collect(lambda block: block.times(beta)).T, full @ beta)
    close(rows.collect(lambda block: block.squared_norms(beta)), ((full @ beta) ** 2).sum(axis=1))
    close(rows.reduce(lambda block: block.transposed_times(block.y)), y @ full)
    gram = rows.reduce(lambda block: assemble(design, block.cross_products(block.y, block.weights)))
    close(gram, both.T * w @ both)
