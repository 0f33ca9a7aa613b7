"""A table of known pairs of features."""

from pathlib import Path

import pandas as pd

from .._base.errors import InputError, listing
from .cells import texts, to_numbers
from .formats import read_tables
from .table import Request

ENDS = ["feature1", "feature2"]


def read_pairs(path: str, encoding: str = "utf-8") -> pd.DataFrame:
    """The columns `feature1` and `feature2`, and `multiplier` if there is one, from a file of any format."""
    tables = read_tables(Path(path).expanduser(), Request(header=True, encoding=encoding, sample_sheet=True))
    usable = [table for table in tables.values() if set(ENDS) <= set(table.columns.str.lower())]
    if len(usable) != 1:
        columns = listing(name for table in tables.values() for name in table.columns)
        raise InputError(f"{path} needs one table with the columns feature1 and feature2, but has {columns}")
    [table] = usable
    cells = table.cells.rename(columns=str.lower)
    pairs = pd.DataFrame({end: texts(cells[end].to_numpy(object)) for end in ENDS})
    if "multiplier" in cells:
        pairs["multiplier"] = to_numbers(cells[["multiplier"]], table.decimal, table.locate)[:, 0]
    return pairs
