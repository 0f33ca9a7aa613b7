"""Each prox, and each convex fit, against an independent minimiser."""

from fractions import Fraction
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from pymtjgl.penalties import choose_penalty
from pymtjgl.penalties.power import Barrier
from pymtjgl.penalties.unmeasured import among_measured
from validation.optimality import covariances, distance

from ..rcompat.test_r_agreement import CASES, golden

FUSING = ["fused", "ordered"]
CONVEX = [*FUSING, "group", "maximum", "power 3/4", "power 3/2", "power 2", "power 3"]

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def coupling(name, z):
    """g for each column of a (K, m) expression."""
    if name == "fused":
        return sum(cp.abs(z[k] - z[j]) for k, j in combinations(range(z.shape[0]), 2))
    if name == "ordered":
        return cp.sum(cp.abs(cp.diff(z, axis=0)), axis=0)
    if name == "maximum":
        return cp.max(cp.abs(z), axis=0)
    return cp.norm(z, 2, axis=0) ** (1 if name == "group" else 2 * float(Fraction(name.split()[1])))


def minimise(cost):
    tolerances = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-10)
    cp.Problem(cp.Minimize(cost)).solve(solver="CLARABEL", **tolerances)


def optimum(Y, name, lambda1, lambda2, weights, penalize_diagonal):
    S = covariances(Y)
    thetas = [cp.Variable(s.shape, symmetric=True) for s in S]
    z, off = cp.vstack([cp.vec(theta, order="C") for theta in thetas]), 1 - np.eye(len(S[0])).ravel()
    charged = np.maximum(off, penalize_diagonal)
    minimise(
        sum(w * (cp.trace(s @ theta) - cp.log_det(theta)) for w, s, theta in zip(weights, S, thetas))
        + lambda1 * charged @ cp.sum(cp.abs(z), axis=0)
        + lambda2 * np.maximum(charged, name in FUSING) @ coupling(name, z)
    )
    return np.array([theta.value for theta in thetas])


def entries(K, m=60):
    """Values and lambdas, with ties and zeros among them."""
    rng = np.random.default_rng(K)
    a, (lam1, lam2) = rng.standard_normal((K, m)), rng.uniform(0, 1, (2, m)) ** 2 * [[2], [1]]
    a[-1, :5], lam1[5:8], lam2[7:10] = a[0, :5], 0, 0
    return a, lam1, lam2


@pytest.mark.parametrize(
    ("name", "K"), [(name, K) for name in CONVEX for K in (2, 3, 6)] + [("fused", 14), ("ordered", 100)]
)
def test_prox(name, K):
    a, lam1, lam2 = entries(K, 60 if K < 100 else 20)
    lam2 = lam2 / K if K > 6 and name == "fused" else lam2
    z = cp.Variable(a.shape)
    minimise(cp.sum_squares(z - a) / 2 + lam1 @ cp.sum(cp.abs(z), axis=0) + lam2 @ coupling(name, z))
    penalty = choose_penalty(name)
    found = penalty.prox(a, lam1, lam2)
    assert_allclose(found, z.value, atol=5e-5)
    assert_allclose(penalty.coupling(z.value), coupling(name, z).value, atol=1e-9)
    assert 0 < np.count_nonzero(found) < found.size
    assert not found[:, ~penalty.may_be_nonzero(a, lam1, lam2)].any()


@pytest.mark.parametrize("name", CONVEX)
@pytest.mark.parametrize("K", [1, 2, 40])
def test_prox_keeps_single_precision_and_its_arguments_and_does_not_depend_on_other_entries(name, K):
    a, lam1, lam2 = entries(K, 2000)
    prox, single = choose_penalty(name).prox, [x.astype(np.float32) for x in (a, lam1, lam2)]
    found = prox(*single)
    assert found.dtype == np.float32
    assert_array_equal(single[0], a.astype(np.float32))
    assert_allclose(found, prox(a, lam1, lam2), atol=2e-5)
    assert_allclose(found[:, -9:], prox(a[:, -9:], lam1[-9:], lam2[-9:]), atol=2e-5)
    assert prox(a[:, :0], lam1[:0], lam2[:0]).shape == (K, 0)


@pytest.mark.parametrize("name", [*CONVEX, "barrier"])
@pytest.mark.parametrize("K", [1, 2, 3, 9])
@pytest.mark.parametrize("decades", [0, 1, 4])
def test_prox_by_class_leaves_a_subgradient(name, K, decades):
    rng, (pulls, lam1, lam2) = np.random.default_rng(0), entries(K, 400)
    steps, penalty = 10 ** rng.uniform(-decades, decades, pulls.shape), Barrier()
    if name == "barrier":
        lam2 = lam2 * rng.standard_normal(pulls.shape)
    else:
        penalty, lam2 = among_measured(choose_penalty(name), lam2 / K, rng.random(pulls.shape) < 0.9)
    z = penalty.prox_by_class(pulls * steps, steps, lam1, lam2)
    assert_allclose(penalty.prox(z + pulls - z / steps, lam1, lam2), z, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize("name", FUSING)
@pytest.mark.parametrize("K", [2, 3, 7, 30])
def test_an_endless_lambda2_gives_every_class_exactly_the_mean(name, K):
    a = entries(K)[0]
    a[:, 30:] = a[0, 30:]
    z = choose_penalty(name).prox(a, np.zeros(60), np.full(60, 1e100))
    assert not np.ptp(z, axis=0).any()
    assert_allclose(z[0], a.mean(0), atol=1e-13)


@pytest.mark.parametrize("K", [2, 5, 100])
def test_the_ordered_shortcut_is_exact(K):
    a, lam1, lam2 = entries(K, 500)
    penalty = choose_penalty("ordered")
    nonzero = penalty.prox(a, lam1, lam2).any(0)
    assert_array_equal(penalty.may_be_nonzero(a, lam1, lam2), nonzero)
    assert 0 < nonzero.sum() < (np.abs(a) > lam1).any(0).sum()


def test_two_ordered_classes_are_fused():
    Y = pymtjgl.simulate(12, 30).Y
    ordered, fused = (pymtjgl.JGL(Y, name, 0.15, 0.05).to_numpy() for name in FUSING[::-1])
    assert distance(ordered, fused) < 1e-4


def test_screening_a_hundred_ordered_classes_finds_the_blocks_of_the_fit():
    Y = pymtjgl.simulate(12, 25, K=100, subnetworks=4).Y
    screened, whole = (pymtjgl.JGL(Y, "ordered", 0.25, 0.5, screening=how) for how in ("fast", "none"))
    assert distance(screened.to_numpy(), whole.to_numpy()) < 1e-4
    assert_array_equal(screened.pairs, whole.pairs)
    assert 0 < screened.pairs.shape[1] < 20


@pytest.mark.parametrize("name", [*CONVEX, "power -1/2"])
def test_only_the_classes_that_have_a_pair_are_coupled(name):
    a, lam1, lam2 = entries(5)
    measured, whole = np.random.default_rng(0).random(a.shape) < 0.6, choose_penalty(name)
    penalty, by_class = among_measured(whole, lam2, measured)
    z = penalty.prox(a, lam1, by_class)
    values = penalty.value(z * measured, lam1, by_class)
    for at in np.flatnonzero(measured.any(0)):
        own, lambdas = measured[:, at], (lam1[[at]], lam2[[at]])
        assert_allclose(z[own, at], whole.prox(a[own, at, None], *lambdas)[:, 0], atol=1e-12)
        assert values[at] == pytest.approx(whole.value(z[own, at, None], *lambdas)[0])
    assert_array_equal(z[~measured], pymtjgl.soft_threshold(a, lam1)[~measured])


def test_ordered_classes_are_neighbours_across_a_gap():
    penalty, lam2 = among_measured(choose_penalty("ordered"), np.ones(1), np.array([[True], [False], [True]]))
    assert_allclose(penalty.prox(np.array([[5.0], [0], [1]]), np.zeros(1), lam2), [[4], [0], [2]])


def test_a_majorant_ignores_the_classes_that_lack_a_pair():
    penalty, lam2 = among_measured(choose_penalty("hierarchical"), np.ones(1), np.array([[True], [False]]))
    assert_allclose(penalty.majorant(np.array([[4.0], [5]]), np.zeros(1), lam2)[1], 0.5 / np.sqrt(4))


def test_prox_of_exponent_minus_one_half_and_of_its_majorant():
    rng = np.random.default_rng(0)
    a, lam1, lam2 = rng.standard_normal((2, 20)) + [[2], [0]], rng.uniform(0, 0.5, 20), rng.uniform(0, 1, 20)
    found = choose_penalty(expo="-1/2").prox(a, lam1, lam2)
    for z, own, one, two in zip(found.T, a.T, lam1, lam2):

        def cost(z, own=own, one=one, two=two):
            return ((z - own) ** 2).sum(0) / 2 + one * np.abs(z).sum(0) + two / np.hypot(*z)

        best = scipy.optimize.minimize(cost, own, method="Nelder-Mead", tol=1e-10).x
        assert_allclose(z, best if np.abs(own).max() > one else 0, atol=1e-6)
    u, z = np.array([np.cos(angles := rng.uniform(0, 7, 20)), np.sin(angles)]), cp.Variable(a.shape)
    barrier = lam2 @ cp.inv_pos(cp.sum(cp.multiply(u, z), axis=0))
    minimise(cp.sum_squares(z - a) / 2 + lam1 @ cp.sum(cp.abs(z), axis=0) + barrier)
    assert_allclose(Barrier().prox(a, lam1, lam2 * u), z.value, atol=5e-5)


@pytest.mark.parametrize("expo", [0.75, 1.5, 2, 3, -0.5])
def test_roots_stay_accurate_at_extreme_scales(expo):
    c, m = (grid.ravel() for grid in np.meshgrid(10.0 ** np.arange(-9, 9), 10.0 ** np.arange(-15, 6)))
    x = choose_penalty(expo=expo).prox(c[None], np.zeros_like(c), m)[0]
    assert (np.abs(x + 2 * expo * m * x ** (2 * expo - 1) - c) <= 1e-12 * np.maximum(x, c)).all()


@pytest.mark.parametrize("name", CONVEX)
@pytest.mark.parametrize("penalize_diagonal", [False, True])
def test_fit_against_cvxpy(name, penalize_diagonal):
    Y = pymtjgl.simulate(7, [12, 20, 40], K=3, seed=1).Y
    options = {"weights": [1, 0.5, 2], "penalize_diagonal": penalize_diagonal}
    fit = pymtjgl.JGL(Y, name, 0.15, 0.08, **options)
    assert distance(fit.to_numpy(), optimum(Y, name, 0.15, 0.08, **options)) < 1e-4
    assert 0 < np.count_nonzero(fit.values) < 3 * 21


@pytest.mark.parametrize("case", list(CASES.query("expo > 0").itertuples()), ids=lambda case: case.case)
def test_golden_files_against_cvxpy(case):
    Y, options, _, tight = golden(case)
    assert distance(tight, optimum(Y, f"power {case.expo}", case.lambda1, case.lambda2, **options)) < 1e-4


@pytest.mark.parametrize("expo", ["3/2", 1.5, Fraction(3, 2), np.float64(1.5), " 3 / 2"])
def test_spellings_of_an_exponent(expo):
    assert choose_penalty(expo=expo).name == "power 3/2"


def test_the_group_prox_gives_exact_zeros_in_mixed_precision():
    a = np.full((2, 1), 0.01, np.float32)
    assert not choose_penalty("group").prox(a, np.zeros(1, np.float32), np.full(1, 0.1)).any()
