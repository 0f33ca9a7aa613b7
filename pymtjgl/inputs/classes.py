"""The data of all classes, checked once, with their covariances on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.blas import cross
from .._base.errors import InputError, listing
from . import moments
from .correlations import Correlation, needs_whole_matrix, whole_matrix
from .covariates import orthonormal, residuals
from .forms import Covariances, annotations_of, by_class, correlation_of, designs_of, labelled_tables
from .polychoric import ordinal_items
from .prepared import Prepared
from .samples import check_variances, checked_samples, checked_sizes
from .tables import square_matrix

KEPT_FEATURES = 2000
"""Up to this many features, whole covariance matrices are computed once and kept."""


@dataclass(frozen=True, eq=False)
class Classes:
    """K classes over the same features.

    Take covariances from `tile`, `blocks` or `covariances`, and other rows through `drawn`, `held_out` or
    `resampled`. These honour missing values, the chosen correlation, covariates and unmeasured features.
    """

    names: tuple[str, ...]
    features: pd.Index
    sizes: Array
    """Each class's number of rows."""
    variances: Array
    """(K, p), with divisor n. They are 1 under a named correlation, unless the feature is constant."""
    values: tuple[Array, ...] = ()
    """Each class's samples by features, with NaN where missing or unmeasured; empty for covariance input."""
    given: Array | None = None
    """(K, p, p), for covariance input and for correlations that are made as whole matrices."""
    annotations: tuple[pd.DataFrame, ...] = ()
    """What else is known of each class's samples, if anything."""
    measured: Array | None = None
    """(K, p): which features each class has, if not all. The others are independent, of variance 1."""
    correlation: Correlation | None = None
    """What stands in for Pearson's covariance, if anything."""
    covariates: tuple[Array, ...] = ()
    """For each class, an orthonormal basis of the covariates that `values` are the residuals of, if any."""

    def __getstate__(self) -> dict[str, Any]:
        # Cached products would slow the trip to a worker, and change a checkpoint's hash.
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def samples(self, purpose: str) -> tuple[Array, ...]:
        """Each class's samples, for a method that cannot work from covariances."""
        if not self.values:
            raise InputError(f"{purpose} needs the samples themselves, not covariance matrices")
        return self.values

    @cached_property
    def incomplete(self) -> bool:
        """Whether a measured feature has missing values."""
        return any(np.isnan(x).any() for x in self._measured_values())

    @property
    def has_scores(self) -> bool:
        """Whether the covariances are inner products of `scores`. Otherwise they can be indefinite."""
        return self.given is None and not self.incomplete

    @property
    def plain(self) -> bool:
        """Whether `values` has no NaN, and its ordinary covariances are the ones to fit."""
        return self.has_scores and self.correlation is None and self.measured is None

    @cached_property
    def effective_sizes(self) -> Array:
        """How many complete normal samples would estimate a correlation near zero as well, in each class."""
        sizes = self.sizes.astype(float)
        for k, x in enumerate(self._measured_values()):
            if self.incomplete or self.correlation == "polychoric":
                information = 1.0 - np.isnan(x)
                if self.correlation == "polychoric":
                    items = ordinal_items(x)
                    information[:, items.positions] *= items.information
                sizes[k] = moments.mean_over_pairs(information)
        return np.maximum(sizes - ([design.shape[1] for design in self.covariates] or 0), 2)

    def _measured_values(self) -> Sequence[Array]:
        return self.values if self.measured is None else [x[:, m] for x, m in zip(self.values, self.measured)]

    @cached_property
    def scores(self) -> list[Array]:
        """Each class's centred (p, n) data, scaled so that its rows' inner products are the covariances."""
        if not self.has_scores:
            raise InputError("this method needs complete samples, and Pearson's or Spearman's correlation")
        return self._scores

    @cached_property
    def _scores(self) -> list[Array]:
        if self.correlation is None:
            return [_as_scores(moments.centred(x)[0]) for x in self.values]
        columns = map(moments.ranks, self.values) if self.correlation == "spearman" else self.values
        return [
            _as_scores(moments.standard_scores(x) * ~moments.is_constant(raw))
            for x, raw in zip(columns, self.values)
        ]

    @cached_property
    def _seen(self) -> list[tuple[Array, float]]:
        """For each class, (p, n) ones where there is a value, and how many samples the average pair has."""
        overlaps = (moments.mean_over_pairs(1.0 - np.isnan(x)) for x in self._measured_values())
        return [(1.0 - np.isnan(x.T), overlap) for x, overlap in zip(self.values, overlaps)]

    def _pairwise(self, rows: slice | Array, columns: slice | Array) -> Array:
        """Covariances from the samples that have both features; the positions can be stacked."""
        found = []
        for z, (seen, overlap), scale in zip(self._scores, self._seen, self.deviations):
            correlations, counts = moments.pairwise_correlations(
                z[rows], seen[rows], z[columns], seen[columns]
            )
            correlations *= moments.overlap_shrinkage(counts, overlap)
            found.append(correlations * (scale[rows][..., None] * scale[columns][..., None, :]))
        return np.array(found)

    @cached_property
    def _whole(self) -> Array | None:
        if self.given is not None or len(self.features) > KEPT_FEATURES:
            return self.given
        if self.incomplete:
            whole = self._pairwise(slice(None), slice(None))
            return (whole + whole.swapaxes(1, 2)) / 2
        return np.array([cross(rows, rows) for rows in self._scores])

    def tile(self, rows: slice | Array, columns: slice | Array) -> Array:
        """A (K, rows, columns) piece of the covariances. Use `variances` for the diagonal."""
        if self._whole is not None:
            return self._whole[:, rows][:, :, columns]
        if self.incomplete:
            return self._pairwise(rows, columns)
        return np.array([cross(scores[rows], scores[columns]) for scores in self._scores])

    def blocks(self, members: Array) -> Array:
        """The (K, count, size, size) covariances among each row of feature positions."""
        if self._whole is not None:
            flat = members[:, :, None] * len(self.features) + members[:, None]
            blocks = self._whole.reshape(len(self.names), -1).take(flat, axis=1)
        elif self.incomplete:
            blocks = self._pairwise(members, members)
            blocks = (blocks + blocks.swapaxes(2, 3)) / 2
        else:
            chosen = [scores[members] for scores in self._scores]
            blocks = np.array([rows @ rows.swapaxes(1, 2) for rows in chosen])
        np.einsum("...ii->...i", blocks)[:] = self.variances[:, members]
        return blocks

    def covariances(self) -> Array:
        """All of them, (K, p, p)."""
        return self.blocks(np.arange(len(self.features))[None])[:, 0]

    def columns(self, positions: Array) -> Classes:
        """The same classes on some of the features."""
        return replace(
            self,
            features=self.features[positions],
            variances=self.variances[:, positions],
            values=tuple(x[:, positions] for x in self.values),
            given=None if self.given is None else self.given[:, positions][:, :, positions],
            measured=_unless_all(None if self.measured is None else self.measured[:, positions]),
        )

    def only(self, k: int) -> Classes:
        """The k-th class alone."""
        per_class = (
            "names",
            "sizes",
            "variances",
            "values",
            "given",
            "annotations",
            "measured",
            "covariates",
        )
        own = {name: value[k : k + 1] for name in per_class if (value := getattr(self, name)) is not None}
        own["measured"] = _unless_all(own.get("measured"))
        return replace(self, **own)

    @cached_property
    def deviations(self) -> Array:
        """(K, p) standard deviations, with 1 for a constant feature."""
        return np.sqrt(np.where(self.variances > 0, self.variances, 1))

    @cached_property
    def standardised(self) -> Classes:
        """The same classes, in units in which their covariances are their correlations."""
        scales = 1 / self.deviations
        return replace(
            self,
            variances=(self.variances > 0).astype(float),
            values=tuple(x * scale for x, scale in zip(self.values, scales)),
            given=None if self.given is None else self.given * scales[:, :, None] * scales[:, None],
        )

    def drawn(self, rows: Sequence[Array]) -> tuple[Classes, int]:
        """The classes on these of their own rows, and how many columns that made constant.

        The covariates are regressed out, and the correlation is computed, from these rows alone. A column
        that became constant keeps its variance in the full data, and has no covariance with any other.
        """
        values = [x[own] for x, own in zip(self.values, rows)]
        covariates = tuple(orthonormal(design[own]) for design, own in zip(self.covariates, rows))
        annotations = tuple(known.iloc[own] for known, own in zip(self.annotations, rows))
        values = list(map(residuals, values, covariates)) or values
        return self._redone(values, annotations=annotations, covariates=covariates)

    def held_out(self, rows: Sequence[Array]) -> Classes:
        """The classes on rows that are to score a fit. These are too few for a regression of their own."""
        return self._redone([x[own] for x, own in zip(self.values, rows)])[0]

    def resampled(self, values: Sequence[Array]) -> tuple[Classes, int]:
        """As `drawn`, for any rows, such as those shuffled between classes. No covariate is regressed out."""
        return self._redone(values)

    def _redone(self, values: Sequence[Array], **known: Any) -> tuple[Classes, int]:
        if self.measured is not None:
            values = [np.where(measured, x, np.nan) for x, measured in zip(values, self.measured)]
        made = _of_samples(self.names, self.features, values, self.correlation, self.measured, **known)
        constant = (made.variances == 0) & (self.variances > 0)
        made.variances[constant] = self.variances[constant]
        return made, int(constant.sum())


def _as_scores(centred: Array) -> Array:
    return np.divide(centred.T, len(centred) ** 0.5, order="C")


def _unless_all(measured: Array | None) -> Array | None:
    return None if measured is None or measured.all() else measured


def _of_samples(
    names: tuple[str, ...],
    features: pd.Index,
    values: Sequence[Array],
    correlation: Correlation | None,
    measured: Array | None,
    **known: Any,
) -> Classes:
    with np.errstate(over="ignore", invalid="ignore"):
        centred, spreads = zip(*map(moments.centred, values))
    sizes, variances, given = np.array([len(x) for x in values]), np.array(spreads), None
    if needs_whole_matrix(correlation):
        given = np.array([whole_matrix(correlation, x, features, name) for name, x in zip(names, values)])
        variances = np.einsum("kii->ki", given).copy()
    elif correlation is not None:
        variances = np.sign(variances)
    if measured is not None:
        variances[~measured] = 1
    known |= {"measured": measured, "correlation": correlation}
    classes = Classes(names, features, sizes, variances, tuple(values), given, **known)
    if correlation is None and len(features) <= KEPT_FEATURES:
        # Centring a second time would be felt in a small fit.
        vars(classes)["_scores"] = [_as_scores(x) for x in centred]
    return classes


def as_classes(Y: Any) -> Classes:
    """Check `Y`, in any of the forms that the package accepts. Every function reads its `Y` here."""
    if isinstance(Y, Classes):
        return Y
    members = by_class(Y.matrices if isinstance(Y, Covariances) else Y)
    tables, features = labelled_tables(members)
    if not len(features):
        raise InputError("Y has no features")
    names = tuple(tables)
    if isinstance(Y, Covariances):
        given = np.array(
            [square_matrix(t, features, f"the covariance of class {k!r}") for k, t in tables.items()]
        )
        classes = Classes(
            names, features, checked_sizes(Y.sizes, names), np.einsum("kii->ki", given), given=given
        )
    else:
        allowed = (Y.allow_missing, Y.all_features) if isinstance(Y, Prepared) else (False, False)
        values = [checked_samples(t, features, f"class {k!r}", *allowed) for k, t in tables.items()]
        measured = _unless_all(np.array([~np.isnan(x).all(0) for x in values])) if allowed[1] else None
        known = {
            "annotations": tuple(annotations_of(Y, members).values()),
            "covariates": tuple(orthonormal(design.to_numpy()) for design in designs_of(Y, members).values()),
        }
        classes = _of_samples(names, features, values, correlation_of(Y, members), measured, **known)
    check_variances(classes.variances, names, features)
    return classes


def varying_classes(Y: Any) -> Classes:
    """Check `Y` for a method that needs every feature to vary in every class."""
    classes = as_classes(Y)
    for name, variances in zip(classes.names, classes.variances):
        if not variances.all():
            raise InputError(
                f"class {name!r} is constant in {listing(classes.features[variances == 0])}, so correlations "
                "and precisions are undefined there: drop them, or use prepare(Y, drop_constant=True)"
            )
    return classes
