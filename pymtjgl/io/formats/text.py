"""Delimited text, through pandas."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from ..._base.errors import InputError, TooLargeError
from ..cells import NO_LABEL, is_number, text
from ..names import CLASS_HEADER, is_id_header
from ..table import MOST_CELLS, Request, Table, check_size
from .dialect import SEPARATORS, find_decimal, find_separator
from .header import FIRST_LINES, Lines, find_header, headed, is_comment, skipped

PACKED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

CHUNK = 2**20
"""Characters that are handled at a time."""
LONGEST_LINE = 2**26
"""Characters: room for three million numbers at full precision."""
MOST_CHARACTERS = 25 * MOST_CELLS
"""No number takes more than 25."""
MOST_LINES_ABOVE = 10**5
"""The table must start within this many lines."""


@contextmanager
def opened(path: Path, encoding: str) -> Iterator[TextIO]:
    """A file's text, unpacked as its ending says."""
    try:
        codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
        with PACKED.get(path.suffix.lower(), open)(path, "rt", encoding=codec) as file:
            yield file
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"it is not {encoding} text: save it as CSV UTF-8 or .xlsx, or set `encoding` (cp1252, utf-16)"
        ) from error
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"it is not a complete {path.suffix} file ({error}): fetch it again") from error


def lines_of(file: TextIO) -> Iterator[str]:
    """The lines, without ever holding an endless one."""
    while line := _rest_of_line(file):
        yield line


def _rest_of_line(file: TextIO) -> str:
    if len(line := file.readline(LONGEST_LINE)) == LONGEST_LINE:
        raise TooLargeError(f"it has a line of over {LONGEST_LINE:,} characters, which is the limit")
    return line


def read_delimited(path: Path, request: Request, skip: int = 0, end: str | None = None) -> Table:
    """The table that starts after `skip` lines, and runs to the line `end` or the end of the file."""
    with opened(path, request.encoding) as file:
        head = _head(islice(lines_of(file), skip, skip + MOST_LINES_ABOVE), end)
    # R's write.table writes a quote within a name as \".
    dialect: dict[str, Any] = {"escapechar": "\\" if any('\\"' in line for line in head) else None}
    dialect |= {"skipinitialspace": True, "delimiter": request.separator or find_separator(head, dialect)}
    lines = _split(head, dialect, skip)
    names, above = find_header(lines, request.header)
    width = len(names) or max(map(len, lines.values()))
    rows = [row for number, row in lines.items() if number > above and not is_comment(row, width)]
    if not rows:
        raise InputError("it has no rows of data")
    # The spare column takes a separator at the end of a line.
    columns = max(width, *map(len, rows)) + 1
    _check_extent(path, request, above, columns - 1, end, dialect["delimiter"])
    decimal = request.decimal or find_decimal(rows, dialect["delimiter"])

    @contextmanager
    def body() -> Iterator[_Body]:
        with opened(path, request.encoding) as file:
            yield _Body(file, above, end, width, dialect)

    def locate(position: int) -> str:
        with body() as file:
            reader = csv.reader(
                (line for part in iter(file.read, "") for line in io.StringIO(part)), **dialect
            )
            records = (reader.line_num for row in reader if len(row) > 1 or "".join(row).strip())
            return f"line {above + next(islice(records, position, None), reader.line_num)}"

    with body() as lines_below, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # The rules look into columns of mixed cells.
        try:
            cells = pd.read_csv(
                lines_below,
                header=None,
                names=range(columns),
                converters=dict.fromkeys(_name_columns(names, rows, columns, request), _name),
                keep_default_na=False,
                na_values=[*NO_LABEL, *map(str.upper, NO_LABEL), "NaN"],
                decimal=decimal or ".",
                **dialect,
            )
        except pd.errors.ParserError as error:
            if long := re.search(r"fields in line (\d+)", str(error)):
                raise _too_long(f"line {above + int(long[1])}", above) from error
            raise InputError(f"it cannot be split into cells ({error}): look for a stray quote") from error
    longer = bool(names) and all(len(row) > width for row in rows if sum(map(bool, row)) > 1)
    if len(beyond := cells.index[cells.iloc[:, width + longer :].notna().any(axis=1)]):
        raise _too_long(locate(beyond[0]), above)
    return Table(
        headed(cells, names, longer), decimal=decimal, locate=locate, notes=skipped(lines, names, above)
    )


def _too_long(line: str, header: int) -> InputError:
    return InputError(
        f"{line} has more cells than the header on line {header}: correct either, or set `separator`"
    )


def _name(cell: str) -> str | None:
    # Names are trimmed later. Until then, the space keeps pandas from taking the gene "nan" as missing.
    return f"{cell} " if cell.strip() else None


def _name_columns(names: list[str], rows: list[list[str]], columns: int, request: Request) -> set[int]:
    """The columns to keep as they are typed, so that 007 keeps its zeros and NA can be a name."""
    if request.sample_sheet:
        return set(range(columns))
    shift, named = bool(names) and len(rows[0]) > len(names), request.named
    found = {min(next(at for at, cell in enumerate(row) if cell) for row in rows)}
    for at, name in enumerate(names):
        if name in named or is_id_header(name) or CLASS_HEADER.fullmatch(name):
            found |= {at, at + shift}
    return found


def _head(lines: Iterator[str], end: str | None) -> list[str]:
    """The first lines, which show the layout; fewer if they are long."""
    head, count, size = [], 0, 0
    for line in lines:
        if count == FIRST_LINES or size > CHUNK and count > 10 or end and line.startswith(end):
            break
        head.append(line)
        if len(line) > CHUNK:
            check_size(1, max(map(line.count, SEPARATORS)))
        count, size = count + bool(line.strip(SEPARATORS + "\n") and line[0] != "#"), size + len(line)
        if size > 4 * LONGEST_LINE:
            break
    return head


def _split(head: list[str], dialect: dict[str, Any], skip: int) -> Lines:
    # A lone quote in a comment would swallow the lines below it.
    reader = csv.reader((line.replace('"', "") if line[0] == "#" else line for line in head), **dialect)
    try:
        lines = [(skip + reader.line_num, [text(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(
            f"line {skip + reader.line_num} cannot be split ({error}): look for a stray quote"
        ) from error
    return {number: row for number, row in lines if any(row)}


def _check_extent(
    path: Path, request: Request, above: int, width: int, end: str | None, separator: str
) -> None:
    """Count the cells before any is parsed, so that a table past the limit is refused early."""
    rows, characters, complete, last = 0, 0, end is None, ""
    with opened(path, request.encoding) as file:
        while chunk := file.read(CHUNK):
            chunk += _rest_of_line(file)
            if "\0" in chunk:
                raise InputError("it holds NUL characters: set `encoding` (utf-16), or save it again")
            rows += sum(map(bool, chunk.strip("\n").split("\n")))
            characters += len(chunk)
            check_size(max(rows - above, 0), width)
            if characters > MOST_CHARACTERS:
                raise TooLargeError(f"it holds over {MOST_CHARACTERS:,} characters, which is the limit")
            complete = complete or str(end) in chunk
            last = chunk.rpartition("\n")[2]
    # A last line that has neither its end nor its cells would otherwise be read as missing values.
    cells = last.split(separator)
    if not complete or 1 < len(cells) < width - 1 and is_number(cells[-1]) and cells[0][:1] != "#":
        raise InputError("it holds no complete table, as it was cut short: fetch it again")


class _Body(io.TextIOBase):
    """The text below the header, with its comments blanked so that the lines keep their numbers."""

    def __init__(
        self, file: TextIO, above: int, end: str | None, width: int, dialect: dict[str, Any]
    ) -> None:
        self.file, self.end, self.width, self.dialect = file, end, width, dialect
        self.ended = False
        for _ in range(above):
            file.readline()

    def read(self, size: int | None = -1) -> str:
        chunk = "" if self.ended else self.file.read(CHUNK) + self.file.readline()
        if self.end:
            chunk, found, _ = chunk.partition(self.end)
            self.ended = self.ended or bool(found)
        return re.sub(r"(?m)^#.*", self._without_comment, chunk) if "#" in chunk else chunk

    def _without_comment(self, line: re.Match[str]) -> str:
        return "" if is_comment(next(csv.reader([line[0]], **self.dialect)), self.width) else line[0]
