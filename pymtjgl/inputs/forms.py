"""The forms that `Y` can take, each turned into one table per class."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from .._base.errors import InputError, listing
from .annotated import Annotated, aligned
from .correlations import Correlation
from .prepared import CORRELATION_MARK, COVARIATES_MARK, OWN_FUNCTION, Prepared
from .tables import Table, as_table, default_features, is_anndata, is_r_missing, is_r_object, r_names


@dataclass(frozen=True)
class Covariances:
    """Covariance or correlation matrices, to pass as `Y` in place of samples.

    Parameters
    ----------
    matrices : list or dict of (p, p) arrays or DataFrames
        Used as they are. Samples give matrices with divisor n, where `numpy.cov` and R's `cov` use n - 1.
    sizes : int, or a list or dict of them
        Each class's sample size.
    """

    matrices: Any
    sizes: Any


def by_class(Y: Any, what: str = "Y") -> dict[str, Any]:
    """The members of a list, dict, R list, 3-d array or grouped DataFrame, under their class names.

    A single table is one class.
    """
    keys: Any = None
    if isinstance(Y, DataFrameGroupBy):
        Y = _groups(Y, what)
    if isinstance(Y, Mapping):
        keys, Y = list(Y), list(Y.values())
    elif is_r_object(Y):
        keys, Y = (r_names(Y.names), list(Y)) if "list" in Y.rclass else (None, [Y])
    elif is_anndata(Y):
        raise InputError(
            f"{what} is one AnnData: name the column of obs that holds the classes, with "
            "read_classes(adata, class_column=...), or pass [adata] for a single class"
        )
    elif _is_one_table(Y):
        Y = [Y]
    elif not (isinstance(Y, list | tuple) or isinstance(Y, np.ndarray) and Y.ndim == 3):
        raise InputError(
            f"{what} must be a table, or a list or dict with one table per class, not a {type(Y).__name__}: "
            "split a DataFrame with table.groupby(labels), and read files with read_classes"
        )
    named = {str(key) or f"class{k + 1}": x for k, (key, x) in enumerate(zip(keys or [""] * len(Y), Y))}
    if not named or len(named) < len(Y):
        raise InputError(
            f"{what} repeats a class name: {listing(keys)}" if named else f"{what} holds no classes"
        )
    return named


def _is_one_table(Y: Any) -> bool:
    if isinstance(Y, list | tuple):
        return len(Y) > 0 and all(map(_is_row, Y))
    return len(getattr(Y, "shape", ())) == 2


def _is_row(row: Any) -> bool:
    if isinstance(row, np.ndarray):
        return row.ndim == 1
    return isinstance(row, list | tuple) and len(row) > 0 and np.ndim(row[0]) == 0


def _groups(grouped: DataFrameGroupBy, what: str) -> dict[Any, pd.DataFrame]:
    """Each group's rows, without the columns that they were grouped by."""
    groups = [(key if isinstance(key, tuple) else (key,), rows) for key, rows in grouped if len(rows)]
    groups = [(key, rows) for key, rows in groups if not any(is_r_missing(x) or pd.isna(x) for x in key)]
    if unlabelled := len(grouped.ngroup()) - sum(len(rows) for _, rows in groups):
        raise InputError(f"{what} has no class label for {unlabelled} of its rows: label them, or drop them")
    labels = grouped.size().index.names
    named = {", ".join(map(str, key)): rows.drop(columns=labels, errors="ignore") for key, rows in groups}
    if len(named) < len(groups):
        raise InputError(f"{what} has different class labels that read alike: {listing(named)}")
    return named


def labelled_tables(Y: Any, what: str = "Y") -> tuple[dict[str, Table], pd.Index]:
    """Each class's table, and the features' names: those of the first table that has any."""
    tables = {name: as_table(x, f"class {name!r}") for name, x in by_class(Y, what).items()}
    for table in tables.values():
        if table.columns is not None:
            return tables, table.columns
    return tables, default_features(next(iter(tables.values())).values.shape[1])


def annotations_of(Y: Any, members: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """What else is known of the samples of each class in `by_class(Y)`, row for row, if anything is."""
    if isinstance(Y, Annotated) and Y.annotations:
        return _row_for_row(Y.annotations, members, "annotations")
    if all(map(is_anndata, members.values())):
        return {name: x.obs for name, x in members.items()}
    return {}


def designs_of(Y: Any, members: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """The covariates that were regressed out of each class, if any were."""
    if isinstance(Y, Prepared) and Y.designs:
        return _row_for_row(Y.designs, members, "covariates")
    if any(_marks(members, COVARIATES_MARK)):
        warnings.warn(
            "these tables were taken out of a prepare(Y, covariates=...) result, so tuning and tests cannot "
            "allow for the regression: choose classes with Y.pick(name, ...) instead",
            stacklevel=4,
        )
    return {}


def correlation_of(Y: Any, members: Mapping[str, Any]) -> Correlation | None:
    """The correlation that the tables were prepared for, even if they have since left their `Prepared`."""
    if isinstance(Y, Prepared) and Y.correlation is not None:
        return Y.correlation
    marks = _marks(members, CORRELATION_MARK)
    if len(marks) > 1 or OWN_FUNCTION in marks:
        raise InputError(
            "tables were taken out of a prepare(Y, correlation=...) result, and that correlation cannot be "
            "told from them: choose classes with Y.pick(name, ...), or prepare these tables with it again"
        )
    return marks.pop()


def _marks(members: Mapping[str, Any], key: str) -> set[Any]:
    return {x.attrs.get(key) if isinstance(x, pd.DataFrame) else None for x in members.values()}


def _row_for_row(
    known: Mapping[str, pd.DataFrame], members: Mapping[str, Any], what: str
) -> dict[str, pd.DataFrame]:
    if lacking := [name for name in members if name not in known]:
        raise InputError(f"class {listing(lacking)} was added to Y without {what}: make Y again with it")
    return {
        name: aligned(
            known[name], getattr(x, "index", pd.RangeIndex(len(x))), f"the {what} of class {name!r}"
        )
        for name, x in members.items()
    }
