"""Each prox, and each convex fit, against an independent minimiser."""

from fractions import Fraction
from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

import pymtjgl
from pymtjgl.penalties import choose_penalty
from pymtjgl.penalties.power import Barrier
from validation.optimality import covariances, distance

from ..rcompat.test_r_agreement import CASES, golden

CONVEX = ["fused", "group", "maximum", "power 3/4", "power 3/2", "power 2", "power 3"]


def coupling(name, z):
    """g for each column of a (K, m) expression."""
    if name == "fused":
        return sum(cp.abs(z[k] - z[j]) for k, j in combinations(range(z.shape[0]), 2))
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
        + lambda2 * np.maximum(charged, name == "fused") @ coupling(name, z)
    )
    return np.array([theta.value for theta in thetas])


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("K", [2, 3, 6])
@pytest.mark.parametrize("name", CONVEX)
def test_prox(name, K):
    rng = np.random.default_rng(K)
    a, (lam1, lam2) = rng.standard_normal((K, 60)), rng.uniform(0, 1, (2, 60)) ** 2 * [[2], [1]]
    a[1, :5], lam1[5:8], lam2[7:10] = a[0, :5], 0, 0
    z = cp.Variable(a.shape)
    minimise(cp.sum_squares(z - a) / 2 + lam1 @ cp.sum(cp.abs(z), axis=0) + lam2 @ coupling(name, z))
    found = choose_penalty(name).prox(a, lam1, lam2)
    assert_allclose(found, z.value, atol=5e-5)
    assert 0 < np.count_nonzero(found) < found.size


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


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("name", CONVEX)
def test_fit_against_cvxpy(name):
    Y = pymtjgl.simulate(7, [12, 20, 40], K=3, seed=1).Y
    options = {"weights": [1, 0.5, 2], "penalize_diagonal": len(name) % 2 == 0}
    fit = pymtjgl.JGL(Y, name, 0.15, 0.08, **options)
    assert distance(fit.to_numpy(), optimum(Y, name, 0.15, 0.08, **options)) < 1e-4
    assert 0 < np.count_nonzero(fit.values) < 3 * 21


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("case", list(CASES.query("expo > 0").itertuples()), ids=lambda case: case.case)
def test_golden_files_against_cvxpy(case):
    Y, options, _, tight = golden(case)
    assert distance(tight, optimum(Y, f"power {case.expo}", case.lambda1, case.lambda2, **options)) < 1e-4


@pytest.mark.parametrize("expo", ["3/2", 1.5, Fraction(3, 2), np.float64(1.5), " 3 / 2"])
def test_spellings_of_an_exponent(expo):
    assert choose_penalty(expo=expo).name == "power 3/2"
