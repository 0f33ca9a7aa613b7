"""Neighbourhood selection and the common-plus-unique estimator, against CVXPY."""

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymtjgl import Covariances, InputError, NoMinimiserError, net_edges, simulate
from pymtjgl.estimators.common_plus_unique import common_plus_unique
from pymtjgl.estimators.neighborhood import neighborhood_selection


def minimise(cost, constraints):
    tolerances = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-11)
    cp.Problem(cp.Minimize(cost), constraints).solve(solver="CLARABEL", **tolerances)


def samples(p, n, K=2):
    scale = np.geomspace(0.7, 1.4, p)
    return [(x - x.mean()).to_numpy() * scale for x in simulate(p, n, K, altered=0.3).Y]


@pytest.mark.parametrize(("p", "n", "lam"), [(10, 50, 0.2), (30, 15, 0.1)])
def test_neighbourhoods_are_lasso_regressions(p, n, lam):
    x = samples(p, n)[0]
    beta, theta = cp.Variable((p, p)), np.eye(p)
    objective = cp.sum_squares(x - x @ beta) / n + lam * cp.sum(cp.abs(beta))
    minimise(objective, [cp.diag(beta) == 0])
    theta = (theta - beta.value) * n / (x * (x - x @ beta.value)).sum(0)
    either, both = (neighborhood_selection(x + 5, lam, rule=rule).to_numpy()[0] for rule in ("or", "and"))
    assert_allclose(either, (theta + theta.T) / 2, atol=1e-5)
    chosen = np.abs(theta) > 1e-6
    assert_array_equal(either != 0, chosen | chosen.T)
    assert_array_equal(both != 0, chosen & chosen.T)
    assert p < np.count_nonzero(both) < np.count_nonzero(either) < p * p


@pytest.mark.parametrize("c", [1e-4, 1e4])
def test_units_and_covariance_input(c):
    Y = samples(12, 40)
    scaled = Covariances([c**2 * x.T @ x / 40 for x in Y], 40)
    for first, second in [
        (neighborhood_selection(Y, 0.3), neighborhood_selection(scaled, 0.3 * c**2)),
        (common_plus_unique(Y, 0.1), common_plus_unique(scaled, 0.1)),
    ]:
        assert_allclose(first.to_numpy(), second.to_numpy() * c**2, atol=1e-7)
        assert all(len(edges) for edges in net_edges(second))


def test_a_duplicated_feature_is_its_twins_neighbour():
    x = samples(8, 30)[0][:, [0, 0, 1, 2, 3]]
    theta = neighborhood_selection(x, 0.1).to_numpy()[0]
    assert theta[0, 0] == pytest.approx(2 / 0.1) and theta[0, 1] < 0


@pytest.mark.parametrize(
    ("p", "n", "K", "bounds", "nu"),
    [
        (8, 60, 1, (0.1, 0.1), 1),
        (26, 60, 2, (0.08, 0.15), 0.4),
        (9, 50, 3, (0.1, 0.2), 0.6),
        (14, 13, 2, (0.2, 0.5), 1),
    ],
)
def test_common_plus_unique_solves_the_linear_programme(p, n, K, bounds, nu):
    Y = samples(p, n, K)
    common, unique = cp.Variable((p, p)), [cp.Variable((p, p)) for _ in Y]
    misfits = [x.T @ x / n @ (common + part) - np.eye(p) for x, part in zip(Y, unique)]
    constraints = [
        sum(unique) == 0,
        cp.abs(sum(misfits) / K) <= bounds[0],
        *(cp.abs(m) <= bounds[1] for m in misfits),
    ]
    cost = cp.sum(cp.abs(common) + nu * sum(cp.abs(part) for part in unique))
    minimise(cost, constraints)
    raw = np.array([common.value + part.value for part in unique])
    sizes = np.abs(raw).sum(0)
    result = common_plus_unique(Y, *bounds, nu=nu)
    assert_allclose(result.to_numpy(), np.where(sizes <= sizes.T, raw, raw.swapaxes(1, 2)), atol=1e-6)
    assert_allclose(result.common + result.unique[-1], result.theta[-1], atol=1e-12)
    assert 0 < result.pairs.shape[1] < p * (p - 1) / 2


def test_one_feature():
    x = samples(3, 20)[0][:, :1]
    assert neighborhood_selection(x, 0.1).diagonal.item() == pytest.approx(1 / x.var())
    assert common_plus_unique(x, 0.1).diagonal.item() == pytest.approx(0.9 / x.var())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda Y: common_plus_unique(Y, 0.01), NoMinimiserError, "raise lambda1"),
        (lambda Y: common_plus_unique(Y, 0.3, 0.2), InputError, "at least lambda1"),
        (lambda Y: common_plus_unique(Y, 1), InputError, "below 1"),
        (lambda Y: neighborhood_selection(Y, 0), InputError, "lambda1"),
        (lambda Y: neighborhood_selection(Y, 0.1, rule="xor"), InputError, "rule"),
        (lambda Y: neighborhood_selection(Y[0] * (np.arange(12) > 0), 0.1), InputError, "constant in 'V1'"),
        (
            lambda Y: neighborhood_selection(Covariances([[[1, 2], [2, 1]]], 9), 0.1),
            NoMinimiserError,
            "indefinite",
        ),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(samples(12, 6))
