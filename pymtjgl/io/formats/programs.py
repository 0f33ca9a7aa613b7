"""The tables of featureCounts, MaxQuant and Qualtrics, known by their headers in any kind of file."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ..._base.errors import InputError, listing
from ..cells import fitting, is_word, text, texts, to_numbers
from ..table import Request, Table, matching

FEATURE_COUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]

MAXQUANT = {"Protein IDs", "Majority protein IDs"}
QUANTITIES = ["LFQ intensity", "Intensity", "iBAQ", "Reporter intensity corrected", "Reporter intensity"]
NOT_SAMPLES = re.compile(r"iBAQ peptides|Reporter intensity (count|not corrected) .*")
DOUBTFUL_PROTEINS = ["Reverse", "Potential contaminant", "Contaminant", "Only identified by site"]

RESPONSE = re.compile(r"R_\w+")
QUALTRICS_RECORDS = re.compile(
    r"(?i)(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration \(in seconds\)|Finished"
    r"|Response(Id|Set)|Recipient(LastName|FirstName|Email)|Name|EmailAddress|External(Data)?Reference"
    r"|Location(Latitude|Longitude|Accuracy)|DistributionChannel|UserLanguage|Q_\D.*"
    r"|.*_(TEXT|First Click|Last Click|Page Submit|Click Count)|.*_DO(_.*)?"
)
"""The columns that Qualtrics adds to the answers."""
NOT_RESPONSES = ["1", "2", "8", "9", "12", "17", "Survey Preview", "Survey Test", "Spam"]
"""The values of Status for previews, tests and spam."""


def as_its_program_means(table: Table, request: Request, part: str | None) -> Table:
    """The table with its program's own columns set apart; any other table is left as it is."""
    if not table.only_measurements and not request.sample_sheet and set(table.columns) >= MAXQUANT:
        return _maxquant(table, request, part)
    if part is not None:
        raise InputError("`part` chooses among several tables in a file, and this file has one")
    if table.only_measurements:
        return table
    if list(table.columns[: len(FEATURE_COUNTS)]) == FEATURE_COUNTS:
        samples = np.array(
            [not any(map(is_word, texts(column.head(20)))) for _, column in table.cells.items()]
        )
        samples[: len(FEATURE_COUNTS)] = False
        return table.of_features(samples, "Geneid", "it is a featureCounts table")
    if list(table.columns[:1]) == ["V1"] and text(table.cells.iat[0, 0]) == "ResponseID":
        # Qualtrics's legacy export numbers its own columns, and names them in the next row.
        names = np.where(table.columns.str.fullmatch(r"V\d+"), texts(table.cells.iloc[0]), table.columns)
        table = replace(table, cells=table.cells.set_axis(names, axis=1))
    for at in np.flatnonzero(table.columns.isin(["ResponseId", "ResponseID"])):
        if "Status" in table.columns and fitting(RESPONSE, ids := texts(table.cells.iloc[:, at])).any():
            return _qualtrics(table, request, ids)
    return table


def _maxquant(table: Table, request: Request, part: str | None) -> Table:
    """The columns that the sample sheet names in full, or else those of one quantity."""
    quantity = np.array([_quantity(name) for name in table.columns], object)
    present = [name for name in QUANTITIES if name in quantity]
    samples, prefix = table.columns.isin(request.listed), ""
    if part is not None or not samples.any():
        if part not in present and (part is not None or len(present) != 1):
            raise InputError(
                f"MaxQuant gives the quantities {listing(present)}: set `part` to one, or name its columns "
                "in full in a sample sheet in `samples`"
            )
        prefix = part or present[0]
        samples = quantity == prefix
    table = table.of_features(samples, "Protein IDs", "it is a MaxQuant table")
    for flag in table.about_rows.columns.intersection(DOUBTFUL_PROTEINS):
        marked = (texts(table.about_rows[flag]) == "+") & ~matching(table.row_names, request.as_data)
        table = table.leaving_out(marked, f"MaxQuant marks them as {flag!r}")
    values = to_numbers(table.cells, table.decimal, table.locate)
    names = [name if name in request.listed else name.removeprefix(prefix).strip() for name in table.columns]
    table = replace(
        table, cells=pd.DataFrame(np.where(values == 0, np.nan, values), table.cells.index, names)
    )
    if zeros := (values == 0).sum():
        table = table.noting(f"Read {zeros:,} zeros as missing, since MaxQuant writes 0 for no measurement.")
    return table


def _quantity(column: str) -> str:
    fits = [
        name for name in QUANTITIES if column.startswith(f"{name} ") and not NOT_SAMPLES.fullmatch(column)
    ]
    return fits[0] if fits else ""


def _qualtrics(table: Table, request: Request, ids: pd.Index) -> Table:
    """One or two rows below the header hold the questions and their codes."""
    labels = (np.arange(len(ids)) < 2) & ~fitting(RESPONSE, ids)
    if labels[0]:
        table = replace(table, about_columns=pd.DataFrame({"question": texts(table.cells.iloc[0])}))
    table = replace(table, rows=ids).take_rows(~labels)
    tests = texts(table.cells["Status"]).isin(NOT_RESPONSES) & ~matching(table.row_names, request.as_data)
    table = table.leaving_out(tests, "Qualtrics marks them as previews, tests or spam")
    records = fitting(QUALTRICS_RECORDS, table.columns) & ~matching(table.columns, request.as_data)
    records |= table.cells.isna().all().to_numpy()
    records &= ~table.columns.isin(request.named)
    table = table.noting(f"Left out {listing(table.columns[records])}, which hold no answers.")
    return table.take_columns(~records).lying("columns", "it is a Qualtrics export")
