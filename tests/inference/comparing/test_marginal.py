from pathlib import Path

import pandas as pd
import pytest

from glmlite import lm
from glmlite.errors import ModelError

d = pd.read_csv(Path(__file__).parents[2] / "fixtures" / "selection.csv")


@pytest.mark.parametrize("coding", ["contr.treatment", "contr.SAS", "contr.helmert"])
def test_type_3_does_not_depend_on_the_coding(coding):
    def table(scheme):
        fit = lm("y ~ a * b + x * b", d, contrasts={"a": scheme, "b": scheme})
        return fit.anova(type=3).to_frame()

    pd.testing.assert_frame_equal(table(coding), table("contr.sum"), rtol=1e-9)


def test_an_empty_cell_is_refused_by_type_3_and_counted_by_type_2():
    fit = lm("y ~ a * b", d, subset="a != 'q' | b != 't'")
    with pytest.raises(ModelError, match="aq:bt"):
        fit.anova(type=3)
    assert fit.anova(type=2).to_frame()["Df"].tolist()[:3] == [1, 2, 1]


def test_type_3_refuses_a_model_that_sum_coding_would_change():
    with pytest.raises(ModelError, match="would change"):
        lm("y ~ x:z + x:b", d).anova(type=3)


def test_type_2_survives_a_huge_offset():
    near, far = (lm("y ~ a * t", d.assign(t=d.index + t0)).anova(type=2) for t0 in (0, 1.7e9))
    pd.testing.assert_frame_equal(near.to_frame(), far.to_frame(), rtol=1e-5)


@pytest.mark.parametrize("options", [{"type": "marginal"}, {"type": 2, "test": "Rao"}])
def test_options_of_other_models_are_refused(options):
    with pytest.raises(ModelError):
        lm("y ~ x", d).anova(**options)
