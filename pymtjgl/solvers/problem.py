"""A batch of independent blocks, and the certificate that says how close a point is to its optimum."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.linalg import Triangles
from ..penalties.base import Penalty

Tick = Callable[[], object]

NEGLIGIBLE_PART = 1e-3
"""A feature is not blamed for a divergence in which its part is this much smaller than the largest."""


@dataclass(frozen=True)
class Problem:
    """Minimise Σ_k w_k [tr(S_k Θ_k) - log det Θ_k] plus the penalty, on each block of a layout."""

    layout: Triangles
    covariance: Array
    """(K, entries)"""
    weights: Array
    """(K, 1)"""
    penalty: Penalty
    lam1: Array
    lam2: Array
    units: Array
    """(count, size): Θ_ab here, times units_a · units_b, is in the user's units. Zero for padding."""

    def split(self, a: Array, step: Array | float) -> tuple[Array, Array]:
        """Z, the prox of `a`, and the dual matrices W that it pairs with."""
        lam1, lam2 = step * self.lam1, step * self.lam2
        live = np.flatnonzero(self.penalty.live(a, lam1, lam2))
        z = np.zeros_like(a)
        z[:, live] = self.penalty.prox(a.take(live, 1), lam1.take(live), lam2.take(live, -1))
        return z, self.covariance + (a - z) / step / self.weights

    def guesses(self, warm: Array | None) -> Iterator[tuple[Array, Array]]:
        """Positive definite matrices to start from, with their inverses: `warm`, and then a diagonal."""
        if warm is not None and (inverse := self.layout.inverse(warm)):
            yield warm, inverse[0]
        on_diagonal = self.layout.on_diagonal
        variances = self.covariance[:, on_diagonal] + self.lam1[on_diagonal] / self.weights
        z, w = np.zeros_like(self.covariance), np.zeros_like(self.covariance)
        w[:, on_diagonal] = np.where(variances > 0, variances, 1)
        z[:, on_diagonal] = 1 / w[:, on_diagonal]
        yield z, w

    def convexified(self, z: Array | None) -> "Problem":
        """The problem with the penalty's convex majorant at z."""
        penalty, lam1, lam2 = self.penalty.majorant(z, self.lam1, self.lam2)
        return replace(self, penalty=penalty, lam1=lam1, lam2=lam2)

    def block(self, at: int) -> "Problem":
        """One block on its own."""
        covariance, lam1, lam2 = (
            self.layout.by_block(packed)[..., at, :] for packed in (self.covariance, self.lam1, self.lam2)
        )
        layout = Triangles.of(1, self.layout.size)
        return Problem(layout, covariance, self.weights, self.penalty, lam1, lam2, self.units[at : at + 1])

    def falls_along(self, z: Array) -> bool:
        """Whether the objective falls without limit along the multiples of z."""
        far = 1e12 * z
        costs = (self.weights * self.covariance * far).sum(0) + self.penalty.value(far, self.lam1, self.lam2)
        return bool(costs @ (2 - self.layout.on_diagonal) < 0 and np.isfinite(self.layout.log_det(z)).all())

    def certificate_after(self, z: Array, certificate: Array, changed: Array) -> Array:
        """The certificates of `changed`, such as a truncated z, from z's own: the triangle inequality."""
        layout = self.layout
        scale = layout.outer(self.units / self.units.max(1, keepdims=True)) * np.sqrt(2 - layout.on_diagonal)
        size, change, new_size = (
            np.sqrt(layout.by_block(np.square(packed * scale).sum(0)).sum(-1))
            for packed in (z, z - changed, changed)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(change > 0, (certificate * size + change) / new_size, certificate)

    def features_at_fault(self, z: Array, block: int) -> Array:
        """Positions in a block with no minimiser, by their part in the direction z, largest first."""
        part = self.layout.diagonal(z)[:, block].max(0) * (self.units[block] > 0)
        order = np.argsort(-part, kind="stable")
        return order[(part[order] >= NEGLIGIBLE_PART * part.max()) & (self.units[block, order] > 0)]

    def certificate(self, z: Array, w: Array) -> Array:
        """For each block, a bound on ‖Z - optimum‖ / ‖Z‖ in the user's units, given a pair from `split`.

        Near the optimum the duality gap is ½ Σ_k w_k tr((W_k Z_k - I)²), and it bounds the error
        measured in Z's own metric. Z's largest eigenvalue turns that into a Frobenius error.
        """
        layout = self.layout
        gap, largest, squares = np.zeros((3, layout.count))
        scale = self.units / self.units.max(1, keepdims=True)
        for k, weight in enumerate(self.weights[:, 0] / self.weights.min()):
            dense = layout.unpack(z[k : k + 1])
            misfit = layout.times(dense, w[k : k + 1])[0]
            np.einsum("bii->bi", misfit)[:] -= 1
            gap += weight * np.einsum("bij,bji->b", misfit, misfit)
            sizes = np.abs(dense[0], out=misfit)
            sizes *= scale[:, :, None]
            sizes *= scale[:, None, :]
            squares += np.einsum("bij,bij->b", sizes, sizes)
            # Collatz-Wielandt: no eigenvalue exceeds max_a (|Z|v)_a / v_a, for any positive v.
            v = sizes.sum(-1) + 1e-150
            largest = np.maximum(largest, (np.einsum("bij,bj->bi", sizes, v) / v).max(-1))
        distance = np.sqrt(np.abs(gap))
        valid = (distance < 1) & np.isfinite(layout.log_det(z)).all(0)
        with np.errstate(divide="ignore", invalid="ignore"):
            bound = distance / (1 - distance) * np.minimum(1, largest / np.sqrt(squares))
        return np.where(valid, bound, np.inf)


class Stop(StrEnum):
    """Why the work on a block ended."""

    CONVERGED = "converged"
    MAXITER = "maxiter"
    ROUNDING = "rounding"
    """Double precision allows no more progress."""
    NO_MINIMISER = "no minimiser"
    SMALL_CHANGE = "small change"
    """R's rule stopped ADMM before the certificate met its target."""


class Solution(NamedTuple):
    """Where a solver stopped, on each block of a problem."""

    z: Array
    """The estimate. On a block with no minimiser, a direction along which the estimate grows."""
    w: Array
    certificate: Array
    """One per block."""
    iters: int
    """The most iterations that any block took."""
    iterations: Mapping[str, Array] = MappingProxyType({})
    """For each method, in the order in which they ran, the iterations that it took on each block."""
    stop: tuple[Stop, ...] = ()
    """One per block."""

    @staticmethod
    def of(
        method: str, z: Array, w: Array, certificate: Array, iterations: Any, stop: Any = Stop.MAXITER
    ) -> "Solution":
        """One method's result. `iterations` and `stop` are given once, or for each block."""
        counts = np.zeros(len(certificate), int) + iterations
        stops = (stop,) * len(certificate) if isinstance(stop, Stop) else tuple(stop)
        return Solution(z, w, certificate, int(counts.max()), {method: counts}, stops)

    def after(self, earlier: "Solution") -> "Solution":
        """This solution, with the work of an earlier one on the same blocks added to its record."""
        iterations = dict(earlier.iterations)
        for method, counts in self.iterations.items():
            iterations[method] = iterations.get(method, 0) + counts
        return self._replace(iters=int(np.max(sum(iterations.values()))), iterations=iterations)

    def judged(self, target: float) -> "Solution":
        """This solution, with each block whose certificate meets `target` marked as converged."""
        met = (self.certificate <= target).tolist()
        return self._replace(stop=tuple(Stop.CONVERGED if ok else stop for ok, stop in zip(met, self.stop)))

    @property
    def iters_by_block(self) -> Array:
        """Each block's iterations, over all methods."""
        return sum(self.iterations.values(), np.zeros(len(self.certificate), int))

    def methods(self, blocks: Any = slice(None)) -> tuple[str, ...]:
        """The methods that iterated on any of these blocks."""
        return tuple(method for method, counts in self.iterations.items() if counts[blocks].any())
