"""The GCT tables and CLS labels of GSEA and GenePattern."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from ..._base.errors import InputError, listing
from ..table import Request, Table, check_size
from .frames import frame_table
from .text import lines_of, opened, read_delimited

GCT_START = re.compile(r"#1\.[23]\s*\n\s*\d+\s+\d+")
CLS_START = re.compile(r"\d+[ \t]+\d+[ \t]+1\s*\n#|#numeric\s")


def read_gct(path: Path, request: Request) -> Table:
    """Its second line counts the features and samples and, from version 1.3, the annotations of each."""
    with opened(path, request.encoding) as file:
        filled = ((number, line) for number, line in enumerate(lines_of(file), 1) if line.strip())
        _, (skip, line) = islice(filled, 2)
    sizes = [int(size) for size in re.findall(r"\d+", line)]
    features, samples, of_features, of_samples = sizes[:4] if len(sizes) > 3 else [*sizes[:2], 1, 0]
    check_size(features, samples)
    table = read_delimited(path, replace(request, separator="\t", header=True, sample_sheet=False), skip)
    rows, columns = table.cells.shape
    if (found := (rows - of_samples, columns - 1 - of_features)) != (features, samples):
        raise InputError(
            f"line {skip} promises {features:,} features and {samples:,} samples, but there are "
            f"{found[0]:,} and {found[1]:,}: fetch it again, or correct that line"
        )
    table = table.of_features(np.arange(columns) > of_features, table.columns[0], "it is a GCT file")
    table = table.rows_apart(np.arange(rows) < of_samples)
    return frame_table(table.about_columns.set_axis(table.columns)) if request.sample_sheet else table


def read_cls(path: Path, request: Request) -> Table:
    """One label for each sample, in the order of the table's samples."""
    with opened(path, request.encoding) as file:
        counts, names, *rest = [line.strip() for line in lines_of(file) if line.strip()] + [""]
    if not request.sample_sheet:
        raise InputError("a CLS file holds only the classes: give it in `samples`, beside the table")
    if counts.startswith("#"):
        raise InputError("it holds a continuous phenotype, not classes: give a categorical CLS file")
    classes, labels = names.lstrip("#").split(), " ".join(rest).split()
    seen = list(dict.fromkeys(labels))
    if [len(labels), len(classes)] != [int(count) for count in counts.split()[:2]] or len(seen) > len(
        classes
    ):
        raise InputError(
            f"its first line, {counts!r}, does not count its {len(labels)} labels and {len(classes)} classes"
        )
    if not set(seen) <= set(classes):
        codes = [str(code) for code in range(len(classes))]
        # GSEA gives the names to the labels in order of appearance, and GenePattern by their numbers.
        if set(seen) <= set(codes) and seen != codes[: len(seen)]:
            raise InputError(
                f"its labels appear in the order {listing(seen)}, so programs differ on which is "
                f"{classes[0]!r}: write the classes' names in place of the numbers"
            )
        labels = [classes[seen.index(label)] for label in labels]
    return Table(pd.DataFrame(index=range(len(labels))), about_rows=pd.DataFrame({"class": labels}))
