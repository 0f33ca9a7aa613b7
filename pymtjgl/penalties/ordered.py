"""The penalty for ordered classes: g(z) = Σ_k |z_k - z_{k+1}|.

Its prox is one-dimensional total variation denoising followed by a soft threshold. The denoising is a
dynamic programme. Let f_k(x) be the least cost of the classes up to k, given z_k = x. Then

    f_k'(x) = x - a_k + clip(f_{k-1}'(x), -λ2, λ2)    and    z_k = clip(z_{k+1}, low_k, high_k),

where f_k' equals -λ2 at low_k and λ2 at high_k, and the last z is the root of the last f'. Unrolling the
recursion turns the root of f_k' = c into a chain of clips. It starts at (a_0 + … + a_k + c) / (k + 1), and
for j = 1, …, k in turn it is clipped to (a_j + … + a_k + c ± λ2) / (k - j + 1). That has no branches, so
all entries are done at once. With weights, the sums are weighted, and are divided by the total weight.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .base import Penalty, soft_threshold
from .fused import fuse_by_class, fuse_few
from .ranks import in_chunks


@dataclass(frozen=True)
class Ordered(Penalty):
    """Pulls each class towards the one before it and the one after it, as suits time points or stages."""

    fuses = True
    allows_unmeasured = True

    def coupling(self, z: Array) -> Array:
        return np.abs(np.diff(z, axis=0)).sum(0)

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        return soft_threshold(fuse_few(a, lam2) if len(a) <= 2 else in_chunks(_denoise, a, lam2), lam1)

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        return fuse_by_class(_denoise, a, steps, lam1, lam2)

    def may_be_nonzero(self, a: Array, lam1: Array, lam2: Array) -> Array:
        """The prox is zero exactly when each class can pass on to the next what λ1 does not absorb."""
        least, most = a[0] - lam1, a[0] + lam1
        blocked, floor = np.zeros(a.shape[1], bool), -lam2
        for row in a[1:]:
            np.maximum(least, floor, out=least)
            np.minimum(most, lam2, out=most)
            blocked |= least > most
            least += row - lam1
            most += row + lam1
        return blocked | (least > 0) | (most < 0)


def _denoise(a: Array, lam2: Array, weights: Array | None = None) -> Array:
    K, centre = len(a), a.mean(0) if weights is None else 0  # Centring keeps the running sums small.
    runs = _even_runs(a - centre, lam2) if weights is None else _weighted_runs(a, lam2, weights)
    means, slack = next(runs)
    low, high, last = (means - slack)[:-1], (means + slack)[:-1], means[-1].copy()
    for j, (means, slack) in enumerate(runs, 1):
        _clip(last, means[-1] - slack[-1], means[-1] + slack[-1])
        width = 2 * slack[:-1]
        _clip(low[j:], means[:-1] - width, means[:-1])
        _clip(high[j:], means[:-1], means[:-1] + width)
    z = np.empty_like(a)
    z[-1] = last
    for k in range(K - 2, -1, -1):
        np.minimum(np.maximum(z[k + 1], low[k]), high[k], out=z[k])
    z += centre
    return z


def _even_runs(a: Array, lam2: Array) -> Iterator[tuple[Array, Array]]:
    """For each j, the means of the runs that start there, and λ2 over their lengths. It uses `a` up."""
    K, means = len(a), np.empty_like(a)
    for k in range(1, K):
        a[k] += a[k - 1]
    shares = 1 / np.arange(1, K + 1, dtype=a.dtype)[:, None]
    slack = lam2 * shares
    for j in range(K):
        np.subtract(a[j:], a[j - 1] if j else 0, out=means[j:])
        means[j:] *= shares[: K - j]
        yield means[j:], slack[: K - j]


def _weighted_runs(a: Array, lam2: Array, weights: Array) -> Iterator[tuple[Array, Array]]:
    """The same with weights. Each run is summed afresh, since a difference would lose a light class."""
    terms = weights * a
    for j in range(len(a)):
        masses = weights[j:].cumsum(0)
        yield terms[j:].cumsum(0) / masses, lam2 / masses


def _clip(values: Array, low: Array, high: Array) -> None:
    np.minimum(np.maximum(values, low, out=values), high, out=values)
