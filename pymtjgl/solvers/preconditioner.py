"""Coordinates in which the dual problem is well conditioned, fitted to the current estimate."""

from typing import NamedTuple

import numpy as np

from .._base.arrays import Array, Precision
from .._base.linalg import Triangles, dot
from .problem import Problem


class Point(NamedTuple):
    """A feasible dual point, and one proximal gradient step from it."""

    x: Array
    """The subgradient Λ."""
    w: Array
    """S + Λ / weights"""
    theta: Array
    """The inverse of W."""
    merit: float
    """Minus the dual objective."""
    support: Array
    """The flat positions at which Z, the prox of Λ + Θ, is not zero."""
    values: Array
    """Z at those positions."""
    give: Array | None
    """How freely Z moves there. Where it does, Λ is pinned. None if it does everywhere."""
    step: Array
    """Θ - Z: the gradient step in Λ, which is zero at the optimum."""
    residual: float
    """‖Θ - Z‖ / ‖Θ‖"""

    def moved(self, move: Array | float) -> Array:
        """Λ + Z + move. Its prox splits off the Λ that `move` leads to."""
        a = self.x + move
        a.ravel()[self.support] += self.values
        return a


class Frame:
    """A unit for each entry, such that the dual objective has curvature near 1 / caution along it.

    A point's `x`, `values` and `step` are in these units.
    """

    def __init__(self, problem: Problem, diagonal: Array, dtype: Precision, caution: float) -> None:
        self.diagonal, self.dtype, self.caution = diagonal.astype(float), dtype, caution
        layout = problem.layout
        own = np.sqrt(self.diagonal / np.sqrt(problem.weights)[..., None])
        common = (own**4).mean(0) ** 0.25
        # A diagonal entry stands once in its matrix, and the others twice.
        self.share = np.where(layout.on_diagonal, dtype(0.5), dtype(1))
        self.unit = layout.outer((common * caution**0.25).astype(dtype)) / np.sqrt(self.share)
        self.to_w = 1 / (self.share * self.unit) / problem.weights.astype(dtype)
        self.gain = layout.outer((common / own).astype(dtype))
        self.covariance = problem.covariance.astype(dtype, copy=False)
        self.class_starts = np.arange(0, self.gain.size, self.gain.shape[1])[:, None]
        self.factors: Array | None = None
        self.aim(problem)

    def aim(self, problem: Problem) -> None:
        """Take up the problem's penalty."""
        self.problem = problem
        unit = self.unit.astype(float, copy=False)
        lambdas = problem.lam1 * unit, problem.lam2 * unit**problem.penalty.degree
        self.lam1, self.lam2 = (np.clip(lam * self.share, -1e18, 1e18).astype(self.dtype) for lam in lambdas)

    def locate(self, z: Array, w: Array) -> Array:
        """The iterate that a primal and a dual estimate add up to."""
        return (z / self.unit + (w - self.covariance) / self.to_w).astype(self.dtype, copy=False)

    def primal(self, point: Point) -> Array:
        """The point's Z, in the problem's units."""
        z = np.zeros_like(point.x)
        z.ravel()[point.support] = point.values
        z *= self.unit
        return z

    def _prox(self, a: Array) -> tuple[Array, Array, tuple[Array, Array, Array]]:
        """The prox's support and values; and the prox with its lambdas on the entries where it was run."""
        penalty = self.problem.penalty
        live = penalty.live(a, self.lam1, self.lam2).nonzero()[0]
        lam1, lam2 = self.lam1.take(live), self.lam2.take(live, -1)
        z = penalty.prox(a.take(live, 1), lam1, lam2)
        nonzero = (z != 0).ravel().nonzero()[0]
        support = (live + self.class_starts).take(nonzero)
        return support, z.take(nonzero), (z, lam1, lam2)

    def evaluate(self, a: Array) -> Point | None:
        """The point whose Λ is `a` less its prox; None if W is not positive definite. It uses `a` up."""
        problem = self.problem
        support, values, charged = self._prox(a)
        x, subgradient = a, a.take(support) - values
        x.ravel()[support] = subgradient
        w = x * self.to_w
        w += self.covariance
        inverse = problem.layout.inverse(w)
        if inverse is None:
            return None
        theta, log_dets = inverse
        merit = -dot(log_dets, problem.weights) / 2
        if problem.penalty.degree != 1:  # Otherwise the penalty's conjugate is zero at every subgradient.
            merit += dot(subgradient, values) - float(problem.penalty.value(*charged).sum())
        step = theta / self.unit
        size = dot(step, step)
        if not (abs(merit) < np.inf and size < np.inf):
            return None
        support, values, (z, _, lam2) = self._prox(x + step)
        step.ravel()[support] -= values
        give = problem.penalty.give(z, lam2)
        return Point(x, w, theta, merit, support, values, give, step, (dot(step, step) / size) ** 0.5)

    def exact_pair(self, point: Point) -> tuple[Array, Array]:
        """Z and W after one more gradient step, in double precision."""
        unit = self.unit.astype(float, copy=False)
        return self.problem.split(point.moved(point.step) * unit, unit * unit * self.share)

    def is_stale(self, point: Point) -> bool:
        """Whether the estimate has left the scale that this frame was fitted to."""
        drift = self.problem.layout.diagonal(point.theta) / self.diagonal
        return drift.max() > 2 or drift.min() < 0.5

    def deflate(self, point: Point) -> None:
        """Find the strong factors of W: the dual objective is nearly flat along them."""
        layout = self.problem.layout
        scaled = point.w * layout.outer(np.sqrt(self.diagonal).astype(self.dtype))
        multiply = layout.operator(scaled)
        factors, passes = self.factors, 1
        if factors is None:
            factors, passes = _heaviest_rows(layout, scaled, int(2 * layout.size**0.5)), 2
        for _ in range(passes):
            images = multiply(factors).astype(float)
            squares, rotation = layout.eigh(layout.gram(images, images))
            values = np.sqrt(np.maximum(squares, 1e-12 * squares[..., -1:]))[..., None]
            factors = layout.combine(rotation / values, images).astype(self.dtype)
        # Pinning Λ on the support leaks some curvature into every direction.
        pinned = point.support.size if point.give is None else float(point.give.sum())
        curvature = 1 / values + max(0.03, 0.55 * (pinned / point.x.size) ** 0.5)
        self.factors = factors
        self.boost = (curvature.max(-2, keepdims=True) / curvature - 1).astype(self.dtype)

    def precondition(self, q: Array, point: Point, scale: float) -> Array:
        """An estimate of the inverse Jacobian times q."""
        pinned = point.support if point.give is None else point.support[point.give > 0.3]
        free = q * self.gain
        free.ravel()[pinned] = 0
        if self.factors is not None:
            # N Q N, where N = I + Uᵀ diag(boost) U lifts the flat directions.
            layout = self.problem.layout
            along = self.boost * layout.operator(free)(self.factors)
            both = layout.gram(along, self.factors) * (self.boost.swapaxes(-1, -2) / 2)
            free += layout.symmetrised(self.factors, along + layout.combine(both, self.factors))
        free *= self.gain
        free *= scale
        free.ravel()[pinned] = q.take(pinned)
        return free


def _heaviest_rows(layout: Triangles, packed: Array, count: int) -> Array:
    """Unit vectors on the rows of largest norm: a start that, unlike a random one, ignores feature order."""
    ones = np.ones((len(packed), layout.count, 1, layout.size), packed.dtype)
    rows = np.argsort(-layout.operator(packed * packed)(ones)[..., 0, :], axis=-1)[..., :count]
    return (rows[..., None] == np.arange(layout.size)).astype(packed.dtype)
