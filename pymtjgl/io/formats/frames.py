"""DataFrames, and the formats that libraries read as one: Parquet and SPSS."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..._base.optional import optional
from ..cells import texts
from ..table import Request, Table, check_size, reading_as


def frame_table(frame: pd.DataFrame) -> Table:
    """The table that the frame's CSV file would give."""
    cells = frame.set_axis(texts(frame.columns.to_flat_index()), axis=1)
    names = frame.iloc[:, :0].reset_index().set_axis(texts(frame.index.names), axis=1)
    if frame.index.nlevels > 1:
        rows = texts(" ".join(texts(levels)) for levels in frame.index)
        return Table(
            cells.set_axis(pd.RangeIndex(1, len(cells) + 1)), rows, names.loc[:, names.columns != ""]
        )
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        names = names.loc[:, ~names.columns.isin(cells.columns)]
        cells = pd.concat([names.reset_index(drop=True), cells.reset_index(drop=True)], axis=1)
    return Table(cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))


def read_parquet(path: Path, request: Request) -> Table:
    parquet = optional("pyarrow.parquet", "files")
    with reading_as("Parquet"):
        about = parquet.read_metadata(path)
        check_size(about.num_rows, about.num_columns)
        return frame_table(pd.read_parquet(path))


def read_spss(path: Path, request: Request) -> Table:
    """Values that SPSS declares missing are missing, and codes stay numbers unless they are set apart."""
    pyreadstat = optional("pyreadstat", "files")
    with reading_as("an SPSS file"):
        _, about = pyreadstat.read_sav(str(path), metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)
        frame, about = pyreadstat.read_sav(str(path))
    table = frame_table(frame).lying("columns", "an SPSS file has one row per case")
    return replace(table, value_labels=about.variable_value_labels)
