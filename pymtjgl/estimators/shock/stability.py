"""How alike two partitions are, and how much the selected one moves under subsampling."""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..._base.checks import check_choice, check_count, check_number
from ..._base.errors import InputError
from ..._base.parallel import parallel_map
from ...inputs.classes import Classes, varying_classes
from ...inputs.resampling import Draw, generator, resampler
from ...inputs.settings import checked_labels
from ...results.partition_choice import CALIBRATIONS
from ...results.partition_stability import PartitionStability
from .select import select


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


def partition_stability(
    Y: Any,
    size: float = 0.8,
    subsamples: int = 50,
    *,
    calibration: str = "robust",
    subjects: Any = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
) -> PartitionStability:
    """Repeat `shockSelect` on subsamples drawn without replacement, and compare the partitions.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    size : float or int
        The share of each class that a subsample keeps; from 1 up, its number of samples.
    subsamples : int
    calibration : {"robust", "jump"}
    subjects : optional
        As for `permutation_test`. A subsample then keeps or drops whole subjects.
    seed : int, optional
    n_jobs : int, optional

    Returns
    -------
    PartitionStability
    """
    check_choice("calibration", calibration, CALIBRATIONS)
    check_number("size", size)
    classes, count = varying_classes(Y), check_count("subsamples", subsamples, 2)
    sampler = resampler(classes, subjects, Y, "subsampling")
    kept = [round(size * n) if size < 1 else check_count("size", size) for n in classes.sizes]
    for name, n, m in zip(classes.names, classes.sizes, kept):
        if not 3 <= m < n:
            raise InputError(f"size={size} keeps {m} of the {n} samples of class {name!r}: keep 3 to {n - 1}")
    partition = select(classes).partition(calibration)
    draws = sampler.subsamples(count, generator(seed), kept / classes.sizes)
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
    return PartitionStability(
        partition,
        pd.DataFrame(np.transpose(found), classes.features),
        np.array([_rand(partition.to_numpy(), labels) for labels in found]),
        np.array([_rand(a, b) for a, b in combinations(found, 2)]),
        sum(constant for _, constant in results),
        count - len(found),
        sampler.notes,
    )


def _partition(shared: tuple[Classes, str], rows: Draw) -> tuple[Array | str, int]:
    """A subsample's labels, or why it has none, and how many columns it made constant."""
    classes, calibration = shared
    subsample, constant = classes.drawn(rows)
    try:
        return select(subsample).partition(calibration).to_numpy(), constant
    except InputError as error:
        return str(error), constant
