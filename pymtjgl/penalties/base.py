"""What a penalty is: λ1 Σ_k |z_k| + λ2 g(z) on each entry z = (z_1, …, z_K) of the precision matrices."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .._base.archive import stored
from .._base.arrays import Array
from .._base.errors import InputError


class NoProxError(InputError):
    """The penalty is fitted through its majorants alone."""


def soft_threshold(a: Array, threshold: Any) -> Array:
    """sign(a) · max(|a| - threshold, 0)."""
    return a - np.minimum(np.maximum(a, -threshold), threshold)


def length(z: Array) -> Array:
    """The Euclidean norm across classes."""
    return np.sqrt((squares := z * z)[0] + squares[1] if len(z) == 2 else np.einsum("km,km->m", z, z))


class Penalty(ABC):
    """The shape of a penalty. Entries come as (K, m) arrays, and each lambda as m values.

    A convex penalty defines `coupling` and `prox`. One that is not convex defines `majorant` too.
    """

    degree: float = 1
    """The d for which g(c z) = c**d · g(z) at every c > 0. It is found from `coupling` if it is not given."""

    convex = True

    fuses = False
    """Whether g is zero on equal values. Its λ2 then acts on the diagonal too."""

    allows_unmeasured = False
    """Whether g keeps its meaning when the classes that lack a pair are left out of z."""

    has_prox_by_class = False
    """Whether this very class defines `prox_by_class`. An inherited one may be that of another penalty."""

    def __init_subclass__(cls) -> None:
        cls.has_prox_by_class = "prox_by_class" in vars(cls)
        stored(cls)

    @property
    def name(self) -> str:
        """How results refer to this penalty."""
        return type(self).__name__.lower()

    @abstractmethod
    def coupling(self, z: Array) -> Array:
        """g(z) for each entry. It is zero at zero, and never negative."""

    @abstractmethod
    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        """The z that minimises ½‖z - a‖² plus the penalty, for each entry."""

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        """The z that minimises Σ_k (z_k - a_k)² / (2 t_k) plus the penalty, for (K, m) step lengths t.

        It is optional, and speeds up the fits whose classes differ much in scale.
        """
        raise NotImplementedError

    def majorant(self, z: Array | None, lam1: Array, lam2: Array) -> tuple[Penalty, Array, Array]:
        """A convex penalty and its lambdas, tangent to this one at z; with no z, the one to start from."""
        return self, lam1, lam2

    def value(self, z: Array, lam1: Array, lam2: Array) -> Array:
        """The penalty on each entry."""
        return lam1 * np.abs(z).sum(0) + lam2 * self.coupling(z)

    def may_be_nonzero(self, a: Array, lam1: Array, lam2: Array) -> Array:
        """Where the prox is worth computing. As g is least at zero, λ1 alone keeps the rest at zero."""
        return np.logical_or.reduce(np.abs(a) > lam1)
