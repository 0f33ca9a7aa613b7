"""Which columns and rows of a table hold names, classes and other annotations, and not measurements."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..._base.errors import InputError, listing
from ..cells import MISSING, WHOLE, fitting, has_fraction, is_number, is_word, numeric_columns, text, texts
from ..names import CLASS_HEADER, FEATURE_HEADER, SAMPLE_HEADER, TOTAL, is_id_header
from ..table import Request, Table, matching
from .labels import groupings

DRESSED_NUMBER = re.compile(
    r"[<>≤≥~$€£(]?\s*[+\-−]?\d+([.,]\d{3})*([.,]\d+)?\s*([%)*€-]|[^\W\d_]{1,5}(/\w+)?)?"
)
"""Such as 12%, <0.5 or 3 mg. A column of these is a measurement to correct, not one to leave out."""
JUDGED_CELLS = 100
"""A column is judged by this many of its distinct cells."""


def set_apart(table: Table, request: Request, alone: bool) -> Table:
    """The table with its rows named, and only measurements in its cells.

    `alone` says that the classes, if there are any, must be in this table.
    """
    table = table.take_columns(~matching(table.columns, request.drop))
    if not table.only_measurements:
        table = _without_margin_columns(table, request, alone)
    if chosen := [name for name in request.id_column or () if name]:
        table = _renamed(table, chosen)
    table = table.take_rows(~matching(table.row_names, request.drop))
    if not table.by_format:
        table = _without_margin_rows(table, request, alone)
    # Even a matrix can hold a covariate, or the codes of the classes.
    for name in request.named & set(table.columns):
        table = table.columns_apart(table.columns == name)
    table = table.rows_apart(table.row_names.isin(request.named))
    if table.cells.empty:
        raise InputError(
            "`drop` leaves nothing of it"
            if request.drop
            else "it has no columns of numbers: code any answers as numbers, or set `separator`"
        )
    return table


def _without_margin_columns(table: Table, request: Request, alone: bool) -> Table:
    cells, names = table.cells, table.columns
    kept, asked = matching(names, request.as_data), np.array(names.isin(request.named))
    words = np.zeros(len(names), bool)
    for at in np.flatnonzero(~numeric_columns(cells)).tolist():
        words[at] = _holds_words(cells.iloc[:, at])
    kept &= ~words & (names != "")
    classes = np.zeros(len(names), bool)
    of_features = len(names) and FEATURE_HEADER.fullmatch(names[0]) and words[0]
    if alone and request.class_column is None and not of_features:
        for at in np.flatnonzero(fitting(CLASS_HEADER, names) & ~kept & ~asked).tolist():
            classes[at] = 2 * cells.iloc[:, at].nunique() <= len(cells) + 2
    ids = np.zeros(len(names), bool)
    if request.id_column != ("",):
        for at in np.flatnonzero(~(kept | classes) & (names != (request.class_column or None))).tolist():
            if at == 0 and not asked[at] or is_id_header(names[at]):
                ids[at] = _is_id(
                    cells,
                    at,
                    bool(words[at]),
                    ask=request.id_column is None and table.rows is None and not asked[at],
                )
    coded = _coded_groups(table, ~(kept | asked | classes | ids | words))
    unfitted = (words | coded | ids) & ~(asked | classes) & (names != "")
    if table.rows is None and ids.any():
        # Distinct names are best, and words are better than numbers.
        best = min(np.flatnonzero(ids), key=lambda at: (not cells.iloc[:, at].is_unique, not words[at]))
        table = replace(table, rows=texts(cells.iloc[:, best]))
        if unfitted[best] and not request.id_column:
            table, unfitted[best] = table.noting(f"The column {names[best]!r} names the rows."), False
    if table.features_in is None:
        table = _with_evidence(table, classes | (names == (request.class_column or None)), ids, request)
    if unfitted.any():
        table = table.noting(f"Kept {listing(names[unfitted], 10)} as annotations, not as measurements.")
    return table.columns_apart(asked | classes | ids | words | coded)


def _with_evidence(table: Table, classes: Array, ids: Array, request: Request) -> Table:
    names = table.columns
    if classes.any():
        return table.lying("columns", f"the column {names[classes][0]!r} holds the classes", certain=True)
    for header, features_in in [(SAMPLE_HEADER, "columns"), (FEATURE_HEADER, "rows")]:
        for name in names[ids | names.isin(request.id_column or ())]:
            if header.fullmatch(name):
                return table.lying(features_in, f"the rows' names are headed {name!r}")
    return table


def _holds_words(column: pd.Series) -> bool:
    """Whether most of its distinct cells are words. Numbers among which "ND" recurs are still numbers."""
    filled = column.dropna().iloc[: 10 * JUDGED_CELLS]
    distinct = [cell for cell in texts(filled.unique()[:JUDGED_CELLS]) if cell.lower() not in MISSING]
    numbers = sum(map(is_number, distinct))
    dressed = sum(DRESSED_NUMBER.fullmatch(cell) is not None for cell in distinct if is_word(cell))
    # A few values that recur, such as 6h and 24h, are labels.
    if not numbers and 2 * len(distinct) <= min(len(filled), JUDGED_CELLS / 5):
        dressed = 0
    return 2 * (numbers + dressed) < len(distinct)


def _is_id(cells: pd.DataFrame, at: int, words: bool, ask: bool) -> bool:
    name = cells.columns[at]
    headed = is_id_header(name)
    if not (at or name) or words and headed:
        return True
    column = texts(cells.iloc[:, at])
    if words or not any(map(is_number, column)) and any(map(is_word, column)) and "%" not in "".join(column):
        return headed or 2 * column.nunique() > len(column)
    # Headers such as "x", "NO" and "protein" also name measurements, so there the values must agree.
    plain = headed and bool(re.search(r"(?i:[\W_]id|^id)$|I[Dd]$", name) or SAMPLE_HEADER.fullmatch(name))
    if plain and (column.is_unique or not has_fraction(column)):
        return True
    if not all(WHOLE.fullmatch(cell) or TOTAL.fullmatch(cell) for cell in column):
        return False
    steps = np.diff([float(cell) for cell in column if WHOLE.fullmatch(cell)])
    if headed and ((steps > 0).all() or not at and column.is_unique and name.lower() not in ("x", "no")):
        return True
    if len(steps) > 3 and (steps == 1).all() or not at and any(re.match(r"0\d", cell) for cell in column):
        return True
    if ask and not at and column.is_unique and _all_fractional(cells.iloc[:, 1:]):
        raise InputError(
            f"column {name!r} may hold IDs or data: set `id_column` to {name!r}, or to '' for none"
        )
    return False


def _all_fractional(cells: pd.DataFrame) -> bool:
    columns = [texts(column) for _, column in cells.iloc[:50, :50].items()]
    columns = [column for column in columns if any(map(is_number, column))]
    return bool(columns) and all(map(has_fraction, columns))


def _coded_groups(table: Table, free: Array) -> Array:
    """The columns whose codes all have labels. The items of a rating scale share theirs, and are data."""
    labels = [table.value_labels.get(name) or {} for name in table.columns]
    coded = np.zeros(len(labels), bool)
    for at in np.flatnonzero(free):
        if labels[at] and labels.count(labels[at]) == 1:
            coded[at] = table.cells.iloc[:, at].dropna().isin(list(labels[at])).all()
    if coded.any() and not _all_fractional(table.cells.loc[:, free & ~coded]):
        raise InputError(
            f"the codes in {listing(table.columns[coded], 10)} may be ratings or groups: name the ratings in "
            "`as_data`, and the others in `class_column`, `annotations` or `drop`"
        )
    return coded


def _renamed(table: Table, chosen: list[str]) -> Table:
    """With the rows named by these columns, joined with spaces."""
    for name in set(chosen) & set(table.columns):
        table = table.columns_apart(table.columns == name)
    if absent := [name for name in chosen if name not in table.about_rows]:
        choices = listing([*table.about_rows.columns, *table.columns])
        raise InputError(f"`id_column` names {listing(absent)}, but the columns are {choices}")
    parts = [texts(table.about_rows[name]) for name in chosen]
    return replace(table, rows=texts(map(" ".join, zip(*parts))))


def _without_margin_rows(table: Table, request: Request, alone: bool) -> Table:
    names = table.row_names
    classes = np.array(names == (request.class_column or None))
    has_classes = (
        table.features_in == "columns" and table.about_rows.columns.map(CLASS_HEADER.fullmatch).any()
    )
    if alone and request.class_column is None and not has_classes:
        classes = fitting(CLASS_HEADER, names) & ~matching(names, request.as_data)
    if classes.any():
        table = table.lying("rows", f"the row {names[classes][0]!r} holds the classes", certain=True)
    words = _word_rows(table.cells) & ~classes & ~names.isin(request.named)
    if words.any():
        where = map(table.locate, table.cells.index[words]) if table.rows is None else names[words]
        if not table.certain and groupings(table.cells[words].T):
            table = replace(table, features_in=None)  # Such a row suggests that the columns are samples.
        table = table.noting(f"Kept the rows with no numbers as annotations: {listing(where)}.")
    return table.rows_apart(classes | words)


def _word_rows(cells: pd.DataFrame) -> Array:
    """The rows that have words, and no number, in the columns of measurements."""
    numeric, found = numeric_columns(cells), np.zeros(len(cells), bool)
    if (~numeric).sum() > 1:
        candidates = np.flatnonzero(cells.loc[:, numeric].isna().all(axis=1))
        mixed = cells.loc[:, ~numeric].to_numpy(object)
        for at in candidates:
            if not any(is_number(text(cell)) for cell in mixed[at]):
                words = [cell for cell in texts(mixed[at]) if is_word(cell)]
                found[at] = len(words) > 1 and not _are_dressed_numbers(words)
    return found


def _are_dressed_numbers(words: list[str]) -> bool:
    return 2 * len(set(words)) > len(words) and all(map(DRESSED_NUMBER.fullmatch, words))
