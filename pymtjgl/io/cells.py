"""From a text file or a workbook to a header and a grid of text."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import median_high

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.optional import optional
from ..inputs.tables import default_features

Rows = list[list[str]]

NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?")
WHOLE = re.compile(r"\d+(\.0)?")


def read_text(path: Path, encoding: str) -> str:
    """A file's text; one named `.gz` is unpacked."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding) as file:
            return file.read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"it is not {encoding} text: save it as CSV UTF-8 or .xlsx, or set `encoding` (cp1252, utf-16)"
        ) from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"it is not a complete gzip file ({error}): fetch it again") from error


def _tidy(row: Iterable[str]) -> list[str]:
    return list(map(partial(unicodedata.normalize, "NFC"), map(str.strip, row)))


def split(text: str, separator: str | None = None) -> Rows:
    """The cells of each line, at the separator that uncovers the most numbers."""

    def cells(text: str, separator: str) -> Rows:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            return list(map(_tidy, reader))
        except csv.Error as error:
            raise InputError(
                f"line {reader.line_num} cannot be split ({error}): look for a stray quote"
            ) from error

    if separator is None:
        lines = [line for line in text.split("\n", 1000)[:1000] if line.strip() and line[0] != "#"]
        sample = [line[:2000] for line in lines[-50:]] or [""]
        tried = {mark: [row for line in sample for row in cells(line, mark)] or [[]] for mark in "\t;,|"}
        numbers = {
            mark: sum(bool(NUMBER.fullmatch(cell)) for row in rows for cell in row)
            for mark, rows in tried.items()
            if median_high(map(len, rows)) > 1
        }
        separator = max(numbers, key=numbers.__getitem__, default=" ")
    return cells(text, separator)


def workbook(path: Path) -> dict[str, Rows]:
    """The cells of each visible sheet that has any."""
    try:
        book = optional("openpyxl", "files").load_workbook(
            io.BytesIO(path.read_bytes()), True, data_only=True
        )
    except (zipfile.BadZipFile, KeyError) as error:
        raise InputError("it is not an Excel workbook: save it again as .xlsx or CSV") from error
    sheets = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the table short.
        rows = [_tidy("" if cell is None else str(cell) for cell in row) for row in sheet.values]
        width = max(map(len, rows), default=0)
        if sheet.sheet_state == "visible" and any(map(any, rows)):
            sheets[sheet.title] = [row + [""] * (width - len(row)) for row in rows]
    return sheets


def framed(rows: Rows, header: bool | None = None) -> pd.DataFrame:
    """The table among the rows, without titles, comments, notes or blanks, indexed by line number."""
    lines = {number: row for number, row in enumerate(rows, 1) if any(row)}
    filled = {number: len(row) - row.count("") for number, row in lines.items()}
    plain = [number for number, row in lines.items() if not row[0].startswith("#")] or list(lines)
    if not plain:
        raise InputError("it is empty")
    usual = median_high(filled[number] for number in plain)
    start = next(number for number in plain if filled[number] >= max(usual - 1 - usual // 4, min(usual, 2)))
    if (
        start - 1 in lines
        and start - 1 not in plain
        and filled[start - 1] == usual
        and _has_number(lines[start])
    ):
        start -= 1
        lines[start] = [lines[start][0].lstrip("# "), *lines[start][1:]]

    def is_note(number: int) -> bool:
        numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in lines[number])
        return 2 * numbers < usual - 1

    body = [
        number
        for number in lines
        if number > start and not (lines[number][0].startswith("#") and is_note(number))
    ]
    while body and filled[body[-1]] == 1 < usual - 1 and not _has_number(lines[body[-1]]):
        body.pop()
    if not body:
        raise InputError("it has no rows of data")
    names = lines[start]
    if not (_is_header(names, [lines[number] for number in body[:20]]) if header is None else header):
        names, body = list(default_features(len(names))), [start, *body]
    elif all(len(lines[number]) > len(names) for number in body) and any(lines[n][len(names)] for n in body):
        names = ["", *names]  # R's write.table leaves out the header of the row names.
    for number in body:
        if any(lines[number][len(names) :]):
            raise InputError(f"line {number} has more cells than the header on line {start}: correct either")
    grid = np.array([(lines[number] + [""] * len(names))[: len(names)] for number in body], object)
    used = (grid != "").any(0) | (np.array(names) != "")
    return pd.DataFrame(grid[:, used], body, np.array(names, object)[used], dtype=object)


def has_fraction(cells: list[str]) -> bool:
    """Whether some cell is a number that can be no count or ID."""
    return any(NUMBER.fullmatch(cell) and not WHOLE.fullmatch(cell) for cell in cells)


def _has_number(row: list[str]) -> bool:
    return any(map(NUMBER.fullmatch, row))


def _is_header(first: list[str], rest: Rows) -> bool:
    if not first[0] or not all(NUMBER.fullmatch(cell) for cell in first[1:] or first if cell):
        return True
    if not has_fraction(first) and (any(map(has_fraction, rest)) or not NUMBER.fullmatch(first[0])):
        return True
    if any(cell.startswith("-") for cell in first):
        return False
    raise InputError("its first row holds numbers, which may be names or data: set `header` to say which")
