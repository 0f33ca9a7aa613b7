"""Saving a result, and opening it in this and every later release."""

from pathlib import Path
from typing import Any

import pandas as pd

from .._base.archive import KINDS, VERSION, DamagedError, UnstorableError, decode, open_archive, write_archive
from .._base.errors import InputError
from ..inputs.settings import Settings
from ..penalties import choose_penalty
from ..results.block_fit import BlockFit
from ..results.fit import Fit
from ..results.network import Network


def save(fit: Any, path: str | Path) -> None:
    """Write any result to one file, which `load` opens in this and every later release.

    An earlier file at `path` is replaced only once the new one is complete.

    Parameters
    ----------
    fit : a fit, a network, a tuning, a test, or any other result of this package
    path : str or Path
        Used as it is; `.npz` is the usual ending.
    """
    results = fit if type(fit) is list and fit else [fit]
    if not all(type(result) in KINDS.values() for result in results):
        raise InputError(f"save takes a result and then a path, but was given a {type(fit).__name__} first")
    try:
        write_archive(fit, path)
    except UnstorableError as error:
        raise InputError(
            f"a saved result holds no code, so it cannot hold your own penalty or other object {error}: "
            "save a fit's matrices alone with save(Network(fit.classes, fit.features, fit.diagonal, "
            "fit.pairs, fit.values), path)"
        ) from None


def load(path: str | Path) -> Any:
    """Open a file that `save` wrote, and return the result in it. No code in the file is run."""
    try:
        with open_archive(path) as (header, arrays):
            if header["version"] == 1:
                return _from_version_1(header, arrays)
            if header["version"] <= VERSION:
                return decode(header["value"], arrays)
    except DamagedError as error:
        raise InputError(f"{error}; read R's fits with read_jgl") from error
    raise InputError(f"{path} has format version {header['version']}, from a later release: upgrade pymtjgl")


def _from_version_1(header: dict[str, Any], arrays: dict[str, Any]) -> Network:
    """Version 1 held one network or fit, with one array for each field."""

    def fields(names: str) -> dict[str, Any]:
        return {name: arrays[name] if arrays[name].ndim else arrays[name].item() for name in names.split()}

    network = fields("diagonal pairs values")
    network |= {"classes": tuple(header["classes"]), "features": pd.Index(header["features"])}
    if "penalty" not in header:
        return Network(**network)
    options = fields("lambda1 lambda2 weights penalize_diagonal solver rho maxiter tol screening truncate")
    settings = Settings(choose_penalty(header["penalty"]), **options, blocks=arrays.get("blocks"))
    kind = Fit if settings.blocks is None else BlockFit
    return kind(**network, settings=settings, **fields("sizes loss objective certificate iters whole_theta"))
