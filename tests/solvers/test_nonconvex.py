"""A penalty that is not convex has many stationary points. The one that a fit reaches must be repeatable."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl import JGL, simulate
from pymtjgl.core.many import fit_many
from pymtjgl.inputs.classes import as_classes
from pymtjgl.inputs.settings import checked_settings
from pymtjgl.penalties import NAMED, Hierarchical
from validation.benchmark.cases import Case, simulated
from validation.optimality import covariances, distance, violation

NONCONVEX = {"power -1/2": -0.5, "hierarchical": "hierarchical", "power 1/4": 0.25}
EVERY_PENALTY = list(dict.fromkeys([*NAMED, "power 3/4", "power 3/2", "power 2", *NONCONVEX]))


def correlated(p, K=2):
    """Strong latent factors give exponent -1/2 a great many local minima."""
    return simulated(Case("", "tcga_brca", p, K, 0, 0))


def assert_same_edges(one, other):
    edges = np.triu(one, 1) != 0
    assert edges.any() and (edges != (np.triu(other, 1) != 0)).sum() <= 0.005 * edges.sum()
    assert distance(other, one) < 1e-3


def assert_stationary(fit, Y, name, *lambdas, **options):
    assert fit.converged and fit.values.size
    assert violation(fit.to_numpy(), covariances(Y), NONCONVEX[name], *lambdas, **options) < 1e-3


@pytest.mark.parametrize("name", EVERY_PENALTY)
def test_the_order_of_samples_features_and_classes_does_not_matter(name):
    """Each of these changes the order of every sum, which is all that the number of BLAS threads does."""
    Y, order = correlated(70, K=3 if name != "power -1/2" else 2), np.random.default_rng(0).permutation(70)
    first = JGL(Y, name, 0.15, 0.02).to_numpy()
    second = JGL([x[::-1, order] for x in Y[::-1]], name, 0.15, 0.02).to_numpy()
    assert_same_edges(first[::-1, order][:, :, order], second)


def test_exponent_minus_one_half_follows_a_change_of_units_and_ignores_an_error_in_the_last_digits():
    Y, rng = correlated(40, K=3), np.random.default_rng(0)
    changed = [7 * x * (1 + 1e-13 * rng.standard_normal(x.shape)) for x in Y]
    expected = JGL(Y, "power -1/2", 0.1, 0.01).to_numpy()
    assert_allclose(49 * JGL(changed, "power -1/2", 0.1 * 49, 0.01 / 49).to_numpy(), expected, atol=1e-9)


@pytest.mark.filterwarnings("ignore:the best point")
@pytest.mark.parametrize("name", NONCONVEX)
def test_tune_agrees_with_a_direct_call(name):
    Y = correlated(24)
    best = pymtjgl.tune(Y, penalty=name, lambda1=[0.3, 0.2, 0.1], lambda2=0.01, criterion="aic").best
    assert_same_edges(best.to_numpy(), JGL(Y, name, best.settings.lambda1, 0.01).to_numpy())


@pytest.mark.parametrize("name", NONCONVEX)
def test_a_fit_does_not_depend_on_its_batch(name):
    data = [as_classes([x[start:, :p] for x in correlated(20)]) for start, p in [(0, 20), (60, 20), (90, 17)]]
    jobs = [(classes, checked_settings(classes, 0.1, 0.02, penalty=name)) for classes in data]
    for job, together in zip(jobs, fit_many(jobs)):
        assert_same_edges(fit_many([job])[0].to_numpy(), together.to_numpy())


@pytest.mark.parametrize(("p", "lambda1", "lambda2"), [(30, 0.1, 0.01), (40, 0.2, 0.01), (25, 0.3, 0.03)])
def test_exponent_minus_one_half_is_no_worse_than_the_thesis_iteration(p, lambda1, lambda2):
    Y = correlated(p)
    fit = JGL(Y, "power -1/2", lambda1, lambda2)
    thesis = JGL(Y, "power -1/2", lambda1, lambda2, solver="admm", tol=1e-6, maxiter=3000)
    assert_stationary(fit, Y, "power -1/2", lambda1, lambda2)
    assert thesis.converged and fit.objective <= thesis.objective
    assert fit.methods == ("active set",)


@pytest.mark.parametrize("name", NONCONVEX)
def test_a_symmetric_problem_keeps_its_symmetry_rather_than_let_rounding_break_it(name):
    x = correlated(15)[0]
    x[:, 1] = x[:, 0]
    Y, swap = [x, x[::-1]], [1, 0, *range(2, 15)]
    fit = JGL(Y, name, 0.2, 0.01)
    assert_stationary(fit, Y, name, 0.2, 0.01)
    assert_same_edges(fit.to_numpy(), fit.to_numpy()[::-1])
    assert_same_edges(fit.to_numpy(), fit.to_numpy()[:, swap][:, :, swap])


@pytest.mark.parametrize("name", NONCONVEX)
def test_a_warm_start_is_never_worse_than_a_cold_one(name):
    Y = correlated(15)
    cold = JGL(Y, name, 0.1, 0.02)
    for start in (JGL(Y, name, 10, 0.02), JGL(Y, "group", 0.01, 0)):
        fit = JGL(Y, name, 0.1, 0.02, warm=start)
        assert_stationary(fit, Y, name, 0.1, 0.02)
        assert fit.objective <= cold.objective + 1e-6 and "stationary" in str(fit)


def test_a_warm_start_that_is_better_is_kept():
    Y = correlated(15)
    cold = JGL(Y, "hierarchical", 0.02, 0.2)
    sparser = JGL(Y, "hierarchical", 0.02, 0.2, warm=JGL(Y, "hierarchical", 0.02, 0.25))
    assert sparser.converged and sparser.objective < cold.objective - 1e-3


@pytest.mark.parametrize("name", NONCONVEX)
def test_weights_lambda_matrices_and_a_penalised_diagonal(name):
    Y, rng = correlated(14, K=3), np.random.default_rng(1)
    lambda1, lambda2 = (np.maximum(m, m.T) for m in rng.choice([0, 1], (2, 14, 14)) * [[[0.2]], [[0.02]]])
    options = {"weights": [0.5, 2, 1], "penalize_diagonal": True}
    assert_stationary(JGL(Y, name, lambda1, lambda2, **options), Y, name, lambda1, lambda2, **options)


def test_a_tiny_lambda2_gives_nearly_the_graphical_lasso():
    Y = correlated(25)
    fit, lasso = (JGL(Y, "power -1/2", 0.1, lambda2) for lambda2 in (1e-12, 0))
    assert fit.converged and distance(fit.to_numpy(), lasso.to_numpy()) < 1e-3


def test_an_ill_conditioned_fit_is_finished_by_majorise_minimise():
    Y = simulate(12, 6).Y
    fit = JGL(Y, "power -1/2", 1e-4, 1e-4, truncate=0)
    assert_stationary(fit, Y, "power -1/2", 1e-4, 1e-4)
    assert fit.methods[0] == "active set" and "majorise-minimise" in fit.methods


@pytest.mark.parametrize("name", NONCONVEX)
def test_too_few_iterations_are_not_called_converged(name):
    with pytest.warns(pymtjgl.ConvergenceWarning):
        fit = JGL(correlated(30), name, 0.1, 0.01, maxiter=2)
    assert not fit.converged and fit.stop == "maxiter"


def test_exponent_minus_one_half_with_no_minimiser_is_refused():
    with pytest.raises(pymtjgl.NoMinimiserError):
        JGL(simulate(12, 6).Y, "power -1/2", 0, 0.01)


def test_a_users_own_penalty_takes_the_same_route():
    Y = correlated(15)
    mine, built_in = (JGL(Y, one, 0.1, 0.02) for one in (type("Mine", (Hierarchical,), {})(), "hierarchical"))
    assert_array_equal(mine.values, built_in.values)
    assert "majorise-minimise" in mine.methods


@pytest.mark.parametrize("name", NONCONVEX)
@pytest.mark.parametrize("penalize_diagonal", [False, True])
def test_features_that_only_one_class_has_are_fitted_as_that_class_alone(name, penalize_diagonal):
    x, y = (
        pd.DataFrame(one[:, :6], columns=list(names))
        for one, names in zip(correlated(12), ["abcdef", "uvwxyz"])
    )
    options = {"penalize_diagonal": penalize_diagonal, "tol": 1e-7}
    both = JGL(pymtjgl.prepare([x, y], features="all", standardize=False), name, 0.1, 0.02, **options)
    alone = JGL([x], name, 0.1, 0.02, **options)
    assert both.converged
    assert_same_edges(alone.to_numpy(), both.to_numpy()[:1, :6, :6])


@pytest.mark.parametrize("name", NONCONVEX)
def test_latent_factors_and_more_features_than_samples(name):
    Y = simulated(Case("", "nakayama", 45, 2, 0, 0))
    assert_stationary(JGL(Y, name, 0.2, 0.02), Y, name, 0.2, 0.02)


@pytest.mark.parametrize(("omega1", "omega2"), [(0.25, 0.01), (0.1, 0.3), (0.013, 0.1), (1e-4, 0.3)])
def test_exponent_minus_one_half_over_the_thesis_grid(omega1, omega2):
    Y, lambdas = simulate(50, 50).Y, pymtjgl.omegas_to_lambdas(omega1, omega2)
    assert_stationary(JGL(Y, "power -1/2", *lambdas), Y, "power -1/2", *lambdas)
