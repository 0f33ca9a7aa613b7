"""The separator and the decimal mark of a text file, from its first lines."""

import csv
from statistics import median_high
from typing import Any

from ..._base.errors import InputError
from ..cells import GROUPED, WHOLE, decimal_mark, is_number
from .header import COMPARED_COLUMNS

SEPARATORS = "\t;,| "
"""In order of precedence, since a file that is split by an earlier one often has later ones in its cells."""


def find_separator(head: list[str], dialect: dict[str, Any]) -> str:
    """The mark that splits the lines evenly and, if several do, uncovers the most numbers."""
    sample = [line.strip("\n") for line in head if line.strip(SEPARATORS + "\n") and line[0] != "#"][-30:]

    def merit(mark: str) -> tuple[bool, bool, bool, int]:
        try:
            rows = [
                next(csv.reader([line], delimiter=mark, skipinitialspace=True, **dialect)) for line in sample
            ]
        except csv.Error:
            rows = []
        width = median_high(map(len, rows)) if rows else 0
        cells = [cell.strip() for row in rows for cell in row[:COMPARED_COLUMNS]]
        numbers = sum(map(is_number, cells))
        # Spaces also stand between words, so they count only where they stand between numbers.
        splits = width > 1 and (mark != " " or 2 * numbers > len(cells))
        even = 3 * sum(len(row) > 1 and abs(len(row) - width) <= 1 for row in rows) > 2 * len(rows)
        return splits and even, splits and mark == "\t", splits or mark == " ", numbers

    return max(SEPARATORS, key=merit)


def find_decimal(rows: list[list[str]], separator: str) -> str | None:
    """The decimal mark, if the first rows prove it."""
    cells = [cell for row in rows[:30] for cell in row[len(row) > 1 : COMPARED_COLUMNS]]
    if (mark := decimal_mark(cells)) or separator != ";":
        return mark
    # Semicolons come from countries that write a thousand as 1.000.
    grouped = [cell for cell in cells if "." in cell and GROUPED[","].fullmatch(cell)]
    if grouped and any(WHOLE.fullmatch(cell) and len(cell) == 3 for cell in cells):
        raise InputError(
            f"the point in {grouped[0]!r} may mark decimals or thousands: set `decimal` to '.' or ','"
        )
    return None
