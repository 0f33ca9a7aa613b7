"""Two more penalties that favour one set of edges for all classes."""

from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .base import NoProxError, Penalty, soft_threshold
from .power import Power, concave_slope
from .ranks import in_chunks, sort_classes

FEW_CLASSES = 16
"""With more classes than this, and no need of their ranks, NumPy's own sort is the faster."""


@dataclass(frozen=True)
class Maximum(Penalty):
    """The ℓ1,∞ penalty of Honorio and Samaras: g(z) = max_k |z_k|."""

    allows_unmeasured = True

    def coupling(self, z: Array) -> Array:
        return np.abs(z).max(0)

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        return in_chunks(_evenly_capped, soft_threshold(a, lam1), lam2)

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        z = soft_threshold(a, steps * lam1)
        ascending, positions = sort_classes(np.abs(z))
        weights = np.empty(z.shape)
        weights.ravel()[positions] = 1 / steps
        return _capped(z, lam2, ascending, weights)


def _evenly_capped(z: Array, lam2: Array) -> Array:
    ascending = sort_classes(np.abs(z))[0] if len(z) <= FEW_CLASSES else np.sort(np.abs(z), axis=0)
    return _capped(z, lam2, ascending, np.ones(len(z), z.dtype))


def _capped(z: Array, lam2: Array, ascending: Array, weights: Array) -> Array:
    """Cap the values at the level that takes λ2 off the weighted total of their sorted sizes."""
    total, mass, cap = -lam2, 0, np.zeros_like(z[0])
    for size, weight in zip(ascending[::-1], weights[::-1]):
        total, mass = total + weight * size, mass + weight
        np.maximum(cap, total / mass, out=cap)
    return np.minimum(np.maximum(z, -cap), cap)


@dataclass(frozen=True)
class Hierarchical(Penalty):
    """The penalty of Guo, Levina, Michailidis and Zhu (2011): g(z) = (Σ_k |z_k|)^(1/2)."""

    degree = 0.5
    convex = False
    allows_unmeasured = True

    def coupling(self, z: Array) -> Array:
        return np.sqrt(np.abs(z).sum(0))

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        raise NoProxError("the hierarchical penalty has no proximal step: it is fitted only by solver='auto'")

    def majorant(self, z: Array | None, lam1: Array, lam2: Array) -> tuple[Penalty, Array, Array]:
        slope = concave_slope(None if z is None else np.abs(z).sum(0), 0.5, lam2)
        return Power(0.5), lam1 + slope, np.zeros_like(lam2)
