"""Polychoric and polyserial correlations."""

import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from pymtjgl import InputError, prepare
from pymtjgl.inputs import polychoric as module
from pymtjgl.inputs.classes import as_classes
from pymtjgl.inputs.polychoric import polychoric


def cut(z, cuts):
    z = z.copy()
    for j, own in enumerate(cuts):
        z[:, j] = np.digitize(z[:, j], own)
    return z


@pytest.mark.parametrize("pairs_at_once", [1, 10_000])
def test_agreement_with_lavaan(pairs_at_once, monkeypatch):
    monkeypatch.setattr(module, "PAIRS_AT_ONCE", pairs_at_once)
    i = np.arange(120)[:, None]
    z = np.sin(i * 1.3) * [1, 1, -0.7, 0.5, 1] + np.sin(i * np.array([0.71, 1.9, 2.3, 2.9, 0.37]))
    x = cut(z, [[0], [1.3], [-0.5, 0.5], [-1, 0, 0.4, 1]])
    # From lavCor, with the first four columns ordered.
    lavaan = [0.70106, -0.39759, 0.3256, 0.56024, -0.37194, 0.48211, 0.55053, -0.28635, -0.39371, 0.33432]
    assert_allclose(polychoric(x)[0][np.triu_indices(5, 1)], lavaan, atol=1e-5)


@pytest.mark.parametrize("rho", [-0.97, 0.3, 0.99])
def test_the_latent_correlation_is_found_despite_missing_values(rho):
    rng = np.random.default_rng(0)
    z = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], 20_000)[:, [0, 1, 1]]
    x = cut(z, [[-1, 0.2, 1.5], [-0.3, 0.1, 1]])
    x[rng.random(x.shape) < 0.1] = np.nan
    assert_allclose(polychoric(x)[0][0, 1:], rho, atol=0.03 * (1 - rho**2) + 1e-3)


def test_a_median_split_has_a_closed_form():
    x = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1.0]], [40, 10, 10, 40], axis=0)
    assert_allclose(polychoric(x)[0][0, 1], np.cos(np.pi * 0.2), atol=1e-7)
    # A split at the median keeps 2/π of a normal variable's variance.
    sizes = as_classes(prepare(x, correlation="polychoric")).effective_sizes
    assert_allclose(sizes, 100 * (2 / np.pi) ** 2)


def test_an_empty_cell_gets_half_a_sample():
    x = np.repeat([[0, 0], [0, 1], [1, 1.0]], [50, 30, 20], axis=0)
    rho = polychoric(x)[0][0, 1]
    both_low = scipy.stats.multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(
        [scipy.special.ndtri(0.8), 0]
    )
    assert_allclose(both_low, 0.495, atol=1e-4)


def test_rare_answers_that_never_meet_are_not_opposed():
    x = np.zeros((100, 2))
    x[:3, 0], x[3:6, 1] = [1, 1, 2], [1, 2, 3]
    assert abs(polychoric(x)[0][0, 1]) < 1e-6


def test_refusals():
    z = np.random.default_rng(0).normal(size=(50, 3))
    with pytest.raises(InputError, match="needs ordinal features"):
        prepare(z, correlation="polychoric")
    with pytest.raises(InputError, match="residuals are not ordinal"):
        prepare([z.round()], correlation="polychoric", covariates=[z[:, 0]])
    with pytest.raises(InputError, match="must correlate the columns"):
        as_classes(prepare(z, correlation=np.corrcoef))
