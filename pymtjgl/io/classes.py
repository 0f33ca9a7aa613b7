"""From files, as people save them, to one table per class."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import check_choice, checked_flag
from .._base.errors import InputError, TooLargeError, listing
from ..inputs.annotated import Annotated
from .cells import texts
from .formats import read_tables
from .formats.text import PACKED
from .rules.direction import direction
from .rules.grouping import one_class_each, split_into_classes
from .rules.margins import set_apart
from .rules.measurements import measurements
from .rules.sample_sheet import described
from .table import Request, Table, numbered

Names = str | Sequence[str] | None


def read_classes(
    *files: Any,
    class_column: str | None = None,
    samples: Any = None,
    classes: Names = None,
    features_in: str | None = None,
    id_column: Names = None,
    annotations: Names = None,
    drop: Names = None,
    as_data: Names = None,
    part: str | None = None,
    samples_part: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    label_case: str | None = None,
    encoding: str = "utf-8",
) -> Annotated:
    """Read one table per class, or one table with the classes in it or in a sample sheet.

    An option is needed only where the file leaves a doubt, and the error then names it.

    Parameters
    ----------
    *files : paths, DataFrames or AnnData objects, a list of them, or a dict from class name to one
        Delimited text (also as `.gz`, `.bz2` or `.xz`), GEO, GCT, Excel, SPSS, Parquet, `.h5ad` or R files.
    class_column : str, optional
        The column, row or sample attribute that holds the classes, or "" if all samples are one class.
    samples : path or DataFrame, optional
        A sample sheet: a column of sample names, and one of classes. Only the samples in it are read.
    classes : list of str, optional
        The classes to keep, in this order.
    features_in : {"rows", "columns"}, optional
    id_column : str or list of str, optional
        The column that names the rows, or "" if none does. Several are joined with spaces.
    annotations : str or list of str, optional
        Columns or rows, of the table or the sample sheet, that describe the samples and are not fitted.
    drop : str or list of str, optional
        Rows and columns to leave out, by name or by a pattern such as "AFFX-*".
    as_data : str or list of str, optional
        Rows and columns that are data though they look otherwise, as "age" does, by name or pattern.
    part : str, optional
        The sheet of a workbook, the object or assay in an R file (as in "study$expr"), the layer of an
        AnnData, or MaxQuant's quantity.
    samples_part : str, optional
        The sheet or object that is the sample sheet, if several in its file name the samples.
    header : bool, optional
        Whether the first row holds names.
    separator : str, optional
        The character between the cells of a text file, or "tab".
    decimal : {".", ","}, optional
    label_case : {"ignore", "keep"}, optional
        Whether labels that differ only in case or spacing are one class, or several.
    encoding : str
        Of text files, and of the text in R files that declare none.

    Returns
    -------
    Annotated
        A dict from class name to a DataFrame of samples by features, to pass as `Y`. Missing values are
        NaN. Its `annotations` and `feature_annotations` hold what else is known of the samples and the
        features, and its `notes` say what was left out and how the direction was found.
    """
    separator = "\t" if separator in ("tab", "\\t") else separator
    for name, value, choices in [
        ("features_in", features_in, ("rows", "columns")),
        ("separator", separator, tuple("\t,;| :")),
        ("decimal", decimal, (".", ",")),
        ("label_case", label_case, ("ignore", "keep")),
    ]:
        if value is not None:
            check_choice(name, value, choices)
    if samples is None and samples_part is not None:
        raise InputError("`samples_part` chooses within the file in `samples`, and none is given")
    request = Request(
        class_column=class_column,
        id_column=None if id_column is None else _names(id_column),
        annotations=_names(annotations),
        drop=_names(drop),
        as_data=_names(as_data),
        part=part,
        header=None if header is None else checked_flag("header", header),
        separator=separator,
        decimal=decimal,
        encoding=encoding,
    )
    sources, sheets = _named_sources(files), {}
    if samples is not None:
        with _about(samples := _source(samples)):
            sheets = _sample_sheets(samples, samples_part, encoding)
        cells = (cell for sheet in sheets.values() for cell in texts(sheet.cells.to_numpy(object).ravel()))
        request = replace(request, listed=frozenset(cells) - {""})
    tables, origins = _tables(sources, request, samples is not None)
    about = dict.fromkeys(tables)
    for name, table in tables.items():
        if samples is not None:
            with _about(samples):
                tables[name], about[name] = described(table, sheets, features_in)
    features_in, evidence = direction(list(tables.values()), request, features_in)
    found = {}
    for name, table in tables.items():
        with _about(origins[name]):
            found[name] = measurements(table, features_in, request, about[name])
    note = f"The features are in {features_in}, because {evidence}."
    if len(found) > 1:
        return one_class_each(found, request, _names(classes), note)
    return split_into_classes(*found.popitem(), request, _names(classes), label_case, note)


def _names(names: Any) -> tuple[str, ...]:
    return () if names is None else tuple(texts(np.atleast_1d(np.array(names, object))))


def _source(given: Any) -> Any:
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    if isinstance(given, pd.DataFrame) or hasattr(given, "obs_names"):
        return given
    raise InputError(f"give a path, a DataFrame or an AnnData, not a {type(given).__name__}")


def _named_sources(files: Any) -> dict[str, Any]:
    if len(files) == 1 and isinstance(files[0], Mapping | list | tuple):
        files = files[0]
    if not files:
        raise InputError("give at least one file")
    if isinstance(files, Mapping):
        return {str(name): _source(file) for name, file in files.items()}
    sources = [_source(file) for file in files]
    paths = [source if isinstance(source, Path) else Path(f"class{k}") for k, source in enumerate(sources, 1)]
    for names in (
        [(path.with_suffix("") if path.suffix.lower() in PACKED else path).stem for path in paths],
        [path.parent.name for path in paths],
    ):
        if len(set(names)) == len(paths) and all(names):
            return dict(zip(names, sources))
    raise InputError(f"classes are named after their files, but {listing(paths)} repeat a name: rename one")


@contextmanager
def _about(source: Any) -> Iterator[None]:
    """Name the file in any error about it."""
    name = source if isinstance(source, Path | str) else f"the {type(source).__name__}"
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error.__cause__
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}; check the path") from error
    except MemoryError as error:
        raise TooLargeError(f"{name}: it does not fit in memory: save only the part that you need") from error


def _sample_sheets(source: Any, part: str | None, encoding: str) -> dict[str, Table]:
    sheets = read_tables(source, Request(header=True, encoding=encoding, sample_sheet=True))
    if part is None:
        return sheets
    chosen = {title: sheet for title, sheet in sheets.items() if part in (title, title.split("$")[-1])}
    if not chosen:
        raise InputError(
            f"`samples_part` names {part!r}, but the choices are {listing(filter(None, sheets))}"
        )
    return chosen


def _tables(
    sources: dict[str, Any], request: Request, has_sheet: bool
) -> tuple[dict[str, Table], dict[str, Any]]:
    """Each table, under the name that it would have as a class, and where it came from."""
    names, tables, origins = [], [], []
    for name, source in sources.items():
        with _about(source):
            found = _holding_classes(read_tables(source, request), request)
        for title, table in found.items():
            names.append(name if len(found) == 1 else title if len(sources) == 1 else f"{name} {title}")
            tables.append(table)
            origins.append(source if len(found) == 1 else f"{source}, `part` {title!r}")
    names = numbered(names)
    if len(tables) > 1 and request.class_column:
        raise InputError(
            f"`class_column` splits one table, but there are several ({listing(names)}): "
            "give one file, and choose within it with `part`"
        )
    for at, origin in enumerate(origins):
        with _about(origin):
            tables[at] = set_apart(tables[at], request, alone=len(tables) == 1 and not has_sheet)
    for name, table in zip(names[1:], tables[1:]):
        if len(sources) == 1 and not (
            table.columns.isin(tables[0].columns).any()
            or table.rows is not None
            and table.rows.isin(tables[0].row_names).any()
        ):
            raise InputError(f"{names[0]!r} and {name!r} have no features in common: choose one with `part`")
    return dict(zip(names, tables)), dict(zip(names, origins))


def _holding_classes(tables: dict[str, Table], request: Request) -> dict[str, Table]:
    """Of several sheets or objects, the only one that has the class column, or the samples' columns."""
    wanted = {request.class_column or None, *request.listed}
    holding = [title for title, table in tables.items() if wanted & set(table.columns)]
    if len(tables) == 1 or len(holding) != 1:
        return tables
    others = listing(title for title in tables if title not in holding)
    return {
        holding[0]: tables[holding[0]].noting(
            f"Read {holding[0]!r}, which has the samples, and not {others}."
        )
    }
