"""Exact screening: the blocks over which the solution is block diagonal.

Two features are linked when the unit-step prox of their weighted covariances is not zero, and the blocks
are the connected components of those links.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array
from .._base.graphs import component_labels
from .._base.memory import available_memory
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..penalties.base import Penalty
from .candidates import TILE, Candidates, in_tile, listed, masked_tiles, strongest
from .stack import Stack

MOST_LINKS = 6_000_000
"""More links than these are not kept, since the sparse method would gain nothing from them."""

SPARSE_BYTES = 350
"""What the sparse method needs for each pair and class. Links that it has no room for are not kept."""

BEYOND_REACH = 1e3
"""A pair that is still linked when λ2 is this many times its covariance is one that λ2 never unlinks."""

BISECTION_GAP = 1e-10
"""The relative accuracy of an emptying lambda."""


class Screening(NamedTuple):
    """What screening found."""

    labels: Array
    """Each feature's block, numbered from 0."""
    links: Candidates | None = None
    """The linked pairs, if they were looked for and are not too many."""


def linked(penalty: Penalty, pulls: Array, lam1: Array, lam2: Array) -> Array:
    """Whether pairs with these (K, m) weighted covariances are linked."""
    link = penalty.may_be_nonzero(pulls, lam1, lam2)
    if penalty.convex and len(at := np.flatnonzero(link)):
        link[at] = penalty.prox(pulls.take(at, 1), lam1.take(at), lam2.take(at, -1)).any(0)
    return link


def screen(classes: Classes, settings: Settings) -> Array:
    """Each feature's block, numbered from 0."""
    return screened(Stack([(classes, settings)])).labels


def screened(stack: Stack) -> Screening:
    """The blocks of a stack's jobs."""
    settings, everyone = stack.settings, np.arange(stack.count * stack.p)
    # Where the penalty is not convex, the blocks are part of the rule that picks a stationary point.
    if settings.screening == "none" and (settings.penalty.convex or settings.solver == "admm"):
        blocks = np.zeros(stack.p, int) if settings.blocks is None else settings.blocks
        return Screening(everyone // stack.p * (blocks.max() + 1) + np.tile(blocks, stack.count))
    found = [_links(stack, listed(stack))]
    count, labels, floor = 0, everyone, stack.lambda1_floor(slice(None), slice(None))
    most = MOST_LINKS
    if stack.p > TILE:
        most = min(most, available_memory() // (SPARSE_BYTES * len(stack.variances)))
    if known := strongest(stack, floor):
        found.append(_links(stack, known[1].above(floor)))
    for rows, columns, mask in () if known else masked_tiles(stack):
        if count > most:
            # The links are no longer kept, so only a pair that would join two blocks can matter.
            mask = mask & (labels[rows, None] != labels[columns])
            if not mask.any():
                continue
        found.append(_links(stack, in_tile(stack, rows, columns, mask, stack.lambda1_floor(rows, columns))))
        if (count := count + len(found[-1].a)) > most:
            a, b, _ = Candidates.joined(found)
            labels, found = component_labels(int(labels.max()) + 1, labels[a], labels[b])[labels], []
    if count > most:
        return Screening(labels)
    links = Candidates.joined(found)
    return Screening(component_labels(len(everyone), links.a, links.b), links)


def _links(stack: Stack, pairs: Candidates) -> Candidates:
    if not len(pairs.a):
        return pairs
    penalty, lam1, lam2 = stack.penalty_at(pairs.a, pairs.b)
    return pairs.only(linked(penalty, pairs.pulls, lam1, lam2))


def emptying_lambda1(classes: Classes, settings: Settings) -> float:
    """The smallest scalar λ1 at which no pair is linked."""
    stack = Stack([(classes, replace(settings, lambda1=0.0))])

    def past(pairs: Candidates, low: float) -> float:
        penalty, forbidden, lam2 = stack.penalty_at(pairs.a, pairs.b)
        return _bisected(
            lambda t, at: linked(penalty, pairs.pulls[:, at], forbidden[at] + t, lam2[..., at]),
            low,
            np.abs(pairs.pulls).max(0),
        )

    return _emptying(stack, past, lambda rows, columns: 1.0)


def emptying_scale(classes: Classes, settings: Settings) -> float:
    """The smallest t at which t·λ1 and t·λ2 leave no pair linked, apart from pairs that no t would unlink.

    For a penalty that is not convex, that is under the convex majorant from which its fit starts.
    """
    stack = Stack([(classes, settings)])

    def past(pairs: Candidates, low: float) -> float:
        penalty, lam1, lam2 = stack.penalty_at(pairs.a, pairs.b)
        penalty, lam1, lam2 = penalty.majorant(None, lam1, lam2)

        def is_linked(t: Array | float, at: Array) -> Array:
            return linked(penalty, pairs.pulls[:, at], t * lam1[at], t * lam2[..., at])

        strength = np.where(lam1 > 0, lam1, np.atleast_2d(lam2).max(0) / BEYOND_REACH)
        highs = np.abs(pairs.pulls).max(0) / np.where(strength > 0, strength, np.inf) * (1 + BISECTION_GAP)
        return _bisected(is_linked, low, highs * ~is_linked(highs, np.arange(len(highs))))

    return _emptying(stack, past, stack.lambda1_floor)


def _emptying(
    stack: Stack, past: Callable[[Candidates, float], float], unit_floor: Callable[..., Array | float]
) -> float:
    """The level that unlinks all pairs. `past` raises a level until it unlinks some given pairs."""
    level = 0.0

    def take_in(pairs: Candidates) -> float:
        return past(pairs, level) if len(pairs.a) else level

    def floor(rows: Array | slice, columns: Array | slice) -> Array | float:
        return level * unit_floor(rows, columns) if level else 0.0

    level = take_in(listed(stack))
    if known := strongest(stack):
        # The very strongest pairs raise the level so far that few of the others need a look.
        top = np.abs(known[1].pulls).max(initial=0)
        level = take_in(known[1].above((known[0] + top) / 2))
        level = take_in(known[1].above(floor(slice(None), slice(None))))
        if known[0] <= np.min(floor(slice(None), slice(None))):
            return level
    for rows, columns, mask in masked_tiles(stack):
        level = take_in(in_tile(stack, rows, columns, mask, floor(rows, columns)))
    return level


def _bisected(is_linked: Callable[[float, Array], Array], low: float, highs: Array) -> float:
    """The smallest t from `low` up at which no pair is linked, where each pair is unlinked at its high."""
    at = np.flatnonzero(highs > low)
    at = at[is_linked(low, at)] if len(at) else at
    high = float(highs[at].max(initial=low))
    gap = BISECTION_GAP * high
    while high - low > gap:
        link = is_linked(middle := (low + high) / 2, at)
        low, high, at = (middle, high, at[link]) if link.any() else (low, middle, at)
    return high
