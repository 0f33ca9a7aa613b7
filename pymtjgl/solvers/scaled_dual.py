"""The dual problem, in units in which its curvature is near 1 along every entry.

    minimise over Λ   -Σ_k w_k log det(S_k + Λ_k / w_k)  +  P*(Λ)

P* is the conjugate of the penalty. The first term has the gradient -Θ, with Θ_k = (S_k + Λ_k / w_k)⁻¹.
By Moreau's identity, a proximal gradient step takes Λ to Λ + Θ - Z, where Z = prox_P(Λ + Θ): it needs
only the prox of the penalty itself. For the lasso this is the dual of Banerjee, El Ghaoui and
d'Aspremont (2008), and the step is that of Dalal and Rajaratnam's G-AMA (2017).

Arrays are split by block: (K, count, entries of one triangle).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array, Precision
from .._base.linalg import block_dots
from .problem import Problem

GRADIENT_STEP = 1.4
"""The curvature along an entry, in these units. Steps are stable below 2, and quickest not far below."""

UNLIKE = 100
"""Classes get their own units if a feature's curvature differs between them by more than this factor."""

LARGEST_LAMBDA = 1e18
"""Stands for an infinite lambda. Its square is still finite in single precision."""

NOISE: dict[Precision, float] = {dtype: 20 * float(np.finfo(dtype).eps) for dtype in (np.float32, np.float64)}
"""The rounding error of a log determinant, for each row and each unit of its value."""


class DualPoint(NamedTuple):
    """A Λ in the domain of P*, and what follows from it."""

    subgradient: Array
    """Λ"""
    w: Array
    """S + Λ / weights, in the problem's units."""
    theta: Array
    """The inverse of W, in the problem's units."""
    objective: Array
    """For each block; infinite if W is not positive definite."""

    def replaced(self, blocks: Array, other: DualPoint) -> DualPoint:
        """This point with the marked blocks of another. It uses this one up."""
        if (count := np.count_nonzero(blocks)) == len(blocks):
            return other
        if count:
            self.objective[blocks] = other.objective[blocks]
            for mine, theirs in zip(self[:3], other):
                mine[:, blocks] = theirs[:, blocks]
        return self

    def take(self, blocks: Array) -> DualPoint:
        """The chosen blocks alone."""
        subgradient, w, theta = (array.take(blocks, 1) for array in self[:3])
        return DualPoint(subgradient, w, theta, self.objective[blocks])


class GradientStep(NamedTuple):
    """The proximal gradient step from a point."""

    z: Array
    """The prox of Λ + Θ."""
    change: Array
    """Θ - Z, the step in Λ, which is zero at the optimum."""
    residual: Array
    """‖Θ - Z‖ / ‖Θ‖ for each block."""

    def take(self, blocks: Array) -> GradientStep:
        """The chosen blocks alone."""
        return GradientStep(self.z.take(blocks, 1), self.change.take(blocks, 1), self.residual[blocks])


class ScaledDual:
    """A problem's dual, with Z_ab measured in a unit near √(θ_aa θ_bb), and Λ_ab in its reciprocal.

    The classes share the unit if they are alike, since the prox is then cheaper.
    """

    def __init__(
        self, problem: Problem, diagonal: Array, dtype: Precision, by_class: bool | None = None
    ) -> None:
        self.problem, self.diagonal, self.dtype = problem, diagonal, dtype
        layout = self.layout = problem.layout
        self.halved_weights = problem.weights[:, 0] / -2
        curvature = np.square(diagonal, dtype=float) / problem.weights[..., None]
        if by_class is None:
            by_class = problem.penalty.has_prox_by_class and bool(
                (curvature > UNLIKE * curvature.min(0)).any()
            )
        self.by_class = by_class
        typical = curvature if self.by_class else curvature.sum(0) / len(curvature)
        root = (typical / GRADIENT_STEP) ** 0.25
        self.class_unit = root * root * np.sqrt(problem.weights)[..., None]
        """(K, count, size): a class's Hessian is M ⊗ M, with M_ab = θ_ab / √(class_unit_a · class_unit_b)."""
        unit = layout.outer(root.astype(dtype)).reshape(*root.shape[:-1], -1)
        # A diagonal entry stands once in its matrix, and the others twice.
        root_share = np.where(layout.on_diagonal[: layout.entries], dtype(0.5**0.5), dtype(1))
        self.unit, self.dual_unit = unit / root_share, unit * root_share
        self.to_w = 1 / (self.dual_unit * problem.weights[..., None].astype(dtype))
        self.covariance = layout.by_block(problem.covariance).astype(dtype, copy=False)
        if self.by_class:
            self.flat_unit = self.unit.reshape(len(diagonal), -1).astype(float)
            self.steps = self.flat_unit * self.dual_unit.reshape(len(diagonal), -1)
            return
        lam1 = lam2 = self.dual_unit.ravel()
        if problem.penalty.degree != 1:
            lam2 = lam2 * self.unit.ravel().astype(float) ** (problem.penalty.degree - 1)
        self.lam1 = np.minimum(problem.lam1 * lam1, LARGEST_LAMBDA).astype(dtype)
        self.lam2 = np.maximum(np.minimum(problem.lam2 * lam2, LARGEST_LAMBDA), -LARGEST_LAMBDA).astype(dtype)

    def blocks(self, chosen: Array) -> ScaledDual:
        """These blocks alone, in the same units."""
        problem, diagonal = self.problem.blocks(chosen), self.diagonal[:, chosen]
        return ScaledDual(problem, diagonal, self.dtype, self.by_class)

    def prox(self, a: Array, t: Array | float | None = None) -> Array:
        """The prox of the penalty, or of the penalty divided by t, in these units."""
        flat = a.reshape(len(a), -1)
        if self.by_class:
            z = self.problem.prox_by_class(flat * self.flat_unit, self.steps if t is None else self.steps / t)
            return (z / self.flat_unit).astype(a.dtype).reshape(a.shape)
        lambdas = (self.lam1, self.lam2) if t is None else (self.lam1 / t, self.lam2 / t)
        return self.problem.prox(flat, *lambdas).reshape(a.shape)

    def _charges(self, z: Array) -> Array:
        """The penalty on each block."""
        problem, flat = self.problem, z.reshape(len(z), -1)
        if self.by_class:
            share = 1 - self.layout.on_diagonal / 2
            charges = problem.penalty.value(flat * self.flat_unit, problem.lam1, problem.lam2) * share
        else:
            charges = problem.penalty.value(flat, self.lam1, self.lam2)
        return self.layout.by_block(charges).sum(-1)

    def scaled(self, z: Array, w: Array) -> tuple[Array, Array]:
        """Z and Λ in these units, from a primal and a dual estimate in the problem's."""
        z, w = (self.layout.by_block(packed).astype(self.dtype) for packed in (z, w))
        return z / self.unit, (w - self.covariance) / self.to_w

    def evaluate(self, a: Array) -> DualPoint:
        """The point whose Λ is `a` less its prox, which for a norm is a projection. It uses `a` up."""
        z = self.prox(a)
        a -= z
        return self._point(a, z)

    def along_arc(self, subgradient: Array, move: Array, t: Array | float) -> DualPoint:
        """The point at prox_{t P*}(Λ + t · move), with one t or each block's own. It uses `move` up."""
        if isinstance(t, np.ndarray):
            t = float(t[0]) if t.min() == t.max() else np.repeat(t.astype(self.dtype), self.layout.entries)
        if isinstance(t, float) and t == 1:
            move += subgradient
            return self.evaluate(move)
        a = subgradient.reshape(len(move), -1) / t + move.reshape(len(move), -1)
        z = self.prox(a, t)
        return self._point(((a - z) * t).reshape(move.shape), z.reshape(move.shape))

    def shrunken(self, z: Array, subgradient: Array) -> Iterator[DualPoint]:
        """Points with ever less of Λ + Z: half of it, and then for each feature a share t of its own.

        Scaling S_ab by (1 - t_a)(1 - t_b) makes it positive definite, and t starts from the share that the
        penalty allows. One t for all would be that of the largest variance, and far too small for the others.
        """
        layout = self.layout
        yield self.along_arc(subgradient / 2, z.copy(), 0.5)
        allowed = abs(1 - self.prox(subgradient) / (subgradient + (subgradient == 0)))
        # No t changes an entry that has no penalty.
        allowed = np.where(allowed > NOISE[self.dtype], allowed, 1)
        allowed[..., layout.diagonal_at] = 1
        shares = layout.unpack(allowed.min(0, keepdims=True)).min(-1, initial=0.5)
        for halvings in range(np.finfo(self.dtype).nmant // 2 + 2):
            kept = layout.outer(1 - shares * 0.5**halvings)
            yield self.evaluate((subgradient + z) * (1 - layout.by_block(kept)))

    def _point(self, subgradient: Array, z: Array) -> DualPoint:
        problem = self.problem
        w = subgradient * self.to_w
        w += self.covariance
        theta, log_dets = self.layout.inverses(w)
        objective = self.halved_weights.dot(log_dets)
        if problem.penalty.degree != 1:  # The conjugate of a norm is zero at every subgradient.
            objective += block_dots(subgradient, z) - self._charges(z)
        return DualPoint(subgradient, w, theta, objective)

    def noise(self, objective: Array) -> Array:
        """How far rounding can move each block's objective."""
        return NOISE[self.dtype] * (len(self.diagonal) * self.layout.size + abs(objective))

    def gradient_step(self, point: DualPoint) -> GradientStep:
        """The proximal gradient step from a point."""
        change = point.theta / self.unit
        size, z = block_dots(change, change), self.prox(point.subgradient + change)
        change -= z
        return GradientStep(z, change, np.array((block_dots(change, change) / size) ** 0.5, ndmin=1))
