"""Is an edge stable, and is a difference between classes real?"""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError
from .._base.parallel import Folder, parallel_map
from ..inputs import resampling
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import Settings, checked_settings
from ..results.permutation_test import PermutationTest
from .refits import converged_only, refit, whole_fit


def permutation_test(
    Y: Any,
    lambda1: Any,
    lambda2: Any,
    *,
    permutations: int = 999,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> PermutationTest:
    """Test whether the classes' networks differ, overall and pair by pair, by shuffling class labels.

    Each class is centred first, so a difference in means does not count. If each class comes
    standardised, so is each shuffled one.

    Parameters
    ----------
    Y, lambda1, lambda2, **options
        As for `JGL`, with `penalty` or `expo`.
    permutations : int
        The smallest possible p-value is 1 / (permutations + 1).
    seed, n_jobs, checkpoint
        As for `tune`.
    """
    classes = as_classes(Y)
    settings = checked_settings(classes, lambda1, lambda2, **options)
    if len(classes.samples("a permutation test")) < 2:
        raise InputError("a permutation test needs at least two classes")
    rng = resampling.generator(seed)
    whole = whole_fit(classes, settings)
    pooled = np.vstack([_contrasts(x, rng) for x in classes.values])
    seeds = rng.integers(2**62, size=check_count("permutations", permutations)).tolist()
    shared = classes, settings, pooled, whole.pair_keys
    outcomes = parallel_map(_refit_shuffled, shared, seeds, n_jobs=n_jobs, checkpoint=checkpoint)
    shuffled, constant = converged_only(outcomes)
    observed = np.ptp(whole.edge_correlations, axis=0)
    totals, largest = np.array([(total, top) for total, top, _ in shuffled]).T
    as_large = np.sum([differences >= observed for *_, differences in shuffled], axis=0)
    count, statistic, p = len(shuffled), float(observed @ observed), len(classes.features)
    p_values = (1 + as_large) / (1 + count)
    columns = {
        "difference": observed,
        "p_value": p_values,
        "p_fwer": (1 + count - np.searchsorted(np.sort(largest), observed)) / (1 + count),
        "p_fdr": np.minimum(1, _benjamini_hochberg(p_values) * p * (p - 1) / 2 / max(len(observed), 1)),
    }
    table = whole.pair_table(columns=columns).sort_values("difference", ascending=False, ignore_index=True)
    return PermutationTest(
        statistic, (1 + (totals >= statistic).sum()) / (1 + count), table, whole, count, constant
    )


def _benjamini_hochberg(p_values: Array) -> Array:
    return scipy.stats.false_discovery_control(p_values) if len(p_values) else p_values


def _contrasts(x: Array, rng: np.random.Generator) -> Array:
    """n - 1 uncorrelated rows with the same scatter as the n centred ones, each staying close to one sample.

    Centred rows sum to zero, which ties them to their class. These can be exchanged between classes.
    """
    centred = (x - x.mean(0))[rng.permutation(len(x))]
    return centred[:-1] - centred[-1] / (len(x) ** 0.5 + 1)


def _from_contrasts(contrasts: Array) -> Array:
    """The centred rows that `_contrasts` would turn into these."""
    root = (len(contrasts) + 1) ** 0.5
    last = -contrasts.sum(0) / root
    return np.vstack([contrasts + last / (root + 1), last])


def _refit_shuffled(shared: tuple[Classes, Settings, Array, Array], seed: int) -> tuple[Any, int]:
    classes, settings, pooled, keys = shared
    parts = np.split(np.random.default_rng(seed).permutation(pooled), np.cumsum(classes.sizes - 1)[:-1])
    shuffled, constant = classes.resampled([_from_contrasts(part) for part in parts])
    standardised = (np.ptp(classes.variances, axis=1) <= 1e-3 * classes.variances.max(1)).all()
    if standardised and len(classes.features) > 1:
        scales = np.sqrt(classes.variances / np.where(shuffled.variances > 0, shuffled.variances, 1))
        shuffled = replace(classes, values=tuple(x * scale for x, scale in zip(shuffled.values, scales)))
    network = refit(shuffled, settings)
    if network is None:
        return None, constant
    differences = np.ptp(network.edge_correlations, axis=0)
    _, ours, theirs = np.intersect1d(keys, network.pair_keys, assume_unique=True, return_indices=True)
    at_pairs = np.zeros(len(keys))
    at_pairs[ours] = differences[theirs]
    return (float(differences @ differences), differences.max(initial=0), at_pairs), constant
