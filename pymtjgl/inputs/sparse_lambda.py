"""A matrix of lambdas for more features than a p x p matrix could hold."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.archive import stored
from .._base.arrays import Array


@stored
@dataclass(frozen=True, eq=False)
class SparseLambda:
    """A symmetric `size` x `size` matrix that is `default` everywhere but at some listed pairs."""

    size: int
    default: float
    keys: Array
    """a · size + b for each listed pair a ≤ b, ascending."""
    values: Array

    ndim = 2
    __array_ufunc__ = None  # So that a NumPy number times this matrix comes to __rmul__.

    @staticmethod
    def of(size: int, default: float, pairs: Array, values: Array | float) -> SparseLambda:
        """The matrix with these values at (2, m) positions. Of a repeated pair, the first value counts."""
        keys, first = np.unique(pair_keys(pairs[0], pairs[1], size), return_index=True)
        return SparseLambda(size, float(default), keys, (np.zeros(pairs.shape[1]) + values)[first])

    @property
    def pairs(self) -> Array:
        """The (2, m) listed positions."""
        return np.array(np.divmod(self.keys, self.size))

    def __getitem__(self, positions: tuple[Array, Array]) -> Array:
        wanted = pair_keys(*positions, self.size)
        if not len(self.keys):
            return np.full(wanted.shape, self.default)
        at = np.searchsorted(self.keys, wanted)
        listed = self.keys.take(at, mode="clip") == wanted
        return np.where(listed, self.values.take(at, mode="clip"), self.default)

    def __mul__(self, factor: float) -> SparseLambda:
        return replace(self, default=float(self.default * factor), values=self.values * factor)

    __rmul__ = __mul__

    def dense(self) -> Array:
        """The whole matrix."""
        matrix, (a, b) = np.full((self.size, self.size), self.default), self.pairs
        matrix[a, b] = matrix[b, a] = self.values
        return matrix


def pair_keys(first: Array, second: Array, size: int) -> Array:
    """One integer for each pair of positions, whichever of the two comes first."""
    return np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)
