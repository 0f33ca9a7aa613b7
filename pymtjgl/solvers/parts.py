"""The parts whose sum is a precision matrix, each with its penalty, as (K, p, p) arrays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.blas import dot
from ..penalties.base import Penalty, soft_threshold
from .matrix_root import MatrixRoot

NEWTON_STEPS = 50
"""A limit for the scalar equation of a weighted norm, which takes few steps."""

NO_PENALTY = 1e-100
"""Stands for a lambda3 of zero, where it divides."""


@dataclass(frozen=True)
class SparsePart:
    """A symmetric part under a convex penalty, with lambdas for each of the p² entries."""

    penalty: Penalty
    lam1: Array
    lam2: Array

    def prox(self, a: Array, step: float) -> Array:
        """The z that minimises ½‖z - a‖² plus `step` times the penalty."""
        flat, lam1 = a.reshape(len(a), -1), step * self.lam1
        if not self.lam2.any():
            return soft_threshold(flat, lam1).reshape(a.shape)
        lam2, z = step * self.lam2, np.zeros_like(flat)
        live = np.flatnonzero(self.penalty.may_be_nonzero(flat, lam1, lam2))
        z[:, live] = self.penalty.prox(flat.take(live, 1), lam1[live], lam2[..., live])
        return z.reshape(a.shape)

    def value(self, z: Array) -> float:
        """The penalty."""
        flat = z.reshape(len(z), -1)
        live = np.flatnonzero(flat.any(0))
        return float(self.penalty.value(flat.take(live, 1), self.lam1[live], self.lam2[..., live]).sum())


@dataclass(frozen=True)
class GroupPart(SparsePart):
    """The group penalty on `scales` times the entries. Each class can so have units of its own."""

    scales: Array
    """(K, p²)"""

    def prox(self, a: Array, step: float) -> Array:
        z = soft_threshold(a.reshape(len(a), -1), step * self.lam1 * self.scales)
        live = np.flatnonzero(z.any(0))
        z[:, live] = _shrunk(z[:, live].T, self.scales[:, live].T, step * self.lam2[live]).T
        return z.reshape(a.shape)

    def value(self, z: Array) -> float:
        return super().value(z * self.scales.reshape(z.shape))


class StructuredPart(ABC):
    """A part B whose penalty g doubles when B does."""

    @abstractmethod
    def prox(self, b: Array, step: float, reach: float) -> Array:
        """The proximal step. It may be expanded about an earlier point that is within `reach`."""

    @abstractmethod
    def value(self, b: Array) -> float:
        """g(B)."""

    @abstractmethod
    def feasible_share(self, dual: Array) -> float:
        """An s ≤ 1, as large as may be, for which s⟨dual, B⟩ ≤ g(B) whatever B is."""

    def symmetric(self, b: Array) -> Array:
        """What B adds to the precision matrices."""
        return b

    def rebalanced(self, b: Array, x: Array, step: float, sparse: SparsePart) -> Array:
        """A B that is at least as good for the joint proximal step of both parts at x."""
        return b


class LowRankPart(StructuredPart):
    """B = -L with L positive semidefinite, and g(B) = Σ_k tr(M_k L_k) for positive definite M_k."""

    def __init__(self, mu: Array) -> None:
        self.mu, self.roots = mu, [MatrixRoot() for _ in mu]
        self.step = 0.0

    def prox(self, b: Array, step: float, reach: float) -> Array:
        result, reach = np.empty_like(b), reach if step == self.step else 0
        self.step = step
        for root, matrix, out in zip(self.roots, -step * self.mu - b, result):
            np.negative(root(matrix, 0, reach), out=out)
        return result

    def value(self, b: Array) -> float:
        return -dot(b, self.mu)

    def feasible_share(self, dual: Array) -> float:
        lowest = (scipy.linalg.eigvalsh(*pair, check_finite=False)[0] for pair in zip(dual, self.mu))
        return 1 / max(1, -min(lowest))


@dataclass(frozen=True)
class HubPart(StructuredPart):
    """B = 2V for one class, beside a sparse part under the lasso.

    Its diagonal is zero, and g(B) = Σ_aj λ2_aj |B_aj| + Σ_j λ3_j ‖units ∘ column j of B‖₂ with λ2 symmetric.
    """

    lam2: Array
    lam3: Array
    units: Array

    @staticmethod
    def of(lambda2: float, lambda3: float, units: Array) -> HubPart:
        """The part with the plain penalty on V_aj · units_a · units_j."""
        return HubPart(lambda2 / 2 * np.outer(units, units), lambda3 / 2 * units, units)

    def _excess(self, b: Array, step: float) -> tuple[Array, Array]:
        """What the lasso term leaves of b, and its columns' dual norms."""
        kept = soft_threshold(b, step * self.lam2)
        np.einsum("kii->ki", kept)[:] = 0
        return kept, _column_norms(kept, 1 / self.units)

    def prox(self, b: Array, step: float, reach: float) -> Array:
        kept, norms = self._excess(b, step)
        k, j = np.nonzero(norms > step * self.lam3)
        columns = _shrunk(kept[k, :, j], self.units, step * self.lam3[j])
        kept[:] = 0
        kept[k, :, j] = columns
        return kept

    def rebalanced(self, b: Array, x: Array, step: float, sparse: SparsePart) -> Array:
        # Proximal steps move an edge between the parts by no more than the lambdas, which can be tiny. With
        # each column's norm replaced by its quadratic majorant, the best split has a closed form.
        [norms], p = _column_norms(b, self.units), len(self.units)
        j = np.flatnonzero(norms)
        give = np.outer(self.units**-2, norms[j] / np.maximum(self.lam3[j], NO_PENALTY))
        give[j, np.arange(len(j))] = 0
        both = give.copy()
        both[j] += give[j].T
        room = np.maximum(sparse.lam1.reshape(p, p)[:, j] - self.lam2[:, j], 0)
        excess = soft_threshold(x[0][:, j], step * self.lam2[:, j]) / (step + both / 2)
        result = np.zeros_like(b)
        result[0][:, j] = give * np.clip(excess, -room, room)
        return result

    def value(self, b: Array) -> float:
        return float((self.lam2 * np.abs(b)).sum() + (_column_norms(b, self.units) * self.lam3).sum())

    def feasible_share(self, dual: Array) -> float:
        # A column's excess norm is convex in s, so it lies below its chord from the s at which it starts.
        kept, norms = self._excess(dual, 1)
        k, j = np.nonzero(norms > self.lam3)
        columns, lam2 = np.abs(kept[k, :, j]), self.lam2.T[j]
        start = np.divide(lam2, lam2 + columns, out=np.ones_like(columns), where=columns > 0)
        start = start.min(1, initial=1)
        return float((start + (1 - start) * self.lam3[j] / norms[k, j]).min(initial=1))

    def symmetric(self, b: Array) -> Array:
        total = b + b.swapaxes(1, 2)
        total /= 2
        return total


def _column_norms(b: Array, weights: Array) -> Array:
    return np.sqrt(np.einsum("kaj,kaj,a->kj", b, b, weights**2))


def _shrunk(rows: Array, weights: Array, lam: Array) -> Array:
    """For each row, the z that minimises ½‖z - row‖² + λ ‖weights ∘ z‖.

    It is row · x / (x + λ weights²), where x is the root of ‖weights ∘ row / (x + λ weights²)‖ = 1, or 0.
    The reciprocal of that norm is concave in x, so Newton's method climbs to the root from below.
    """
    weighted, pull = rows * weights, lam[:, None] * weights**2
    x = np.maximum((np.abs(weighted) - pull).max(1, keepdims=True), np.finfo(float).tiny)
    for _ in range(NEWTON_STEPS):
        squares = (weighted / (x + pull)) ** 2
        total = squares.sum(1, keepdims=True)
        if not total.max(initial=0) > 1 + 1e-14:
            break
        x += total * np.maximum(np.sqrt(total) - 1, 0) / (squares / (x + pull)).sum(1, keepdims=True)
    return rows * np.where(x > np.finfo(float).tiny, x / (x + pull), 0)
