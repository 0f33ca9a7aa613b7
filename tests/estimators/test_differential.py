"""The direct differential network, against the whole linear programme in CVXPY."""

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pymtjgl import Covariances, InputError, NoMinimiserError, TooLargeError, simulate
from pymtjgl.estimators.differential.estimate import differential_network, differential_path
from pymtjgl.estimators.differential.simplex import infeasible_below
from pymtjgl.estimators.differential.tuning import tune_differential

TIGHT = {"solver": "CLARABEL", "tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}


def covariances(Y):
    return np.array([np.atleast_2d(np.cov(np.transpose(x), bias=True)) for x in Y])


def draws(n, p, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n, p)) @ (np.eye(p) + rng.normal(size=(p, p)) / p**0.5 / 2) for _ in range(2)]


def programme(Y):
    first, second = covariances(Y)
    delta = cp.Variable(first.shape, symmetric=True)
    misfit = first @ delta @ second - first + second
    return delta, cp.maximum(cp.max(misfit), cp.max(-misfit))


CASES = {
    "plain": draws(40, 8),
    "one feature": draws(10, 1),
    "wide": draws(8, 12),
    "standardised": [(x - x.mean(0)) / x.std(0) for x in draws(30, 7)],
    "mixed units": [x * np.geomspace(0.1, 10, 7) for x in draws(30, 7)],
    "duplicates": [x[:, [0, 0, 1, 2, 3, 3]] for x in draws(30, 4)],
    "ties": [np.sign(x) for x in draws(12, 8, 1)],
}


@pytest.mark.parametrize("Y", CASES.values(), ids=CASES)
def test_it_solves_the_linear_programme(Y):
    (first, second), (delta, misfit) = covariances(Y), programme(Y)
    least = cp.Problem(cp.Minimize(misfit)).solve(solver="CLARABEL")
    lambdas = least + np.array([0.7, 0.3, 0.1, 0.01]) * (np.abs(first - second).max() - least)
    for lam, result in zip(lambdas, differential_path(Y, lambdas), strict=True):
        ours = result.delta.to_numpy()
        best = cp.Problem(cp.Minimize(cp.sum(cp.abs(delta))), [misfit <= lam]).solve(**TIGHT)
        assert np.abs(ours).sum() == pytest.approx(best, rel=1e-6) and best > 0
        assert np.abs(first @ ours @ second - first + second).max() <= lam * (1 + 1e-8)
        assert result.converged
        assert_array_equal(ours, ours.T)
        assert_allclose(differential_network(Y, lam)["delta"].abs().sum().sum(), best, rtol=1e-6)


def test_no_lambda_gives_the_second_precision_less_the_first():
    Y = CASES["plain"]
    assert_allclose(
        differential_network(Y, 0).delta, np.diff(np.linalg.inv(covariances(Y)), axis=0)[0], atol=1e-9
    )


@pytest.mark.parametrize("c", [1e-4, 1e4])
def test_units(c):
    Y = CASES["plain"]
    scaled = differential_network([c * x for x in Y], 0.2 * c**2)
    assert_allclose(scaled.delta * c**2, differential_network(Y, 0.2).delta, atol=1e-9)


def test_labels_and_covariance_input():
    a, b = (pd.DataFrame(x, columns=list("abcdefgh")) for x in CASES["plain"])
    result = differential_network({"old": a, "new": b.iloc[:, ::-1]}, 0.3)
    assert_allclose(
        result.delta, differential_network(Covariances(covariances([a, b]), 40), 0.3).delta, atol=1e-9
    )
    top = result.edges().iloc[0]
    assert result.delta.loc[top.feature1, top.feature2] == top.delta != 0
    assert "new - old" in repr(result)
    assert differential_network([a, b], np.inf).entries == differential_path([a, a])[-1].entries == 0


@pytest.mark.parametrize("seed", range(3))
def test_an_infeasible_lambda_is_refused(seed):
    Y = draws(6, 10, seed)
    least = cp.Problem(cp.Minimize(programme(Y)[1])).solve(solver="CLARABEL")
    assert 0 < infeasible_below(covariances(Y)) <= least * (1 + 1e-7)
    for lam in 0, 0.999 * least:
        with pytest.raises(NoMinimiserError, match="infeasible.*Raise lambda1"):
            differential_network(Y, lam)
    with pytest.warns(UserWarning, match="ends early"):
        assert len(differential_path(Y, [least / 2, 1.001 * least])) == 1


@pytest.mark.parametrize("criterion", ["cv", "aic", "bic"])
def test_tuning_finds_the_changed_pairs(criterion):
    rng = np.random.default_rng(0)
    change = np.zeros((12, 12))
    change[[0, 1, 4, 7], [1, 0, 7, 4]] = 0.6
    Y = [rng.multivariate_normal(np.zeros(12), np.linalg.inv(np.eye(12) + d), 600) for d in (0, change)]
    tuned = tune_differential(Y, criterion=criterion)
    assert {tuple(row) for row in tuned.best.edges().iloc[:2, :2].to_numpy()} == {("V1", "V2"), ("V5", "V8")}
    assert np.linalg.norm(tuned.best.delta - change) < 0.6 * np.linalg.norm(change)
    assert tuned.best.lambda1 == tuned.table.lambda1[tuned.table[criterion].idxmin()]
    with pytest.warns(UserWarning, match="at the end"):
        tune_differential(Y, [0.8, 0.7], criterion=criterion)


def test_limits(monkeypatch):
    Y = simulate(30, 50).Y
    with pytest.raises(TooLargeError, match="max_entries=20"):
        differential_network(Y, 0.01, max_entries=20)
    monkeypatch.setattr("pymtjgl._base.memory.available_memory", lambda: 1000)
    with pytest.raises(TooLargeError, match="30 features"):
        differential_network(Y, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, b: differential_network([a, b, a], 0.1), "two classes"),
        (lambda a, b: differential_network([a, b], -1), "lambda1"),
        (lambda a, b: differential_network([a, b], np.nan), "lambda1"),
        (lambda a, b: differential_network([a, b], [0.1, 0.2]), "tune_differential"),
        (lambda a, b: differential_network([a, b * (np.arange(8) > 0)], 0.1), "'class2' is constant in 'V1'"),
        (lambda a, b: tune_differential([a, b[:7]]), "5 folds need 10"),
        (lambda a, b: tune_differential(Covariances(covariances([a, b]), 40)), "samples themselves"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call(*CASES["plain"])
