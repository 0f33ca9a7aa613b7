"""From files, as people save them, to one table per class."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import check_choice
from .._base.errors import InputError, listing
from .cells import NUMBER, framed, read_text, split, workbook
from .geo import GEO, parse_geo
from .grouping import annotated, class_labels, orientation
from .r import R_ENDINGS, r_sheet, r_tables
from .sheets import Options, Sheet, parse_sheet

EXCEL_ENDINGS = (".xlsx", ".xlsm")


def read_classes(
    *files: Any,
    class_column: str | None = None,
    samples: str | Path | None = None,
    classes: str | Sequence[str] | None = None,
    features_in: str | None = None,
    id_column: str | Sequence[str] | None = None,
    drop: str | Sequence[str] | None = None,
    part: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    label_case: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, pd.DataFrame]:
    """Read one table per class, or one table with the classes in it or in a sample sheet.

    An option is needed only where the file leaves a doubt, and the error then names it.

    Parameters
    ----------
    *files : paths, a list of them, or a dict from class name to path
        Delimited text (also gzipped), `.xlsx`, GEO DataSet SOFT or series matrix, `.rds` or `.RData`.
    class_column : str, optional
        The column, row or GEO sample attribute that holds the classes.
    samples : path, optional
        A sample sheet: a column of sample names, and one of classes.
    classes : list of str, optional
        The classes to keep, in this order.
    features_in : {"rows", "columns"}, optional
    id_column : str or list of str, optional
        The column that names the rows, or "" if none does. Several are joined with spaces.
    drop : str or list of str, optional
        Rows and columns to leave out, by name or by a pattern such as "AFFX-*".
    part : str, optional
        The sheet of a workbook, or the object in an R file, as in "study$expr".
    header : bool, optional
        Whether the first row holds names.
    decimal : {".", ","}, optional
    label_case : {"ignore", "keep"}, optional
        Whether labels that differ only in case or spacing are one class, or several.
    encoding : str
        Of text files.

    Returns
    -------
    dict
        From class name to a DataFrame of samples by features, to pass as `Y`. Missing values are NaN.
    """
    for name, value, choices in [
        ("features_in", features_in, ("rows", "columns")),
        ("decimal", decimal, (".", ",")),
        ("label_case", label_case, ("ignore", "keep")),
    ]:
        if value is not None:
            check_choice(name, value, choices)
    paths = _named_paths(files)
    alone = len(paths) == 1 and samples is None
    options = Options(class_column, _names(id_column), _names(drop) or [], decimal, alone)
    sheets = {}
    for name, path in paths.items():
        with _about(path):
            found = _sheets(path, options, part, header, encoding)
        for title, sheet in found.items():
            sheets[name if len(found) == 1 else title if len(paths) == 1 else f"{name} {title}"] = sheet
    # R's JGL takes samples by features, so that is how a list of matrices lies unless it shows otherwise.
    fallback = "columns" if all(path.suffix.lower() in R_ENDINGS for path in paths.values()) else None
    first = next(iter(sheets.values()))
    if len(sheets) > 1 and (samples is not None or class_column is not None):
        raise InputError(
            f"`class_column` and `samples` split one table, but there are several ({listing(sheets)}): "
            "give one file, and choose within it with `part`"
        )
    if samples is not None:
        with _about(path := Path(samples).expanduser()):
            excel = path.suffix.lower() in EXCEL_ENDINGS
            rows = next(iter(workbook(path).values()), []) if excel else split(read_text(path, encoding))
            first = annotated(first, framed(rows, header=True), features_in)
    if len(sheets) == 1 and first.annotations is not None:
        if features_in not in (None, first.features_in):
            raise InputError(
                f"the class labels show that the features are in {first.features_in}: omit `features_in`"
            )
        labels = class_labels(first.annotations, class_column, label_case)
        return _chosen(_split(_lying(first, first.features_in), labels, classes is not None), classes)
    if class_column is not None:
        raise InputError(
            f"`class_column` names {class_column!r}, but the columns are {listing(first.values.columns)}"
        )
    features_in = features_in or orientation(list(sheets.values()), fallback)
    return _chosen({name: _lying(sheet, features_in) for name, sheet in sheets.items()}, classes)


def _names(names: Any) -> list[str] | None:
    return None if names is None else [str(name) for name in np.atleast_1d(names)]


def _named_paths(files: Any) -> dict[str, Path]:
    if len(files) == 1 and isinstance(files[0], Mapping | list | tuple):
        files = files[0]
    if not files:
        raise InputError("give at least one file")
    if isinstance(files, Mapping):
        return {str(name): Path(file).expanduser() for name, file in files.items()}
    paths = [Path(file).expanduser() for file in files]
    for names in (
        [Path(path.name.removesuffix(".gz")).stem for path in paths],
        [p.parent.name for p in paths],
    ):
        if len(set(names)) == len(paths) and all(names):
            return dict(zip(names, paths))
    raise InputError(f"classes are named after their files, but {listing(paths)} repeat a name: rename one")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Name the file in any error about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path") from error


def _sheets(
    path: Path, options: Options, part: str | None, header: bool | None, encoding: str
) -> dict[str, Sheet]:
    ending = path.suffix.lower()
    if ending in R_ENDINGS:
        tables, vectors = r_tables(path, part)
        options = replace(options, alone=options.alone and len(tables) == 1)
        return {name: r_sheet(table, vectors, options) for name, table in tables.items()}
    if ending in EXCEL_ENDINGS:
        grids = workbook(path)
        if part is not None:
            check_choice("`part`", part, grids)
            grids = {part: grids[part]}
        # A sheet of notes is no class.
        grids = {
            title: rows
            for title, rows in grids.items()
            if sum(any(map(NUMBER.fullmatch, row)) for row in rows) > 1 or len(grids) == 1
        }
        if not grids:
            raise InputError("no sheet holds a table of numbers")
    elif part is not None:
        raise InputError("`part` chooses within a workbook or an R file, and this is neither")
    elif GEO.match(text := read_text(path, encoding)):
        return {"": parse_geo(text, options)}
    else:
        grids = {"": split(text)}
    options = replace(options, alone=options.alone and len(grids) == 1)
    return {title: parse_sheet(framed(rows, header), options) for title, rows in grids.items()}


def _lying(sheet: Sheet, features_in: str | None) -> pd.DataFrame:
    """Samples by features."""
    table = sheet.values.T if features_in == "rows" else sheet.values
    if table.columns.has_duplicates:
        raise InputError(
            f"the features {listing(table.columns[table.columns.duplicated()].unique())} recur: "
            "rename them, or leave them out with `drop`"
        )
    return table


def _split(table: pd.DataFrame, labels: list[str], some: bool) -> dict[str, pd.DataFrame]:
    of_sample = np.array(labels, object)
    if "" in labels and not some:
        raise InputError(
            f"the samples {listing(table.index[of_sample == ''])} have no class: "
            "give them one, or list the classes to keep in `classes`"
        )
    return {label: table[of_sample == label] for label in dict.fromkeys(labels) if label}


def _chosen(tables: dict[str, pd.DataFrame], classes: Any) -> dict[str, pd.DataFrame]:
    names = _names(classes) or list(tables)
    for name in names:
        check_choice("each of `classes`", name, tables)
    return {name: tables[name] for name in names}
