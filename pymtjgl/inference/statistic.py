"""What a permutation test computes in each shuffle."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .._base.arrays import Array
from ..inputs.resampling import Draw


class Estimates(NamedTuple):
    """One draw's networks, at the pairs that could differ. Any other pair has the statistic 0."""

    keys: Array
    """The pairs, as ascending a·p + b."""
    correlations: Array
    """(K, pairs) partial correlations."""
    strength: Array
    """Each class's sum of absolute partial correlations."""
    statistics: Array
    """(comparisons, pairs): the evidence that the compared classes differ there, from 0 up."""
    totals: Array
    """(comparisons, parts): one or more statistics of the whole network, which the global test combines."""


class Statistic(Protocol):
    """A way to measure differences. It may know the pooled rows, but never their true labels."""

    def estimates(self, draws: Sequence[Draw], comparisons: list[list[int]]) -> Sequence[Estimates | None]:
        """The estimates of each draw, for each set of classes to compare; None where there are none."""
