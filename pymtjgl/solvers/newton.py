"""The solver of last resort: a proximal point method whose steps are found by semismooth Newton.

It is slower per step than the main solver, but ill conditioning does not hold it up, and it needs
no feasible start. So it also finds out when a problem has no minimiser.
"""

from collections.abc import Callable

import numpy as np
import scipy

from ..errors import NoMinimiserError
from ..linalg import Array, dot
from .problem import Problem, Solution

DIRECT_UNKNOWNS = 2600
"""Larger Newton systems are solved by conjugate gradients."""


def newton(problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Callable[[], object]) -> Solution:
    """Solve one block."""
    layout = problem.layout
    centre, w = next(problem.guesses(warm))
    diagonal, boldness, iters = layout.diagonal(centre), 1.0, 0
    while True:
        own = diagonal / np.sqrt(problem.weights)[..., None]
        step = _ProximalStep(problem, centre, boldness * layout.outer(own.max(0)), w)
        start = iters
        while iters < min(maxiter, start + 30) and (iters == start or not step.is_solved()):
            iters += 1
            tick()
            if not step.improve():
                break
        certificate = problem.certificate(step.z, step.feasible)
        if certificate[0] <= target or iters >= maxiter:
            return Solution(step.z, step.feasible, certificate, iters)
        centre, w, diagonal = step.z, step.w, layout.diagonal(step.theta)
        if (diagonal * layout.diagonal(w)).max() > 1e13:
            raise NoMinimiserError
        if iters - start < 15:
            boldness = min(5 * boldness, 1000)


class _ProximalStep:
    """Minimising the objective plus ‖Z - centre‖² / (2·length), through its smooth dual in W."""

    def __init__(self, problem: Problem, centre: Array, length: Array, w: Array) -> None:
        self.problem, self.centre, self.length = problem, centre, length
        self.share = np.where(problem.layout.on_diagonal, 0.5, 1)
        if not self._move_to(w):
            raise NoMinimiserError

    def _move_to(self, w: Array) -> bool:
        inverse = self.problem.layout.inverse(w)
        if inverse is not None:
            self.w, self.theta = w, inverse[0]
            self.a = self.centre + self.length * self.problem.weights * (w - self.problem.covariance)
            self.z, self.feasible = self.problem.split(self.a, self.length)
            self.gradient = self.share * (self.theta - self.z)
        return inverse is not None

    def is_solved(self) -> bool:
        """Whether what is left to do is small beside the step itself."""
        left, moved = self.theta - self.z, self.z - self.centre
        return dot(left, left / self.length) <= 0.01 * dot(moved, moved / self.length)

    def improve(self) -> bool:
        """One Newton step, shortened until the concave objective is still rising at its end."""
        start, change = self.w, self._direction()
        slope, fraction = dot(self.gradient, change), 1.0
        for _ in range(40):
            if not self._move_to(start + fraction * change / self.problem.weights):
                fraction /= 3
            elif (end_slope := dot(self.gradient, change)) >= -0.1 * slope:
                return True
            else:
                fraction *= float(np.clip(slope / (slope - end_slope), 0.3, 0.9))
        return not self._move_to(start)

    def _prox_jacobian(self) -> Array:
        """(entries, K, K), by differences. A true one is symmetric with eigenvalues in [0, 1]."""
        nudge = 1e-7 * np.abs(self.a).max(0) + 1e-10 * np.sqrt(self.length)
        columns = [
            (self.problem.split(self.a + axis[:, None] * nudge, self.length)[0] - self.z) / nudge
            for axis in np.eye(len(self.a))
        ]
        values, vectors = np.linalg.eigh((np.transpose(columns) + np.moveaxis(columns, -1, 0)) / 2)
        values = np.minimum(values, 1) * (values > 1e-7)
        return (vectors * values[:, None]) @ vectors.swapaxes(1, 2)

    def _direction(self) -> Array:
        """The change in Λ that solves Θ Λ Θ / w + length · J Λ = Θ - Z."""
        layout, shape = self.problem.layout, self.a.shape
        coupled = self._prox_jacobian() * (self.share * self.length)[:, None, None]
        scaled = self.theta / np.sqrt(self.problem.weights)
        dense = layout.unpack(scaled)
        if self.a.size <= DIRECT_UNKNOWNS:
            return self._solve_directly(dense[:, 0], coupled)
        multiply = layout.operator(scaled)

        def hessian(flat: Array) -> Array:
            change = flat.reshape(shape)
            smooth = layout.pack(multiply(layout.operator(change)(dense)))
            return (self.share * smooth + np.einsum("mkl,lm->km", coupled, change)).ravel()

        own = self.share * layout.outer(layout.diagonal(scaled))
        blocks = np.linalg.inv(coupled + own.T[:, None] * np.eye(shape[0]))
        system, guide = (
            scipy.sparse.linalg.LinearOperator((self.a.size,) * 2, function, dtype=float)
            for function in (hessian, lambda flat: np.einsum("mkl,lm->km", blocks, flat.reshape(shape)).ravel())
        )
        solved = scipy.sparse.linalg.cg(system, self.gradient.ravel(), rtol=1e-2, maxiter=300, M=guide)
        return solved[0].reshape(shape)

    def _solve_directly(self, thetas: Array, coupled: Array) -> Array:
        rows, columns = self.problem.layout.rows, self.problem.layout.columns
        K, m = self.a.shape
        system = np.zeros((K, m, K, m))
        for k, theta in enumerate(thetas):
            top, bottom = theta[rows], theta[columns]
            products = top[:, rows] * bottom[:, columns] + top[:, columns] * bottom[:, rows]
            system[k, :, k] = products * np.outer(self.share, self.share)
        system[:, np.arange(m), :, np.arange(m)] += coupled
        flat = system.reshape(K * m, -1)
        np.einsum("ii->i", flat)[:] *= 1 + 1e-13 * K * m**0.5
        factor = scipy.linalg.cho_factor(flat.T, overwrite_a=True, check_finite=False)
        return scipy.linalg.cho_solve(factor, self.gradient.ravel(), check_finite=False).reshape(K, m)
