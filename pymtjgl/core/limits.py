"""Refusing, before any allocation, a job that would not fit in memory."""

from dataclasses import replace

import numpy as np

from .._base.errors import TooLargeError
from .._base.memory import available_memory
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from .screening import emptying_lambda1, screen

BYTES_PER_ENTRY = 130
"""Peak memory, divided by K p², for a block of p features."""


def check_block(classes: Classes, settings: Settings, largest: int) -> None:
    """Refuse a fit whose largest block has too many features, and name a λ1 that would do."""
    per_square = BYTES_PER_ENTRY * len(classes.names)
    if per_square * largest**2 < 1e8 or per_square * largest**2 <= (available := available_memory()):
        return
    limit = int((available / per_square) ** 0.5)
    low, high = float(np.min(settings.lambda1)), 1.01 * emptying_lambda1(classes, settings)
    for _ in range(5):
        middle = float(f"{(low + 2 * high) / 3:.3g}")
        fits = (
            np.bincount(screen(classes, replace(settings, lambda1=middle, screening="fast"))).max() <= limit
        )
        low, high = (low, middle) if fits else (middle, high)
    raise TooLargeError(
        f"the largest block has {largest:,} features and needs about {per_square * largest**2 / 1e9:.1f} GB, "
        f"but {available / 1e9:.1f} GB is free, enough for {limit:,}. lambda1={high:.3g} would fit"
    )
