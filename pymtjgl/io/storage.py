"""A fit in one file: a NumPy archive of plain arrays, with a versioned JSON header."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.atomic import replacing
from .._base.errors import InputError
from ..inputs.settings import Settings
from ..penalties import choose_penalty
from ..penalties.base import Penalty
from ..results.block_fit import BlockFit
from ..results.fit import Fit
from ..results.network import Network

VERSION = 1

# The format's fields are spelled out, so that a change to the classes cannot change it unnoticed.
NETWORK_ARRAYS = ("diagonal", "pairs", "values")
FIT_FIELDS = ("sizes", "loss", "objective", "certificate", "iters", "whole_theta")
SETTINGS_FIELDS = (
    *("lambda1", "lambda2", "weights", "penalize_diagonal", "solver"),
    *("rho", "maxiter", "tol", "screening", "truncate"),
)


def save(fit: Network, path: str | Path) -> None:
    """Write a fit or a network to one file, which `load` opens in this and every later release.

    An earlier file at `path` is replaced only once the new one is complete.

    Parameters
    ----------
    fit : Fit or Network
    path : str or Path
        Used as it is; `.npz` is the usual ending.
    """
    if not isinstance(fit, Network):
        raise InputError(f"save takes a fit and then a path, but was given a {type(fit).__name__} first")
    header = {"version": VERSION, "classes": list(fit.classes), "features": list(fit.features)}
    arrays = {name: getattr(fit, name) for name in NETWORK_ARRAYS}
    if isinstance(fit, Fit):
        header["penalty"] = _stored_name(fit.settings.penalty)
        arrays |= {name: getattr(fit, name) for name in FIT_FIELDS}
        arrays |= {name: getattr(fit.settings, name) for name in SETTINGS_FIELDS}
        if fit.settings.blocks is not None:
            arrays["blocks"] = fit.settings.blocks
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, pymtjgl=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def _stored_name(penalty: Penalty) -> str:
    if not type(penalty).__module__.startswith(f"{Penalty.__module__.rpartition('.')[0]}."):
        raise InputError(
            f"a saved fit holds no code, so it cannot hold your own penalty {type(penalty).__name__}: "
            "save its matrices alone with save(Network(fit.classes, fit.features, fit.diagonal, "
            "fit.pairs, fit.values), path)"
        )
    return penalty.name


def load(path: str | Path) -> Any:
    """Open a file that `save` wrote. No code in it is run.

    Returns
    -------
    Fit or Network
        Whichever was saved.
    """
    try:
        with Path(path).expanduser().open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            header = json.loads(archive["pymtjgl"].tobytes())
            if header["version"] <= VERSION:
                return _restored(header, archive)
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or save() did not write it; read R's fits with read_jgl"
        ) from error
    raise InputError(f"{path} has format version {header['version']}, from a later release: upgrade pymtjgl")


def _restored(header: dict[str, Any], archive: Any) -> Network:
    def fields(names: tuple[str, ...]) -> dict[str, Any]:
        arrays = {name: archive[name] for name in names}
        return {name: array if array.ndim else array.item() for name, array in arrays.items()}

    network: dict[str, Any] = fields(NETWORK_ARRAYS) | {
        "classes": tuple(header["classes"]),
        "features": pd.Index(header["features"]),
    }
    if "penalty" not in header:
        return Network(**network)
    settings = Settings(
        choose_penalty(header["penalty"]), **fields(SETTINGS_FIELDS), blocks=archive.get("blocks")
    )
    kind = Fit if settings.blocks is None else BlockFit
    return kind(**network, settings=settings, **fields(FIT_FIELDS))
