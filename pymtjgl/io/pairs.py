"""A table of known pairs of features."""

from pathlib import Path

import pandas as pd

from .._base.errors import InputError, listing
from .cells import texts
from .formats import read_tables
from .table import Request

ENDS = ["feature1", "feature2"]


def read_pairs(path: str, encoding: str = "utf-8") -> pd.DataFrame:
    """The columns `feature1` and `feature2`, and `multiplier` if there is one, from a file of any format."""
    tables = read_tables(Path(path).expanduser(), Request(header=True, encoding=encoding, sample_sheet=True))
    found = [table.cells.rename(columns=str.lower) for table in tables.values()]
    usable = [cells for cells in found if set(ENDS) <= set(cells.columns)]
    if len(usable) != 1:
        columns = listing(name for cells in found for name in cells.columns)
        raise InputError(f"{path} needs one table with the columns feature1 and feature2, but has {columns}")
    pairs = pd.DataFrame({end: texts(usable[0][end].to_numpy(object)) for end in ENDS})
    if "multiplier" in usable[0]:
        pairs["multiplier"] = pd.to_numeric(usable[0]["multiplier"], errors="coerce").to_numpy()
    return pairs
