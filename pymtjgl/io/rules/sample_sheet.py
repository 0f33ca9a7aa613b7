"""Which samples of a table a sample sheet describes."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.errors import InputError, listing
from ..cells import texts
from ..table import Table, beside
from .direction import OTHER


class Match(NamedTuple):
    """A column of a sample sheet, set against the names on one side of the table."""

    found: int
    exact: bool
    features_in: str
    title: str
    column: int
    keys: pd.Index
    names: pd.Index


def described(table: Table, sheets: dict[str, Table], features_in: str | None) -> tuple[Table, pd.DataFrame]:
    """The table's samples that the sheet lists, and the sheet's row for each."""
    fixed = table.features_in if table.by_format else features_in
    sides = {"rows": table.columns, "columns": table.row_names}
    sides = {fixed: sides[fixed]} if fixed else sides
    matches = [
        match
        for way, names in sides.items()
        for match in _matches(way, names, sheets, numbers_only=way == "columns" and table.rows is None)
    ]
    if not matches:
        return _by_position(table, sheets, sides)
    best = max(matches, key=lambda match: (match.found, match.exact))
    rivals = [match for match in matches if (match.found, match.exact) == (best.found, best.exact)]
    if len({match.features_in for match in rivals}) > 1:
        raise InputError("its names fit both the table's rows and its columns: set `features_in`")
    if len(titles := dict.fromkeys(match.title for match in rivals)) > 1:
        raise InputError(f"{listing(titles)} all name the samples: choose one with `samples_part`")
    keys, names, shown, cells = best.keys, best.names, sides[best.features_in], sheets[best.title].cells
    listed = names.isin(keys)
    if len(repeated := keys[keys.duplicated() & keys.isin(names)]):
        raise InputError(f"the sample sheet repeats {listing(repeated)}: keep one row for each sample")
    if (header := cells.columns[best.column]) in shown[~listed]:
        raise InputError(f"its first row holds the sample {header!r}: add a header, such as sample,class")
    if not listed.all():
        # Names that are left over on both sides are likely to be the same samples, spelled in two ways.
        if len(spare := texts(cells.iloc[:, best.column])[~keys.isin(names) & (keys != "")]):
            raise InputError(
                f"the sample sheet lacks {listing(shown[~listed])}, and the table lacks {listing(spare)}: "
                "correct the names, or leave out the former with `drop`"
            )
        table = table.noting(f"Left out {listing(shown[~listed])}, which the sample sheet does not list.")
    if not best.exact:
        table = table.noting("Matched the samples' names without folders, file endings, case or punctuation.")
    table = table.take_columns(listed) if best.features_in == "rows" else table.take_rows(listed)
    sheet = sheets[best.title].columns_apart(np.arange(cells.shape[1]) != best.column).about_rows
    about = sheet[~keys.duplicated()].set_axis(keys.unique()).loc[names[listed]]
    evidence = f"the sample sheet names the {OTHER[best.features_in]}"
    return table.lying(best.features_in, evidence, certain=True), beside(about)


def _matches(features_in: str, names: pd.Index, sheets: dict[str, Table], numbers_only: bool) -> list[Match]:
    matches, simple = [], _simplified(names)
    for title, sheet in sheets.items():
        for at in range(len(sheet.columns)):
            keys = texts(sheet.cells.iloc[:, at])
            # A column of ages or batches can share a few values with names that are numbers.
            if 2 * keys[keys != ""].nunique() <= (keys != "").sum() and not names.isin(keys).all():
                continue
            for exact, (ours, theirs) in {True: (names, keys), False: (simple, _simplified(keys))}.items():
                found = ours.isin(theirs[theirs != ""]).sum()
                if found > 1 and (exact or ours.is_unique) and (found == len(ours) or not numbers_only):
                    matches.append(Match(found, exact, features_in, title, at, theirs, ours))
    return matches


def _simplified(names: pd.Index) -> pd.Index:
    """Without what aligners and R's make.names add to a sample's name, or change in it."""
    added = re.compile(r"^.*[/\\]|^x(?=\d)|([._]?(aligned|sorted(bycoord)?|out))*\.([bs]am|cel)(\.gz)?$")
    return texts(re.sub(r"[\W_]", ".", added.sub("", name.lower())) for name in names)


def _by_position(
    table: Table, sheets: dict[str, Table], sides: dict[str, pd.Index]
) -> tuple[Table, pd.DataFrame]:
    """A CLS file and R's vectors have no names, and list the samples in order."""
    ordered = [sheet.about_rows for sheet in sheets.values() if sheet.columns.empty]
    fits = [(way, about) for about in ordered for way, names in sides.items() if len(names) == len(about)]
    if len(fits) > 1:
        raise InputError("its labels fit both the table's rows and its columns: set `features_in`")
    if fits:
        way, about = fits[0]
        return table.lying(
            way, f"the sample sheet has a label for each of the {OTHER[way]}", certain=True
        ), beside(about)
    offered = " or ".join(
        f"the {len(names):,} {OTHER[way]} ({listing(names, 2)})" for way, names in sides.items()
    )
    if ordered:
        raise InputError(f"its {len(ordered[0]):,} labels do not fit {offered}: give one for each sample")
    raise InputError(f"none of its columns names {offered}: add a column of the samples' names")
