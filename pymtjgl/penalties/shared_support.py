"""Two more penalties that favour one set of edges for all classes."""

from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .base import Penalty, soft_threshold
from .power import Power, concave_slope


@dataclass(frozen=True)
class Maximum(Penalty):
    """The ℓ1,∞ penalty of Honorio and Samaras: g(z) = max_k |z_k|."""

    def coupling(self, z: Array) -> Array:
        return np.abs(z).max(0)

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        kept = soft_threshold(a, lam1)
        # Cap the values at the level that takes λ2 off them in total.
        largest_first = np.sort(np.abs(kept), axis=0)[::-1]
        levels = (largest_first.cumsum(0) - lam2) / np.arange(1, len(a) + 1, dtype=a.dtype)[:, None]
        cap = np.maximum(levels.max(0), 0)
        return np.clip(kept, -cap, cap)


@dataclass(frozen=True)
class Hierarchical(Penalty):
    """The penalty of Guo, Levina, Michailidis and Zhu (2011): g(z) = (Σ_k |z_k|)^(1/2)."""

    degree = 0.5
    convex = False

    def coupling(self, z: Array) -> Array:
        return np.sqrt(np.abs(z).sum(0))

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        raise InputError("the hierarchical penalty has no proximal step: it is fitted only by solver='auto'")

    def majorant(self, z: Array | None, lam1: Array, lam2: Array) -> tuple[Penalty, Array, Array]:
        slope = concave_slope(None if z is None else np.abs(z).sum(0), 0.5, lam2)
        return Power(0.5), lam1 + slope, np.zeros_like(lam2)
