"""One reader for each format. Each gives tables by name, and `rules` decides what the format leaves open."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..._base.errors import InputError
from ..table import Request, Table
from .frames import frame_table, read_parquet, read_spss
from .gct import CLS_START, GCT_START, read_cls, read_gct
from .geo import GEO_START, read_geo
from .h5ad import anndata_table, read_h5ad
from .programs import as_its_program_means
from .r_data import read_r_data
from .text import opened, read_delimited
from .workbook import read_workbook

WITH_PARTS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls"], read_workbook),
    **dict.fromkeys([".rds", ".rda", ".rdata"], read_r_data),
    ".h5ad": read_h5ad,
}
"""By ending, the formats that can hold several tables."""
SINGLE = {".sav": read_spss, ".zsav": read_spss, ".parquet": read_parquet, ".pq": read_parquet}
TEXT = {GEO_START: read_geo, GCT_START: read_gct, CLS_START: read_cls}
"""By how they begin, the kinds of text that are more than a table."""
NOT_READ = (".ods", ".xlsb", ".numbers", ".h5", ".loom", ".gctx", ".mtx", ".biom", ".dta", ".sas7bdat",
            ".mat", ".npy", ".npz", ".feather", ".zip", ".tar", ".zst", ".cel", ".pdf", ".docx")  # fmt: skip


def read_tables(source: Any, request: Request) -> dict[str, Table]:
    """The tables in a file, a DataFrame or an AnnData."""
    if isinstance(source, pd.DataFrame):
        tables = {"": frame_table(source)}
    elif not isinstance(source, Path):
        return {"": anndata_table(source, request)}
    else:
        source.open("rb").close()  # A path that is wrong is reported as that, whatever the format.
        ending = source.suffix.lower()
        if ending in NOT_READ:
            raise InputError(f"{ending} files are not read: unpack it, or save the table as CSV or .xlsx")
        if ending in WITH_PARTS:
            tables = WITH_PARTS[ending](source, request)
        else:
            tables = {"": SINGLE.get(ending, _read_text)(source, request)}
    has_parts = isinstance(source, Path) and source.suffix.lower() in WITH_PARTS
    return {
        name: as_its_program_means(table, request, None if has_parts else request.part)
        for name, table in tables.items()
    }


def _read_text(path: Path, request: Request) -> Table:
    with opened(path, request.encoding) as file:
        start = file.read(1000).lstrip()
    reader = next((reader for pattern, reader in TEXT.items() if pattern.match(start)), read_delimited)
    return reader(path, request)
