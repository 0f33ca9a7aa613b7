"""The Gene Expression Omnibus's DataSet SOFT and series matrix files."""

import re
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from .._base.errors import InputError
from .cells import framed, split
from .sheets import Options, Sheet, parse_sheet

GEO = re.compile(r"\s*(\^(DATABASE|DATASET|SERIES|PLATFORM|SAMPLE)\b|\"?!(Series|Sample)_)")
"""How these files begin."""


def parse_geo(text: str, options: Options) -> Sheet:
    """The table of probes by samples, and what the file says about each sample."""
    marks = list(re.finditer(r"(?m)^!(dataset|series_matrix)_table_(begin|end).*", text))
    if len(marks) != 2:
        raise InputError(
            "it holds no complete table: use a whole GEO DataSet (GDS….soft.gz) or series matrix "
            "(GSE…_series_matrix.txt.gz) file"
        )
    head, table = text[: marks[0].start()], text[marks[0].end() : marks[1].start()]
    cells = framed(split("\n" * head.count("\n") + table, "\t"), header=True)
    samples = [name for name in cells.columns if re.fullmatch(r"GSM\d+", name)]
    ids = options.id_column or ["ID_REF"]
    cells = cells.loc[:, cells.columns.isin([*ids, *samples])]
    values = parse_sheet(cells, replace(options, id_column=ids, decimal=".", alone=False)).values
    described = _subsets(head) if marks[0][1] == "dataset" else _characteristics(head, samples)
    return Sheet(values, "rows", pd.DataFrame(described, values.columns, dtype=object).fillna(""))


def _subsets(head: str) -> dict[str, dict[str, str]]:
    described: dict[str, dict[str, str]] = defaultdict(dict)
    for block in head.split("\n^SUBSET")[1:]:
        fields = defaultdict(str, re.findall(r"(?m)^!subset_(\w+) *= *(.*?)\s*$", block))
        described[fields["type"]] |= dict.fromkeys(
            re.findall(r"GSM\d+", fields["sample_id"]), fields["description"]
        )
    return described


def _characteristics(head: str, samples: list[str]) -> dict[str, dict[str, str]]:
    described: dict[str, dict[str, str]] = defaultdict(dict)
    lines = "\n".join(re.findall(r"(?m)^!Sample_(?:characteristics|source_name|title|geo_accession).*", head))
    rows = split(lines, "\t")
    order = next((row[1:] for row in rows if row[0] == "!Sample_geo_accession"), samples)
    for key, *row in rows:
        field = key.removeprefix("!Sample_")
        for sample, cell in zip(order, row):
            # Each cell names its own characteristic, and one line can mix several.
            named = field.startswith("characteristics") and ":" in cell
            name, value = cell.split(":", 1) if named else (field, cell)
            if cell:
                described[name.strip()][sample] = value.strip()
    return described
