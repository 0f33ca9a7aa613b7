"""How alike two partitions are, and how much the selected one moves under subsampling."""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, check_choice, check_count, check_number
from ..inputs import Classes, checked_labels, varying_classes
from ..linalg import Array
from ..parallel import parallel_map
from .select import CALIBRATIONS, select


def adjusted_rand_index(first: Any, second: Any) -> float:
    """Measure the agreement of two partitions: 1 if they are the same, and 0 on average by chance.

    Parameters
    ----------
    first, second : sequences of labels
        Labels can be of any kind. Two Series are matched by their index.

    Returns
    -------
    float
    """
    a = checked_labels(first, what="first")
    if isinstance(first, pd.Series) and isinstance(second, pd.Series) and first.index.is_unique:
        b = checked_labels(second, first.index.map(str))
    else:
        b = checked_labels(second, what="second")
    if len(a) != len(b):
        raise InputError(f"the partitions have {len(a)} and {len(b)} labels: give both for the same features")
    return _rand(a, b)


def _rand(a: Array, b: Array) -> float:
    def together(labels: Array) -> int:
        sizes = np.unique(labels, return_counts=True)[1]
        return int((sizes * (sizes - 1)).sum()) // 2

    in_a, in_b, in_both, pairs = together(a), together(b), together(a * (b.max() + 1) + b), together(0 * a)
    room = pairs * (in_a + in_b) - 2 * in_a * in_b
    return 2 * (pairs * in_both - in_a * in_b) / room if room else 1.0


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The partitions of the subsamples, and their adjusted Rand indices.

    Attributes
    ----------
    partition : Series
        The partition of all samples.
    labels : DataFrame
        Features by subsamples.
    with_full, between : arrays
        The index of each subsample's partition with `partition`, and of each two subsamples.
    constant_columns, failed : int
        How often a draw made a column constant, and how many draws gave no partition and were left out.
    """

    partition: pd.Series
    labels: pd.DataFrame
    with_full: Array
    between: Array
    constant_columns: int
    failed: int

    def __repr__(self) -> str:
        return (
            f"Mean adjusted Rand index over {len(self.with_full)} subsamples: {self.between.mean():.3f} "
            f"with each other, {self.with_full.mean():.3f} with the partition of all samples"
        )


def partition_stability(
    Y: Any,
    size: float = 0.8,
    subsamples: int = 50,
    *,
    calibration: str = "robust",
    seed: int | None = 0,
    n_jobs: int | None = None,
) -> Stability:
    """Repeat `shockSelect` on subsamples drawn without replacement, and compare the partitions.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    size : float or int
        The share of each class that a subsample keeps; from 1 up, its number of samples.
    subsamples : int
    calibration : {"robust", "jump"}
    seed : int, optional
    n_jobs : int, optional

    Returns
    -------
    Stability
    """
    check_choice("calibration", calibration, CALIBRATIONS)
    check_number("size", size)
    classes, count = varying_classes(Y), check_count("subsamples", subsamples, 2)
    classes.samples("subsampling")
    kept = [round(size * n) if size < 1 else check_count("size", size) for n in classes.sizes]
    for name, n, m in zip(classes.names, classes.sizes, kept):
        if not 3 <= m < n:
            raise InputError(f"size={size} keeps {m} of the {n} samples of class {name!r}: keep 3 to {n - 1}")
    partition = select(classes).partition(calibration)
    rng = np.random.default_rng(seed)
    draws = [[rng.choice(n, m, replace=False) for n, m in zip(classes.sizes, kept)] for _ in range(count)]
    results = parallel_map(
        _partition, (classes, calibration), draws, n_jobs=n_jobs, description="Subsampling"
    )
    found = [labels for labels, _ in results if not isinstance(labels, str)]
    if len(found) < count:
        reason = next(labels for labels, _ in results if isinstance(labels, str))
        message = (
            f"{count - len(found)} of {count} subsamples gave no partition, so raise size. In one, {reason}"
        )
        if len(found) < 2:
            raise InputError(message)
        warnings.warn(message, stacklevel=2)
    return Stability(
        partition,
        pd.DataFrame(np.transpose(found), classes.features),
        np.array([_rand(partition.to_numpy(), labels) for labels in found]),
        np.array([_rand(a, b) for a, b in combinations(found, 2)]),
        sum(constant for _, constant in results),
        count - len(found),
    )


def _partition(shared: tuple[Classes, str], rows: list[Array]) -> tuple[Array | str, int]:
    """A subsample's labels, or why it has none, and how many columns it made constant."""
    classes, calibration = shared
    subsample, constant = classes.resampled([x[chosen] for x, chosen in zip(classes.values, rows)])
    try:
        return select(subsample).partition(calibration).to_numpy(), constant
    except InputError as error:
        return str(error), constant
