"""Each route through the default solver, and the blocks of a stack."""

import numpy as np
import pandas as pd
import pytest

import pymtjgl
from pymtjgl import JGL, Covariances, NoMinimiserError, simulate
from pymtjgl._base.linalg import Triangles
from pymtjgl.penalties import choose_penalty
from pymtjgl.solvers import convex, newton_system
from pymtjgl.solvers.dual_lbfgs import DualLBFGS
from pymtjgl.solvers.lbfgs_memory import LEAST_SCALE, MOST_SCALE, PAIRS, SCALE_POWER, Memory, memory_for
from pymtjgl.solvers.problem import Problem, Stop
from pymtjgl.solvers.semismooth_newton import semismooth_newton
from validation import stress
from validation.benchmark.cases import Case, simulated
from validation.optimality import covariances, distance, violation

LBFGS, NEWTON = "dual L-BFGS", "semismooth Newton"


def stacked(S, lambdas, penalty="group"):
    """A problem with a block for each (K, p, p) covariance and each λ1. λ2 is a fifth of λ1."""
    layout = Triangles.of(len(S), S[0].shape[-1])
    lam1 = np.repeat(lambdas, layout.entries) * ~layout.on_diagonal
    weights, units = np.ones((len(S[0]), 1)), np.ones((layout.count, layout.size))
    return Problem(
        layout, layout.pack(np.stack(S, 1)), weights, choose_penalty(penalty), lam1, lam1 / 5, units
    )


def minimise(problem, target=1e-4, warm=None):
    return convex.minimise(problem, warm, target, 500, lambda: None)


def factor_data(p, seed=0, n=30):
    rng = np.random.default_rng(seed)
    loadings = rng.standard_normal((2, p))
    return [rng.standard_normal((n, 2)) @ loadings + rng.standard_normal((n, p)) for _ in range(2)]


def pairwise_correlations(p):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((2, 25, p)) + rng.standard_normal((2, 25, 1))
    R = np.array([pd.DataFrame(x).mask(rng.random(x.shape) < 0.3).corr() for x in values])
    assert np.linalg.eigvalsh(R).min() < -0.2
    return R


def test_the_memory_gives_the_bfgs_update_on_each_block():
    rng = np.random.default_rng(0)
    points, root = rng.standard_normal((PAIRS + 3, 1, 2, 8)), rng.standard_normal((8, 8))
    hessian, memory = root @ root.T + np.eye(8), Memory(points[0])
    for old, new in zip(points, points[1:]):
        memory.add(new, old, -new @ hessian, -old @ hessian)
    q = rng.standard_normal((1, 2, 8))
    for block in range(2):
        inverse = np.eye(8) * memory.scale[block]
        for s in np.diff(points[:, 0, block], axis=0)[-PAIRS:]:
            y = hessian @ s
            left = np.eye(8) - np.outer(s, y) / (s @ y)
            inverse = left @ inverse @ left.T + np.outer(s, s) / (s @ y)
        assert memory.times(q, np.copy)[0, block] == pytest.approx(inverse @ q[0, block])


@pytest.mark.parametrize(
    "curvature, best_length", [(0.8, 1.25), (2, 0.5), (100, LEAST_SCALE), (0.01, MOST_SCALE)]
)
@pytest.mark.parametrize("blocks", [1, 2])
def test_the_memory_scales_new_directions_by_how_far_the_last_step_should_have_gone(
    curvature, best_length, blocks
):
    along, across = (np.tile(unit, (1, blocks, 1)) for unit in np.eye(2))
    memory = memory_for(along)
    for _ in range(PAIRS + 1):
        assert memory.times(across, np.copy) == pytest.approx(across)
        memory.add(along, 0 * along, (1 - curvature) * along, along)
    assert memory.times(across, np.copy) == pytest.approx(best_length**SCALE_POWER * across)
    assert memory.times(along, np.copy) == pytest.approx(along / curvature)


def test_features_of_small_variance_do_not_start_with_huge_precisions():
    S = covariances([x * np.geomspace(1, 300, 60) for x in factor_data(60, n=20)])
    problem = stacked([S, S], [30.0, 100.0])
    start, optimum = DualLBFGS(problem, *problem.start(None)).point.theta, minimise(problem).z
    excess = problem.layout.diagonal(start) / problem.layout.diagonal(optimum)
    assert excess.min() > 0 and excess[..., :15].max() < 30


def test_each_block_of_a_stack_takes_its_own_iterations(monkeypatch):
    monkeypatch.setattr(convex, "STACK_ENTRIES", 30_000)
    lambdas = np.geomspace(8, 0.03, 40)
    problem = stacked([covariances(factor_data(30, seed)) for seed in range(40)], lambdas)
    together = minimise(problem)
    assert set(together.stop) == {Stop.CONVERGED}
    assert together.iters_by_block[:5].mean() < together.iters_by_block[-5:].mean() - 5
    for at in (0, 17, 39):
        assert distance(together.block(at).z, minimise(problem.block(at), 1e-8).z) < 1e-4
    loose, warm = (minimise(problem, 1e-2, start).iters_by_block.sum() for start in (None, together.z))
    assert 4 * warm < loose < together.iters_by_block.sum()


def test_blocks_with_no_minimiser_do_not_sink_the_others():
    R, S = pairwise_correlations(18), covariances(factor_data(18))
    problem = stacked([S, covariances(factor_data(18, n=5)), R, R], [0.2, 0, 0.01, 0.25])
    solution = minimise(problem)
    assert solution.stop == (Stop.CONVERGED, Stop.NO_MINIMISER, Stop.NO_MINIMISER, Stop.CONVERGED)
    for at in (0, 3):
        assert distance(solution.block(at).z, minimise(problem.block(at), 1e-8).z) < 1e-4


@pytest.mark.parametrize(("penalty", "most"), [("group", 45), ("fused", 45)])
def test_a_large_block_with_strong_factors_needs_few_iterations(penalty, most):
    Y = simulated(Case("", "chowdary", 130, 2, 0, 0))
    fit, tight = (JGL(Y, penalty, 0.15, 0.05, tol=tol, truncate=0) for tol in (1e-5, 1e-11))
    assert fit.methods == (LBFGS,) and fit.iters <= most and fit.stop == "converged"
    assert tight.converged and violation(tight.to_numpy(), covariances(Y), penalty, 0.15, 0.05) < 1e-7
    assert distance(fit.to_numpy(), tight.to_numpy()) <= fit.certificate


@pytest.mark.parametrize("penalty", ["group", "fused", "ordered", "maximum", "power 3/2"])
@pytest.mark.parametrize("scale", [0.03, 1e-6, 1e-12])
def test_classes_of_unlike_scale_need_few_iterations(penalty, scale):
    Y = [*factor_data(20), factor_data(20, seed=1)[0]]
    Y[1] = Y[1] * np.where(np.arange(20) < 12, scale, 1)
    lambdas = 0.1 * scale**2, 0.02 * scale ** (6 if penalty == "power 3/2" else 2)
    fit = JGL(Y, penalty, *lambdas, tol=1e-9, truncate=0)
    assert fit.converged and fit.methods == (LBFGS,) and fit.iters < 150
    name = 1.5 if penalty == "power 3/2" else penalty
    assert violation(fit.to_numpy(), covariances(Y), name, *lambdas) < 1e-6


def test_sparse_counts_with_features_constant_in_a_class_are_fitted():
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(-1, 2, (4, 1, 30)))
    Y = [rng.poisson(own * rng.lognormal(0, 0.7, (n, 1))) for own, n in zip(means, (6, 11, 18, 23))]
    assert sum((x.var(0) == 0).sum() for x in Y) > 5
    fit = JGL(Y, "fused", 0.9, 0.05)
    tight = JGL(Y, "fused", 0.9, 0.05, tol=1e-9, truncate=0, warm=fit).to_numpy()
    assert violation(tight, covariances(Y), "fused", 0.9, 0.05) < 1e-5
    assert distance(fit.to_numpy(), tight) < 1e-4


def test_an_ill_conditioned_fit_that_is_cut_short_names_the_class_and_the_features():
    Y = {name: pd.DataFrame(x, columns=list("abcdefgh")) for name, x in zip("xy", factor_data(8))}
    Y["y"]["g"] = Y["y"]["b"] - Y["y"]["e"]
    with pytest.warns(pymtjgl.ConvergenceWarning, match="class 'y' is nearly singular.*lambda1"):
        fit = JGL(Y, "group", 1e-4, 1e-5, maxiter=12)
    assert {name for name in Y["y"] if f"'{name}'" in fit.cause} == set("beg")


def test_newton_finishes_an_ill_conditioned_block():
    Y = factor_data(12, n=4)
    Y[1] = Y[1] * 30
    fit = JGL(Y, "fused", 0.01, 0.001, tol=1e-10, truncate=0)
    assert fit.converged and fit.methods == (LBFGS, NEWTON)
    assert violation(fit.to_numpy(), covariances(Y), "fused", 0.01, 0.001, backward=True) < 1e-7


@pytest.mark.parametrize("direct_unknowns", [0, 1000])
@pytest.mark.parametrize("penalty", ["group", "maximum", "power 3/2"])
def test_newton_alone_reaches_the_optimum(penalty, direct_unknowns, monkeypatch):
    monkeypatch.setattr(newton_system, "DIRECT_UNKNOWNS", direct_unknowns)
    problem = stacked([covariances(factor_data(8))], [0.2], penalty)
    solution = semismooth_newton(problem, None, 1e-7, 500, lambda: None)
    assert solution.stop == (Stop.CONVERGED,) and distance(solution.z, minimise(problem, 1e-9).z) < 1e-7


def test_newton_alone_finds_that_there_is_no_minimiser():
    problem = stacked([pairwise_correlations(18)], [0.01])
    assert semismooth_newton(problem, None, 1e-4, 500, lambda: None).stop == (Stop.NO_MINIMISER,)


@pytest.mark.parametrize("p", [18, 110])
def test_indefinite_correlations_give_the_optimum_or_a_refusal(p):
    R = pairwise_correlations(p)
    fit = JGL(Covariances(R, 25), "group", 0.35, 0.05, tol=1e-9, truncate=0)
    assert fit.converged and violation(fit.to_numpy(), R, "group", 0.35, 0.05) < 1e-6
    with pytest.raises(NoMinimiserError, match="lambda1"):
        JGL(Covariances(R, 25), "group", 0.01, 0.002)


def test_a_refusal_names_the_features_at_fault():
    Y = [pd.DataFrame(x, columns=list("abcdefgh")) for x in factor_data(8)]
    Y[0]["g"] = Y[0]["b"] - Y[0]["e"]
    unpenalised = np.isin(Y[0].columns, list("begh"))
    for lambda1 in (0, np.where(np.outer(unpenalised, unpenalised), 0, 0.05)):
        with pytest.raises(NoMinimiserError) as refusal:
            JGL(Y, "group", lambda1, 0)
        assert {name for name in Y[0] if f"'{name}'" in str(refusal.value)} == set("beg")


@pytest.mark.parametrize(("options", "stop"), [({"maxiter": 2}, "maxiter"), ({"tol": 1e-20}, "rounding")])
def test_a_fit_that_does_not_converge_says_why(options, stop):
    with pytest.warns(pymtjgl.ConvergenceWarning):
        fit = JGL(factor_data(10), "group", 0.2, 0.05, **options)
    assert fit.stop == stop and fit.iters < 300 and not fit.cause


@pytest.mark.filterwarnings("ignore::pymtjgl.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["auto", "admm"])
@pytest.mark.parametrize("weights", [[1, 1], [100, 1], [0.01, 1]])
def test_the_certificate_bounds_the_error_with_any_weights(weights, solver):
    Y = [x * np.geomspace(0.5, 2, 10) for x in factor_data(10)]
    exact = JGL(Y, "fused", 0.05, 0.02, weights=weights, tol=1e-12, truncate=0).to_numpy()
    assert violation(exact, covariances(Y), "fused", 0.05, 0.02, weights) < 1e-7
    fits = [
        JGL(Y, "fused", 0.05, 0.02, weights=weights, tol=tol, solver=solver) for tol in (1e-2, 1e-4, 1e-6)
    ]
    assert all(distance(exact, fit.to_numpy()) <= fit.certificate for fit in fits)
    assert fits[-1].certificate < 0.1


def test_a_huge_rho_cannot_round_the_penalty_out_of_the_certificate():
    Y = simulate(8, 60, subnetworks=1).Y
    unpenalised = np.linalg.inv(covariances(Y))
    with pytest.warns(pymtjgl.ConvergenceWarning):
        fit = JGL(Y, "group", 0.05, 0.02, rho=1e22, solver="admm", warm=unpenalised, screening="none")
    assert distance(fit.to_numpy(), JGL(Y, "group", 0.05, 0.02).to_numpy()) > 0.05 and not fit.converged


def test_admm_is_not_converged_when_truncation_takes_every_edge():
    Y = [1000 * x for x in factor_data(10)]
    with pytest.warns(pymtjgl.ConvergenceWarning):
        fit = JGL(Y, "group", 2e5, 5e4, rho=1e12, solver="admm")
    assert not fit.values.size and JGL(Y, "group", 2e5, 5e4).values.size


@pytest.mark.parametrize("seed", [1, 2, 3, 6, 7, 8, 11, 12, 14, 16, 17, 18, 19, 20, 22, 23, 24, 43])
def test_random_problems_end_certified_or_refused(seed):
    assert stress.outcome(seed) in stress.GOOD
