"""What a cell holds: a number, however it is spelled, a missing value, or a word."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError

NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "<na>", "."}
MISSING = NO_LABEL | {"null", "none"}
"""In lower case. "None" is a missing number, but it can be a treatment."""

NUMBER = re.compile(
    r"(?i)[+\-−]?((\d+([.,'’ \xa0\u202f]\d{3})*(\.\d*|,\d+)?|[.,]\d+)(e[+\-−]?\d+)?|inf(inity)?)"
)
WHOLE = re.compile(r"\d+(\.0+)?")
GROUPED = {
    mark: re.compile(rf"[+\-−]?[1-9]\d{{0,2}}(?:[{other}'’ \xa0\u202f]\d{{3}})+(?:\{mark}\d*)?")
    for mark, other in [(".", ","), (",", ".")]
}
"""For each decimal mark, a number with its thousands set apart."""


def text(cell: Any) -> str:
    """A cell as a name: trimmed, empty if it is missing, and 3 for 3.0."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    if pd.isna(cell) is True:
        return ""
    return str(cell).removesuffix(".0")


def texts(cells: Iterable[Any]) -> pd.Index:
    return pd.Index([text(cell) for cell in cells], dtype=object)


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_number(cell)


def has_fraction(cells: Iterable[str]) -> bool:
    """Whether some cell is a number that can be no count or ID."""
    return any(is_number(cell) and not WHOLE.fullmatch(cell) for cell in cells)


def fitting(pattern: re.Pattern[str], names: Iterable[str]) -> Array:
    """Which of the names the pattern matches whole."""
    return np.array([pattern.fullmatch(name) is not None for name in names], bool)


def numeric_columns(cells: pd.DataFrame) -> Array:
    """Which columns the library has already read as numbers."""
    return np.array([dtype.kind in "iuf" for dtype in cells.dtypes], bool)


def parsed(cells: Iterable[str], decimal: str) -> Array:
    """The numbers that the cells spell with this decimal mark, and NaN for all else."""
    plain = pd.Series(list(cells), dtype=object).str.replace("−", "-")
    grouped = fitting(GROUPED[decimal], plain)
    plain[grouped] = plain[grouped].str.replace(rf"[^\d\-{decimal}]", "", regex=True)
    if decimal == ",":
        plain = plain.str.translate(str.maketrans(",.", ".,"))
    # pandas says which cells are numbers, but only Python's own conversion keeps the last digit.
    return plain.where(pd.to_numeric(plain, errors="coerce").notna()).to_numpy(object).astype(float)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that some cell proves, as 0.5 and 1,25 do and 1,250 does not."""
    marked = [cell for cell in cells if ("," in cell or "." in cell) and is_number(cell)]
    point, comma = (~np.isnan(parsed(marked, mark)) for mark in ".,")
    for_point, for_comma = (point & ~comma).sum(), (comma & ~point).sum()
    return "," if for_comma > for_point else "." if for_point else None


def to_numbers(cells: pd.DataFrame, decimal: str | None, locate: Callable[[int], str]) -> Array:
    """The cells as floats, with NaN for the missing ones."""
    numeric = numeric_columns(cells)
    if numeric.all():
        return cells.to_numpy(float, na_value=np.nan)
    values = np.full(cells.shape, np.nan, order="F")
    values[:, numeric] = cells.loc[:, numeric].to_numpy(float, na_value=np.nan)
    mixed = cells.loc[:, ~numeric].astype(object).to_numpy()
    spelled = np.frompyfunc(lambda cell: type(cell) not in (float, int), 1, 1)(mixed).astype(bool)
    block = np.where(spelled, np.nan, mixed).astype(float)
    codes, distinct = pd.factorize(mixed[spelled], use_na_sentinel=False)
    words = texts(distinct)
    decimal = decimal or _proven_mark(words, [values, block])
    numbers = parsed(words, decimal)
    faulty = np.isnan(numbers) & ~words.str.lower().isin(MISSING) if len(words) else np.zeros(0, bool)
    if faulty.any():
        first = np.argmax(faulty[codes])
        row, column = np.argwhere(spelled)[first]
        raise InputError(
            f"{locate(cells.index[row])}, column {cells.columns[~numeric][column]!r}, holds "
            f"{words[codes[first]]!r}, not a number{' with a decimal comma' * (decimal == ',')}: correct it, "
            "or name its column or row in `drop`, `annotations`, `id_column` or `class_column`"
        )
    block[spelled] = numbers[codes]
    values[:, ~numeric] = block
    return values


def _proven_mark(words: pd.Index, already_read: list[Array]) -> str:
    with_comma = [word for word in words if "," in word and is_number(word)]
    if not with_comma or any((np.floor(numbers) < numbers).any() for numbers in already_read):
        return "."
    if mark := decimal_mark(words):
        return mark
    raise InputError(
        f"the comma in {with_comma[0]!r} may mark decimals or thousands: set `decimal` to ',' or '.'"
    )


def typed(annotations: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Columns of numbers as floats, and the others as text or categories, with NaN where missing."""
    columns = {}
    for name, column in annotations.items():
        if column.dtype.kind in "iuf":
            columns[name] = column.to_numpy(float, na_value=np.nan)
        elif column.dtype.name == "category":
            columns[name] = column.array
        else:
            cells = texts(column)
            filled = np.array([cell.lower() not in NO_LABEL for cell in cells], bool)
            columns[name] = np.where(filled, cells, np.nan)
            # Leading zeros mark a code such as 007, and a longer run of digits than a float holds is one too.
            if all(is_number(cell) and not re.match(r"0\d|\d{16}", cell) for cell in cells[filled]):
                numbers = parsed(cells, decimal_mark(cells) or decimal or ".")
                columns[name] = columns[name] if np.isnan(numbers[filled]).any() else numbers
    return pd.DataFrame(columns, annotations.index)
