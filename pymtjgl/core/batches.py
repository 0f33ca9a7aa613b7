"""Blocks of features, gathered into the problems that solvers take."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._base.arrays import Array
from .._base.graphs import groups
from .._base.linalg import Triangles
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.network import Network
from ..solvers.problem import Problem


@dataclass(frozen=True)
class Batch:
    """Blocks that are solved together. Smaller ones are padded with independent features of variance 1."""

    members: Array
    """(count, size) feature positions, ascending along each row, then -1 for padding."""

    @cached_property
    def layout(self) -> Triangles:
        """How the blocks' entries are stored."""
        return Triangles.of(*self.members.shape)

    def positions(self, entries: Array | slice = slice(None)) -> Array:
        """The two features of each entry; the second is -1 for padding."""
        sides = self.layout.rows, self.layout.columns
        return np.array([self.members.take(side, axis=1).ravel()[entries] for side in sides])

    def problem(self, classes: Classes, settings: Settings) -> Problem:
        """The blocks' problem. The default solver gets it in units in which variances are near 1."""
        layout, real = self.layout, self.members >= 0
        lam1, lam2 = settings.lambdas(*self.positions())
        covariance, weights = layout.pack(classes.blocks(self.members)), settings.weights
        units = real.astype(float)
        if settings.solver == "auto":
            variances = classes.variances.mean(0)[self.members]
            units /= np.sqrt(np.where(variances > 0, variances, 1))
            weights = weights / weights.max()
        scale, to_unit_weight = layout.outer(units), weights[0] / settings.weights[0]
        padding = scale == 0
        covariance *= scale
        covariance[:, padding & layout.on_diagonal] = 1
        lam1 *= scale * to_unit_weight
        with np.errstate(over="ignore"):
            lam2 *= np.minimum((scale + padding) ** settings.penalty.degree, 1e150) * (
                to_unit_weight * ~padding
            )
        return Problem(layout, covariance, weights[:, None], settings.penalty, lam1, lam2, units)

    def start(self, warm: Network, problem: Problem) -> Array:
        """The blocks' part of a network, in the problem's units."""
        layout, real = self.layout, self.members >= 0
        block, slot = np.full((2, len(warm.features)), -1)
        block[self.members[real]], slot[self.members[real]] = np.nonzero(real)
        a, b = warm.pairs
        inside = np.flatnonzero((block[a] == block[b]) & (block[a] >= 0))
        a, b = a[inside], b[inside]
        z = np.zeros_like(problem.covariance)
        entries = layout.by_block(z)
        entries[..., layout.diagonal_at] = np.where(real, warm.diagonal[:, self.members], 1)
        entries[:, block[a], layout.diagonal_at[slot[a]] + slot[b] - slot[a]] = warm.values[:, inside]
        return z / layout.outer(problem.units + ~real)


def batches(labels: Array, *, padded: bool) -> Iterator[Batch]:
    """All single features as one batch; then the blocks, largest first, like sizes together if `padded`."""
    alone = np.bincount(labels)[labels] == 1
    if alone.any():
        yield Batch(np.flatnonzero(alone)[:, None])
    waiting = sorted((members for members in groups(labels) if len(members) > 1), key=len)
    while waiting:
        chosen = [waiting.pop()]
        size = len(chosen[0])
        while padded and waiting and _is_worth_adding(len(waiting[-1]), size, len(chosen)):
            chosen.append(waiting.pop())
        members = np.full((len(chosen), size), -1)
        for row, block in zip(members, chosen):
            row[: len(block)] = block
        yield Batch(members)


def _is_worth_adding(size: int, padded_size: int, count: int) -> bool:
    """Sharing iterations saves Python's overhead, but costs padding and the wait for the slowest block."""
    entries = (count + 1) * padded_size**2
    return entries <= 3000 or entries <= 30_000 and size >= 0.7 * padded_size
