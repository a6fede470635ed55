import numpy as np
import pytest
from scipy.integrate import quad

import glmlite as g
from glmlite.errors import ModelError
from glmlite.families.links import LINKS, power
from glmlite.families.spelling import as_family

MEANS = np.array([0.02, 0.3, 0.5, 0.93])
FAMILIES = [
    *(g.Gaussian(), g.Poisson(), g.Binomial(), g.Gamma(), g.InverseGaussian()),
    *(g.QuasiPoisson(), g.QuasiBinomial(), g.Quasi("log", "mu^2"), g.NegativeBinomial(2.5)),
    *(g.Tweedie(power) for power in (0, 1, 1.4, 2, 3.5)),
]


@pytest.mark.parametrize("link", [*LINKS.values(), power(1 / 3), power(-0.5)], ids=repr)
def test_a_link_round_trips_and_has_its_slope(link):
    mu, slope = link.inverse(link.link(MEANS))
    np.testing.assert_allclose(mu, MEANS, rtol=1e-12)
    rise = link.link(MEANS * (1 + 1e-6)) - link.link(MEANS * (1 - 1e-6))
    np.testing.assert_allclose(slope, 2e-6 * MEANS / rise, rtol=1e-7)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.spelling())
def test_the_deviance_follows_from_the_variance(family):
    y = 0.4
    expected = [2 * quad(lambda t: (y - t) / family.variance(t), mu, y)[0] for mu in MEANS]
    np.testing.assert_allclose(family.unit_deviance(np.full(4, y), MEANS), expected, rtol=1e-7)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.spelling())
def test_a_family_is_read_back_from_its_spelling(family):
    assert as_family(family.spelling()).spelling() == family.spelling()


@pytest.mark.parametrize(
    ("text", "name", "link"),
    [
        ("binomial(probit)", "binomial", "probit"),
        ("stats::Gamma(link = log)", "Gamma", "log"),
        ("inverse.gaussian(link = '1/mu^2')", "inverse.gaussian", "1/mu^2"),
        ("quasi(link = power(1/3), variance = mu(1-mu))", "quasi", "mu^0.333"),
        ("tweedie(var.power = 1.5, link.power = 0)", "Tweedie", "log"),
        ("MASS::negative.binomial(theta = 2)", "Negative Binomial(2)", "log"),
        (g.Poisson, "poisson", "log"),
    ],
)
def test_r_spellings(text, name, link):
    family = as_family(text)
    assert (family.name, family.link.name) == (name, link)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("poison", "Did you mean 'poisson'"),
        ("gamma", "Did you mean 'Gamma'"),
        ("binomial(link = 'probt')", "Did you mean 'probit'"),
        ("binomial(lnk = 'log')", "lnk"),
        ("negative.binomial", "theta"),
        ("negative.binomial(-1)", "positive"),
        ("tweedie(0.5)", "power"),
        (3, "family must be"),
    ],
)
def test_bad_spellings_are_named(text, message):
    with pytest.raises(ModelError, match=message):
        as_family(text)
