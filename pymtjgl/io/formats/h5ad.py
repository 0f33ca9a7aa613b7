"""AnnData, in memory or in an .h5ad file."""

import warnings
from pathlib import Path
from typing import Any

from ..._base.errors import InputError, listing
from ..._base.optional import optional
from ..table import Request, Table, check_size, matrix_table, reading_as
from .frames import frame_table


def read_h5ad(path: Path, request: Request) -> dict[str, Table]:
    anndata = optional("anndata", "files")
    with reading_as("AnnData"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of older layouts and repeated names, which are both dealt with.
        data = anndata.read_h5ad(path, backed="r")
        try:
            return {"": anndata_table(data, request)}
        finally:
            data.file.close()


def anndata_table(data: Any, request: Request) -> Table:
    """`X`, or the layer that `part` names, with `obs` and `var`."""
    if request.sample_sheet:
        return frame_table(data.obs)
    part = request.part or "X"
    parts = ["X", *filter(None, data.layers), *["raw"] * (data.raw is not None)]
    holder = data.raw if part == "raw" else data
    if part not in parts or (values := holder.X if part in ("X", "raw") else data.layers[part]) is None:
        raise InputError(f"it has no matrix {part!r}: set `part` to one of {listing(parts, 10)}")
    check_size(*holder.shape)
    values = values.to_memory() if hasattr(values, "to_memory") else values
    table = matrix_table(
        values, data.obs_names, holder.var_names, about_rows=data.obs, about_columns=holder.var
    )
    if request.part is None and parts[1:]:
        table = table.noting(f"Read the matrix X, and not {listing(parts[1:])}, which `part` can choose.")
    return table.as_defined("columns", "AnnData has one row per observation")
