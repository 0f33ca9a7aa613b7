"""The data as the default criterion weighs them: robust to skew, and counting dependent rows for less."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Array
from ..inputs import moments
from ..inputs.classes import Classes
from ..inputs.resampling import Resampler, resampler
from .indefinite import repairs

SKEW_MARGIN = 25
"""The mean Jarque-Bera statistic of m normal columns is at most 2, and its standard error at most 4 / √m.
Data are far from normal when it passes 2 by this over √m."""

SAMPLED_PAIRS = 2000
"""How many pairs of features measure the dependence between rows."""


class Evidence(NamedTuple):
    """Classes on which to score edges, how many independent samples each is worth, and what to tell."""

    classes: Classes
    sizes: Array
    notes: tuple[str, ...]


def evidence(classes: Classes, subjects: Any = None, Y: Any = None) -> Evidence:
    """The evidence in these classes. `subjects` and `Y` are as for `resampler`."""
    sizes, notes = classes.effective_sizes, []
    if not classes.values and subjects in (None, False):
        if (added := repairs(classes)) is not None:
            given = classes.covariances() + added
            classes = replace(classes, given=given, variances=np.einsum("kii->ki", given))
        return Evidence(classes, sizes, ())
    sampler = resampler(classes, subjects, Y, purpose="subjects=")
    if classes.correlation is None and _is_far_from_normal(classes):
        classes = classes.resampled([moments.normal_scores(x) for x in classes.values])[0]
        notes.append(
            "The features are far from normal, so each candidate's edges were scored on normal scores. The "
            "fit itself uses the values as given: a logarithm, or prepare(Y, correlation='spearman'), may "
            "find more."
        )
    if sampler.kind != "samples":
        sizes = np.maximum(sizes / _design_effects(classes, sampler), 2)
        worth = ", ".join(f"{size:.0f}" for size in sizes)
        notes += [*sampler.notes, f"The classes were taken to be worth {worth} independent samples."]
    return Evidence(classes, sizes, tuple(notes))


def _is_far_from_normal(classes: Classes) -> bool:
    statistics = []
    for x in classes.values:
        z = moments.standard_scores(x)
        varying, counts = z.any(0), (~np.isnan(x)).sum(0)
        z, n = z[:, varying], counts[varying]
        squares = z * z
        skew, kurtosis = (squares * z).sum(0) / n, (squares * squares).sum(0) / n - 3
        statistics.append(n * (skew**2 / 6 + kurtosis**2 / 24))
    found = np.concatenate(statistics)
    return bool(found.sum() > 2 * len(found) + SKEW_MARGIN * len(found) ** 0.5)


def _design_effects(classes: Classes, sampler: Resampler) -> Array:
    """For each class, how many times dependence within units multiplies the variance of a correlation."""
    p, effects = len(classes.features), []
    first, apart = np.random.default_rng(0).integers([[0], [1]], [[p], [max(p, 2)]], (2, SAMPLED_PAIRS))
    for x, units in zip(classes.values, sampler.units):
        z = moments.standard_scores(x)
        products = z[:, first] * z[:, (first + apart) % p]
        products -= products.mean(0)
        units = np.unique(units, return_inverse=True)[1]
        sums = np.zeros((count := int(units.max()) + 1, SAMPLED_PAIRS))
        np.add.at(sums, units, products)
        within, alone = (
            (sums**2).sum() * count / max(count - 1, 1),
            (products**2).sum() * len(x) / (len(x) - 1),
        )
        effects.append(within / alone if alone else 1)
    return np.maximum(effects, 1)
