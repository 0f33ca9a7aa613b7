"""Is an edge stable, and is a difference between classes real?"""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..errors import ConvergenceWarning, InputError, NoMinimiserError, check_count
from ..fit import fit
from ..inputs import Classes, Settings, as_classes, checked_settings
from ..linalg import Array
from ..network import Network
from ..parallel import Folder, parallel_map
from ..result import Fit, LikeAList, warn_unless_converged
from . import resampling


@dataclass(frozen=True, eq=False, repr=False)
class Stability(LikeAList):
    """The outcome of `edge_stability`.

    Attributes
    ----------
    table : DataFrame
        One row per pair that is ever an edge, most stable first: `frequency_<class>`, the share of
        subsamples in which it is an edge of that class; `altered`, the share in which it is altered; and
        `in_fit`, whether the fit to all the data has it.
    fit : Fit
    resamples : int
        How many converged, and so count.
    constant_columns : int
        How often a subsample made a column constant. It is then unconnected in that class.
    """

    table: pd.DataFrame
    fit: Fit
    resamples: int
    constant_columns: int

    def __repr__(self) -> str:
        return f"Edge frequencies in {self.resamples} subsamples\n{self.table!r}"


@dataclass(frozen=True, eq=False, repr=False)
class PermutationTest(LikeAList):
    """The outcome of `permutation_test`.

    Attributes
    ----------
    statistic, p_value : float
        The global test: the sum over pairs of their squared `difference`.
    table : DataFrame
        One row per pair that is an edge of the fit, largest first: `difference`, the range of its partial
        correlations across classes; `p_value`; `p_fwer`, adjusted by the largest difference in each
        permutation; and `p_fdr`, adjusted by Benjamini and Hochberg's rule over all p(p - 1)/2 pairs.
    fit : Fit
    permutations, constant_columns : int
        As in `Stability`.
    """

    statistic: float
    p_value: float
    table: pd.DataFrame
    fit: Fit
    permutations: int
    constant_columns: int

    def __repr__(self) -> str:
        return (
            f"Test that all classes have the same network: p = {self.p_value:.3g} "
            f"({self.permutations} permutations)\n"
            f"Pairs that differ at a family-wise level of 0.05: {(self.table['p_fwer'] <= 0.05).sum()}"
        )


def edge_stability(
    Y: Any,
    lambda1: Any,
    lambda2: Any,
    *,
    resamples: int = 100,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> Stability:
    """How often each edge comes back when the fit is repeated on subsamples within the classes.

    Parameters
    ----------
    Y, lambda1, lambda2, **options
        As for `JGL`, with `penalty` or `expo`.
    resamples : int
        Each takes 80% of a class, or 10√n samples where that is fewer.
    seed, n_jobs, checkpoint
        As for `tune`.
    """
    classes = as_classes(Y)
    settings = checked_settings(classes, lambda1, lambda2, **options)
    draws = resampling.subsamples(classes, resamples, resampling.generator(seed))
    whole = _whole_fit(classes, settings)
    outcomes = parallel_map(
        _refit_subsample, (classes, settings), draws, n_jobs=n_jobs, checkpoint=checkpoint
    )
    networks, constant = _converged(outcomes)
    keys = [network.pair_keys for network in (whole, *networks)]
    union = np.unique(np.concatenate(keys))
    counts = np.zeros((len(classes.names) + 1, len(union)))
    for own, network in zip(keys[1:], networks):
        counts[:, np.searchsorted(union, own)] += np.vstack([network.values != 0, network.altered])
    shares = counts / len(networks)
    order = np.argsort(-shares[:-1].max(0), kind="stable")
    columns = dict(zip([*(f"frequency_{name}" for name in classes.names), "altered"], shares[:, order]))
    seen = Network(
        classes.names,
        classes.features,
        whole.diagonal,
        np.array(np.divmod(union, len(classes.features))),
        shares,
    )
    table = seen.pair_table(order, columns | {"in_fit": np.isin(union, keys[0])[order]})
    return Stability(table, whole, len(networks), constant)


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
    whole = _whole_fit(classes, settings)
    pooled = np.vstack([_contrasts(x, rng) for x in classes.values])
    seeds = rng.integers(2**62, size=check_count("permutations", permutations)).tolist()
    shared = classes, settings, pooled, whole.pair_keys
    outcomes = parallel_map(_refit_shuffled, shared, seeds, n_jobs=n_jobs, checkpoint=checkpoint)
    shuffled, constant = _converged(outcomes)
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


def _whole_fit(classes: Classes, settings: Settings) -> Fit:
    whole = fit(classes, settings, progress=True)
    warn_unless_converged(whole.certificate, whole.iters, settings, stacklevel=4)
    return whole


def _refit(classes: Classes, settings: Settings) -> Network | None:
    try:
        result = fit(classes, settings)
    except NoMinimiserError:
        return None
    lean = Network(result.classes, result.features, result.diagonal, result.pairs, result.values)
    return lean if result.converged else None


def _refit_subsample(shared: tuple[Classes, Settings], draw: resampling.Draw) -> tuple[Network | None, int]:
    classes, constant = resampling.drawn(shared[0], draw)
    return _refit(classes, shared[1]), constant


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
    network = _refit(shuffled, settings)
    if network is None:
        return None, constant
    differences = np.ptp(network.edge_correlations, axis=0)
    _, ours, theirs = np.intersect1d(keys, network.pair_keys, assume_unique=True, return_indices=True)
    at_pairs = np.zeros(len(keys))
    at_pairs[ours] = differences[theirs]
    return (float(differences @ differences), differences.max(initial=0), at_pairs), constant


def _converged(outcomes: list[tuple[Any, int]]) -> tuple[list[Any], int]:
    kept = [outcome for outcome, _ in outcomes if outcome is not None]
    if not kept:
        raise NoMinimiserError("none of the refits converged: raise lambda1 or maxiter")
    if len(kept) < len(outcomes):
        message = f"{len(outcomes) - len(kept)} of {len(outcomes)} refits did not converge, and were left out"
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return kept, sum(constant for _, constant in outcomes)
