"""Whether the features are in the rows or in the columns."""

import re
from collections.abc import Iterator

import pandas as pd

from ..._base.errors import InputError, listing
from ..cells import fitting
from ..formats.r_data import JGL_LIST
from ..names import CLASS_HEADER, COVARIATE, FEATURE_NAME, SAMPLE_NAME, SHORT_SAMPLE_NAME
from ..table import Request, Table
from .labels import groupings

OTHER = {"rows": "columns", "columns": "rows"}

Evidence = dict[str, str]
"""For "rows" or "columns", why the features are there."""


def direction(tables: list[Table], request: Request, given: str | None) -> tuple[str, str]:
    """Where the features are, and why. The strongest kind of evidence decides, unless it points both ways."""
    if given is not None:
        for table in tables:
            if table.features_in == OTHER[given] and table.certain:
                raise InputError(
                    f"the features are in {table.features_in}, because {table.evidence}: omit `features_in`"
                )
        return given, "`features_in` says so"
    evidence = next(filter(None, _evidence(tables, request)), {})
    if len(evidence) == 1:
        return next(iter(evidence.items()))
    rows, columns = listing(tables[0].row_names, 2), listing(tables[0].columns, 2)
    raise InputError(
        f"the features may be the rows ({rows}) or the columns ({columns}): "
        "set `features_in` to rows or columns"
    )


def _evidence(tables: list[Table], request: Request) -> Iterator[Evidence]:
    first = tables[0]
    names = {"rows": [table.row_names for table in tables], "columns": [table.columns for table in tables]}
    yield {table.features_in: table.evidence for table in tables if table.features_in and table.certain}
    yield _from_labels(first, request, by_name=True)
    # A corner cell such as "Sample" can head the first column or the first row, so names can dispute it.
    if headed := {table.features_in: table.evidence for table in tables if table.features_in}:
        yield _from_names(first, FEATURE_NAME, SAMPLE_NAME) | headed
    if len(tables) > 1:
        yield {
            way: "the classes share those names, and have samples of their own"
            for way in OTHER
            if _shared(names[way]) and _distinct(names[OTHER[way]])
        }
    yield _from_names(first, FEATURE_NAME, SAMPLE_NAME)
    yield _from_labels(first, request, by_name=False)
    # A table's rows are numbered when they are cases. A matrix just lacks names.
    if all(map(_only_count, names["rows"])) and first.row_names[0].isdigit():
        if not first.only_measurements:
            yield {"columns": "the rows are only numbered"}
        elif len(tables) > 1 and _shared(names["columns"]) and not _only_count(first.columns):
            yield {"columns": "the classes share the columns' names, and their rows have none"}
    yield _from_names(first, None, SHORT_SAMPLE_NAME)
    if first.evidence == JGL_LIST:
        yield {"columns": JGL_LIST}


def _from_names(table: Table, feature: re.Pattern[str] | None, sample: re.Pattern[str]) -> Evidence:
    return {
        way: f"the {side} have names such as {names[0]!r}"
        for side, names in [("rows", table.row_names), ("columns", table.columns)]
        for pattern, way in [(feature, side), (sample, OTHER[side])]
        if pattern and all(map(pattern.fullmatch, names))
    }


def _from_labels(table: Table, request: Request, by_name: bool) -> Evidence:
    """The side whose annotations are named as classes or covariates, or else form groups, has the samples."""
    evidence = {}
    for way, about in [("columns", table.about_rows), ("rows", table.about_columns)]:
        if by_name:
            named = about.columns.isin(request.annotations) & fitting(COVARIATE, about.columns)
            named |= about.columns == (request.class_column or None)
            # In a table, a column headed "type" may as well describe genes.
            if table.labelled and not request.class_column:
                named |= fitting(CLASS_HEADER, about.columns)
            labels = list(about.columns[named])
        else:
            labels = groupings(about) if table.labelled else []
        if labels:
            evidence[way] = f"{labels[0]!r} has a value for each of the {OTHER[way]}"
    return evidence


def _shared(names: list[pd.Index]) -> bool:
    return all(set(other) == set(names[0]) for other in names[1:])


def _distinct(names: list[pd.Index]) -> bool:
    return (
        set(names[0]).isdisjoint(names[1]) or all(map(_only_count, names)) and len(set(map(len, names))) > 1
    )


def _only_count(names: pd.Index) -> bool:
    """Whether the names only count, as 0, 1, 2 or V1, V2, V3 do."""
    stem = names[0][:-1]
    return any(all(name == f"{stem}{n}" for n, name in enumerate(names, first)) for first in (0, 1))
