"""From a grid of text to numbers, however they are spelled."""

import re

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "."}

GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}'’ \xa0\u202f]\d{{3}})+(\{mark}\d*)?")
    for mark, other in [(".", ","), (",", ".")]
}
"""For each decimal mark, a number with its thousands set apart."""


def to_numbers(cells: pd.DataFrame, decimal: str | None) -> Array:
    """The cells as floats, with NaN for the missing ones."""
    flat = cells.to_numpy().ravel().tolist()
    mark = decimal or _decimal_mark(flat)
    values = np.empty(len(flat))
    for at, cell in enumerate(flat):
        try:
            values[at] = _number(cell, mark)
        except ValueError:
            row, column = divmod(at, cells.shape[1])
            raise InputError(
                f"line {cells.index[row]}, column {cells.columns[column]!r}, holds {cell!r}, not a number"
                f"{' with a decimal comma' * (mark == ',')}: correct it, or name its column or row in "
                "`drop`, `id_column` or `class_column`"
            ) from None
    return values.reshape(cells.shape)


def _number(cell: str, mark: str) -> float:
    if mark == "." and "_" not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    if cell.lower() in MISSING:
        return np.nan
    cell = cell.replace("−", "-")
    if GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^\d+\-{mark}]", "", cell)
    if "_" in cell or mark == "," and "." in cell:
        raise ValueError(cell)
    return float(cell.replace(mark, "."))


def _decimal_mark(cells: list[str]) -> str:
    def fits(cell: str, mark: str) -> bool:
        try:
            _number(cell, mark)
        except ValueError:
            return False
        return True

    with_comma = [cell for cell in cells if "," in cell]
    if any(fits(cell, ",") and not fits(cell, ".") for cell in with_comma):
        return ","
    either = next((cell for cell in with_comma if fits(cell, ",")), None)
    if either and not any(fits(cell, ".") and not fits(cell, ",") for cell in cells):
        raise InputError(
            f"the comma in {either!r} may mark decimals or thousands: set `decimal` to ',' or '.'"
        )
    return "."
