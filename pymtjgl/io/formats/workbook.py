"""Excel workbooks, through openpyxl and xlrd.

Rows are streamed, and only filled cells are kept, so a stray cell far from the table costs nothing.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ..._base.checks import check_choice
from ..._base.errors import InputError, listing
from ..._base.optional import optional
from ..cells import is_number, text
from ..table import Request, Table, check_size, reading_as
from .header import FIRST_LINES, find_header, headed, is_comment, skipped

Cells = dict[int, dict[int, Any]]
"""A sheet's filled cells, by row number and column."""


def read_workbook(path: Path, request: Request) -> dict[str, Table]:
    """The sheet that `part` names, or else each visible sheet of numbers."""
    with reading_as("an Excel workbook", "save it again as .xlsx or CSV"), warnings.catch_warnings():
        warnings.simplefilter(
            "ignore", UserWarning
        )  # openpyxl warns of styles and other things not read here.
        sheets = dict((_xls if path.suffix.lower() == ".xls" else _xlsx)(path, request.part))
    sheets = {title: cells for title, cells in sheets.items() if cells}
    prose = [title for title, cells in sheets.items() if not (request.sample_sheet or _has_numbers(cells))]
    if len(prose) == len(sheets):
        raise InputError("no sheet holds a table of numbers")
    tables = {}
    for title, cells in sheets.items():
        try:
            if title not in prose:
                tables[title] = _table(cells, request)
        except InputError as error:
            if not request.sample_sheet or len(sheets) == 1:
                choice = "; or choose another sheet with `part`" * (len(sheets) > 1)
                raise type(error)(f"sheet {title!r}: {error}{choice}") from error.__cause__
    notes = [f"Left out the sheets {listing(prose)}, which hold no table of numbers."] * bool(prose)
    return {title: table.noting(*notes) for title, table in tables.items()}


def _wanted(visible: dict[str, bool], part: str | None) -> list[str]:
    if part is not None:
        check_choice("`part`", part, visible)
        return [part]
    return [title for title, shown in visible.items() if shown]


def _xlsx(path: Path, part: str | None) -> Iterator[tuple[str, Cells]]:
    def load(results: bool) -> Any:
        return closing(optional("openpyxl", "files").load_workbook(path, read_only=True, data_only=results))

    def stored(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the table short.
        return (cell for row in sheet.iter_rows() for cell in row if hasattr(cell, "row"))

    with load(results=True) as book:
        for title in _wanted(
            {sheet.title: sheet.sheet_state == "visible" for sheet in book.worksheets}, part
        ):
            cells: Cells = {}
            blank = set()
            for cell in stored(book[title]):
                if _is_filled(cell.value):
                    cells.setdefault(cell.row, {})[cell.column] = cell.value
                elif cell.data_type == "n":
                    blank.add(cell.coordinate)
            if blank:
                with load(results=False) as formulas:
                    for cell in stored(formulas[title]):
                        if cell.data_type == "f" and cell.coordinate in blank:
                            raise InputError(
                                f"cell {cell.coordinate} of sheet {title!r} holds a formula that was never "
                                "calculated: open the workbook in Excel or LibreOffice, and save it"
                            )
            yield title, cells


def _xls(path: Path, part: str | None) -> Iterator[tuple[str, Cells]]:
    xlrd = optional("xlrd", "files")
    book = xlrd.open_workbook(path, ragged_rows=True, logfile=io.StringIO())
    meaning = {
        xlrd.XL_CELL_DATE: lambda value: xlrd.xldate_as_datetime(value, book.datemode),
        xlrd.XL_CELL_BOOLEAN: bool,
        xlrd.XL_CELL_ERROR: xlrd.error_text_from_code.get,
    }
    for title in _wanted({sheet.name: not sheet.visibility for sheet in book.sheets()}, part):
        cells: Cells = {}
        for number, row in enumerate(book.sheet_by_name(title).get_rows(), 1):
            for column, cell in enumerate(row):
                if _is_filled(cell.value):
                    value = meaning[cell.ctype](cell.value) if cell.ctype in meaning else cell.value
                    cells.setdefault(number, {})[column] = value
        yield title, cells


def _is_filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _has_numbers(cells: Cells) -> bool:
    rows = (row for row in cells.values() if any(is_number(text(cell)) for cell in row.values()))
    return len(list(islice(rows, 2))) == 2


def _table(cells: Cells, request: Request) -> Table:
    columns = sorted(set().union(*cells.values()))
    check_size(len(cells), len(columns))
    lines = {number: [text(cells[number].get(at)) for at in columns] for number in islice(cells, FIRST_LINES)}
    names, above = find_header(lines, request.header)
    rows = {number: [row.get(at) for at in columns] for number, row in cells.items() if number > above}
    for number, row in list(rows.items()):
        if str(row[0]).startswith("#") and is_comment([text(cell) for cell in row], len(columns)):
            del rows[number]
    body = pd.DataFrame(list(rows.values()), list(rows), range(len(columns)))
    while names and not names[-1]:
        names = names[:-1]
    longer = 0 < len(names) == len(columns) - 1 and bool(names[0]) and body.iloc[:, -1].notna().all()
    return Table(headed(body, names, longer), decimal=request.decimal, notes=skipped(lines, names, above))
