"""Inputs on which R's JGL is silently wrong or crashes, with the right values."""

import numpy as np
import pandas as pd
import pytest
import scipy
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl import JGL, ConvergenceWarning, InputError, NoMinimiserError


def exact(p=2, variance=1.0, **entries):
    """Eight samples with exactly this covariance; s01=0.6 sets one entry."""
    S = np.eye(p)
    for name, value in entries.items():
        a, b = map(int, name[1:])
        S[a, b] = S[b, a] = value
    return scipy.linalg.hadamard(8)[:, 1 : p + 1] @ np.linalg.cholesky(variance * S).T


def pair(c=1.0):
    return [exact(variance=c, s01=0.6), exact(variance=c, s01=0.3)]


def theta(*arguments, **options):
    return JGL(*arguments, **options).to_numpy()


@pytest.mark.parametrize("c", [1e-8, 1e-4, 0.01, 1, 100, 1e4, 1e8])
@pytest.mark.parametrize(
    ("penalty", "diagonal", "first_rows"),
    [
        ("fused", False, [[1.16667, -0.5], [1.13095, -0.297619]]),
        ("group", False, [[1.25760, -0.569174], [1.03509, -0.190585]]),
        ("fused", True, [[1.02679, -0.401786], [1.00962, -0.240385]]),
    ],
)
def test_units_do_not_matter(c, penalty, diagonal, first_rows):
    fit = JGL(pair(c), penalty, 0.1 * c, 0.05 * c, penalize_diagonal=diagonal)
    assert_allclose(c * fit.to_numpy()[:, 0], first_rows, atol=1e-4)
    assert [degrees.tolist() for degrees in pymtjgl.net_degree(fit.theta)] == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("variances", "penalty", "lambda2", "diagonal", "expected"),
    [
        ([1, 4], "fused", 0.5, False, [1 / 1.5, 1 / 3.5]),
        ([1, 4], "fused", 0.5, True, [1 / 1.6, 1 / 3.6]),
        ([1, 4], "group", 0.5, True, [0.637211, 0.234061]),
        ([1, 4, 2], "fused", 0.1, False, [1 / 1.2, 1 / 3.8, 1 / 2]),
        ([1e-4, 1e-4], "group", 0.05, False, [1e4, 1e4]),
        ([1e4, 2e4, 4e4], "fused", 0, False, [1e-4, 5e-5, 2.5e-5]),
    ],
)
@pytest.mark.parametrize("p", [1, 3])
def test_isolated_features(variances, penalty, lambda2, diagonal, expected, p):
    fit = JGL([exact(p, v) for v in variances], penalty, 0.1, lambda2, penalize_diagonal=diagonal)
    assert_allclose(np.transpose(fit.theta_unconnected), [expected] * p, rtol=1e-4)
    assert fit.theta[0].shape == (0, 0) and "connected nodes: 0" in str(fit)


def test_scaling_weights_and_lambdas_together_changes_nothing():
    Y = pymtjgl.simulate(30, 100).Y
    assert_allclose(theta(Y, "fused", 10, 5, weights=[100, 100]), theta(Y, "fused", 0.1, 0.05), atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [{"maxiter": 1}, {"maxiter": 0}, {"solver": "admm", "rho": 1e6}, {"solver": "admm", "rho": 1e-6}],
)
def test_stopping_short_warns_with_the_certificate(options):
    with pytest.warns(ConvergenceWarning, match="certificate") as caught:
        fit = JGL(pymtjgl.simulate(10, 30).Y, "fused", 0.1, 0.05, **options)
    assert not fit.converged and "Did not converge" in str(fit) and caught[0].filename == __file__


def test_memory_efficient_screening_keeps_positions():
    fit = JGL([exact(5, s12=0.15, s34=0.6)] * 2, "group", 0.1, 0.2, screening="memory.efficient")
    assert_array_equal(np.flatnonzero(fit.connected), [3, 4])
    assert_allclose(fit.theta[0].iloc[1], [-0.4115, 1.1475], atol=1e-4)


def test_close_values_are_not_tied():
    a = np.reshape([0, 5e-5, 1], (3, 1, 1))
    assert_allclose(pymtjgl.flsa_general(list(a), 1, 0, 0, True), a, rtol=1e-12)


def test_screens_use_every_weight_and_lambda2():
    Y = [exact(s01=0.6), exact()]
    for screen in (pymtjgl.screen_fgl, pymtjgl.screen_ggl):
        assert screen(Y, 0.1, 0.05, [1, 0.1]).all()
    assert_allclose(theta(Y, "fused", 0.1, 0.05, weights=[1, 0.1])[:, 0, 1], [-0.539574, 0], atol=1e-4)
    assert not pymtjgl.screen_ggl(pair(), 0.1, 100).any()


def test_connected_reflects_the_fit():
    assert not JGL([exact(s01=0.15), exact(s01=-0.15), exact()], "fused", 0.1, 1).connected.any()


def test_columns_are_matched_by_name():
    x = pd.DataFrame(exact(3, s01=0.6), columns=list("abc"))
    fit = JGL([x, x[list("cba")]], "group", 0.1, 0.05)
    assert pymtjgl.net_neighbors(fit, "b") == [["a"], ["a"]]


def test_crit_in_extreme_units():
    eye = np.eye(60)
    assert pymtjgl.crit([1e6 * eye], [eye / 1e6], [1], 0.1, 0.05, False) == pytest.approx(768.931, abs=1e-3)
    assert pymtjgl.gcrit([-np.eye(2)], [np.eye(2)], [1], 0.1, 0.05, False) == -np.inf


def test_no_minimiser():
    Y = np.random.default_rng(0).standard_normal((2, 3, 5))
    with pytest.raises(NoMinimiserError, match="Raise lambda1"):
        JGL(Y, "fused", 0, 0)


def test_one_class():
    Y = [exact(s01=0.6)]
    assert theta(Y, "group", 0.1, 0.05)[0, 0, 1] == pytest.approx(-0.564263, abs=1e-4)
    assert theta(Y, "fused", 0.1, 0.05)[0, 0, 1] == pytest.approx(-0.5 / 0.75, abs=1e-4)
    assert pymtjgl.admm_iters(Y, 0.1, 0.05).Z[0][0, 1] == pytest.approx(-0.5 / 0.75, abs=1e-3)


def test_infinite_lambdas():
    assert_allclose(theta(pair(), "fused", 0.1, np.inf)[:, 0, 1], -0.39886, atol=1e-4)
    assert not JGL(pair(), "group", 0.1, np.inf).connected.any()
    forbidden = np.array([[0, np.inf, 0.1], [np.inf, 0, 0.1], [0.1, 0.1, 0]])
    fit = JGL([exact(3, s01=0.6, s12=0.5)] * 2, "fused", forbidden, 0.05)
    assert not fit.to_numpy()[:, 0, 1].any() and fit.to_numpy()[:, 1, 2].all()


def test_a_constant_column_that_the_penalty_bounds():
    Y = [np.column_stack([x, np.ones(8)]) for x in pair()]
    assert_allclose(theta(Y, "fused", 0.1, 0.05, penalize_diagonal=True)[:, 2, 2], 10, rtol=1e-4)
    Y[1] = exact(3, s01=0.3)
    assert_allclose(theta(Y, "fused", 0.1, 0.05)[:, 2, 2], [1 / 0.05, 1 / 0.95], rtol=1e-4)


def test_a_lambda_matrix_may_be_asymmetric_by_rounding_only():
    assert JGL(pair(), "fused", [[0.1, 0.1 + 1e-15], [0.1, 0.1]], 0.05).converged
    with pytest.raises(InputError, match="not symmetric"):
        JGL(pair(), "fused", [[0.1, 0.2], [0.1, 0.1]], 0.05)


def test_network_functions_at_their_limits():
    fit = JGL([exact(4, s12=0.6)] * 2, "fused", 0.1, 0.05)
    assert pymtjgl.net_hubs(fit, 9)[0].to_dict() == {"V2": 1, "V3": 1, "V1": 0, "V4": 0}
    assert pymtjgl.net_hubs(fit, 0)[0].empty
    assert pymtjgl.subnetworks(list(fit.to_numpy())) == [[["V2", "V3"]]] * 2
    assert pymtjgl.net_neighbors(fit.theta, 0) == pymtjgl.net_neighbors(fit, 1) == [["V3"]] * 2
    for index in (-1, 4, "V9", [1, 2]):
        with pytest.raises(InputError, match="no feature"):
            pymtjgl.net_neighbors(fit, index)
    with pytest.raises(InputError, match="flsa_general"):
        pymtjgl.flsa2([np.eye(2)] * 3, 1, 0.1, 0.1, True)
