"""Where a table starts and ends among the lines of a text file or a worksheet."""

from itertools import takewhile
from statistics import median_high

import numpy as np
import pandas as pd

from ..._base.errors import InputError, listing
from ...inputs.tables import default_features
from ..cells import has_fraction, is_number, is_word, text, texts
from ..names import CLASS_HEADER, is_id_header

Lines = dict[int, list[str]]
"""The cells of the first lines that hold anything, by line number."""

FIRST_LINES = 200
"""The header is looked for among this many."""
COMPARED_COLUMNS = 200
"""A row is told from a header by this many of its cells."""


def is_comment(row: list[str], width: int) -> bool:
    """Whether a line starts with #, and is not the data of a sample such as #12."""
    return row[0].startswith("#") and 2 * sum(map(is_number, row)) < width - 1 and not _is_record(row, width)


def _is_record(row: list[str], width: int) -> bool:
    return len(row) == width > 1 and all(row[:2]) and (row[0] == "#N/A" or row[0][1:].isdigit())


def find_header(lines: Lines, header: bool | None) -> tuple[list[str], int]:
    """The header's names, which are none if there is no header, and the last line above the data."""
    if not lines:
        raise InputError("it is empty")
    filled = {number: len(row) - row.count("") for number, row in lines.items()}
    plain = [number for number, row in lines.items() if not row[0].startswith("#")] or list(lines)
    usual = median_high(filled[number] for number in plain)
    # Titles and notes fill few cells, though a header can lack some.
    full = [number for number in plain if filled[number] >= max(usual - 1 - usual // 4, min(usual, 2))]
    start = _fullest([lines[number] for number in full], full) if header is not False else full[0]
    above = max((number for number in lines if number < start), default=start)
    if header is not False and above not in plain and filled[above] >= usual:
        first = lines[above][0].lstrip("# ")
        if _extent(lines[above]) >= _extent(lines[start]) and (
            is_id_header(first) or _could_be_data(lines[start], [lines[number] for number in plain[1:20]])
        ):
            return [first, *lines[above][1:]], above
    rest = [lines[number] for number in plain if number > start][:20]
    if _is_header(lines[start], rest) if header is None else header:
        return lines[start], start
    return [], start - 1


def _extent(row: list[str]) -> int:
    return max(at for at, cell in enumerate(row) if cell)


def _fullest(rows: list[list[str]], numbers: list[int]) -> int:
    """Of the rows above the first that has numbers, the first that is as full as any.

    In a table of some width one cell does not count, since write.table's header lacks one.
    """
    worded = list(takewhile(lambda row: not any(map(is_number, row[:COMPARED_COLUMNS])), rows))
    filled = [len(row) - row.count("") + (not row[0]) for row in worded] or [0]
    return next(at for at, count in zip(numbers, filled) if count >= max(filled) - (max(filled) > 3))


def skipped(lines: Lines, names: list[str], above: int) -> tuple[str, ...]:
    """A note of the titles above the table."""
    titles = [next(filter(None, row)) for at, row in lines.items() if at < above + (not names)]
    titles = [title for title in titles if not title.startswith("#")]
    return (f"Left out the lines above the table, which begin with {listing(titles, 3)}.",) * bool(titles)


def _could_be_data(row: list[str], rest: list[list[str]]) -> bool:
    """Whether the row has numbers, and no word above a column of them."""
    row = row[:COMPARED_COLUMNS]
    for at, cell in enumerate(row):
        below = [other[at] for other in rest if at < len(other)]
        if is_word(cell) and sum(map(is_number, below)) > sum(map(is_word, below)):
            return False
    return any(map(is_number, row))


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    if not _could_be_data(first, rest) or not first[0] and all(row[0] for row in rest):
        return True
    if is_id_header(first[0]) or any(map(CLASS_HEADER.fullmatch, first)):
        return True
    numbers = [cell for cell in first if is_number(cell)]
    if len(set(numbers)) == len(numbers) > 1 and not has_fraction(numbers) and any(map(has_fraction, rest)):
        return True
    if any(cell.startswith("-") for cell in numbers):
        return False
    raise InputError("its first row holds numbers, which may be names or data: set `header` to say which")


def headed(body: pd.DataFrame, names: list[str], longer: bool = False) -> pd.DataFrame:
    """The body under its header, without blank rows, blank columns or the notes below it.

    `longer` says that the rows have one more cell than the header, even if it is empty.
    """
    filled = body.notna().to_numpy()
    counts, used = filled.sum(1), filled.any(0)
    kept = counts > 0
    if not kept.any():
        raise InputError("it has no rows of data")
    width = max(len(names), used.sum())
    for at in np.flatnonzero(kept)[:0:-1]:
        # A note is one cell of words, at the left edge or outside the table.
        first = filled[at].argmax()
        outside = first == used.argmax() or first >= len(names) > 0
        if not (
            counts[at] == 1 and width > 2 and outside and _is_note(text(body.iat[at, first]), body, first)
        ):
            break
        kept[at] = False
    if not kept.all():
        body, used = body[kept], filled[kept].any(0)
    if not names:
        return body.loc[:, used].set_axis(default_features(used.sum()), axis=1)
    if longer and (used[len(names)] or _are_row_names(texts(body.iloc[:, 0]), names[0])):
        names = ["", *names]  # R's write.table leaves out the header of the row names.
    header = np.array(names + [""] * (body.shape[1] - len(names)), object)
    used = used | (header != "")
    # As a rule only the last columns are unused, and a slice copies no cells.
    cells = body.iloc[:, : used.sum()] if used[: used.sum()].all() else body.loc[:, used]
    cells.columns = pd.Index(header[used], dtype=object)
    return cells


def _is_note(cell: str, body: pd.DataFrame, column: int) -> bool:
    """Whether a lone cell is a sentence or a stray word, and not the name of a row with no values."""
    among_names = any(map(is_word, texts(body.iloc[:-1, column].head(20))))
    return is_word(cell) and (" " in cell or not cell[0].isalnum() or not among_names)


def _are_row_names(column: pd.Index, header: str) -> bool:
    """Whether a column is write.table's row names, though each row could just end in a spare separator."""
    counting = list(column) == [str(number + 1) for number in range(len(column))]
    named = column.is_unique and all(map(is_word, column))
    return (counting or named) and not (
        header == "" or is_id_header(header) or CLASS_HEADER.fullmatch(header)
    )
