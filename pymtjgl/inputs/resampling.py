"""Draws of rows. All are made before any work is shared out, so they depend on the seed alone."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError
from .classes import Classes

Draw = tuple[Array, ...]
"""Row positions, one array per class."""


def generator(seed: Any) -> np.random.Generator:
    """The random generator for a user's seed."""
    return np.random.default_rng(None if seed is None else check_count("seed", seed, 0))


def drawn(classes: Classes, draw: Draw) -> tuple[Classes, int]:
    """The classes on those rows, and how many columns that made constant."""
    return classes.resampled([x[rows] for x, rows in zip(classes.values, draw)])


def folds(classes: Classes, count: Any, rng: np.random.Generator) -> list[Draw]:
    """The training rows of each fold, cut within each class."""
    count = check_count("folds", count, 2)
    _check_sizes(classes, f"{count}-fold cross-validation", max(count, 4))
    fold_of = [rng.permutation(n) % count for n in classes.sizes]
    return [tuple(np.flatnonzero(own != fold) for own in fold_of) for fold in range(count)]


def subsamples(classes: Classes, count: Any, rng: np.random.Generator) -> list[Draw]:
    """Rows without replacement: 80% of a class, or 10√n where that is fewer, as is usual for StARS."""
    _check_sizes(classes, "subsampling", 3)
    sizes = [(n, int(min(0.8 * n, 10 * n**0.5))) for n in classes.sizes]
    return [
        tuple(np.sort(rng.choice(n, size, replace=False)) for n, size in sizes)
        for _ in range(check_count("resamples", count, 2))
    ]


def _check_sizes(classes: Classes, purpose: str, least: int) -> None:
    for name, x in zip(classes.names, classes.samples(purpose)):
        if len(x) < least:
            raise InputError(
                f"{purpose} needs at least {least} samples per class, but class {name!r} has {len(x)}"
            )
