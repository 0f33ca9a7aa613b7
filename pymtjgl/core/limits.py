"""What a fit will cost, and refusing before any allocation one that would not fit in memory."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base.errors import TooLargeError
from .._base.memory import available_memory
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from .screening import MOST_LINKS, emptying_lambda1, screened
from .stack import Stack

BYTES_PER_ENTRY = 130
"""Peak memory, divided by K p², for a dense block of p features."""

ALWAYS_FREE = 3e7
"""A fit that needs fewer bytes does not stop to ask the system."""


class Forecast(NamedTuple):
    """The cost of a fit, as screening alone can tell it."""

    largest: int
    """The number of features in the largest block."""
    pairs: int
    """The number of linked pairs, counted up to some millions. There are seldom more edges."""
    memory: float
    """Bytes at the peak."""
    flops: float
    """Of one iteration over all the blocks."""
    feasible: bool
    """Whether that memory is free."""


def forecast(classes: Classes, settings: Settings) -> Forecast:
    """What a fit would cost, for the price of screening."""
    labels, links = screened(Stack([(classes, replace(settings, screening="fast"))]))
    sizes, K = np.bincount(labels).astype(float), len(classes.names)
    memory = BYTES_PER_ENTRY * K * sizes.max() ** 2
    pairs = MOST_LINKS if links is None else links.shape[1]
    return Forecast(int(sizes.max()), pairs, memory, K * float((sizes**3).sum()), _is_free(memory))


def _is_free(memory: float) -> bool:
    return bool(memory < ALWAYS_FREE or memory <= available_memory())


def check_blocks(stack: Stack, largest: int) -> None:
    """Refuse a fit whose largest block has too many features, and name a λ1 that would do."""
    memory = BYTES_PER_ENTRY * len(stack.variances) * largest**2
    if _is_free(memory):
        return
    classes, settings = stack.jobs[0]
    low = settings.lambda1 if isinstance(settings.lambda1, float) else 0.0
    high = 1.01 * emptying_lambda1(classes, settings)
    for _ in range(5):
        middle = float(f"{(low + 2 * high) / 3:.3g}")
        fits = forecast(classes, replace(settings, lambda1=middle)).feasible
        low, high = (low, middle) if fits else (middle, high)
    raise TooLargeError(
        f"the largest block has {largest:,} features and needs about {memory / 1e9:.2g} GB, "
        f"but {available_memory() / 1e9:.2g} GB is free. lambda1={high:.3g} would fit"
    )
