"""The Gene Expression Omnibus's DataSet SOFT and series matrix files."""

import csv
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..._base.errors import InputError
from ..cells import fitting, texts
from ..table import Request, Table, numbered
from .frames import frame_table
from .text import lines_of, opened, read_delimited

GEO_START = re.compile(r"\^(DATABASE|DATASET|SERIES|PLATFORM|SAMPLE)\b|\"?!(Series|Sample)_")
TABLE_BEGIN = re.compile(r"!(dataset|series_matrix)_table_begin")
ACCESSION = re.compile(r"GSM\d+")

Described = dict[str, dict[str, str]]
"""For each attribute, each sample's value."""


def read_geo(path: Path, request: Request) -> Table:
    """The table of probes by samples, and what the file says about each sample."""
    head = []
    with opened(path, request.encoding) as file:
        lines = lines_of(file)
        for line in lines:
            head.append(line)
            if begin := TABLE_BEGIN.match(line):
                break
        else:
            raise InputError(
                "it holds no complete table: use a whole GEO DataSet (GDS….soft.gz) or series matrix "
                "(GSE…_series_matrix.txt.gz) file"
            )
        filled = filter(str.strip, lines)
        header, first_row = next(filled, ""), next(filled, "")
    kind, end = begin[1], f"!{begin[1]}_table_end"
    samples = ACCESSION.findall(header)
    described = _subsets("".join(head)) if kind == "dataset" else _characteristics(head, samples)
    if request.sample_sheet:
        return frame_table(pd.DataFrame(described, dtype=object).rename_axis("sample"))
    if header.startswith(end) or first_row.startswith(end):
        raise InputError(
            "it describes the samples but holds no measurements, as is usual for sequencing: read the "
            "series' supplementary table, and give this file in `samples`"
        )
    table = read_delimited(path, replace(request, separator="\t", header=True, decimal="."), len(head), end)
    table = table.of_features(fitting(ACCESSION, table.columns), table.columns[0], "it is a GEO file")
    return replace(table, about_columns=pd.DataFrame(described, table.columns, dtype=object))


def _subsets(head: str) -> Described:
    described: Described = defaultdict(dict)
    for block in head.split("\n^SUBSET")[1:]:
        fields = defaultdict(str, re.findall(r"(?m)^!subset_(\w+) *= *(.*?)\s*$", block))
        for sample in ACCESSION.findall(fields["sample_id"]):
            _record(described, fields["type"], sample, fields["description"])
    return described


def _characteristics(head: list[str], samples: list[str]) -> Described:
    described: Described = defaultdict(dict)
    first = next((at for at, line in enumerate(head) if line.lstrip('"').startswith("!Sample_")), len(head))
    rows = [list(texts(row)) for row in csv.reader(head[first:], delimiter="\t") if row]
    order = next((row[1:] for row in rows if row[0] == "!Sample_geo_accession"), samples)
    for key, *row in rows:
        field = key.removeprefix("!Sample_")
        if not field.startswith(("characteristics", "source_name", "title")):
            continue
        # Each cell names its own characteristic, and one line can mix several. A line with no names is one.
        unnamed = numbered([*described, field])[-1]
        for sample, cell in zip(order, row):
            named = field.startswith("characteristics") and ":" in cell
            name, value = cell.split(":", 1) if named else (unnamed, cell)
            if cell:
                _record(described, name.strip(), sample, value.strip())
    return described


def _record(described: Described, name: str, sample: str, value: str) -> None:
    """Keep a sample's second value of an attribute as another attribute."""
    taken = [other for other, values in described.items() if sample in values]
    described[numbered([*taken, name])[-1] if name in taken else name][sample] = value
