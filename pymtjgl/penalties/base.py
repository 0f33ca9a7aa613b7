"""What a penalty is: λ1 Σ_k |z_k| + λ2 g(z) on each entry z = (z_1, …, z_K) of the precision matrices."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._base.archive import stored
from .._base.arrays import Array


def soft_threshold(a: Array, threshold: Any) -> Array:
    """sign(a) · max(|a| - threshold, 0)."""
    return a - np.minimum(np.maximum(a, -threshold), threshold)


def length(z: Array) -> Array:
    """The Euclidean norm across classes."""
    return np.sqrt(np.einsum("km,km->m", z, z))


class Penalty(ABC):
    """A penalty's shape. Entries come as (K, m) arrays, and each lambda as m values.

    A convex penalty defines `coupling` and `prox`; one that is not also defines `majorant`.
    """

    degree: float = 1
    """g(c z) = c**degree · g(z) for c > 0, which lets solvers change units."""

    convex = True

    fuses = False
    """Whether g is zero on equal values. Its λ2 then acts on the diagonal too."""

    def __init_subclass__(cls) -> None:
        stored(cls)

    @property
    def name(self) -> str:
        """How results refer to this penalty."""
        return type(self).__name__.lower()

    @abstractmethod
    def coupling(self, z: Array) -> Array:
        """g(z) for each entry."""

    @abstractmethod
    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        """The z that minimises ½‖z - a‖² plus the penalty, for each entry."""

    def majorant(self, z: Array | None, lam1: Array, lam2: Array) -> tuple["Penalty", Array, Array]:
        """A convex penalty and its lambdas, tangent to this one at z; with no z, the one to start from."""
        return self, lam1, lam2

    def value(self, z: Array, lam1: Array, lam2: Array) -> Array:
        """The penalty on each entry."""
        return lam1 * np.abs(z).sum(0) + lam2 * self.coupling(z)

    def live(self, a: Array, lam1: Array, lam2: Array) -> Array:
        """A cheap test that is true wherever the prox can be nonzero."""
        return np.logical_or.reduce(np.abs(a) > lam1)

    def give(self, z: Array, lam2: Array) -> Array | None:
        """How far each nonzero value of the prox z moves per unit of `a`, where that is far below 1.

        It only affects speed.
        """
        return None
