"""Stacks of jobs give what each job gives alone, and a fit's figures are those of its matrices."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl import JGL, ConvergenceWarning, simulate
from pymtjgl.core.fit import fit
from pymtjgl.core.many import fit_many
from pymtjgl.core.path import fit_path
from pymtjgl.core.stack import stackable
from pymtjgl.inputs.classes import as_classes
from pymtjgl.inputs.settings import checked_settings
from pymtjgl.inputs.sparse_lambda import SparseLambda
from validation.optimality import distance

Y = [x.to_numpy() for x in simulate(14, [40, 25], subnetworks=3, seed=1).Y]
CLASSES = as_classes(Y)
UNITS = np.exp(np.random.default_rng(0).normal(0, 2, (2, 14)))


def assert_same_fit(found, expected):
    assert found.converged and found.stop == "converged"
    assert_array_equal(found.pairs, expected.pairs)
    for name in ("diagonal", "values", "loss", "objective"):
        assert_allclose(getattr(found, name), getattr(expected, name), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "group"},
        {"penalty": "fused", "weights": [1, 3], "standardize": True},
        {"penalty": "power 3/2", "penalize_diagonal": True, "blocks": np.arange(14) % 3},
        {"penalty": "fused", "screening": "none"},
    ],
)
def test_a_stack_gives_each_job_its_own_fit(options):
    rng, settings = np.random.default_rng(0), checked_settings(CLASSES, 0, 0, tol=1e-9, **options)
    matrix = np.abs(np.subtract.outer(*[np.arange(14.0)] * 2)) / 20
    lambdas = [0.1, 9.0, 0.4, matrix, SparseLambda.of(14, 0.5, np.array([[0, 9], [6, 3]]), 0.01)]
    jobs = [
        (
            as_classes([x[rng.permutation(len(x))[:20]] for x in Y]),
            replace(settings, lambda1=lam, lambda2=j / 50),
        )
        for j, lam in enumerate(lambdas)
    ]
    alone = [fit(*job) for job in jobs]
    assert list(stackable(jobs)) == [[0, 1, 2, 3, 4]]
    for count in (3, 5):
        for found, expected in zip(fit_many(jobs[:count], [None, *alone[1:3], *alone[:2]][:count]), alone):
            assert_same_fit(found, expected)
            assert found.settings is expected.settings


def test_unlike_jobs_keep_their_order():
    settings, narrow = checked_settings(CLASSES, 0.2, 0.05, tol=1e-9), CLASSES.columns(np.arange(5))
    jobs = [
        (CLASSES, settings),
        (narrow, settings),
        (CLASSES, replace(settings, weights=np.array([2.0, 1]))),
    ] * 2
    for found, job in zip(fit_many(jobs), jobs):
        assert_same_fit(found, fit(*job))


def test_a_job_with_no_minimiser_does_not_harm_the_others():
    settings = checked_settings(CLASSES, 0.1, 0.0, penalty="group", tol=1e-9)
    singular = as_classes([x[:6] for x in Y]), replace(settings, lambda1=0.0)
    constant = as_classes([x * (np.arange(14) > 0) for x in Y]), settings
    first, second, third = fit_many([singular, (CLASSES, settings), constant])
    assert first is None and third is None
    assert_same_fit(second, fit(CLASSES, settings))


def test_a_path_is_solved_only_as_far_as_it_is_read():
    settings = checked_settings(CLASSES, 0, 0, tol=1e-9)
    lambdas = iter([(0.5 * 0.8**step, 0.02) for step in range(10)])
    path = fit_path(CLASSES, settings, lambdas, ahead=3)
    for found in (next(path) for _ in range(5)):
        assert_same_fit(found, fit(CLASSES, found.settings))
    assert len(list(lambdas)) == 4


@pytest.mark.parametrize("default", [0.5, np.inf])
def test_a_sparse_lambda_is_the_matrix_that_it_stands_for(default, tmp_path):
    lambda1 = np.float64(2) * SparseLambda.of(14, default, np.array([[0, 9, 1], [6, 3, 2]]), [0, 0.005, 4])
    matrix = np.full((14, 14), 2 * default)
    matrix[[0, 6, 3, 9, 1, 2], [6, 0, 9, 3, 2, 1]] = [0, 0, 0.01, 0.01, 8, 8]
    found, expected = (JGL(Y, "group", lam, 0.001, tol=1e-9) for lam in (lambda1, matrix))
    assert_same_fit(found, expected)
    assert found.to_numpy()[:, 0, 6].all()
    pymtjgl.save(found, tmp_path / "fit")
    backwards = [pd.DataFrame(x, columns=found.features).iloc[:, ::-1] for x in Y]
    again = JGL(backwards, pymtjgl.load(tmp_path / "fit"))
    assert_allclose(again.to_numpy()[:, ::-1, ::-1], found.to_numpy(), atol=1e-3)


@pytest.mark.parametrize("penalty", ["fused", "group"])
def test_standardize_fits_the_correlations_and_keeps_the_units(penalty):
    classes = as_classes([x * units for x, units in zip(Y, UNITS)])
    found = fit(classes, checked_settings(classes, 0.5, 0.05, penalty=penalty, standardize=True))
    plain = JGL([x / x.std(0) for x in Y], penalty, 0.5, 0.05, tol=1e-10)
    deviations = np.sqrt(classes.variances)
    theta, exact = found.to_numpy(), plain.to_numpy() / deviations[:, :, None] / deviations[:, None]
    assert found.converged and distance(theta, exact) <= found.certificate + 1e-9
    assert_allclose(found.loss, (classes.covariances() * theta).sum((1, 2)) - np.linalg.slogdet(theta)[1])
    assert found.objective == pytest.approx(plain.objective + 2 * np.log(deviations).sum())
    assert 0 < found.connected.sum() < 14


@pytest.mark.parametrize("solver", ["auto", "admm"])
def test_the_certificate_covers_truncation(solver):
    exact = JGL(Y, "group", 0.1, 0.02, tol=1e-10).to_numpy()
    with pytest.warns(ConvergenceWarning):
        found = JGL(Y, "group", 0.1, 0.02, truncate=0.05, solver=solver)
    assert 0.01 < distance(found.to_numpy(), exact) <= found.certificate < 0.2
    assert found.stop == "truncation" and "truncate=0.05" in found.status()


def test_the_default_truncation_never_costs_convergence():
    S = np.array([[[1, 0.1 + 3e-6], [0.1 + 3e-6, 1]]])
    loose, tight = (JGL(pymtjgl.Covariances(S, 9), "group", 0.1, 0, tol=tol) for tol in (1e-5, 1e-10))
    assert loose.converged and not loose.values.size and loose.certificate > 2e-6
    assert tight.converged and tight.values.item() == pytest.approx(-3e-6, rel=1e-3)


def test_a_fit_says_how_it_ended():
    assert JGL(Y, "group", 0.1, 0.02).methods == ("dual L-BFGS",)
    assert JGL(Y, "group", 9, 0.02).methods == ()
    with pytest.warns(ConvergenceWarning):
        assert JGL(Y, "group", 0.1, 0.02, maxiter=2).stop == "maxiter"
    assert "stationary" in JGL(Y, "hierarchical", 0.1, 0.02).status()
    assert "stationary" not in JGL(Y, "group", 0.1, 0.02).status()


@pytest.mark.parametrize("penalize_diagonal", [False, True])
@pytest.mark.parametrize("penalty", ["fused", "group", "power 3/2"])
def test_features_that_a_class_lacks(penalty, penalize_diagonal):
    """Features 8 and up are in the first class alone, and cannot be linked to those below."""
    first, second = (
        pd.DataFrame(30 * Y[0]).rename(columns=str),
        pd.DataFrame(30 * Y[1][:, :8]).rename(columns=str),
    )
    apart = np.not_equal.outer(*[np.arange(14) < 8] * 2)
    options = {"tol": 1e-9, "penalize_diagonal": penalize_diagonal}
    Y_all = pymtjgl.prepare([first, second], features="all")
    found = JGL(Y_all, penalty, np.where(apart, np.inf, 200), 40, **options)
    shared = JGL([first.iloc[:, :8], second], penalty, 200, 40, **options)
    own = JGL([first.iloc[:, 8:]], penalty, 200, 40, **options)
    theta = found.to_numpy()
    assert_allclose(theta[:, :8, :8], shared.to_numpy(), atol=1e-9)
    assert_allclose(theta[:1, 8:, 8:], own.to_numpy(), atol=1e-9)
    assert_array_equal(theta[1, 8:], np.eye(14)[8:])
    assert_array_equal(found.measured[1], np.arange(14) < 8)
    assert_allclose(found.loss, shared.loss + [own.loss[0], 0])
    assert found.objective == pytest.approx(shared.objective + own.objective)
    assert found.bic == pytest.approx(shared.bic + own.bic) and own.values.size and shared.values.size
    edges = np.count_nonzero(found.values, axis=1)
    assert found.ebic(0.25) == pytest.approx(found.bic + np.log([14, 8]) @ edges)
