"""Tables of edges, for spreadsheets and other programs."""

import csv
import re
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.atomic import replacing
from .._base.errors import InputError
from .._base.optional import optional
from ..results.conversion import as_network

FORMULA = re.compile(r"(?![+-][\d.]+\Z)[=+\-@\t\r]")
"""The start of a cell that a spreadsheet would evaluate."""

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
OTHER_FORMATS = [
    ".xls",
    ".xlsm",
    ".xlsb",
    ".ods",
    ".rds",
    ".rda",
    ".rdata",
    ".sav",
    ".json",
    ".html",
    ".graphml",
    ".npz",
    ".h5ad",
    ".feather",
]
WORKBOOK_ROWS = 2**20


def xml_text(text: str) -> str:
    """Text in which each character that XML forbids is spelled out, as in \\x0b."""
    return NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write the format that the name's ending says: xlsx, Parquet, TSV, or else CSV."""
    endings = [ending.lower() for ending in Path(path).suffixes]
    last = endings[-1] if endings else ""
    if last in OTHER_FORMATS:
        raise InputError(f"a table cannot be written as {last}: use .csv, .tsv, .xlsx or .parquet")
    with replacing(path) as draft:
        if last == ".xlsx":
            _write_workbook(table, draft)
        elif last == ".parquet":
            optional("pyarrow", "files")
            table.to_parquet(draft, index=False)
        else:
            _write_text(table, draft, "\t" if {".tsv", ".tab"} & set(endings) else ",")


def _write_text(table: pd.DataFrame, path: Path, separator: str) -> None:
    texts = {name: column.unique() for name, column in table.items() if column.dtype.kind not in "biuf"}
    words = {word for cells in (table.columns, *texts.values()) for word in cells if isinstance(word, str)}
    guarded = {word: f"'{word}" for word in words if FORMULA.match(word)}
    safe = (
        table.astype(dict.fromkeys(texts, object)).replace(dict.fromkeys(texts, guarded))
        if guarded
        else table
    )
    # The csv module leaves a lone carriage return unquoted, and readers then take it for the end of a row.
    quoting: Any = csv.QUOTE_MINIMAL if all(map(str.isprintable, words)) else csv.QUOTE_NONNUMERIC
    safe.rename(columns=guarded).to_csv(path, sep=separator, index=False, quoting=quoting)


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    if len(table) >= WORKBOOK_ROWS:
        raise InputError(f"a workbook holds {WORKBOOK_ROWS - 1:,} rows, not {len(table):,}: use .csv")
    openpyxl = optional("openpyxl", "files")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = openpyxl.cell.WriteOnlyCell(sheet, xml_text(value))
        text.data_type = "s"  # It would otherwise be a formula if it began with "=".
        return text

    for row in (table.columns, *table.itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    book.save(path)


def write_edges(fit: Any, path: str | Path, *, altered: bool = False) -> None:
    """Write the edge table: `feature1, feature2, class, theta, partial_correlation`.

    Parameters
    ----------
    fit : Fit, Tuning, Network or list of matrices
    path : str or Path
        The ending names the format: `.tsv`, `.xlsx`, `.parquet`, or otherwise CSV. In CSV and TSV, a name
        that a spreadsheet would run as a formula, such as `=1+1`, is written after an apostrophe.
    altered : bool
        Write `fit.altered_edges()` instead.
    """
    network = as_network(fit)
    write_table(network.altered_edges() if altered else network.edges(), path)
