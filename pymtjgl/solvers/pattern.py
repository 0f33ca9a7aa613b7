"""The layout of one large block that is stored only at some of its entries."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from .._base.arrays import Array, Precision
from .._base.graphs import component_labels
from .._base.linalg import Triangles
from .selected_inverse import Elimination, Inverse


class ClassPlan(NamedTuple):
    """How one class's matrix is inverted."""

    entries: Array
    """Those that lie within one of its connected components. At the others its inverse is zero."""
    outside: Array
    elimination: Elimination


class Pattern(Triangles):
    """Entries (row ≤ column) in ascending order, the whole diagonal among them; all others are zero.

    Each class has its own connected components, so one that is nearly diagonal costs next to nothing.
    """

    def __init__(self, size: int, rows: Array, columns: Array, expected: Array) -> None:
        """`expected` marks the (K, entries) that are likely to be nonzero. It only affects speed."""
        self.count, self.size, self.entries, self.rows, self.columns = 1, size, len(rows), rows, columns
        self.on_diagonal = rows == columns
        self.diagonal_at = np.flatnonzero(self.on_diagonal)
        self._row_starts = np.append(self.diagonal_at, len(rows))
        self.plans = [self._plan(expected[0])]
        for before, own in pairwise(expected):
            self.plans.append(self.plans[-1] if np.array_equal(before, own) else self._plan(own))

    def _plan(self, nonzero: Array) -> ClassPlan:
        labels = component_labels(self.size, self.rows[nonzero], self.columns[nonzero])
        within = labels[self.rows] == labels[self.columns]
        elimination = Elimination(self.size, self.rows[within], self.columns[within])
        return ClassPlan(np.flatnonzero(within), np.flatnonzero(~within), elimination)

    def _plan_for(self, k: int, values: Array) -> ClassPlan:
        """Class k's plan, made anew if these values join two of its components."""
        if values.take(self.plans[k].outside).any():
            nonzero = values != 0
            nonzero[self.plans[k].entries] = True
            self.plans[k] = self._plan(nonzero)
        return self.plans[k]

    def log_det(self, packed: Array) -> Array:
        plans = (self._plan_for(k, values) for k, values in enumerate(packed))
        return np.array([[plan.elimination.log_det(z[plan.entries])] for plan, z in zip(plans, packed)])

    def selected_inverses(self, packed: Array, dtype: Precision) -> tuple[Array, list[Inverse]] | None:
        """The inverses at the entries, and each class's factors; None unless all are positive definite."""
        inverses, factors = np.zeros(packed.shape), []
        for k, values in enumerate(packed):
            plan = self._plan_for(k, values)
            if not (inverse := plan.elimination.inverse(values.take(plan.entries), dtype)):
                return None
            inverses[k, plan.entries] = inverse.values
            factors.append(inverse)
        return inverses, factors

    def row_sums(self, packed: Array, vectors: Array | None = None) -> Array:
        """The (K, size) products of the symmetric matrices with (K, size) vectors, by default of ones."""
        sums = np.empty((len(packed), self.size))
        for k, values in enumerate(packed):
            own = np.ones(self.size) if vectors is None else vectors[k]
            upper = scipy.sparse.csr_array((values, self.columns, self._row_starts), (self.size, self.size))
            sums[k] = upper @ own + own @ upper - values[self.diagonal_at] * own
        return sums
