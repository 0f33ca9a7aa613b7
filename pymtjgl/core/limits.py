"""What a fit will cost, which method each block gets, and refusing a fit that would not fit in memory."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base.errors import TooLargeError
from .._base.memory import available_memory, is_free
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.network import Network
from ..solvers.pattern import Pattern
from .candidates import Candidates, listed
from .screening import MOST_LINKS, SPARSE_BYTES, Screening, emptying_lambda1, screened
from .sparse_batch import SparseBatch
from .stack import Stack

# Costs are for one class. Work outside LAPACK is counted as the flops that LAPACK does in the same time.
DENSE_BYTES = 110
DENSE_FLOPS = 1500
"""For each entry of a dense block's square: its bytes at the peak, and one iteration's passes over it."""

SHARED_BYTES = 80
"""The same for what all classes share: the lambdas, the indices and the workspace."""

SPARSE_FLOPS = 4000
"""One iteration's passes over each pair of a working set, apart from the selected inverse."""

SPARSE_CALLS = 1e8
"""Python's cost for the calls of one selected inverse."""

SPARSE_HANDICAP = 6
"""The sparse method can take this many times the iterations of the dense one."""


class Cost(NamedTuple):
    """What a method needs for a block, or for an array of blocks."""

    memory: Any
    """Bytes at the peak."""
    flops: Any
    """Of one iteration."""


class Forecast(NamedTuple):
    """The cost of a fit, as screening alone can tell it."""

    largest: int
    """The number of features in the largest block."""
    pairs: int
    """The number of linked pairs, counted up to some millions. There are seldom more edges."""
    memory: float
    """Bytes at the peak."""
    flops: float
    """Of one iteration over all the blocks, each by the method that it would get."""
    feasible: bool
    """Whether that memory is free."""


def dense_cost(classes: int, size: Any) -> Cost:
    """The cost of the dense methods on blocks of these sizes."""
    squares = classes * np.square(size, dtype=float)
    return Cost((DENSE_BYTES + SHARED_BYTES / classes) * squares, (size + DENSE_FLOPS) * squares)


def sparse_cost(pattern: Pattern) -> Cost:
    """The cost of the sparse method on this working set."""
    eliminations = [plan.elimination for plan in pattern.plans]
    return Cost(
        sum(own.memory + SPARSE_BYTES * pattern.entries for own in eliminations),
        sum(own.flops + SPARSE_CALLS + SPARSE_FLOPS * pattern.entries for own in eliminations),
    )


def planned(stack: Stack, screening: Screening, warm: Network | None) -> tuple[dict[int, SparseBatch], Cost]:
    """The blocks that get the sparse method, by label, and the cost of each block."""
    (labels, links), settings, K = screening, stack.settings, len(stack.variances)
    sizes = np.bincount(labels)
    cost, sparse = dense_cost(K, sizes), dict[int, SparseBatch]()
    worth = cost.flops / SPARSE_HANDICAP
    large = (worth > K * SPARSE_CALLS).nonzero()[0].tolist()
    if (
        not large
        or links is None
        or stack.count > 1
        or settings.solver != "auto"
        or not settings.penalty.convex
    ):
        return sparse, cost
    # The check of the pairs outside a working set does not see a sparse λ1's lower values, so they are in it.
    pairs, counts = (
        Candidates.joined([links, listed(stack)]),
        np.bincount(labels[links.a], minlength=len(sizes)),
    )
    for label in large:
        has_choice = is_free(cost.memory[label])
        if has_choice and K * (SPARSE_CALLS + SPARSE_FLOPS * counts[label]) > worth[label]:
            continue
        if not is_free(K * SPARSE_BYTES * counts[label]):
            continue
        batch = SparseBatch.of(stack, np.flatnonzero(labels == label), pairs, warm)
        own = sparse_cost(batch.pattern)
        if own.flops < worth[label] or not has_choice and own.memory < cost.memory[label]:
            sparse[label], cost.memory[label], cost.flops[label] = batch, own.memory, own.flops
    return sparse, cost


def forecast(classes: Classes, settings: Settings) -> Forecast:
    """What a fit would cost, for about the price of screening."""
    stack = Stack([(classes, settings)])
    screening = screened(stack)
    cost, largest = planned(stack, screening, None)[1], int(np.bincount(screening.labels).max())
    pairs = min(MOST_LINKS, largest * stack.p // 2) if screening.links is None else len(screening.links.a)
    memory = float(cost.memory.max())
    return Forecast(largest, pairs, memory, float(cost.flops.sum()), is_free(memory))


def check_memory(stack: Stack, memory: float, largest: int) -> None:
    """Refuse a fit that needs more bytes than are free, and name a λ1 that would do."""
    if is_free(memory):
        return
    classes, settings = stack.jobs[0][0], replace(stack.jobs[0][1], screening="fast")
    low = settings.lambda1 if isinstance(settings.lambda1, float) else 0.0
    high = 1.01 * emptying_lambda1(classes, settings)
    for _ in range(5):
        middle = float(f"{(low + 2 * high) / 3:.3g}")
        fits = forecast(classes, replace(settings, lambda1=middle)).feasible
        low, high = (low, middle) if fits else (middle, high)
    raise TooLargeError(
        f"the largest block has {largest:,} features and needs up to {memory / 1e9:,.2f} GB, "
        f"but {available_memory() / 1e9:,.2f} GB is free. lambda1={high:.3g} would fit"
    )
