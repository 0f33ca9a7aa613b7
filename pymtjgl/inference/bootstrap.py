"""How precise a network's edges and centralities are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.checks import check_choice, check_number
from .._base.errors import InputError
from .._base.parallel import Folder, parallel_map
from ..inputs.classes import Classes, as_classes
from ..inputs.moments import standard_scores
from ..inputs.resampling import Draw, generator, resampler
from ..results.bootstrap import Bootstrap
from ..results.centrality import MEASURES, centrality_values
from ..results.fit import Fit
from ..results.network import Network
from .draws import drawn_networks, model_fit, union
from .refits import chunks, failure_notes

DROPPED = np.linspace(0.05, 0.75, 10)
STABLE_CORRELATION = 0.7
UNSTABLE_DRAWS = 0.05
"""These three define the centrality-stability coefficient (Epskamp, Borsboom and Fried 2018)."""

FEWEST_PER_SHARE = 20
"""With fewer subsamples, 5% of them would be less than one."""

MEANING = (
    "The intervals show how much the penalised estimate varies between samples at these lambdas. The "
    "penalty shrinks it, so they are not confidence intervals for the true values, and are no test of an "
    "edge or of a difference."
)


def bootstrap(
    Y: Any,
    lambda1: Any = None,
    lambda2: Any = None,
    *,
    subjects: Any = None,
    resamples: int = 500,
    level: float = 0.95,
    measures: str | Sequence[str] = MEASURES,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> Bootstrap:
    """Percentile intervals for a fit's edges and centralities, and the stability of the centralities.

    Parameters
    ----------
    Y, lambda1, lambda2, **options
        As for `edge_stability`. The lambdas are not chosen again in each draw.
    subjects : optional
        As for `permutation_test`. Whole subjects are then drawn.
    resamples : int
        Draws with replacement, within each class. As many again, and at least 200, are subsamples for the
        stability coefficient.
    level : float
        The share of the draws that an interval holds.
    measures : names
        Those of `Network.centrality` to include. Closeness and betweenness are slow on large networks.
    seed, n_jobs, checkpoint
        As for `tune`.
    """
    measures = [measures] if isinstance(measures, str) else list(dict.fromkeys(measures))
    if not measures:
        raise InputError("measures is empty: name at least one, such as 'strength'")
    for name in measures:
        check_choice("measures", name, MEASURES)
    check_number("level", level, below=1)
    classes, rng = as_classes(Y), generator(seed)
    sampler = resampler(classes, subjects, Y, "the bootstrap")
    draws = sampler.bootstraps(resamples, rng)
    count, each = len(draws), max(len(draws) // len(DROPPED), FEWEST_PER_SHARE)
    # A correlation needs three samples.
    shares = DROPPED[(1 - DROPPED) * np.count_nonzero(sampler.counts, axis=1).min() >= 2.5]
    draws += [draw for share in shares for draw in sampler.subsamples(each, rng, 1 - share)]
    how: dict[str, Any] = {"n_jobs": n_jobs, "checkpoint": checkpoint}
    whole = model_fit(Y, classes, lambda1, lambda2, options, subjects=subjects, seed=seed, **how)
    job = classes, whole, measures
    parts = parallel_map(_measured, job, chunks(draws, classes), description="Bootstrapping", **how)
    outcomes = [outcome for part in parts for outcome in part]
    kept = [outcome for outcome in outcomes[:count] if outcome is not None]
    notes = (MEANING, *sampler.notes, *failure_notes(count - len(kept), count, "were left out"))
    networks, centralities = zip(*kept)
    tails, values = [(1 - level) / 2, (1 + level) / 2], centrality_values(whole, measures)
    lower, upper = np.quantile(centralities, tails, axis=0)
    axes = {"class": whole.classes, "feature": whole.features, "measure": measures}
    centrality = _long_table(axes, value=values, lower=lower, upper=upper).dropna(
        subset="value", ignore_index=True
    )
    # A subsample with no fit has not kept the order, so it counts as uncorrelated.
    agreements = [_agreement(values, 0 * values if own is None else own[1]) for own in outcomes[count:]]
    by_share = np.reshape(agreements, (len(shares), each, *values.shape[::2])).transpose(2, 3, 0, 1)
    reached = np.quantile(by_share, UNSTABLE_DRAWS, axis=-1, method="higher")
    stable = np.logical_and.accumulate(reached > STABLE_CORRELATION, axis=-1)
    stability = pd.DataFrame((stable * shares).max(-1), pd.Index(whole.classes, name="class"), measures)
    axes = {"class": whole.classes, "measure": measures, "dropped": shares}
    dropping = _long_table(axes, mean=by_share.mean(-1), lower=reached)
    return Bootstrap(
        _edge_table(whole, networks, tails),
        centrality,
        stability,
        dropping,
        whole,
        float(level),
        len(kept),
        notes,
    )


def _measured(
    job: tuple[Classes, Fit, list[str]], draws: Sequence[Draw]
) -> list[tuple[Network, Array] | None]:
    networks = (network for network, _ in drawn_networks(job[:2], draws))
    return [
        None if network is None else (network, centrality_values(network, job[2])) for network in networks
    ]


def _agreement(first: Array, second: Array) -> Array:
    """(K, measures) correlations across the features. A measure that is the same for all has no order: 0."""
    products = [standard_scores(a) * standard_scores(b) for a, b in zip(first, second)]
    return np.sum(products, axis=1) / np.maximum(np.isfinite(first).sum(1), 1)


def _long_table(axes: dict[str, Any], **columns: Array) -> pd.DataFrame:
    index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index).reset_index()


def _edge_table(whole: Fit, networks: Sequence[Network], tails: list[float]) -> pd.DataFrame:
    seen, places = union(whole, networks)
    # Most pairs turn up too seldom to reach either end of an interval, and would only fill memory.
    times = np.bincount(np.concatenate(places), minlength=seen.pairs.shape[1])
    listed = seen.values.any(0) | (times > tails[0] * (len(networks) - 1))
    column = np.cumsum(listed) - 1
    draws = np.zeros((len(networks), len(whole.classes), listed.sum()))
    for draw, own, network in zip(draws, places, networks):
        draw[:, column[own[listed[own]]]] = network.edge_correlations[:, listed[own]]
    lower, upper = (
        np.array([np.quantile(own, tail, axis=0) for own in draws.swapaxes(0, 1)]) for tail in tails
    )
    at, k = np.nonzero(seen.pair_measured[:, listed].T)
    columns = {
        "class": pd.Index(whole.classes)[k],
        "partial_correlation": seen.edge_correlations[:, listed][k, at],
        "lower": lower[k, at],
        "upper": upper[k, at],
        "frequency": (draws != 0).mean(0)[k, at],
    }
    return seen.pair_table(np.flatnonzero(listed)[at], columns)
