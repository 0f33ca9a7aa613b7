"""One large block, stored only at its diagonal and a working set of pairs."""

from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from ..results.network import Network
from ..solvers.pattern import Pattern
from ..solvers.problem import Problem
from .batches import Batch
from .candidates import Candidates, at_pairs
from .stack import Stack


@dataclass(frozen=True)
class SparseBatch(Batch):
    """A batch of one block, whose layout is a pattern."""

    pattern: Pattern
    known: Array
    """The covariances at the pattern's entries."""

    @staticmethod
    def of(stack: Stack, members: Array, pairs: Candidates, warm: Network | None) -> SparseBatch:
        """The block of these features, on those of `pairs` and of the start's edges that lie within it."""
        size, own, slot = len(members), np.arange(len(members)), np.full(stack.p, -1)
        slot[members] = own
        pairs = pairs.only((slot[pairs.a] >= 0) & (slot[pairs.b] >= 0))
        penalty, lam1, lam2 = stack.penalty_at(pairs.a, pairs.b)
        expected = penalty.prox(pairs.pulls, lam1, lam2) != 0
        if warm is not None:
            within = (slot[warm.pairs] >= 0).all(0)
            pairs = Candidates.joined([pairs, at_pairs(stack, *warm.pairs[:, within])])
            expected = np.hstack([expected, warm.values[:, within] != 0])
        listed = np.r_[own * size + own, slot[pairs.a] * size + slot[pairs.b]]
        keys, first, entry = np.unique(listed, return_index=True, return_inverse=True)
        expected = np.array([np.bincount(entry[size:], row, len(keys)) > 0 for row in expected])
        known = np.hstack([stack.variances[:, members], pairs.pulls / stack.settings.weights[:, None]])
        return SparseBatch(
            members[None], Pattern(size, keys // size, keys % size, expected), known.take(first, 1)
        )

    @property
    def layout(self) -> Pattern:
        return self.pattern

    def covariances(self, stack: Stack) -> Array:
        return self.known.copy()

    def entries(self, block: Array, first: Array, second: Array) -> Array:
        pattern = self.pattern
        return np.searchsorted(pattern.rows * pattern.size + pattern.columns, first * pattern.size + second)

    def lacks(self, pairs: Candidates) -> Array:
        """Which of these pairs of the block's features are not in the working set."""
        first, second = np.searchsorted(self.members[0], [pairs.a, pairs.b])
        at = self.entries(np.zeros_like(first), first, second)
        return (self.pattern.rows[at] != first) | (self.pattern.columns[at] != second)

    def pairs(self, stack: Stack) -> Candidates:
        """The working set."""
        everything = Candidates(*self.positions(), self.known * stack.settings.weights[:, None])
        return everything.only(~self.pattern.on_diagonal)

    def network(self, stack: Stack, problem: Problem, z: Array) -> Network:
        """An estimate as a start for this block on another layout."""
        classes, pattern = stack.classes[0], self.pattern
        z = z * pattern.outer(problem.units + (problem.units == 0))
        diagonal, edges = np.ones_like(stack.variances), z.any(0) & ~pattern.on_diagonal
        diagonal[:, self.members[0]] = z[:, pattern.diagonal_at]
        pairs = np.array(self.positions())[:, edges]
        return Network(classes.names, classes.features, diagonal, pairs, z[:, edges])
