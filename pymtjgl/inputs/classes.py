"""The data of all classes, checked once, with their covariances on demand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError, listing
from .._base.linalg import cross
from .annotated import Annotated
from .tables import (
    ID_HEADER,
    Table,
    as_table,
    default_features,
    is_r_object,
    r_names,
    reordered,
    square_matrix,
)

KEPT_FEATURES = 2000
"""Up to this many features, whole covariance matrices are computed once and kept."""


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


@dataclass(frozen=True, eq=False)
class Classes:
    """K classes over the same features."""

    names: tuple[str, ...]
    features: pd.Index
    sizes: Array
    variances: Array
    """(K, p), with divisor n."""
    values: tuple[Array, ...] = ()
    """Each class's samples by features; empty for covariance input."""
    given: Array | None = None
    """(K, p, p), for covariance input."""
    annotations: tuple[pd.DataFrame, ...] = ()
    """What else is known of each class's samples, if anything."""
    measured: Array | None = None
    """(K, p): which features each class has, if not all. The others are independent, of variance 1."""

    def __getstate__(self) -> dict[str, Any]:
        # Cached products would slow the trip to a worker, and change a checkpoint's hash.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def samples(self, purpose: str) -> tuple[Array, ...]:
        """Each class's samples, for a method that cannot work from covariances."""
        if not self.values:
            raise InputError(f"{purpose} needs the samples themselves, not covariance matrices")
        return self.values

    @cached_property
    def scores(self) -> list[Array]:
        """Each class's centred (p, n) data, scaled so that its rows' inner products are the covariances."""
        return [np.ascontiguousarray(_centred(x).T) / np.sqrt(len(x)) for x in self.values]

    @cached_property
    def _whole(self) -> Array | None:
        if self.given is None and len(self.features) <= KEPT_FEATURES:
            return np.array([cross(rows, rows) for rows in self.scores])
        return self.given

    def tile(self, rows: slice | Array, columns: slice | Array) -> Array:
        """A (K, rows, columns) piece of the covariances. Use `variances` for the diagonal."""
        if self._whole is not None:
            return self._whole[:, rows][:, :, columns]
        return np.array([cross(scores[rows], scores[columns]) for scores in self.scores])

    def blocks(self, members: Array) -> Array:
        """The (K, count, size, size) covariances among each row of feature positions."""
        if self._whole is not None:
            flat = members[:, :, None] * len(self.features) + members[:, None]
            blocks = self._whole.reshape(len(self.names), -1).take(flat, axis=1)
        else:
            chosen = [scores[members] for scores in self.scores]
            blocks = np.array([rows @ rows.swapaxes(1, 2) for rows in chosen])
        np.einsum("...ii->...i", blocks)[:] = self.variances[:, members]
        return blocks

    def covariances(self) -> Array:
        """All of them, (K, p, p)."""
        return self.blocks(np.arange(len(self.features))[None])[:, 0]

    def columns(self, positions: Array) -> "Classes":
        """The same classes on some of the features."""
        return replace(
            self,
            features=self.features[positions],
            variances=self.variances[:, positions],
            values=tuple(x[:, positions] for x in self.values),
            given=None if self.given is None else self.given[:, positions][:, :, positions],
        )

    @cached_property
    def deviations(self) -> Array:
        """(K, p) standard deviations, with 1 for a constant feature."""
        return np.sqrt(np.where(self.variances > 0, self.variances, 1))

    @cached_property
    def standardised(self) -> "Classes":
        """The same classes, in units in which their covariances are their correlations."""
        scales = 1 / self.deviations
        return replace(
            self,
            variances=(self.variances > 0).astype(float),
            values=tuple(x * scale for x, scale in zip(self.values, scales)),
            given=None if self.given is None else self.given * scales[:, :, None] * scales[:, None],
        )

    def resampled(self, values: Sequence[Array]) -> tuple["Classes", int]:
        """Classes from other draws of rows, and how many columns the draw made constant.

        Such a column keeps its variance in the full data, and has no covariance with any other.
        """
        variances = _variances(values)
        sizes = np.array([len(x) for x in values])
        filled = np.where(variances > 0, variances, self.variances)
        constant = int((filled != variances).sum())
        return Classes(self.names, self.features, sizes, filled, tuple(values)), constant


def _centred(x: Array) -> Array:
    # Taking off the first row first leaves a constant column at exactly zero.
    shifted = x - x[0]
    shifted -= shifted.mean(0)
    return shifted


def _variances(values: Sequence[Array]) -> Array:
    return np.array([np.einsum("ij,ij->j", x, x) / len(x) for x in map(_centred, values)])


def by_class(Y: Any, what: str = "Y") -> dict[str, Any]:
    """The members of a list, dict, R list, 3-d array or grouped DataFrame, under their class names."""
    keys: Any = None
    if isinstance(Y, DataFrameGroupBy):
        Y = _groups(Y, what)
    if is_r_object(Y) and "list" in Y.rclass:
        keys, Y = r_names(Y.names), list(Y)
    elif isinstance(Y, Mapping):
        keys, Y = list(Y), list(Y.values())
    elif not (isinstance(Y, list | tuple) or isinstance(Y, np.ndarray) and Y.ndim == 3):
        raise InputError(
            f"{what} must be a list or dict with one table per class: "
            "split a DataFrame with table.groupby(labels), or for one class pass [table]"
        )
    named = {str(key) or f"class{k + 1}": x for k, (key, x) in enumerate(zip(keys or [""] * len(Y), Y))}
    if not named or len(named) < len(Y):
        raise InputError(
            f"{what} repeats a class name: {listing(keys)}" if named else f"{what} holds no classes"
        )
    return named


def _groups(grouped: DataFrameGroupBy, what: str) -> dict[Any, pd.DataFrame]:
    """Each group's rows, without the columns that they were grouped by."""
    if unlabelled := grouped.ngroup().isna().sum():
        raise InputError(f"{what} has no class label for {unlabelled} of its rows: label them, or drop them")
    labels = grouped.size().index.names
    return {
        ", ".join(map(str, key)) if isinstance(key, tuple) else key: rows.drop(
            columns=labels, errors="ignore"
        )
        for key, rows in grouped
        if len(rows)
    }


def labelled_tables(Y: Any, what: str = "Y") -> tuple[dict[str, Table], pd.Index]:
    """Each class's table, and the features' names: those of the first table that has any."""
    tables = {name: as_table(x, f"class {name!r}") for name, x in by_class(Y, what).items()}
    for table in tables.values():
        if table.columns is not None:
            return tables, table.columns
    return tables, default_features(next(iter(tables.values())).values.shape[1])


def as_classes(Y: Any) -> Classes:
    """Check `Y`, in any of the forms that the package accepts."""
    if isinstance(Y, Classes):
        return Y
    tables, features = labelled_tables(Y.matrices if isinstance(Y, Covariances) else Y)
    if not len(features):
        raise InputError("Y has no features")
    if isinstance(Y, Covariances):
        given = np.array(
            [square_matrix(t, features, f"the covariance of class {k!r}") for k, t in tables.items()]
        )
        sizes, variances = _sizes(Y.sizes, list(tables)), np.einsum("kii->ki", given)
        classes = Classes(tuple(tables), features, sizes, variances, given=given)
    else:
        values = tuple(_samples(table, features, f"class {name!r}") for name, table in tables.items())
        with np.errstate(over="ignore", invalid="ignore"):
            classes = Classes(
                tuple(tables), features, np.array([len(x) for x in values]), _variances(values), values
            )
    if isinstance(Y, Annotated) and Y.annotations:
        classes = replace(classes, annotations=tuple(Y.annotations[name] for name in Y))
    variances = classes.variances
    for k, j in np.argwhere(~((variances == 0) | (variances > 1e-60) & (variances < 1e60)))[:1]:
        raise InputError(
            f"feature {features[j]!r} has variance {variances[k, j]:.3g} in class {classes.names[k]!r}: "
            "variances must lie between 1e-60 and 1e60"
        )
    return classes


def _sizes(sizes: Any, names: list[str]) -> Array:
    if isinstance(sizes, Mapping):
        sizes = [{str(key): size for key, size in sizes.items()}.get(name) for name in names]
    sizes = [sizes] * len(names) if np.ndim(sizes) == 0 else list(sizes)
    if len(sizes) != len(names):
        raise InputError(f"there are {len(names)} covariance matrices but {len(sizes)} sample sizes")
    return np.array([check_count(f"the sample size of class {k!r}", n, 2) for k, n in zip(names, sizes)])


def _samples(table: Table, features: pd.Index, what: str) -> Array:
    n, p = table.values.shape
    if n < 2:
        raise InputError(f"{what} has {n} sample{'s' * (n != 1)}; a covariance needs at least 2")
    x = table.values[:, reordered(table, features, what)]
    if not np.isfinite(x).all():
        bad = np.argwhere(~np.isfinite(x))
        i, j = bad[0]
        raise InputError(
            f"{what} has {len(bad)} missing or infinite value{'s' * (len(bad) > 1)}, the first "
            f"({x[i, j]}) in column {features[j]!r}, row {i if table.rows is None else table.rows[i]}: "
            "fill them in, or drop those rows with prepare(Y, drop_incomplete=True)"
        )
    if n == p and np.abs(table.values - table.values.T).max() <= 1e-7 * np.abs(x).max():
        raise InputError(
            f"{what} is a symmetric matrix, not samples by features: "
            "pass covariances as Covariances(matrices, sizes)"
        )
    if n > 4:
        for j in np.flatnonzero((x[1] - x[0] == 1) & (x[-1] - x[0] == n - 1)):
            if ID_HEADER.fullmatch(features[j]) and (np.diff(x[:, j]) == 1).all():
                raise InputError(
                    f"column {features[j]!r} of {what} numbers the rows: drop it, or make it the index"
                )
    # With one memory order, equal data round alike and find the same checkpoint.
    return np.asfortranarray(x)
