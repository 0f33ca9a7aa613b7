"""The fused penalty of Danaher, Wang and Witten (2014): g(z) = Σ_{k<l} |z_k - z_l|."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .base import Penalty, soft_threshold
from .ranks import in_chunks, sort_classes


@dataclass(frozen=True)
class Fused(Penalty):
    """Pulls every pair of classes towards equal values."""

    fuses = True
    allows_unmeasured = True

    def coupling(self, z: Array) -> Array:
        if len(z) == 2:
            return np.abs(z[0] - z[1])
        return sum((np.abs(z[:k] - z[k]).sum(0) for k in range(1, len(z))), np.zeros(z.shape[1:], z.dtype))

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        return soft_threshold(fuse_few(a, lam2) if len(a) <= 2 else in_chunks(_fuse, a, lam2), lam1)

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        return fuse_by_class(_fuse_weighted, a, steps, lam1, lam2)


def fuse_by_class(fuse: Callable[..., Array], a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
    """A fusing penalty's prox by class, from `fuse(a, lam2, weights)`, which leaves λ1 out.

    Which classes lie above a positive level depends on λ1 only as a shift of `a`, and likewise below.
    """
    fuse = _fuse_two if len(a) == 2 else fuse
    if not np.count_nonzero(lam1):
        return fuse(a, lam2, 1 / steps)
    z = np.zeros_like(a)
    lowered = np.hstack([a, -a]) - np.tile(steps * lam1, 2)
    is_negative, at = np.divmod(sides := np.flatnonzero(lowered.max(0) > 0), len(lam2))
    sizes = np.maximum(fuse(lowered.take(sides, 1), lam2.take(at), 1 / steps.take(at, 1)), 0)
    for row, own in zip(z, sizes):
        row += np.bincount(at, np.where(is_negative, -own, own), len(row))
    return z


def _fuse_two(a: Array, lam2: Array, weights: Array) -> Array:
    """Each class moves towards the weighted mean, as far as λ2 pulls it."""
    mean, reach = (weights * a).sum(0) / weights.sum(0), lam2 / weights
    return np.minimum(np.maximum(mean, a - reach), a + reach)


def _fuse_weighted(a: Array, lam2: Array, weights: Array, below: Array | None = None) -> Array:
    """Weights can change the classes' order, so it is found by Fujishige's decomposition (1980).

    The classes start as one group. Each group is split where the forces on its two parts most exceed the
    λ2 that ties them, until none splits. `below` counts the classes in the groups under each one's own.
    """
    K, m = a.shape
    below, entry = np.zeros((K, m), np.intp) if below is None else below, np.arange(m)
    group = below * m + entry

    def total(values: Array) -> Array:
        return np.bincount(group.ravel(), values.ravel(), K * m).take(group)

    def largest(values: Array) -> Array:
        found = np.zeros(K * m, values.dtype)
        np.maximum.at(found, group.ravel(), values.ravel())
        return found.take(group)

    size, mass = np.bincount(group.ravel()).take(group), total(weights)
    forces = weights * a - lam2 * (2 * below + size - K)
    z = total(forces) / mass
    forces -= weights * z
    forces -= weights / mass * total(forces)  # A heavy class's own force is mostly rounding.
    # A force beyond K·λ2 has chosen its side. Capping it keeps the sums from rounding a light class away.
    forces = np.clip(forces, -K * (tie := lam2 + 1e-300), K * tie) / tie
    order = sort_classes(below * K + sort_classes(forces)[1] // m)[1]
    sums = np.zeros((K + 1, m))
    sums[1:].ravel()[order] = forces
    lower, sums = order // m + 1 - below, sums.cumsum(0)
    gain = (lower < size) * (sums.take(group) - sums.take(order + m) - lower * (size - lower))
    cut = largest(lower * ((gain > 0) & (gain == largest(gain))))
    if len(at := np.flatnonzero(cut.any(0))):
        below = (below + cut * (lower > cut)).take(at, 1)
        z[:, at] = _fuse_weighted(a.take(at, 1), lam2.take(at), weights.take(at, 1), below)
    return z


def fuse_few(a: Array, lam2: Array) -> Array:
    """The prox of λ2 |z_1 - z_2| moves each class up to λ2 towards the mean. One class is unchanged."""
    if len(a) == 1:
        return a
    mean = a[0] + a[1]
    mean *= 0.5
    return np.minimum(np.maximum(mean, a - lam2), a + lam2)


def _fuse(a: Array, lam2: Array) -> Array:
    """Fusing keeps the classes' order, so it is an isotonic regression of the sorted, shifted values."""
    K = len(a)
    shifted, positions = sort_classes(a)
    # Any larger λ2 also fuses all classes, and would only cost precision.
    pull = np.minimum(lam2, np.maximum(shifted[-1], -shifted[0]) * (4 / K))
    shifted -= np.arange(1 - K, K, 2, dtype=a.dtype)[:, None] * pull
    # The regression at i is the least, over last ≥ i, of the greatest mean of a run that ends at last.
    sums, fitted, means = shifted.copy(), shifted.copy(), np.empty_like(shifted)
    for gap in range(1, K):
        sums[gap:] += shifted[:-gap]
        np.maximum(fitted[gap:], np.multiply(sums[gap:], 1 / (gap + 1), out=means[gap:]), out=fitted[gap:])
    for k in range(K - 2, -1, -1):
        np.minimum(fitted[k], fitted[k + 1], out=fitted[k])
    return fitted.take(positions)
