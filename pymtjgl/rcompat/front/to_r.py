"""Results, as descriptions of plain R objects."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...inputs.prepared import Prepared
from ...results.fit import Fit
from .messages import respelled
from .stored import to_bytes


class Node(NamedTuple):
    """An R vector and its attributes, from which the R function `rebuild` makes the object."""

    kind: str
    """"list", "text", "raw", or "numbers", which keep their NumPy type: double, integer or logical."""
    data: Any
    attributes: dict[str, Any]


def node(kind: str, data: Any, attributes: Mapping[str, Any] | None = None) -> Node:
    """A node, given its attributes as Python values."""
    return Node(kind, data, {name: _plain(value) for name, value in (attributes or {}).items()})


def _plain(value: Any) -> Any:
    # reticulate converts a plain tuple much faster than a named one.
    found = to_r(value)
    return None if found is None else tuple(found)


def to_r(value: Any) -> Node | None:
    """Lists, dicts, arrays, pandas objects, single values, and dataclasses of these. A tuple is text."""
    if value is None or isinstance(value, Node):
        return value
    if isinstance(value, str | tuple):
        return Node("text", [value] if isinstance(value, str) else list(value), {})
    if isinstance(value, bytearray):
        return Node("raw", value, {})
    if isinstance(value, list | dict):
        return r_list(value)
    if isinstance(value, pd.Series):
        return _vector(value.to_numpy(), {"names": _labels(value.index)})
    if isinstance(value, pd.DataFrame):
        return _result_table(value)
    if isinstance(value, Fit):
        return whole_fit(value)
    if dataclasses.is_dataclass(value):
        return r_list(fields(value))
    values = np.asarray(value)
    return _vector(values, {"dim": np.array(values.shape)} if values.ndim > 1 else {})


def r_list(items: list[Any] | dict[str, Any], attributes: Mapping[str, Any] | None = None) -> Node:
    """A list, with names if it is given as a dict."""
    names = {"names": _labels(items)} if isinstance(items, dict) else {}
    members = items.values() if isinstance(items, dict) else items
    return node("list", [_plain(member) for member in members], names | dict(attributes or {}))


def _labels(names: Any) -> tuple[str, ...]:
    return tuple(map(str, names.tolist() if isinstance(names, pd.Index) else names))


def _vector(values: np.ndarray, attributes: Mapping[str, Any]) -> Node:
    flat = values.ravel("F")
    if flat.dtype.kind not in "biuf":
        flat = pd.Series(flat).infer_objects().to_numpy()
    if flat.dtype.kind not in "biuf":
        return node("text", [None if pd.isna(cell) else str(cell) for cell in flat], attributes)
    if flat.dtype.kind in "iu":
        flat = flat.astype(np.int32 if np.abs(flat).max(initial=0) < 2**31 else float)
    return node("numbers", flat, attributes)


def matrix(table: pd.DataFrame) -> Node:
    """A square matrix with dimnames. As in R, an empty one has none."""
    names = {"dimnames": [_labels(table.columns)] * 2} if table.size else {}
    return _vector(table.to_numpy(float), {"dim": np.array(table.shape)} | names)


def _data_frame(table: pd.DataFrame, rows: pd.Index, marks: Mapping[str, Any]) -> Node:
    columns = {str(name): column.to_numpy() for name, column in table.items()}
    names = rows.to_numpy() if rows.dtype.kind == "i" else _labels(rows)
    return r_list(columns, {"row.names": names, "class": "data.frame", **marks})


def _result_table(table: pd.DataFrame) -> Node:
    """A named index becomes columns, and a numbered one is counted afresh from 1."""
    if any(table.index.names):
        table = table.reset_index()
    numbered = table.index.dtype.kind == "i"
    return _data_frame(table, pd.RangeIndex(1, len(table) + 1) if numbered else table.index, {})


def fields(result: Any) -> dict[str, Any]:
    """A dataclass's fields by name, with its notes in R's spelling."""
    found = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    return found | ({"notes": tuple(map(respelled, found["notes"]))} if "notes" in found else {})


def printed(parts: dict[str, Any], result: Any, **attributes: Any) -> Node:
    """A list that prints as the result does."""
    return r_list(parts, {"class": "pymtjgl_result", "summary": respelled(repr(result)), **attributes})


def jgl(fit: Fit) -> Node:
    """The list that R's JGL returns. R adds the features' names, which it has already."""
    alone = ~fit.connected
    if fit.measured is not None:
        theta = [one.to_numpy() for one in fit.theta]
    else:  # Labelled matrices would take a tenth of a small fit's time to build.
        theta = list(fit.to_numpy() if fit.whole_theta else next(fit.dense_blocks([np.flatnonzero(~alone)])))
    # The transpose of a symmetric matrix is the same matrix, and is in R's order without a copy.
    parts: dict[str, Any] = {"theta": [one.T for one in theta]}
    if not fit.whole_theta:
        parts["theta.unconnected"] = list(fit.diagonal[:, alone]) if alone.any() else None
    return r_list(parts | {"connected": fit.connected}, {"class": "jgl"})


def whole_fit(fit: Fit, **more: Any) -> Node:
    """A fit that another function made. It also has its edges, and can stand for its lambdas."""
    theta = dict(zip(fit.classes, map(matrix, dataclasses.replace(fit, whole_theta=True).theta)))
    parts = {"theta": theta, "connected": fit.connected, "edges": fit.edges(), "converged": fit.converged}
    return r_list(parts | more, {"class": "jgl", "stored": to_bytes(fit)})


def prepared(Y: Prepared) -> Node:
    """One data frame per class. All that later steps must know of them is stored beside them."""
    record = {name: value for name, value in vars(Y).items() if name != "dropped"}
    record["dropped"] = list(Y.dropped.itertuples(index=False, name=None))
    tables = {
        name: _data_frame(table, table.index, {"pymtjgl": table.attrs} if table.attrs else {})
        for name, table in Y.items()
    }
    shown = {"summary": respelled(Y.report()), "dropped": Y.dropped, "stored": to_bytes(record)}
    return r_list(tables, {"class": ("pymtjgl_prepared", "list"), **shown})
