"""A batch of independent blocks, and the certificate that says how close a point is to its optimum."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import UNCHECKED, Array
from .._base.linalg import Triangles, block_dots
from ..penalties.base import Penalty

Tick = Callable[[], object]

EPSILON = float(np.finfo(float).eps)

CHEAP_PROX, DEAR_PROX = (20_000, 0.2), (3000, 0.75)
"""Picking out the entries that may be nonzero pays among more than this many, if they are below this share.

The prox of a norm on one or two classes is the cheap one.
"""

FAR_BELOW = 10
"""A start raises only variances this far below their mean, since W = S on the diagonal is surely feasible."""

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
    """(entries,), or (K, entries)"""
    units: Array
    """(count, size) or (K, count, size): Θ_ab here, times units_a · units_b, is in the user's units.

    It is zero for padding.
    """

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        """The penalty's prox, computed only where it may be nonzero if that saves time."""
        few, share = CHEAP_PROX if len(a) <= 2 and self.penalty.degree == 1 else DEAR_PROX
        if a.size > few:
            at = self.penalty.may_be_nonzero(a, lam1, lam2).nonzero()[0]
            if len(at) < share * len(lam1):
                picked = (x.take(at, -1, mode=UNCHECKED) for x in (a, lam1, lam2))
                return _spread(self.penalty.prox(*picked), at, a)
        return self.penalty.prox(a, lam1, lam2)

    def prox_by_class(self, a: Array, steps: Array) -> Array:
        """The prox with each class's own (K, entries) step lengths, in double precision."""
        at = self.penalty.may_be_nonzero(a / steps, self.lam1, self.lam2).nonzero()[0]
        lambdas = self.lam1.take(at), self.lam2.take(at, -1)
        return _spread(self.penalty.prox_by_class(a.take(at, 1), steps.take(at, 1), *lambdas), at, a)

    def split(self, a: Array, step: Array | float) -> tuple[Array, Array]:
        """Z, the prox of `a`, and the dual matrices W that it pairs with. `step` can differ by class."""
        if isinstance(step, np.ndarray) and step.ndim == 2:
            z = self.prox_by_class(a, step)
        else:
            z = self.prox(a, step * self.lam1, step * self.lam2)
        return z, self.covariance + (a - z) / step / self.weights

    def start(self, warm: Array | None, *, fused: bool = True) -> tuple[Array, Array]:
        """Matrices to start from, and their inverses: `warm` where it is positive definite, or a diagonal.

        With `fused`, the diagonal allows for how much fusing raises a variance far below the others.
        """
        layout = self.layout
        variances = layout.diagonal(self.covariance) + layout.diagonal(self.lam1) / self.weights[..., None]
        if fused and self.penalty.fuses:
            reach = layout.diagonal(self.lam2) / self.weights[..., None]
            variances = np.maximum(variances, np.minimum(reach, variances.mean(0) / FAR_BELOW))
        variances[variances <= 0] = 1
        z, w = np.zeros((2, len(variances), layout.count, layout.entries))
        z[..., layout.diagonal_at], w[..., layout.diagonal_at] = 1 / variances, variances
        if warm is not None:
            inverses, log_dets = layout.inverses(layout.by_block(warm))
            is_warm = log_dets.min(0) > -np.inf
            z[:, is_warm], w[:, is_warm] = layout.by_block(warm)[:, is_warm], inverses[:, is_warm]
        return z.reshape(len(z), -1), w.reshape(len(z), -1)

    def convexified(self, z: Array | None) -> Problem:
        """The problem with the penalty's convex majorant at z."""
        penalty, lam1, lam2 = self.penalty.majorant(z, self.lam1, self.lam2)
        return replace(self, penalty=penalty, lam1=lam1, lam2=lam2)

    def blocks(self, chosen: Array) -> Problem:
        """The blocks at these ascending positions, on their own."""
        if len(chosen) == self.layout.count:
            return self
        covariance, lam1, lam2 = (
            self.layout.take(x, chosen) for x in (self.covariance, self.lam1, self.lam2)
        )
        layout, units = Triangles.of(len(chosen), self.layout.size), self.units.take(chosen, -2)
        return Problem(layout, covariance, self.weights, self.penalty, lam1, lam2, units)

    def block(self, at: int) -> Problem:
        """One block on its own."""
        return self.blocks(np.array([at]))

    @property
    def relative_units(self) -> Array:
        """The units as (K or 1, count, size), divided by each block's largest so that no square overflows."""
        units = self.units.reshape(-1, *self.units.shape[-2:])
        return units / units.max((0, 2), keepdims=True)

    def objectives(self, z: Array) -> Array:
        """Each block's objective, which is infinite unless z is positive definite."""
        layout = self.layout
        costs = (self.weights * self.covariance * z).sum(0) + self.penalty.value(z, self.lam1, self.lam2)
        log_dets = self.weights[:, 0] @ layout.log_det(z)
        return layout.by_block(costs * (2 - layout.on_diagonal)).sum(-1) - log_dets

    def falls_along(self, z: Array) -> bool:
        """Whether the objective falls without limit along the multiples of z."""
        far = 1e12 * z
        costs = (self.weights * self.covariance * far).sum(0) + self.penalty.value(far, self.lam1, self.lam2)
        return bool(costs @ (2 - self.layout.on_diagonal) < 0 and np.isfinite(self.layout.log_det(z)).all())

    def certificate_after(self, z: Array, certificate: Array, changed: Array) -> Array:
        """The certificates of `changed`, such as a truncated z, from z's own: the triangle inequality."""
        scale = self.layout.outer(self.relative_units)
        size, change = (np.sqrt(self._squares(one * scale)) for one in (z, z - changed))
        with np.errstate(divide="ignore", invalid="ignore"):
            bound = (certificate * size + change) / np.maximum(size - change, 0)
        return np.where(change > 0, bound, certificate)

    def _squares(self, packed: Array) -> Array:
        """Each block's squared Frobenius norm, over all classes."""
        whole, own = self.layout.by_block(packed), self.layout.diagonal(packed)
        return 2 * block_dots(whole, whole) - block_dots(own, own)

    def features_at_fault(self, z: Array, block: int) -> Array:
        """Positions in a block with no minimiser, by their part in the direction z, largest first."""
        real = self.relative_units[:, block].any(0)
        part = np.where(real, self.layout.diagonal(z)[:, block].max(0), -1)
        order = np.argsort(-part, kind="stable")
        return order[part[order] >= NEGLIGIBLE_PART * part.max()]

    def certificate(self, z: Array, w: Array, step: Array | float = np.inf) -> Array:
        """For each block, a bound on ‖Z - optimum‖ / ‖Z‖ in the user's units, given a pair from `split`.

        A short `step` magnifies the rounding in W, and the bound then allows for that.
        """
        layout, weights = self.layout, self.weights[:, 0] / self.weights.min()
        diagonal = abs(layout.diagonal(z))
        step = layout.diagonal(step) if isinstance(step, np.ndarray) else step
        terms = abs(layout.diagonal(w)) + diagonal / (step * self.weights[..., None])
        rounding = EPSILON * (diagonal * terms).sum(-1)
        misfit, newton_squares = layout.misfit(z, w, units := self.relative_units)
        gap = weights @ (np.sqrt(misfit) + rounding) ** 2
        sizes = abs(z)
        sizes *= layout.outer(units)
        # Collatz-Wielandt: no eigenvalue exceeds max_a (|Z|v)_a / v_a, for any positive v.
        v = layout.times(sizes, np.ones(diagonal.shape)) + 1e-150
        largest = (layout.times(sizes, v) / v).max((0, 2))
        newton_step = np.sqrt(newton_squares.sum(0)) + largest * rounding.sum(0)
        return error_bound(gap, largest, self._squares(sizes), newton_step)


def _spread(values: Array, at: Array, like: Array) -> Array:
    """Zeros, but for the values at these entries."""
    z = np.zeros(like.shape, like.dtype)
    for row, own in zip(z, values):
        row[at] = own
    return z


def error_bound(gap: Array, largest: Array, squares: Array, newton_step: Array | float = np.inf) -> Array:
    """The relative Frobenius error of a positive definite Z, at most.

    `gap` is d² = Σ_k (w_k / min w) tr((W_k Z_k - I)²). For d < 1, the error times 1 - d lies within d / 2
    of (Z W Z - Z) / 2 in Z's own metric. `newton_step` is ‖Z W Z - Z‖ if that is known, `largest` bounds
    Z's eigenvalues, and `squares` is ‖Z‖².
    """
    distance, size = np.sqrt(np.abs(gap)), np.sqrt(squares)
    with np.errstate(divide="ignore", invalid="ignore"):
        diameter = distance * np.minimum(largest, size)
        bound = (diameter + np.fmin(newton_step, diameter)) / (2 * (1 - distance) * size)
    return np.where(distance < 1, bound, np.inf)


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
    iterations: Mapping[str, Array]
    """For each method, in the order in which they ran, the iterations that it took on each block."""
    stop: tuple[Stop, ...]
    """One per block."""

    @staticmethod
    def of(
        method: str, z: Array, w: Array, certificate: Array, iterations: Any, stop: Any = Stop.MAXITER
    ) -> Solution:
        """One method's result. `iterations` and `stop` are given once, or for each block."""
        counts = np.zeros(len(certificate), int) + iterations
        stops = (stop,) * len(certificate) if isinstance(stop, Stop) else tuple(stop)
        return Solution(z, w, certificate, {method: counts}, stops)

    def after(self, earlier: Solution) -> Solution:
        """This solution, with the work of an earlier one on the same blocks added to its record."""
        iterations = dict(earlier.iterations)
        for method, counts in self.iterations.items():
            iterations[method] = iterations.get(method, 0) + counts
        return self._replace(iterations=iterations)

    def block(self, at: int) -> Solution:
        """Where one block stands, without the record of its iterations."""
        z, w = (whole.reshape(len(whole), len(self.stop), -1)[:, at] for whole in (self.z, self.w))
        return Solution(z, w, self.certificate[at : at + 1], {}, self.stop[at : at + 1])

    def updated(self, blocks: Array, later: Solution) -> Solution:
        """This solution after later work on the blocks at ascending positions. It uses its arrays up."""
        count = len(self.certificate)
        if len(blocks) == count:
            return later.after(self)
        for whole, part in ((self.z, later.z), (self.w, later.w)):
            whole.reshape(len(whole), count, -1)[:, blocks] = part.reshape(len(part), len(blocks), -1)
        self.certificate[blocks] = later.certificate
        stop = np.array(self.stop, object)
        stop[blocks] = later.stop
        spread = {name: np.bincount(blocks, its, count).astype(int) for name, its in later.iterations.items()}
        return self._replace(iterations=spread, stop=tuple(stop)).after(self)

    def judged(self, target: float) -> Solution:
        """This solution, with each block whose certificate meets `target` marked as converged."""
        met = (self.certificate <= target).tolist()
        return self._replace(stop=tuple(Stop.CONVERGED if ok else stop for ok, stop in zip(met, self.stop)))

    @property
    def iters(self) -> int:
        """The most iterations that any block took."""
        return int(self.iters_by_block.max())

    @property
    def iters_by_block(self) -> Array:
        """Each block's iterations, over all methods."""
        return sum(self.iterations.values(), np.zeros(len(self.certificate), int))

    def methods(self, blocks: Any = slice(None)) -> tuple[str, ...]:
        """The methods that iterated on any of these blocks."""
        return tuple(method for method, counts in self.iterations.items() if counts[blocks].any())
