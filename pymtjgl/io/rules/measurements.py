"""The numbers of a table whose direction is known, without those that measure no feature of a sample."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..._base.errors import InputError, listing
from ..cells import fitting, to_numbers
from ..names import CLASS_HEADER, COVARIATE, FEATURE_ANNOTATION, STATISTIC, TOTAL, UNASSIGNED
from ..table import Request, Table, beside, matching, numbered

SUM_TOLERANCE = 0.01
"""In standard deviations of a row or column: how far rounding may move it from the sum of the others."""


class Measurements(NamedTuple):
    """Samples by features, with the annotations of each in the same order."""

    values: pd.DataFrame
    samples: pd.DataFrame
    features: pd.DataFrame
    notes: tuple[str, ...]
    offered: pd.Index
    """The annotations of the samples among which the classes are looked for."""
    labelled: bool
    """Whether those were stored to describe the samples, as a sample sheet's are."""


def measurements(
    table: Table, features_in: str, request: Request, sheet: pd.DataFrame | None
) -> Measurements:
    """`sheet` holds the sample sheet's row for each sample, and so vouches for the samples."""
    by_format, listed = table.by_format, sheet is not None
    if features_in == "rows":
        if not (by_format or listed):
            table = _without_annotation_columns(table, request)
        unassigned = fitting(UNASSIGNED, table.row_names) & ~matching(table.row_names, request.as_data)
        table = _with_distinct_rows(table.leaving_out(unassigned, "they count the reads of no gene"))
    if "" in table.columns:
        raise InputError("a column of measurements has no name: give it one in the header")
    numbers = to_numbers(table.cells, table.decimal or request.decimal, table.locate)
    values = pd.DataFrame(numbers, table.row_names, table.columns, copy=False)
    samples, features = table.about_rows, table.about_columns
    if features_in == "rows":
        values, samples, features = values.T, features, samples
    if values.columns.has_duplicates:
        raise InputError(
            f"the features {listing(values.columns[values.columns.duplicated()].unique())} recur: "
            "rename them, or leave them out with `drop`"
        )
    _refuse_summaries(values, request, listed, by_format)
    if not by_format:
        _refuse_covariates(values.columns, request)
    if sheet is None:
        return Measurements(values, samples, features, table.notes, samples.columns, table.labelled)
    return Measurements(values, beside(sheet, samples), features, table.notes, sheet.columns, True)


def _without_annotation_columns(table: Table, request: Request) -> Table:
    apart = fitting(FEATURE_ANNOTATION, table.columns) & ~matching(table.columns, request.as_data)
    if not apart.any():
        return table
    note = f"Kept {listing(table.columns[apart], 10)} as annotations of the features, not as samples."
    return table.noting(note).columns_apart(apart)


def _with_distinct_rows(table: Table) -> Table:
    """Several rows can measure one gene. They stay apart, and their name is kept for collapsing them."""
    names = table.row_names
    if names.is_unique and "" not in names:
        return table
    filled = [name or f"row {number}" for number, name in enumerate(names, 1)]
    about = beside(table.about_rows, pd.DataFrame({"name": filled}))
    doubtful = [name for name, again in zip(filled, names.duplicated() | (names == "")) if again]
    return replace(table, rows=pd.Index(numbered(filled)), about_rows=about).noting(
        f"Numbered the features whose names recur or are missing: {listing(dict.fromkeys(doubtful))}. "
        f"The annotation {about.columns[-1]!r} holds their names without those numbers."
    )


def _refuse_summaries(values: pd.DataFrame, request: Request, listed: bool, by_format: bool) -> None:
    samples, features, numbers = values.index, values.columns, values.to_numpy()
    found = list(
        features[-1:][fitting(TOTAL, features[-1:]) | (not by_format and _last_sums_the_rest(numbers.T))]
    )
    if not (listed or by_format):
        found += [*samples[fitting(STATISTIC, samples)], *samples[-1:][[_last_sums_the_rest(numbers)]]]
    names = pd.Index(dict.fromkeys(found), dtype=object)
    if len(names := names[~matching(names, request.as_data)]):
        raise InputError(
            f"{listing(names, 10)} may be a summary of the data, not data: "
            "name it in `drop`, or else in `as_data`"
        )


def _last_sums_the_rest(rows: Array) -> bool:
    """Whether the last row is the sum or the mean of the others."""
    if min(rows.shape) < 4 or not np.isfinite(rows[-1]).all() or not (spread := rows[-1].std()):
        return False
    with np.errstate(invalid="ignore"):
        total = rows[:-1].sum(0)
    misses = [np.abs(rows[-1] - summary).max() for summary in (total, total / (len(rows) - 1))]
    # Samples that agree closely are all near their mean, so the row must be far nearer than its neighbour.
    scale = min(spread, np.abs(rows[-1] - rows[-2]).max())
    return bool(min(misses) < SUM_TOLERANCE * scale)


def _refuse_covariates(features: pd.Index, request: Request) -> None:
    doubtful = (fitting(COVARIATE, features) | fitting(CLASS_HEADER, features)) & ~matching(
        features, request.as_data
    )
    if doubtful.any():
        raise InputError(
            f"{listing(features[doubtful], 10)} may describe the samples, and not be features: name them in "
            "`class_column`, in `annotations` to have them at hand as covariates, in `drop` to leave them "
            "out, or in `as_data` to fit them"
        )
