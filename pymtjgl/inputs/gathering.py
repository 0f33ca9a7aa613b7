"""The start of `prepare`: the features of all classes side by side, and the covariates set apart."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError, listing
from .annotated import Annotated, aligned
from .draft import Draft
from .forms import Covariances, annotations_of, by_class, designs_of, labelled_tables
from .prepared import Prepared
from .samples import check_is_samples
from .tables import Table, as_frame_or_array, is_anndata, is_r_object, reordered, without_r_missing


def gathered(Y: Any, covariates: Any, features: str | None) -> Draft:
    """The draft that the steps start from. It continues the record of a `Y` that was prepared before."""
    if isinstance(Y, Covariances):
        raise InputError("prepare needs the samples themselves, not covariance matrices")
    members = by_class(Y)
    frames = {name: pd.DataFrame(as_frame_or_array(x, f"class {name!r}")) for name, x in members.items()}
    known = annotations_of(Y, members) or {name: x.iloc[:, :0] for name, x in frames.items()}
    chosen = _covariates(covariates, frames, known)
    for name, table in chosen.items():
        frames[name] = frames[name].drop(columns=_as_names(covariates) or [], errors="ignore")
        known[name] = known[name].assign(**{str(label): column.array for label, column in table.items()})
    tables, names = labelled_tables(frames)
    if features is not None:
        names = pd.Index(np.concatenate([_columns(table, names) for table in tables.values()])).unique()
    if not len(names):
        raise InputError("Y has no features")
    values = {name: _values(table, names, name, features is not None) for name, table in tables.items()}
    draft = Draft(values, names, known, chosen, designs_of(Y, members), _feature_annotations(Y, members))
    if isinstance(Y, Prepared):
        draft.steps, draft.all_features = list(Y.steps), Y.all_features
        draft.dropped = list(Y.dropped.itertuples(index=False, name=None))
    return draft


def _columns(table: Table, features: pd.Index) -> pd.Index:
    return features if table.columns is None else table.columns


def _values(table: Table, features: pd.Index, name: str, may_lack: bool) -> Any:
    what, n = f"class {name!r}", len(table.values)
    if n < 2:
        raise InputError(f"{what} has {n} sample{'s' * (n != 1)}; a covariance needs at least 2")
    if may_lack and table.columns is not None:
        x = pd.DataFrame(table.values, columns=table.columns).reindex(columns=features).to_numpy()
    else:
        x = table.values[:, reordered(table, features, what)]
    check_is_samples(table.values, _columns(table, features), what)
    return x


def _feature_annotations(Y: Any, members: Mapping[str, Any]) -> pd.DataFrame | None:
    if isinstance(Y, Annotated):
        return Y.feature_annotations
    if not all(map(is_anndata, members.values())):
        return None
    known = pd.concat([x.var for x in members.values()])
    return known[~known.index.duplicated()]


def _as_names(covariates: Any) -> list[str] | None:
    if isinstance(covariates, str):
        return [covariates]
    listed = isinstance(covariates, list | tuple | pd.Index | np.ndarray) or is_r_object(covariates)
    return list(covariates) if listed and all(isinstance(name, str) for name in covariates) else None


def _covariates(
    covariates: Any, frames: Mapping[str, pd.DataFrame], known: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """Each class's covariates, row for row."""
    names = [] if covariates is None else _as_names(covariates)
    if names is None:
        tables = _given_tables(covariates, frames)
    else:
        tables = {k: _named_columns(names, x, known[k], k) for k, x in frames.items() if names}
    return {name: without_r_missing(table) for name, table in tables.items()}


def _named_columns(names: list[str], own: pd.DataFrame, known: pd.DataFrame, name: str) -> pd.DataFrame:
    if lacking := [label for label in names if label not in own and label not in known]:
        offered = f"its annotations are {listing(known, 10)}" if known.shape[1] else "it has no annotations"
        raise InputError(
            f"covariates names {listing(lacking)}, which is not a column of class {name!r}, and {offered}"
        )
    columns = {label: (own if label in own else known)[label] for label in names}
    if repeated := [label for label, column in columns.items() if column.ndim > 1]:
        raise InputError(f"class {name!r} repeats the names {listing(repeated)}: rename them")
    return pd.DataFrame({label: column.array for label, column in columns.items()}, own.index)


def _given_tables(covariates: Any, frames: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """A table for each class, matched by name or else by order; or one table of all samples, by name."""
    given = (
        by_class(covariates, "covariates") if not isinstance(covariates, pd.Series | pd.DataFrame) else None
    )
    if given is None:
        everyone = pd.Index(np.concatenate([x.index for x in frames.values()]))
        if len(frames) > 1 and not (everyone.is_unique and everyone.isin(covariates.index).all()):
            raise InputError(
                "one table of covariates needs every sample's name in its index, and names that differ "
                "between the classes: otherwise give a list or dict with one table per class"
            )
        given = dict.fromkeys(frames, covariates)
    elif isinstance(covariates, list | tuple) and len(frames) == len(covariates):
        given = dict(zip(frames, covariates))
    elif list(given) == [f"class{k + 1}" for k in range(len(frames))]:
        given = dict(zip(frames, given.values()))
    if lacking := [name for name in frames if name not in given]:
        raise InputError(
            f"covariates must be column names, or a table per class, but has none for {listing(lacking)}"
        )
    tables = {}
    for name, x in frames.items():
        what, table = f"the covariates of class {name!r}", given[name]
        is_vector = isinstance(table, pd.Series | pd.Categorical | np.ndarray | list) and np.ndim(table) == 1
        table = pd.DataFrame(table if is_vector else as_frame_or_array(table, what))
        labels = [label if isinstance(label, str) else f"covariate{j + 1}" for j, label in enumerate(table)]
        tables[name] = aligned(table.set_axis(labels, axis=1), x.index, what)
    return tables
