"""The tables in R's files, and the labels that are stored beside them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..._base.errors import InputError, listing
from ...inputs.tables import default_features
from ..cells import numeric_columns, texts
from ..table import Request, Table, beside, matrix_table, reading_as
from .bioconductor import experiment_table, is_experiment, sample_data
from .frames import frame_table
from .r_objects import RObject, chosen_part, is_jgl_fit, member, read_r

JGL_LIST = "it is a list of tables, as R's JGL takes"
"""Evidence that yields to any other."""

Steps = tuple[str, ...]
"""The names that lead to an object."""


def read_r_data(path: Path, request: Request) -> dict[str, Table]:
    whole = read_r(path, request.encoding)
    with reading_as("R data", "save plain matrices with saveRDS"):
        return _sample_sheets(whole) if request.sample_sheet else _data(whole, request)


def _data(whole: RObject, request: Request) -> dict[str, Table]:
    found, steps = whole, tuple(chosen_part(whole, request.part))
    for at, name in enumerate(steps):
        if is_experiment(found):
            return {"": experiment_table(found, "$".join(steps[at:]))}
        found = member(found.members, name)
    while not (found.is_matrix or found.is_frame or is_experiment(found)):
        if is_jgl_fit(found):
            raise InputError("it holds a JGL fit, not data: open it with read_jgl")
        holding = {
            name: x for name, x in found.members.items() if any(map(_has_numbers, _leaves(x).values()))
        }
        if len(holding) == 1:
            steps, found = (*steps, *holding), next(iter(holding.values()))
            continue
        labels = [x for x in found.members.values() if x.is_vector and x.shape[0] > 1]
        if holding and all(x.is_matrix or x.is_frame for x in holding.values()) and not labels:
            return {name: replace(_table(x), evidence=JGL_LIST) for name, x in holding.items()}
        if holding:
            raise InputError(f"choose among {listing(holding, 10)} with `part`, as in 'outer$inner'")
        kinds = dict.fromkeys(x.classes[0] for x in _leaves(found).values() if x.classes)
        raise InputError(
            f"it holds no matrix or data frame of numbers{f', only {listing(kinds)}' * bool(kinds)}: "
            "save one, a list of them, an ExpressionSet or a SummarizedExperiment"
        )
    if is_experiment(found):
        return {"": experiment_table(found, None)}
    return {"": _with_labels(_table(found), whole, steps, request)}


def _leaves(found: RObject, steps: Steps = ()) -> dict[Steps, RObject]:
    """Everything in nested lists that is not itself a list."""
    if found.is_frame or found.kind not in ("VEC", "LIST"):
        return {steps: found}
    return {
        path: x for name, inner in found.members.items() for path, x in _leaves(inner, (*steps, name)).items()
    }


def _has_numbers(found: RObject) -> bool:
    if found.is_frame:
        return bool(numeric_columns(found.frame()).any())
    return found.is_matrix and found.kind != "STR" or is_experiment(found)


def _table(found: RObject) -> Table:
    if found.is_frame:
        labels = {name: column.value_labels() for name, column in found.members.items()}
        return replace(frame_table(found.frame()), value_labels=labels)
    rows, columns = found.dimnames()
    return matrix_table(found.matrix(), rows, columns or default_features(found.shape[1]))


def _labels(found: RObject, name: str) -> pd.DataFrame | None:
    """A vector or data frame that may describe samples, under its names for them."""
    if found.is_vector or found.is_atomic and found.shape[1:] == (1,):
        return pd.DataFrame({name: found.vector()}, found["names"].names() or found.dimnames()[0])
    if found.kind == "STR" and found.is_matrix:
        rows, columns = found.dimnames()
        return pd.DataFrame(found.vector().reshape(found.shape, order="F"), rows, columns).rename(columns=str)
    return sample_data(found) if is_experiment(found) else found.frame() if found.is_frame else None


def _with_labels(table: Table, whole: RObject, steps: Steps, request: Request) -> Table:
    """Add what stands beside the table, or is asked for by name, to the side that it fits."""
    unused = []
    for path, found in _leaves(whole).items():
        if path == steps or is_experiment(found):
            continue
        # A name can be given with the lists that hold it, as in study$state.
        asked = [name for at in range(len(path)) if (name := "$".join(path[at:])) in request.named]
        if (labels := _labels(found, (asked or path)[-1])) is None or len(labels) < 2:
            continue
        if not request.named & set(labels.columns):
            is_data = found.is_frame and (numeric_columns(labels).all() or set(labels) <= set(table.columns))
            if path[:-1] != steps[:-1] or is_data:
                continue
        fits = dict(_sides(table, labels))
        table = replace(table, **{side: beside(getattr(table, side), about) for side, about in fits.items()})
        table = replace(table, labelled=table.labelled or bool(fits))
        unused += [path[-1]] * (not fits)
    if unused and request.part is None and not table.labelled:
        raise InputError(f"{listing(unused)} does not label every sample: choose the table alone with `part`")
    return (
        table.noting(f"Left out {listing(unused)}, which fit neither side of the table.") if unused else table
    )


def _sides(table: Table, labels: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The labels in the order of each side that they fit: by name if both have names, or else by length."""
    rows = texts(table.cells.iloc[:, 0]) if table.columns[0] == "" and table.rows is None else table.rows
    columns = None if table.columns.equals(default_features(len(table.columns))) else table.columns
    sides = {"about_rows": (rows, len(table.cells)), "about_columns": (columns, len(table.columns))}
    named = not isinstance(labels.index, pd.RangeIndex)
    keys = [texts(labels.index)] * named + [texts(column) for _, column in labels.items()]
    for side, (names, _) in sides.items():
        for key in keys:
            if names is not None and key.is_unique and names[names != ""].isin(key).all():
                yield side, labels.set_axis(key).reindex(names)
                return
    for side, (names, size) in sides.items():
        if named and names is not None and names.isin(keys[0]).any():
            continue  # Names that agree in part forbid a match by position.
        if len(labels) == size - (skipped := side == "about_columns" and table.columns[0] == ""):
            yield side, labels.reset_index(drop=True).reindex(range(-skipped, len(labels)))


def _sample_sheets(whole: RObject) -> dict[str, Table]:
    """Each data frame and named vector, and the unnamed vectors of each length together."""
    sheets = {}
    unnamed: dict[int, pd.DataFrame] = {}
    for path, found in _leaves(whole).items():
        if (labels := _labels(found, path[-1] if path else "class")) is None:
            continue
        if found.is_vector and isinstance(labels.index, pd.RangeIndex):
            unnamed[len(labels)] = beside(unnamed.get(len(labels), pd.DataFrame()), labels)
        else:
            sheets["$".join(path)] = frame_table(labels)
    for size, labels in unnamed.items():
        sheets[", ".join(labels.columns)] = Table(pd.DataFrame(index=range(size)), about_rows=labels)
    return sheets
