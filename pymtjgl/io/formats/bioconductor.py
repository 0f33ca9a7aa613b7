"""Bioconductor's ExpressionSet and SummarizedExperiment. Their slots tell them, so subclasses work."""

import pandas as pd

from ..._base.errors import InputError, listing
from ..table import Table, beside, matrix_table
from .r_objects import RObject, member


def is_experiment(found: RObject) -> bool:
    slots = set(found.attributes)
    return {"assayData", "phenoData"} <= slots or {"assays", "colData"} <= slots


def sample_data(experiment: RObject) -> pd.DataFrame:
    """pData or colData."""
    return (
        experiment["colData"] if "colData" in experiment.attributes else experiment["phenoData"]["data"]
    ).frame()


def experiment_table(experiment: RObject, assay: str | None) -> Table:
    """One assay, with the annotations of its samples and features."""
    assays, kind = _assays(experiment), experiment.classes[0]
    if assay is None and "exprs" not in assays and len(assays) != 1:
        raise InputError(f"this {kind} has the assays {listing(assays) or 'none'}: choose one with `part`")
    matrix = member(assays, assay or ("exprs" if "exprs" in assays else next(iter(assays))))
    if matrix.is_frame:
        frame = matrix.frame()
        values, rows = (
            frame.to_numpy(float),
            None if isinstance(frame.index, pd.RangeIndex) else list(frame.index),
        )
        columns: list[str] | None = list(frame.columns)
    elif matrix.is_matrix:
        values, (rows, columns) = matrix.matrix(), matrix.dimnames()
    else:
        raise InputError(f"its assay is a {(matrix.classes or ['list'])[0]}: save it after as.matrix()")
    samples, ranges = sample_data(experiment), experiment["rowRanges"]
    for names in (experiment["NAMES"], ranges["ranges"]["NAMES"], ranges["partitioning"]["NAMES"]):
        rows = names.names() or rows
    holders = (experiment["featureData"]["data"], experiment["elementMetadata"], ranges["elementMetadata"])
    frames = [holder.frame() for holder in holders if holder.is_frame]
    features = beside(pd.DataFrame(), *(frame for frame in frames if len(frame) == values.shape[0]))
    if not isinstance(samples.index, pd.RangeIndex):
        columns = list(samples.index)
    columns = columns or [str(number + 1) for number in samples.index]
    table = matrix_table(values, rows, columns, about_rows=features, about_columns=beside(samples))
    return table.as_defined("rows", f"the class {kind} has one row per feature")


def _assays(experiment: RObject) -> dict[str, RObject]:
    if "assayData" in experiment.attributes:
        return experiment["assayData"].members
    holder = experiment["assays"]
    # Older releases keep the assays in a field of a reference class.
    fields = (holder[".xData"] if ".xData" in holder.attributes else holder).members
    holder = fields.get(".->data") or fields.get("data") or holder.attributes.get("data") or holder
    return holder["listData"].members
