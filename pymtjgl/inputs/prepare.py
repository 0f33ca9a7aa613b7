"""From raw measurements to tables that are ready to fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import check_choice, check_count, check_number, checked_flag
from .._base.errors import InputError, listing
from . import filters, transforms, treatment
from .annotated import Annotated
from .correlations import NAMED, Correlation, check_size
from .draft import Draft
from .forms import by_class, correlation_of
from .gathering import gathered
from .prepared import Prepared
from .samples import MISSING_REMEDY

CHOICES = {
    "features": ("shared", "all"),
    "normalize": ("tmm", "cpm", "clr", "none"),
    "rank_by": ("variance", "mad_over_median"),
    "correlation": NAMED,
}


def prepare(
    Y: Any,
    *,
    features: str | None = None,
    normalize: str | None = None,
    min_count: float | None = None,
    min_samples: int | None = None,
    log2: bool = False,
    offset: float | None = None,
    collapse: Any = None,
    drop_constant: bool = False,
    top: int | None = None,
    rank_by: str | None = None,
    keep: Iterable[str] = (),
    drop_incomplete: bool = False,
    allow_missing: bool = False,
    covariates: Any = None,
    nonparanormal: bool = False,
    standardize: bool = False,
    correlation: Correlation | None = None,
) -> Prepared:
    """Transform and filter samples. The steps run in the order below, and only on request.

    Parameters
    ----------
    Y : samples-by-features tables, in any form
        If it was prepared before, its record and its options carry over.
    features : {"shared", "all"}, optional
        Where the classes' columns differ: keep those that every class has, or all of them.
    normalize : {"tmm", "cpm", "clr", "none"}, optional
        Turn raw counts into log2 counts per million, with or without TMM's scale factors, or into centred
        log-ratios. "none" states that counts are to stay as they are.
    min_count, min_samples : float, int
        First keep only the features with `min_count` in `min_samples` samples, at the median library size.
        The defaults are 10 for "tmm" and "cpm", no filter for "clr", and half of the smallest class.
    log2, offset : bool, float
        Take log2(value + offset). `offset` is also the pseudocount of `normalize`, by default 2 for "tmm"
        and "cpm", and 1 for "clr".
    collapse : str, dict or Series
        Each probe's gene, or the annotation of the features that holds it. The probe with the highest mean
        stands for its gene.
    drop_constant : bool
        Drop features that are constant within some class.
    top, rank_by, keep : int, {"variance", "mad_over_median"}, names
        Keep the `top` most variable features across all samples, by variance unless `rank_by` says
        otherwise, and those in `keep`.
    drop_incomplete : bool
        Drop samples with a missing value.
    allow_missing : bool
        Keep them instead: each covariance then comes from the samples that have both features. Either
        option drops the features that have no values in some class, unless `features="all"`.
    covariates : names, a table per class, or one table by sample name
        Numeric or categorical variables to regress out within each class. Names are columns of `Y`, which
        are then not fitted, or of `Y.annotations`.
    nonparanormal : bool
        Replace values by the normal scores of their ranks within the class, at unit variance.
    standardize : bool
        Give each feature mean 0 and standard deviation 1 within each class, as R's `scale` does.
    correlation : {"pearson", "spearman", "polychoric"} or callable, optional
        Fit this correlation in place of the covariance, and compute it again in every fold, resample and
        permutation. A callable takes one class's DataFrame and returns a p x p matrix.

    Returns
    -------
    Prepared
    """
    flags = {"log2": log2, "drop_constant": drop_constant, "drop_incomplete": drop_incomplete}
    flags |= {"allow_missing": allow_missing, "nonparanormal": nonparanormal, "standardize": standardize}
    for name, flag in flags.items():
        checked_flag(name, flag)
    choices = {"features": features, "normalize": normalize, "rank_by": rank_by}
    for name, choice in (choices | {"correlation": None if callable(correlation) else correlation}).items():
        if choice is not None:
            check_choice(name, choice, CHOICES[name])
    normalize = None if normalize == "none" else normalize
    keep = [keep] if isinstance(keep, str) else [str(name) for name in keep]
    if min_count is None and normalize:
        min_count = transforms.DEFAULT_MIN_COUNTS[normalize]
    _refuse_first({
        "keep acts only together with top=": keep and top is None and not min_count,
        "rank_by acts only together with top=": rank_by and top is None,
        "offset acts only with log2=True or normalize=": offset and not (log2 or normalize),
        "min_count acts only with normalize=": min_count is not None and not normalize,
        "min_samples acts only with a positive min_count=": min_samples is not None and not min_count,
        "normalize= takes logarithms itself, so leave out log2=True": normalize and log2,
        "give allow_missing=True or drop_incomplete=True, not both": allow_missing and drop_incomplete,
    })  # fmt: skip
    if offset is not None and offset != 0:
        check_number("offset", offset, above=0 if normalize else -np.inf)
    if min_count:
        check_number("min_count, if not 0,", min_count)

    draft = gathered(Y, covariates, features)
    chosen = correlation_of(Y, by_class(Y)) if correlation is None else correlation
    allow_missing = allow_missing or isinstance(Y, Prepared) and Y.allow_missing and not drop_incomplete
    draft.all_features = draft.all_features if features is None else features == "all"
    draft.refuse(np.isinf, "an infinite value: replace it with NaN, and use allow_missing=True")
    if features or allow_missing or drop_incomplete:
        filters.drop_empty(draft)
    if normalize:
        least = None if min_samples is None else check_count("min_samples", min_samples)
        transforms.filter_counts(draft, min_count or 0, least, keep)
        transforms.normalize_counts(
            draft, normalize, transforms.DEFAULT_OFFSETS[normalize] if offset is None else offset
        )
    if log2:
        transforms.take_log2(draft, offset or 0)
    if collapse is not None:
        filters.collapse_probes(draft, collapse)
    if unknown := [name for name in keep if not draft.has_had(name)]:
        raise InputError(f"keep names features that are not in the data: {listing(unknown)}")
    if drop_constant:
        filters.drop_constant(draft)
    if top is not None:
        filters.keep_top(draft, check_count("top", top), rank_by or "variance", keep)
    if drop_incomplete:
        filters.drop_incomplete(draft)
    if not allow_missing:
        draft.refuse(draft.missing, f"a missing value: {MISSING_REMEDY}")
    if draft.covariates:
        transforms.regress_out(draft, allow_missing)
    if drop_constant and (drop_incomplete or draft.covariates):
        filters.drop_constant(draft)
    if nonparanormal or standardize:
        transforms.rescale(draft, nonparanormal)
    return _finished(draft, Y, allow_missing, chosen)


def _refuse_first(faults: dict[str, Any]) -> None:
    for message, holds in faults.items():
        if holds:
            raise InputError(message)


def _finished(draft: Draft, Y: Any, allow_missing: bool, correlation: Correlation | None) -> Prepared:
    check_size(correlation, len(draft.values), len(draft.features))
    tables = {
        name: pd.DataFrame(x, draft.annotations[name].index, draft.features, copy=True)
        for name, x in draft.values.items()
    }
    known = draft.feature_annotations
    return Prepared(
        tables,
        draft.annotations if any(table.shape[1] for table in draft.annotations.values()) else None,
        None if known is None else known.reindex(draft.features),
        Y.notes if isinstance(Y, Annotated) else (),
        steps=draft.steps,
        treatment=[*treatment.of_missing_values(draft), *treatment.of_correlation(draft, correlation)],
        dropped=draft.dropped,
        allow_missing=allow_missing,
        correlation=correlation,
        all_features=draft.all_features,
        designs=draft.designs,
    )
