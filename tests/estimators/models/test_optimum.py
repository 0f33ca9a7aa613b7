"""The garrote, the hub model and the latent model reach the optimum that CVXPY finds, and certify it."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pymtjgl
from pymtjgl import ConvergenceWarning, Covariances, garrote, hub_glasso, latent_glasso
from validation.models.simulations import with_factors, with_hubs
from validation.optimality import covariances, distance

P = 8
OFF = 1 - np.eye(P)
UNEVEN = np.geomspace(0.5, 2, P)


def solved(objective, constraints=()):
    problem = cp.Problem(cp.Minimize(objective), list(constraints))
    return problem.solve(cp.SCS, eps=1e-9)


def loss(S, omega):
    return cp.trace(S @ omega) - cp.log_det(omega)


def l1(matrix):
    return cp.sum(cp.abs(cp.multiply(OFF, matrix)))


@pytest.mark.parametrize(
    ("n", "lambda1", "random_start"), [(40, 0.02, False), (6, 0.02, False), (40, 0.01, True)]
)
def test_garrote(n, lambda1, random_start):
    Y = [with_factors(P, n, 1, seed=1)[0][0] * UNEVEN]
    [S], noise = covariances(Y), np.random.default_rng(0).normal(size=(P, P))
    result = garrote(Y, lambda1, (noise + noise.T) * OFF + np.eye(P) if random_start else None)
    start = result.start.to_numpy()[0]
    if n > P and not random_start:
        assert_allclose(start, np.linalg.inv(S))
    theta = cp.Variable((P, P), symmetric=True)
    ratios = cp.multiply(np.divide(OFF, start, out=np.zeros((P, P)), where=start != 0), theta)
    value = solved(
        loss(S, theta) + lambda1 * cp.sum(ratios), [ratios >= 0, cp.multiply(start == 0, theta) == 0]
    )
    assert result.converged and result.values.size and (result.to_numpy() * start >= 0).all()
    assert distance(result.to_numpy()[0], theta.value) < 1e-4
    assert result.objective == pytest.approx(value, abs=1e-5)


@pytest.mark.parametrize("lambdas", [(0.3, 0.2, 0.5), (0.3, 0, 1.0), (0.4, 0.5, 0)])
def test_hubs(lambdas):
    Y = [with_hubs(P, 60, 1, seed)[0][0] * UNEVEN for seed in (2, 3)]
    result, total = hub_glasso(Y, *lambdas), 0
    for k, S in enumerate(covariances(Y)):
        z, v = cp.Variable((P, P), symmetric=True), cp.Variable((P, P))
        terms = l1(z), l1(v), cp.sum(cp.norm(cp.multiply(OFF, v), 2, axis=0))
        total += solved(loss(S, z + v + v.T) + sum(a * b for a, b in zip(lambdas, terms)))
        assert distance(result.to_numpy()[k], z.value + v.value + v.value.T) < 1e-4
        if lambdas[2]:
            found = np.linalg.norm(OFF * v.value, axis=0) > 1e-5
            assert result.hubs[k] == list(result.features[found]) != []
            assert_allclose(result.hub_columns[k], (OFF * v.value)[:, found], atol=1e-4)
    assert result.converged and result.objective == pytest.approx(total, abs=1e-5)


COUPLINGS = {
    "group": lambda x: cp.sum(
        cp.norm(cp.vstack([cp.vec(cp.multiply(OFF, t), order="C") for t in x]), 2, axis=0)
    ),
    "fused": lambda x: cp.sum(cp.abs(x[0] - x[1])),
    "power 1": lambda x: sum(cp.sum_squares(cp.multiply(OFF, t)) for t in x),
}


@pytest.mark.parametrize(("K", "penalty"), [(1, "group"), (2, "group"), (2, "fused"), (2, "power 1")])
def test_latent_variables(K, penalty):
    Y, weights = [x * UNEVEN for x in with_factors(P, 80, 2, seed=1, K=K)[0]], [1.5, 0.7][:K]
    result = latent_glasso(Y, 0.15, 0.05, 0.4, penalty, weights=weights)
    thetas = [cp.Variable((P, P), symmetric=True) for _ in Y]
    lows = [cp.Variable((P, P), PSD=True) for _ in Y]
    terms = [
        w * loss(S, theta - low) + 0.15 * l1(theta) + 0.4 * cp.trace(low)
        for w, S, theta, low in zip(weights, covariances(Y), thetas, lows)
    ]
    value = solved(sum(terms) + 0.05 * COUPLINGS[penalty](thetas))
    assert result.converged and min(result.ranks) > 0 and result.values.size
    assert distance(result.theta, [theta.value for theta in thetas]) < 1e-4
    assert distance(result.low_rank, [low.value for low in lows]) < 1e-4
    assert result.objective == pytest.approx(value, abs=1e-5)


@pytest.mark.parametrize("adaptive", [False, True])
def test_the_second_stage_and_the_first_converge(adaptive):
    Y = with_factors(30, 100, 1, seed=0, K=2)[0]
    latent, hub = (
        latent_glasso(Y, 0.2, 0.05, 2, adaptive=adaptive),
        hub_glasso(Y, 0.3, 0.3, 1, adaptive=adaptive),
    )
    assert latent.converged and hub.converged
    # The second stage shrinks less, so it fits more closely.
    assert (latent.loss < latent_glasso(Y, 0.2, 0.05, 2).loss - 0.1).all() == adaptive
    assert (hub.loss < hub_glasso(Y, 0.3, 0.3, 1).loss - 0.1).all() == adaptive


@pytest.mark.parametrize("tol", [0.09, 1e-2, 1e-3])
def test_the_certificate_bounds_the_error_of_a_loose_fit(tol):
    Y = [with_factors(20, 60, 1, seed=2)[0][0] * np.geomspace(0.5, 2, 20)]
    for estimator, lambdas, whole in [
        (latent_glasso, (0.1, 0, 0.8), lambda fit: fit.observed_precisions()),
        (hub_glasso, (0.3, 0.2, 0.8), lambda fit: fit.to_numpy()),
    ]:
        loose = estimator(Y, *lambdas, tol=tol)
        assert 1e-9 < distance(whole(estimator(Y, *lambdas)), whole(loose)) <= loose.certificate <= 10 * tol


@pytest.mark.parametrize(
    ("estimator", "lambdas"), [(latent_glasso, (0.1, 0, 0.8)), (hub_glasso, (0.3, 0.2, 0.8))]
)
def test_a_fit_that_is_cut_short_says_so(estimator, lambdas):
    with pytest.warns(ConvergenceWarning, match="Did not converge in 5 iterations"):
        assert not estimator(with_factors(20, 60, 1, seed=2)[0], *lambdas, maxiter=5).converged


@pytest.mark.parametrize("unit", [1e-6, 1e5])
def test_a_change_of_units_only_rescales_the_answer(unit):
    [x] = with_factors(20, 60, 1, seed=2)[0]
    for estimator, lambdas, degree in [
        (latent_glasso, (0.1, 0, 0.8), 2),
        (hub_glasso, (0.3, 0.2, 0.8), 2),
        (garrote, (0.02,), 0),
    ]:
        scaled = estimator(x * unit, *np.multiply(lambdas, unit**degree))
        assert distance(scaled.to_numpy() * unit**2, estimator(x, *lambdas).to_numpy()) < 1e-4


@pytest.mark.parametrize("spread", [30, 1000])
def test_features_in_very_different_units_converge(spread):
    x = with_factors(20, 60, 1, seed=2)[0][0] * np.geomspace(1 / spread, spread, 20)
    assert latent_glasso(x, 0.1, 0, 0.8).converged and hub_glasso(x, 0.3, 0.2, 0.8).converged


def test_classes_in_different_units_converge():
    first, second = with_factors(20, 60, 1, seed=2, K=2)[0]
    assert latent_glasso([first, 100 * second], 20, 10, 150).converged
    assert hub_glasso([first, 100 * second], 3, 2, 8).converged


def test_with_no_room_for_hubs_or_factors_the_fit_is_the_joint_lasso():
    Y = with_factors(15, 60, 1, seed=3, K=2)[0]
    assert (
        distance(latent_glasso(Y, 0.2, 0.05, np.inf).theta, pymtjgl.JGL(Y, "group", 0.2, 0.05).to_numpy())
        < 1e-4
    )
    assert distance(hub_glasso(Y, 0.2, 0.2, np.inf).theta, pymtjgl.JGL(Y, "group", 0.2, 0).to_numpy()) < 1e-4


@pytest.mark.parametrize("penalty", ["group", "fused"])
def test_features_that_a_class_lacks_are_left_out(penalty):
    first, second = (pd.DataFrame(x).add_prefix("f") for x in with_factors(12, 60, 1, seed=3, K=2)[0])
    Y = pymtjgl.prepare([first, second.iloc[:, :9]], features="all")
    joint = pymtjgl.JGL(Y, penalty, 0.2, 0.05)
    assert distance(latent_glasso(Y, 0.2, 0.05, np.inf, penalty).to_numpy(), joint.to_numpy()) < 1e-4
    for estimator, lambdas in [
        (latent_glasso, (0.1, 0, 0.6)),
        (hub_glasso, (0.3, 0.2, 0.6)),
        (garrote, (0.02,)),
    ]:
        both, alone = estimator(Y, *lambdas), estimator(second.iloc[:, :9], *lambdas)
        assert both.theta[1].iloc[9:].isna().to_numpy().all()
        assert distance(both.theta[1].iloc[:9, :9], alone.theta[0]) < 1e-4
        assert both.loss[1] == pytest.approx(alone.loss[0], abs=1e-3)


def test_an_indefinite_matrix_with_weak_penalties_has_no_minimiser():
    Y = Covariances([np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])], 50)
    for estimator, lambdas in [
        (latent_glasso, (0.05, 0, 1)),
        (hub_glasso, (0.05, 0.05, 0.05)),
        (garrote, (0.001, -Y.matrices[0] + 2 * np.eye(3))),
    ]:
        with pytest.raises(pymtjgl.NoMinimiserError):
            estimator(Y, *lambdas)
    assert latent_glasso(Y, 0.5, 0, 1).converged


def test_rounding_in_the_extrapolation_sets_no_floor_on_the_certificate():
    fit = hub_glasso(pymtjgl.simulate(14, 90, subnetworks=2, altered=0.4).Y, 0.2, 0.1, 0.4, tol=1e-7)
    assert fit.converged and fit.iters < 200
