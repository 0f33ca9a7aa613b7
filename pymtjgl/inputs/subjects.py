"""Which rows belong together: those of one subject, or neighbours in a series."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from .._base.arrays import Array
from .._base.errors import InputError, listing
from .classes import Classes
from .forms import by_class
from .moments import ranks, standard_scores

NEGLIGIBLE_AUTOCORRELATION = 0.1
"""A correlation's variance grows by twice the square of the autocorrelation: by 2% at this value."""

PLAIN_EVIDENCE = 4.5
"""Standard errors. Independent rows pass it a few times in a million."""

FEATURES_EXAMINED = 200
"""Enough for a precise mean autocorrelation."""

LONG_SERIES, LARGE_SHARE = 10, 0.2
"""With this many rows each, subjects are series and not replicates. Their means matter above this share."""


def subject_numbers(classes: Classes, subjects: Any, Y: Any = None) -> tuple[Array, ...]:
    """Each row's subject as 0, 1, …, class by class. Equal labels in two classes are one subject."""
    columns = _labels_by_class(classes, subjects, Y)
    for name, size, labels in zip(classes.names, classes.sizes, columns):
        if np.ndim(labels) != 1 or len(labels) != size:
            raise InputError(
                f"class {name!r} has {size} rows, but subjects gives it {np.size(labels)} labels: "
                "give one label per row"
            )
    numbers = pd.factorize(np.concatenate([np.asarray(labels, dtype=object) for labels in columns]))[0]
    if unlabelled := (numbers < 0).sum():
        raise InputError(f"subjects has no label for {unlabelled} of the rows: label them, or drop them")
    return tuple(np.split(numbers, np.cumsum(classes.sizes)[:-1]))


def _labels_by_class(classes: Classes, subjects: Any, Y: Any) -> list[Any]:
    if isinstance(subjects, str):
        if not classes.annotations or any(subjects not in table for table in classes.annotations):
            known = listing(classes.annotations[0].columns, 10) if classes.annotations else ""
            raise InputError(
                f"subjects={subjects!r} is not a column of the annotations ({known or 'Y has none'}): "
                "name one, or give one list of labels per class"
            )
        return [table[subjects] for table in classes.annotations]
    if isinstance(subjects, SeriesGroupBy):
        subjects = dict(list(subjects))
    if isinstance(subjects, Mapping):
        named = {str(name): labels for name, labels in subjects.items()}
        if lacking := [name for name in classes.names if name not in named]:
            raise InputError(f"subjects has no labels for class {listing(lacking)}: give some for each class")
        return [named[name] for name in classes.names]
    if isinstance(subjects, pd.DataFrame | set) or not hasattr(subjects, "__len__"):
        raise InputError("subjects must be one list of labels per class, or the name of an annotation")
    if not any(np.ndim(member) for member in subjects):
        return _split(subjects, classes, Y)
    if len(subjects) != len(classes.names):
        raise InputError(
            f"subjects has {len(subjects)} lists for {len(classes.names)} classes: give one each"
        )
    return list(subjects)


def _split(labels: Any, classes: Classes, Y: Any) -> list[Any]:
    """One vector for all classes, where `Y` shows which label goes with which row."""
    rows = []
    if isinstance(Y, DataFrameGroupBy):
        groups = Y.ngroup()
        if isinstance(labels, pd.Series) and labels.index.is_unique and groups.index.isin(labels.index).all():
            labels = labels.loc[groups.index]
        if len(labels) == len(groups):
            return [own for _, own in pd.Series(list(labels)).groupby(groups.to_numpy())]
    elif len(classes.names) == 1:
        return [labels]
    elif isinstance(labels, pd.Series) and isinstance(Y, Mapping | list | tuple):
        rows = [table.index for table in by_class(Y).values() if isinstance(table, pd.DataFrame)]
    if len(rows) == len(classes.names) and labels.index.is_unique:
        every = rows[0].append(rows[1:])
        if every.is_unique and every.isin(labels.index).all():
            return [labels.loc[own] for own in rows]
    raise InputError(
        "subjects is a single vector, and it is not clear which label goes with which row: give one list "
        "per class, such as subjects=[ids, ids] for two waves of the same people"
    )


def serial_dependence(classes: Classes, most_lags: int) -> list[float]:
    """The features' mean rank correlation between rows that lie 1, 2, … apart, until it becomes negligible.

    The list is empty unless the dependence is plain.
    """
    step = -(-len(classes.features) // FEATURES_EXAMINED)
    scores = [standard_scores(ranks(x[:, ::step])) for x in classes.values]
    total = sum(np.square(z).sum() for z in scores)
    if not total:
        return []

    def autocorrelation(lag: int) -> float:
        # Centring alone makes any two rows correlate by -1 / (n - 1); the second term takes that off.
        sums = (np.vdot(z[lag:], z[:-lag]) + np.vdot(z, z) * (len(z) - lag) / len(z) ** 2 for z in scores)
        return float(sum(sums) / total)

    # With the rows in random order, the sum's variance follows from their inner products with each other.
    variance = sum((np.square(z.T @ z).sum() - np.square(np.square(z).sum(1)).sum()) / len(z) for z in scores)
    error, first = max(variance, 0) ** 0.5 / total, autocorrelation(1)
    if abs(first) < max(NEGLIGIBLE_AUTOCORRELATION, PLAIN_EVIDENCE * error):
        return []
    later = map(autocorrelation, range(2, most_lags + 1))
    return [first, *takewhile(lambda value: abs(value) >= NEGLIGIBLE_AUTOCORRELATION, later)]


def notes_on_means(classes: Classes, subjects: Sequence[Array]) -> list[str]:
    """A note if subjects' own means make up much of the variance, as that mixes two networks into one."""
    if any(len(own) < LONG_SERIES * len(np.unique(own)) for own in subjects):
        return []
    tables = map(pd.DataFrame, classes.values)
    share = pd.concat(
        x.groupby(own).transform("mean").var() / x.var() for x, own in zip(tables, subjects)
    ).mean()
    note = (
        f"The subjects' own means make up {share:.0%} of the variance, so the network mixes differences "
        "between subjects with changes within them. For the second alone, name the subjects in "
        "covariates= too."
    )
    return [note] if share > LARGE_SHARE else []
