"""Properties of the default solver, checked by code that shares none of its own."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer

import pymtjgl
from pymtjgl import JGL, mtJGL, simulate
from validation.benchmark.cases import Case, simulated
from validation.optimality import covariances, distance, violation

CONVEX = ["fused", "group", "maximum", "power 3/4", "power 3/2", "power 2"]
Y3 = simulate(40, [60, 30, 45], K=3, subnetworks=8, seed=2).Y


def shape(name):
    """How `violation` names a penalty."""
    return pymtjgl.penalties.choose_penalty(name).degree / 2 if name.startswith("power") else name


def assert_optimal(fit, Y, name, lambda1, lambda2, **options):
    tight = JGL(Y, name, lambda1, lambda2, tol=2e-11, truncate=0, warm=fit, maxiter=2000, **options)
    assert violation(tight.to_numpy(), covariances(Y), shape(name), lambda1, lambda2, **options) < 1e-6
    assert fit.converged and distance(fit.to_numpy(), tight.to_numpy()) < 1e-4
    assert fit.values.size


@pytest.mark.parametrize("name", CONVEX)
def test_screened_equals_unscreened(name):
    fits = [
        JGL(Y3, name, 0.45, 0.03, screening=how, tol=1e-9) for how in ("fast", "memory.efficient", "none")
    ]
    for fit in fits[:2]:
        assert_allclose(fit.to_numpy(), fits[2].to_numpy(), atol=1e-7)
        assert_array_equal(fit.pairs, fits[2].pairs)
    assert len(pymtjgl.subnetworks(fits[0])[0]) > 2 and not fits[0].connected.all()


def test_screening_in_tiles_finds_the_blocks_of_the_whole_matrix():
    Y = simulate(2100, 40, subnetworks=300).Y
    excess = np.maximum(np.abs(covariances(Y)) - 0.7, 0)
    links = (np.linalg.norm(excess, axis=0) > 0.05) & ~np.eye(2100, dtype=bool)
    assert_array_equal(pymtjgl.screen_ggl(Y, 0.7, 0.05), links.any(0))
    assert_array_equal(JGL(Y, "group", 0.7, 0.05, truncate=0).connected, links.any(0))
    assert 100 < links.any(0).sum() < 2000


@pytest.mark.parametrize("name", CONVEX)
def test_order_of_rows_features_and_classes(name):
    rng = np.random.default_rng(0)
    shuffled = [x.iloc[rng.permutation(len(x)), rng.permutation(40)] for x in Y3[::-1]]
    first, second = (JGL(Y, name, 0.2, 0.05, tol=1e-9, return_whole_theta=True) for Y in (Y3, shuffled))
    for one, other in zip(first.theta, second.theta[::-1]):
        assert_allclose(one, other.loc[one.index, one.columns], atol=1e-6)
    assert first.values.size


@pytest.mark.parametrize("name", CONVEX)
def test_latent_factors_and_more_features_than_samples(name):
    Y = simulated(Case("", "nakayama", 45, 2, 0, 0))
    assert_optimal(JGL(Y, name, 0.2, 0.02), Y, name, 0.2, 0.02)


@pytest.mark.parametrize("name", ["fused", "group", "power 3/2", "power 2"])
@pytest.mark.parametrize("lambda1", [0.1, 0.001])
def test_breast_cancer_as_it_comes(name, lambda1):
    X, y = load_breast_cancer(return_X_y=True)
    Y = [X[y == 0], X[y == 1]]
    assert_optimal(JGL(Y, name, lambda1, lambda1 / 2), Y, name, lambda1, lambda1 / 2)


def test_the_error_shrinks_with_tol_and_stays_below_the_certificate():
    exact = JGL(Y3, "group", 0.1, 0.05, tol=1e-13, truncate=0, solver="admm", maxiter=5000).to_numpy()
    for tol in (1e-3, 1e-5, 1e-8, 1e-11):
        fit = JGL(Y3, "group", 0.1, 0.05, tol=tol, truncate=0)
        assert distance(fit.to_numpy(), exact) <= fit.certificate + 1e-12 <= 10 * tol + 1e-12


@pytest.mark.parametrize("rho", [1e-6, 1e6])
def test_rho_never_changes_a_convex_answer(rho):
    assert_optimal(JGL(Y3, "fused", 0.2, 0.05, rho), Y3, "fused", 0.2, 0.05)


def test_weights_and_lambda_matrices():
    rng = np.random.default_rng(1)
    lambda1, lambda2 = ((m + m.T) / 2 for m in rng.uniform(0, 1, (2, 40, 40)) * [[[0.5]], [[0.1]]])
    options = {"weights": [0.5, 2, 1], "penalize_diagonal": True}
    fit = JGL(Y3, "power 3/2", lambda1, lambda2, **options)
    assert_optimal(fit, Y3, "power 3/2", lambda1, lambda2, **options)
    names = Y3[0].columns
    labelled = pd.DataFrame(lambda1, names, names).iloc[::-1, ::-1]
    assert_array_equal(JGL(Y3, "power 3/2", labelled, lambda2, **options).values, fit.values)


@pytest.mark.parametrize("solver", ["auto", "admm"])
def test_every_form_of_warm_start_is_used(solver):
    cold = JGL(Y3, "group", 0.3, 0.05, solver=solver)
    for warm in (cold, cold.theta, cold.to_numpy()):
        again = JGL(Y3, "group", 0.3, 0.05, warm=warm, solver=solver)
        assert again.iters < cold.iters / 2 and distance(again.to_numpy(), cold.to_numpy()) < 1e-3


def test_covariance_input_and_the_forms_of_y():
    Y = simulate(12, 30).Y
    expected = mtJGL(Y, 2, 0.2, 0.1).to_numpy()
    for form in (np.array(Y), dict(zip("ab", Y)), pymtjgl.Covariances(covariances(Y), 30)):
        assert_allclose(mtJGL(form, 2, 0.2, 0.1).to_numpy(), expected, atol=1e-8)


def test_what_a_fit_holds():
    fit = JGL(dict(zip("abc", Y3)), "fused", 0.45, 0.03)
    theta, S, kept = fit.to_numpy(), covariances(Y3), fit.connected
    assert fit["theta"] is fit.theta and list(fit.theta[1].index) == list(Y3[0].columns[kept])
    assert_array_equal(fit.theta[1], theta[1][kept][:, kept])
    assert_array_equal(fit["theta.unconnected"][2], theta[2].diagonal()[~kept])
    assert fit.objective == pytest.approx(-pymtjgl.crit(theta, S, [1, 1, 1], 0.45, 0.03, False))
    edges = np.count_nonzero(np.triu(theta, 1), axis=(1, 2))
    deviance = fit.sizes @ ((S * theta).sum((1, 2)) - np.linalg.slogdet(theta)[1])
    assert fit.aic == pytest.approx(deviance + 2 * edges.sum())
    assert fit.ebic(0.25) == pytest.approx(deviance + (np.log(fit.sizes) + np.log(40)) @ edges)
    row = fit.edges().iloc[-1]
    own = fit.theta[2].loc[[row.feature1, row.feature2], [row.feature1, row.feature2]].to_numpy()
    assert row["class"] == "c" and row.theta == own[0, 1]
    assert row.partial_correlation == pytest.approx(-own[0, 1] / np.sqrt(own[0, 0] * own[1, 1]))
    assert f"edges in each class: {' '.join(map(str, edges))}\n" in str(fit) and "Converged" in str(fit)


def test_a_block_too_large_for_memory_is_refused_with_a_lambda_that_fits(monkeypatch):
    monkeypatch.setattr("pymtjgl._base.memory.available_memory", lambda: 2e7)
    Y = simulate(900, 30).Y
    with pytest.raises(pymtjgl.TooLargeError, match="block has 900 features") as refusal:
        JGL(Y, "group", 0.1, 0.01)
    fit = JGL(Y, "group", float(str(refusal.value).split("lambda1=")[1].split()[0]), 0.01)
    assert fit.converged and fit.values.size


@pytest.mark.parametrize("penalty", ["fused", "ordered"])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("diagonal", [False, True])
def test_features_without_edges_are_fused_in_closed_form(penalty, standardize, diagonal):
    rng = np.random.default_rng(0)
    Y = [rng.standard_normal((20, 30)) * rng.uniform(0.3, 2, 30) for _ in range(4)]
    Y[1][:, :3], options = 1.0, {"weights": [1, 3, 0.5, 2], "standardize": standardize}
    options["penalize_diagonal"] = diagonal
    fit = pymtjgl.JGL(Y, penalty, 50, 0.3, **options)
    solved = pymtjgl.JGL(Y, penalty, 50, 0.3, screening="none", tol=1e-10, **options)
    assert not fit.methods and solved.methods
    np.testing.assert_allclose(fit.diagonal, solved.diagonal, rtol=1e-7)
    np.testing.assert_allclose([fit.objective, *fit.loss], [solved.objective, *solved.loss], rtol=1e-7)
