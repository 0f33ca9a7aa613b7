"""Is a difference between the classes' networks real?"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.archive import stored
from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError, NoMinimiserError, listing
from .._base.parallel import Folder, parallel_map
from ..inputs.classes import Classes, as_classes
from ..inputs.resampling import generator, resampler
from ..inputs.settings import checked_settings
from ..results.permutation_test import PermutationTest
from .neighbourhoods import Neighbourhoods
from .refits import Refits, chunks, failure_notes, whole_fit
from .shuffling import Shuffler, shuffler
from .statistic import Estimates, Statistic
from .tally import Tally, combined, excess, holm, joined, p_value, p_values, tally

FEW_SHUFFLES = 100
"""With fewer different shuffles than this, hardly any result can be significant."""

MOST_TASKS = 50
"""Each task returns counts for every pair, so many more tasks would fill memory."""


class _Job(NamedTuple):
    shuffler: Shuffler
    statistic: Statistic
    comparisons: list[list[int]]
    """All classes; then, if there are more than two, every two."""
    observed: Estimates


@stored
class Shuffles(NamedTuple):
    """What is kept of a chunk of shuffles."""

    tallies: list[Tally]
    """Of the pairs, for each comparison."""
    totals: Array
    features: Array
    strength: Array
    failed: int


def permutation_test(
    Y: Any,
    lambda1: Any = None,
    lambda2: Any = None,
    *,
    subjects: Any = None,
    permutations: int = 999,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> PermutationTest:
    """Test whether the classes' networks differ: overall, in each pair, and around each feature.

    Each class is replaced by the normal scores of its ranks before the labels are shuffled. So differences
    in means, variances or skewness do not count.

    Parameters
    ----------
    Y
        As for `JGL`.
    lambda1, lambda2, **options : optional
        Without them, classes are compared given each feature's neighbours, which needs no fit. With lambdas,
        a fit or a tuning, every shuffle is fitted, and the fits' partial correlations are compared.
    subjects : list or dict of labels, str or False, optional
        Whom each row comes from: one list per class, the name of a column of the samples' annotations, or
        one vector for a grouped DataFrame. Equal labels in two classes are one subject. Whole subjects are
        shuffled, and one who is in several classes swaps between them. By default, rows that are plainly a
        series move in runs; False takes all rows as independent.
    permutations : int
        The smallest possible p-value is 1 / (permutations + 1).
    seed, n_jobs, checkpoint
        As for `tune`.
    """
    classes, settings = as_classes(Y), None
    if lambda1 is not None or lambda2 is not None:
        settings = checked_settings(classes, lambda1, lambda2, **options)
    elif options:
        raise InputError(f"without lambdas the test makes no fit, so it has no option {listing(options)}")
    count, rng, K = check_count("permutations", permutations), generator(seed), len(classes.names)
    sampler = resampler(classes, subjects, Y, "a permutation test")
    if K < 2:
        raise InputError("a permutation test needs at least two classes")
    rows = shuffler(classes, sampler, rng)
    whole = None if settings is None else whole_fit(classes, settings)
    statistic: Statistic = Neighbourhoods(rows) if settings is None else Refits(rows, settings)
    comparisons = [list(range(K)), *(map(list, combinations(range(K), 2)) if K > 2 else ())]
    (observed,) = statistic.estimates([rows.observed], comparisons)
    if observed is None:
        raise NoMinimiserError("the classes' normal scores have no fit at these lambdas: raise lambda1")
    job = _Job(rows, statistic, comparisons, observed)
    tasks = chunks(rng.integers(2**62, size=count).tolist(), classes, least=count // MOST_TASKS)
    parts = parallel_map(_shuffle, job, tasks, n_jobs=n_jobs, checkpoint=checkpoint, description="Shuffling")
    failed = sum(part.failed for part in parts)
    notes = rows.notes + failure_notes(failed, count, "were counted as being as extreme as the data")
    if (distinct := rows.sampler.arrangements) < FEW_SHUFFLES:
        notes += (f"So few {sampler.kind} can be shuffled in only {distinct:.0f} ways: the test is weak.",)
    return PermutationTest(**_findings(classes, job, parts), fit=whole, permutations=count, notes=notes)


def _shuffle(job: _Job, seeds: list[int]) -> Shuffles:
    observed, p = job.observed, len(job.shuffler.tested)
    draws = [job.shuffler.sampler.permutation(np.random.default_rng(seed)) for seed in seeds]
    found = job.statistic.estimates(draws, job.comparisons)
    # Leaving a failed shuffle out could favour the data. As a tie with them, it can only raise a p-value.
    shuffled = [observed if one is None else one for one in found]
    own = np.zeros((len(shuffled), *observed.statistics.shape))
    for row, one in zip(own, shuffled):
        _, ours, theirs = np.intersect1d(observed.keys, one.keys, assume_unique=True, return_indices=True)
        row[:, ours] = one.statistics[:, theirs]
    return Shuffles(
        [
            tally(row, own[:, at], [one.statistics[at] for one in shuffled])
            for at, row in enumerate(observed.statistics)
        ],
        np.array([one.totals for one in shuffled]),
        np.array([_by_feature(one, p) for one in shuffled]),
        np.array([np.ptp(one.strength) for one in shuffled]),
        sum(one is None for one in found),
    )


def _by_feature(estimates: Estimates, p: int) -> Array:
    """The root of the sum of the squared statistics of each feature's pairs."""
    squares = np.square(estimates.statistics[0])
    return np.sqrt(np.bincount(np.concatenate(np.divmod(estimates.keys, p)), np.tile(squares, 2), p))


def _findings(classes: Classes, job: _Job, parts: list[Shuffles]) -> dict[str, Any]:
    observed, names = job.observed, np.array(classes.names)
    tallies = [joined(own) for own in zip(*(part.tallies for part in parts))]
    totals, features, strength = (np.concatenate(own) for own in list(zip(*parts))[1:4])
    totals = np.transpose([combined(own) for own in np.vstack([[observed.totals], totals]).swapaxes(0, 1)])
    statistics, totals = totals[0], totals[1:]
    overall = np.array([p_value(own, shuffled) for own, shuffled in zip(statistics, totals.T)])
    table, *follow_ups = (_pair_table(classes, job, at, counts) for at, counts in enumerate(tallies))
    compared = pd.DataFrame([names[own] for own in job.comparisons[1:]], columns=["class1", "class2"])
    listed = [
        own[own["p_value"] <= 0.05].assign(class1=a, class2=b)
        for own, (a, b) in zip(follow_ups, compared.to_numpy())
    ]
    return {
        "statistic": float(statistics[0]),
        "p_value": float(overall[0]),
        "table": table,
        "features": _feature_table(classes.features, job, features),
        "strength": pd.Series(observed.strength, classes.names, name="strength"),
        "strength_p_value": p_value(np.ptp(observed.strength), strength),
        "pairwise": compared.assign(statistic=statistics[1:], p_value=overall[1:], p_fwer=holm(overall[1:])),
        "pairwise_table": pd.concat(listed or [table[:0]], ignore_index=True).reindex(
            columns=[*compared, *table]
        ),
        "null": pd.DataFrame(
            {"statistic": totals[:, 0], "largest": tallies[0].largest, "strength": strength}
        ),
    }


def _pair_table(classes: Classes, job: _Job, comparison: int, counts: Tally) -> pd.DataFrame:
    rho, statistics = job.observed.correlations, job.observed.statistics[comparison]
    a, b = np.divmod(job.observed.keys, len(classes.features))
    columns = {
        "feature1": classes.features[a],
        "feature2": classes.features[b],
        "difference": np.ptp(rho[job.comparisons[comparison]], axis=0),
        "statistic": statistics,
        **p_values(statistics, counts),
        **{f"partial_correlation_{name}": row for name, row in zip(classes.names, rho)},
    }
    return pd.DataFrame(columns).sort_values("statistic", ascending=False, kind="stable", ignore_index=True)


def _feature_table(names: pd.Index, job: _Job, shuffled: Array) -> pd.DataFrame:
    every = np.vstack([_by_feature(job.observed, len(names)), shuffled])[:, job.shuffler.tested]
    # Features are put on one scale, so that those with many edges do not crowd out the rest. The padding
    # keeps one that hardly varies between shuffles from standing out by that alone.
    every = excess(every, every.std(0).mean())
    columns = {"statistic": every[0], **p_values(every[0], tally(every[0], every[1:], list(every[1:])))}
    table = (
        pd.DataFrame(columns, names[job.shuffler.tested]).reindex(names).rename_axis("feature").reset_index()
    )
    return table.sort_values("statistic", ascending=False, kind="stable", ignore_index=True)
