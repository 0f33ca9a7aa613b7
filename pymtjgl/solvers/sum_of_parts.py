"""Accelerated ADMM for precision matrices that are the sum of a sparse part A and a structured part B.

    minimise  Σ_k w_k [tr(S_k Ω_k) - log det Ω_k] + f(A) + g(B),   where Ω = A + sym(B).

This is the three-block ADMM of Ma, Xue and Zou (2013), written as a map of (X, B), with step t:

    A  = prox_tf(X - sym(B))
    B' = prox_tg(B + X - A - sym(B))
    Z  = A + sym(B')
    X' = X + prox_t·likelihood(2Z - X) - Z

Anderson acceleration extrapolates that map. Three blocks have no general proof of convergence, so a
result rests on its certificate alone: a duality gap, which holds however the point was reached.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.blas import cholesky, dot
from .._base.errors import NoMinimiserError
from .anderson import Anderson
from .matrix_root import MatrixRoot
from .parts import SparsePart, StructuredPart
from .problem import error_bound

STEP_SHARE = 0.8
"""The step as a share of the inverse curvature. The hub model does best a little below 1."""

STEP_CHANGE = 1.6
"""The step changes only by more than this factor, since a change empties Anderson's memory."""

FIRST_CHECK = 0.03
"""The gap is first computed when the relative residual is this share of the target."""

SETTLED, MOST_SWEEPS = 0.003, 30
"""The parts agree closely enough when they move by this share of the gap that the target allows."""

SLOW = 32
"""After this many iterations, the step follows the progress made and not the curvature."""

PATIENCE = 100
"""Once in this many iterations the step is reviewed, and the gap computed in case there is no minimiser."""


class Parts(NamedTuple):
    """Where the solver stopped, and all that it needs to start again nearby."""

    sparse: Array
    structured: Array
    dual: Array
    step: float
    loss: Array
    """tr(S Ω) - log det Ω for each class."""
    certificate: float
    iters: int


@dataclass(frozen=True)
class SumOfParts:
    """The problem, in units in which variances are near 1 and the largest weight is 1."""

    covariances: Array
    weights: Array
    sparse: SparsePart
    structured: StructuredPart
    units: Array
    """(K, p): Ω_ab here, times units_a · units_b, is in the user's units."""

    def split(self, x: Array, b: Array, step: float, reach: float) -> tuple[Array, Array, Array]:
        """A, B', and `step` times a subgradient of f at A."""
        b = self.structured.rebalanced(b, x, step, self.sparse)
        rest = x - self.structured.symmetric(b)
        a = self.sparse.prox(rest, step)
        rest -= a
        return a, self.structured.prox(b + rest, step, reach), rest

    def certify(self, a: Array, b: Array, dual: Array) -> tuple[Array, float]:
        """The losses, and a bound on ‖Ω - optimum‖ / ‖Ω‖ in the user's units, given a subgradient of f at A.

        Scaled by a share s, the subgradient Λ is feasible for g too. With W = S + sΛ/w, the duality gap is
        at most Σ_k w_k [tr(W_k Ω_k) - log det(W_k Ω_k) - p] + (1 - s) f(A) + g(B) - s⟨Λ, B⟩. The gap bounds
        the error in Ω's own metric, and Ω's largest eigenvalue turns that into a Frobenius error.
        """
        omega, share = a + self.structured.symmetric(b), self.structured.feasible_share(dual)
        w = self.covariances + dual * (share / self.weights)[:, None, None]
        traces, log_dets = np.einsum("kij,kij->k", self.covariances, omega), _log_dets(omega)
        f, g = self.sparse.value(a), self.structured.value(b)
        if (
            np.isfinite(log_dets).all()
            and self.weights @ traces + f + g < 0
            and self.sparse.penalty.degree == 1
        ):
            raise NoMinimiserError
        misfits = np.einsum("kij,kij->k", w, omega) - log_dets - _log_dets(w) - omega.shape[1]
        gap = self.weights @ misfits + (1 - share) * f + g - share * dot(dual, b)
        rounding = np.finfo(float).eps * omega[:, 0].size
        sizes = np.abs(omega) * outer(self.units / self.units.max())
        sums = sizes.sum(2) + np.finfo(float).tiny
        # Collatz-Wielandt: no eigenvalue exceeds max_a (|Ω|v)_a / v_a, for any positive v.
        largest = (np.einsum("kij,kj->ki", sizes, sums) / sums).max()
        bound = error_bound(
            2 * (abs(gap) + rounding) / self.weights.min(), largest, np.asarray(dot(sizes, sizes))
        )
        return traces - log_dets, float(bound)


def outer(vectors: Array) -> Array:
    """Each vector's products with itself."""
    return vectors[..., :, None] * vectors[..., None, :]


def _log_dets(matrices: Array) -> Array:
    return np.array([cholesky(np.array(matrix, order="F")) for matrix in matrices])


def solve_parts(
    problem: SumOfParts, warm: Parts | None, target: float, maxiter: int, tick: Callable[[], object]
) -> Parts:
    """Iterate until the certificate is at most `target`."""
    covariances, weights = problem.covariances, problem.weights
    point, step = _start(problem, warm)
    anderson, roots = Anderson(point.size), [MatrixRoot() for _ in covariances]
    size, reviewed = covariances[:, 0].size, point
    residual, check_below, review, iters = np.inf, FIRST_CHECK * target, 2, 0
    while True:
        (x, b), scale = point, np.sqrt(step * size)
        if residual <= check_below * scale or iters >= maxiter or (iters + 1) % PATIENCE == 0:
            # Extrapolation rounds in single precision, and no step removes the asymmetry that this leaves.
            x[:] = (x + x.swapaxes(1, 2)) / 2
            a, b, dual = _settled(problem, x, b, step, SETTLED * (target * scale) ** 2 / np.sqrt(step))
            loss, certificate = problem.certify(a, b, dual)
            if certificate <= target or iters >= maxiter:
                return Parts(a, b, dual, step, loss, certificate, iters)
            check_below = residual / scale * np.clip(target / certificate / 2, 0.03, 0.3)
        # A matrix function's expansion has an error of reach² / ‖Ω‖, which is kept near the residual.
        reach = np.sqrt(min(residual, scale) * scale)
        value = np.empty_like(point)
        a, value[1], _ = problem.split(x, point[1], step, reach)
        z = a + problem.structured.symmetric(value[1])
        np.subtract(x, z, out=value[0])
        for root, out, own, covariance, t in zip(roots, value[0], z, covariances, step * weights):
            out += root(own - out - t * covariance, t, reach)
        point, residual = anderson.next_point(point, value)
        iters += 1
        tick()
        if iters >= review:
            review += min(review, PATIENCE)
            before, reviewed = reviewed, np.array([z, (value[0] - z) / step])
            better = (
                _curvature_step(roots, weights) if iters < SLOW else _balanced_step(reviewed - before, step)
            )
            if not 1 / STEP_CHANGE < better / step < STEP_CHANGE:
                point, step = np.array([z + better * reviewed[1], value[1]]), better
                anderson.forget()


def _settled(
    problem: SumOfParts, x: Array, b: Array, step: float, enough: float
) -> tuple[Array, Array, Array]:
    """A, B and a subgradient of f, after repeating the split of X until B moves by less than `enough`.

    The gap is of first order in the two parts' disagreement on the dual, but of second order in the error
    of X. Removing the disagreement takes no likelihood step, and saves a third of the iterations.
    """
    anderson = Anderson(b.size)
    reach = np.sqrt(enough * np.sqrt(step * x[:, 0].size))
    for sweep in range(MOST_SWEEPS):
        b, moved = anderson.next_point(b, problem.split(x, b, step, np.inf if sweep else reach)[1])
        if moved <= enough:
            break
    a, b, rest = problem.split(x, b, step, 0)
    return a, b, rest / step


def _curvature_step(roots: list[MatrixRoot], weights: Array) -> float:
    """A step near the likelihood's typical inverse curvature, the squared median eigenvalue of Ω."""
    medians = np.array([root.values[len(root.values) // 2] for root in roots])
    return STEP_SHARE * float(np.exp(np.log(medians**2 / weights).mean()))


def _balanced_step(movements: Array, step: float) -> float:
    """Halfway, by ratio, to the step at which the primal and the dual would have moved equally far."""
    primal, dual = np.linalg.norm(movements.reshape(2, -1), axis=1) + np.finfo(float).eps
    return float(step * np.clip(np.sqrt(primal / dual / step), 0.1, 10))


def _start(problem: SumOfParts, warm: Parts | None) -> tuple[Array, float]:
    """The first (X, B), and the first step."""
    point = np.zeros((2, *problem.covariances.shape))
    if warm is None:
        np.einsum("kii->ki", point[0])[:] = 1 / np.einsum("kii->ki", problem.covariances)
        return point, 1.0
    point[0] = warm.sparse + problem.structured.symmetric(warm.structured) + warm.step * warm.dual
    point[1] = warm.structured
    return point, warm.step
