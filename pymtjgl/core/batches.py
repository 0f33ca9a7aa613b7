"""Blocks of features, gathered into the problems that solvers take."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base.arrays import Array
from .._base.linalg import Triangles
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.network import Network
from ..solvers.problem import Problem
from .stack import MOST_ENTRIES, Stack

MOST_PADDING = 6000
"""An iteration on this many more entries costs about as much as Python's overhead for one more batch."""

MOST_MERGED = 4500
"""The same for blocks that become one, whose inverse then costs more as well."""

LARGEST_FACTOR = 1e150
"""Keeps a change of units from turning an infinite lambda's stand-in into a true infinity."""


@dataclass(frozen=True)
class Batch:
    """Blocks that are solved together. Smaller ones are padded with independent features of variance 1."""

    members: Array
    """(count, size) feature positions, ascending along each row, then -1 for padding."""

    @cached_property
    def layout(self) -> Triangles:
        """How the blocks' entries are stored."""
        return Triangles.of(*self.members.shape)

    def positions(self) -> tuple[Array, Array]:
        """The two features of each entry; the second is -1 for padding."""
        return self.members.take(self.layout.rows, 1).ravel(), self.members.take(
            self.layout.columns, 1
        ).ravel()

    def covariances(self, stack: Stack) -> Array:
        """The covariances at the entries."""
        return stack.covariances(self.members, self.layout)

    def entries(self, block: Array, first: Array, second: Array) -> Array:
        """Where the pairs of these slots, first < second, stand among the entries."""
        return block * self.layout.entries + self.layout.diagonal_at[first] + second - first

    def problem(self, classes: Classes, settings: Settings) -> Problem:
        """The blocks' problem in one job."""
        return self.problem_in(Stack([(classes, settings)]))

    def solver_units(self, stack: Stack) -> Array:
        """What each feature is multiplied by: the default solver gets variances near 1. Padding gets 0."""
        real = self.members >= 0
        if stack.settings.solver != "auto":
            return real.astype(float)
        variances = stack.variances[:, self.members]
        if stack.measured is None:
            typical = variances.sum(0) / len(variances)
        else:
            typical = variances.mean(0, where=stack.measured[:, self.members])
        return real / np.sqrt(np.where(typical > 0, typical, 1))

    def problem_in(self, stack: Stack) -> Problem:
        """The blocks' problem in a stack of jobs."""
        layout, settings, units = self.layout, stack.settings, self.solver_units(stack)
        weights = settings.weights / (settings.weights.max() if settings.solver == "auto" else 1)
        scale, to_unit_weight = layout.outer(units), weights[0] / settings.weights[0]
        penalty, lam1, lam2 = stack.penalty_at(*self.positions())
        lam1 *= scale * to_unit_weight
        if penalty.degree == 1:
            lam2 = lam2 * (scale * to_unit_weight)
        else:
            with np.errstate(over="ignore"):
                factor = np.power(scale, penalty.degree, out=np.zeros_like(scale), where=scale > 0)
            lam2 = lam2 * (np.minimum(factor, LARGEST_FACTOR) * to_unit_weight)
        covariance = self.covariances(stack)
        covariance *= scale
        if stack.deviations is not None:
            units = units / stack.deviations[:, self.members]
        if stack.measured is not None:
            units = units * stack.measured[:, self.members]
        if not units.all():
            blocks = layout.by_block(covariance)
            blocks[..., layout.diagonal_at] = np.where(units > 0, layout.diagonal(covariance), 1)
        return Problem(layout, covariance, weights[:, None], penalty, lam1, lam2, units)

    def start(self, warm: Network, problem: Problem) -> Array:
        """The blocks' part of a network, in the problem's units."""
        layout, real = self.layout, self.members >= 0
        block, slot = np.full((2, len(warm.features)), -1)
        block[self.members[real]], slot[self.members[real]] = np.nonzero(real)
        a, b = warm.pairs
        inside = np.flatnonzero((block[a] == block[b]) & (block[a] >= 0))
        a, b = a[inside], b[inside]
        z = np.zeros_like(problem.covariance)
        is_unit = problem.units == 0
        layout.by_block(z)[..., layout.diagonal_at] = np.where(is_unit, 1, warm.diagonal[:, self.members])
        z[:, self.entries(block[a], slot[a], slot[b])] = warm.values[:, inside]
        return z / layout.outer(problem.units + is_unit)


def batches(labels: Array, wanted: Array, classes: int, *, padded: bool, merged: bool) -> Iterator[Batch]:
    """The wanted blocks: single features as one batch, then the largest first, with others if `padded`.

    With `merged`, they become one block if that adds few entries. Its optimum has no edge between them.
    """
    sizes = np.bincount(labels)
    largest, total = int((sizes * wanted).max()), int(sizes @ wanted)
    if total and classes * (total**2 - largest**2) <= MOST_MERGED * merged:
        yield Batch(wanted[labels].nonzero()[0][None])
        return
    features, starts = np.argsort(labels, kind="stable"), sizes.cumsum() - sizes
    if len(alone := np.flatnonzero(wanted & (sizes == 1))):
        yield Batch(features[starts[alone], None])
    waiting = np.flatnonzero(wanted & (sizes > 1))
    waiting = waiting[np.argsort(-sizes[waiting], kind="stable")]
    while len(waiting):
        count = _worth_sharing(sizes[waiting], classes) if padded and len(waiting) > 1 else 1
        chosen, waiting = waiting[:count, None], waiting[count:]
        slots = np.arange(sizes[chosen[0, 0]])
        yield Batch(np.where(slots < sizes[chosen], features.take(starts[chosen] + slots, mode="clip"), -1))


def _worth_sharing(sizes: Array, classes: int) -> int:
    """How many of these blocks, largest first, to solve together: sharing saves calls but costs padding."""
    entries = classes * sizes[: max(1, MOST_ENTRIES // (classes * sizes[0] ** 2))] ** 2
    return int(np.searchsorted((entries[0] - entries).cumsum(), MOST_PADDING, side="right"))
