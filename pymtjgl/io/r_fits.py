"""Fits to and from R's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.atomic import replacing
from .._base.errors import InputError, listing
from .._base.optional import optional
from ..inputs.tables import default_features
from ..results.conversion import as_network
from ..results.network import Network
from .formats.r_objects import chosen_part, is_jgl_fit, member, read_r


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
    found = read_r(Path(path).expanduser())
    for name in chosen_part(found, part):
        found = member(found.members, name)
    if not is_jgl_fit(found):
        raise InputError(f"{path} is not a JGL fit; if one of {listing(found.members)} is, name it in `part`")
    theta, connected = found.members["theta"].members, found.members["connected"].numbers() == 1
    shown = (
        as_network({name: x.named_matrix() for name, x in theta.items()})
        if all(x.shape[0] for x in theta.values())
        else None
    )
    if shown is not None and len(shown.features) == len(connected):
        return shown
    names = default_features(len(connected)).to_numpy(object).copy()
    diagonal = np.zeros((len(theta), len(connected)))
    for row, alone in zip(diagonal, found.members["theta.unconnected"].items):
        row[~connected] = alone.numbers()
        names[~connected] = alone["names"].names() or names[~connected]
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
