"""R's .rds and .RData files, with no R installed."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, listing, optional
from ..inputs.classes import by_class
from ..inputs.tables import default_features
from ..network import Network, as_network
from .atomic import replacing
from .sheets import Options, Sheet, parse_sheet

R_ENDINGS = (".rds", ".rda", ".rdata")


def _read(path: Path, part: str | None) -> Any:
    """The object in a file, or the part of it that a path such as `study$expr` names."""
    rdata = optional("rdata", "files")
    content = path.read_bytes()
    try:
        with warnings.catch_warnings():
            # rdata warns of each class that it leaves as a plain list, which is the form wanted here.
            warnings.simplefilter("ignore", UserWarning)
            parsed = rdata.parser.parse_data(content, extension=path.suffix.lower())
            found = rdata.conversion.convert(parsed, default_encoding="utf-8")
    except Exception as error:  # Its parser has no error type of its own.
        raise InputError(
            f"cannot read {path.name} as R data ({error}): save plain matrices with saveRDS"
        ) from error
    steps = part.split("$") if part else []
    if path.suffix.lower() != ".rds" and len(_parts(found)) == 1 and steps[:1] != _parts(found):
        steps = _parts(found) + steps  # A workspace's only object need not be named.
    for name in steps:
        if not (isinstance(found, dict) and name in found):
            raise InputError(f"`part` names {name!r}, but the choices are {listing(_parts(found)) or 'none'}")
        found = found[name]
    return found


def _parts(found: Any) -> list[str]:
    return [str(name) for name in found] if isinstance(found, dict) else []


def _is_table(x: Any) -> bool:
    return getattr(x, "ndim", 0) == 2


def _matrix(x: Any) -> pd.DataFrame:
    values = x.to_pandas() if hasattr(x, "to_pandas") else x
    frame = pd.DataFrame(values)
    if any(dtype.kind not in "biuf" for dtype in set(frame.dtypes)):
        raise InputError("it holds a matrix of text: save numbers, or a data frame")
    n, p = frame.shape
    columns = default_features(p) if frame.columns.equals(pd.RangeIndex(p)) else frame.columns.map(str)
    rows = pd.RangeIndex(1, n + 1) if frame.index.equals(pd.RangeIndex(n)) else frame.index
    return pd.DataFrame(frame.to_numpy(float), rows.map(str), columns)


def _sheet(x: Any, options: Options) -> Sheet:
    if not isinstance(x, pd.DataFrame):
        values = _matrix(x)
        return Sheet(values.loc[~options.dropped(values.index), ~options.dropped(values.columns)])
    # As text, a data frame's ID and class columns are found just as in the CSV file of it.
    cells = x.astype(object).where(x.notna(), "").map(str).astype(object).rename(columns=str)
    cells.insert(0, "", x.index.map(str), allow_duplicates=True)
    return parse_sheet(cells.set_axis(range(1, len(x) + 1)), options)


def r_tables(path: Path, part: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tables in an R file, and the vectors stored beside a single one."""
    found = _read(path, part)
    if _is_table(found):
        return {path.stem: found}, {}
    if isinstance(found, dict) and {"theta", "connected"} <= set(found):
        raise InputError("it holds a JGL fit, not data: open it with read_jgl")
    members = by_class(found, "it") if isinstance(found, dict | list) else {}
    tables = {name: x for name, x in members.items() if _is_table(x)}
    others = {name: x for name, x in members.items() if name not in tables}
    if tables and (
        not others or len(tables) == 1 and all(getattr(x, "ndim", 0) == 1 for x in others.values())
    ):
        return tables, others
    choice = f": choose among {listing(members, 10)} with `part`, as in 'outer$inner'" if members else ""
    raise InputError(f"it is not a matrix, a data frame or a list of them{choice}")


def r_sheet(table: Any, vectors: dict[str, Any], options: Options) -> Sheet:
    """A matrix or data frame, with the vectors that have one label per sample as its annotations."""
    sheet = _sheet(table, options)
    for features_in, size in zip(("columns", "rows"), sheet.values.shape):
        labels = {name: pd.Series(np.asarray(x, object)) for name, x in vectors.items() if len(x) == size}
        if labels and sheet.annotations is None:
            return Sheet(sheet.values, features_in, pd.DataFrame(labels).fillna("").map(str))
    if vectors and sheet.annotations is None:
        raise InputError(
            f"{listing(vectors)} does not label every sample: choose the table alone with `part`"
        )
    return sheet


def read_jgl(path: str | Path, part: str | None = None) -> Network:
    """Read a fit that R's JGL made, saved with `saveRDS` or `save`.

    Parameters
    ----------
    path : str or Path
    part : str, optional
        Which object, if the file holds several, as in `"fit"` or `"fits$fused"`.

    Returns
    -------
    Network
        Over all features. R's fits do not record their settings.
    """
    found = _read(Path(path).expanduser(), part)
    if not (isinstance(found, dict) and {"theta", "connected"} <= set(found)):
        raise InputError(f"{path} is not a JGL fit; if one of {listing(_parts(found))} is, name it in `part`")
    theta, connected = by_class(found["theta"]), np.asarray(found["connected"], bool)
    shown = (
        as_network({name: _matrix(x) for name, x in theta.items()})
        if next(iter(theta.values())).size
        else None
    )
    if shown is not None and len(shown.features) == len(connected):
        return shown
    names = default_features(len(connected)).to_numpy(object).copy()
    diagonal = np.zeros((len(theta), len(connected)))
    for row, alone in zip(diagonal, by_class(found["theta.unconnected"]).values()):
        row[~connected] = np.asarray(alone)
        if getattr(alone, "coords", None):
            names[~connected] = [str(name) for name in alone.to_pandas().index]
    if shown is None:
        return Network(tuple(theta), pd.Index(list(names)), diagonal, np.zeros((2, 0), int), diagonal[:, :0])
    names[connected], diagonal[:, connected] = shown.features, shown.diagonal
    return Network(
        shown.classes, pd.Index(list(names)), diagonal, np.flatnonzero(connected)[shown.pairs], shown.values
    )


@dataclass
class _Tagged:
    value: Any
    attributes: dict[str, Any]


def write_rds(fit: Any, path: str | Path) -> None:
    """Write a fit as an object of class `jgl`, for R's `readRDS`.

    It has the form that JGL returns by default: `theta` over the connected features, with
    `theta.unconnected` and `connected`. The lists are named by class.

    Parameters
    ----------
    fit : Fit, Network or list of matrices
    path : str or Path
    """
    network, rdata = as_network(fit), optional("rdata", "files")
    connected, names = network.connected, network.features.to_numpy(object)
    theta, alone = {}, {}
    for name, sparse, diagonal in zip(network.classes, network.to_scipy(), network.diagonal):
        block = sparse[connected][:, connected].toarray()
        shape = {"dim": np.array(block.shape), "dimnames": [names[connected]] * 2}
        theta[name] = _Tagged(block.ravel(), shape if block.size else {"dim": shape["dim"]})
        alone[name] = _Tagged(diagonal[~connected], {"names": names[~connected]})
    fields = {"theta": theta, "theta.unconnected": None if connected.all() else alone, "connected": connected}
    whole = _Tagged(list(fields.values()), {"names": np.array(list(fields)), "class": "jgl"})
    with replacing(path) as draft:
        rdata.write_rds(draft, whole, constructor_dict={_Tagged: _with_attributes})


def _with_attributes(tagged: _Tagged, converter: Any) -> Any:
    # The value comes first, as in the file, since rdata numbers symbols in the order that it meets them.
    made = converter.convert_to_r_object(tagged.value)
    made.attributes = converter.convert_to_r_attributes(tagged.attributes)
    made.info.attributes, made.info.object = True, "class" in tagged.attributes
    return made
