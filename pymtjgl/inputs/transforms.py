"""The steps of `prepare` that change values."""

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, listing
from . import counts
from .covariates import design_matrix, orthonormal, residuals
from .draft import Draft
from .moments import is_constant, normal_scores, standard_scores

DEFAULT_OFFSETS = {"cpm": 2.0, "tmm": 2.0, "clr": 1.0}
"""The pseudocounts that edgeR's log-CPM, and most users of the centred log-ratio, add."""
DEFAULT_MIN_COUNTS = {"cpm": 10.0, "tmm": 10.0, "clr": 0.0}
"""Ten reads is the usual floor for RNA-seq. Tables of taxa are shallower, or hold proportions."""
FEWEST_DEGREES_OF_FREEDOM = 3
"""With fewer left by the covariates, every correlation is at or near ±1."""


def filter_counts(draft: Draft, min_count: float, min_samples: int | None, keep: list[str]) -> None:
    """Check that the values are counts, and drop the features that few samples have enough of."""
    draft.refuse(lambda x: x < 0, "no meaning as a count: normalize= needs the raw counts")
    draft.refuse(np.isnan, 'no count: fill it in, or, if the class lacks the feature, use features="shared"')
    _check_libraries(draft)
    if min_count:
        least = min_samples or (min(map(len, draft.values.values())) + 1) // 2
        low = counts.is_low(draft.pooled(), min_count, least) & ~draft.features.isin(keep)
        step = (
            f"Features were kept if they had a count of {min_count:g} or more, at the median library size, "
            f"in at least {least} samples"
        )
        draft.drop_features(low, f"counts below min_count={min_count:g}", step)
        _check_libraries(draft)


def _check_libraries(draft: Draft) -> None:
    for name, x in draft.values.items():
        if len(empty := draft.annotations[name].index[~x.any(1)]):
            raise InputError(f"class {name!r} has no counts in the samples {listing(empty)}: drop them")


def normalize_counts(draft: Draft, method: str, offset: float) -> None:
    """Remove library size, from the samples of all classes together, and take logarithms."""
    if not offset:
        draft.refuse(lambda x: x == 0, "no logarithm: give a positive offset")
    pooled, added = draft.pooled(), f"with a pseudocount of {offset:g}"
    if method == "clr":
        if pooled.sum(1).max() <= 100.5 and (pooled % 1).any() and offset >= 1:
            raise InputError(
                f"these values are proportions, which an offset of {offset:g} would swamp: give offset=0, "
                "or half of the smallest positive value if there are zeros"
            )
        draft.set_pooled(counts.centred_log_ratio(pooled, offset))
        draft.steps.append(f"Counts were transformed by the centred log-ratio, {added}.")
        return
    libraries, step = pooled.sum(1), f"Counts were converted to log2 counts per million, {added}"
    if method == "tmm":
        libraries = libraries * counts.tmm_factors(pooled)
        step += ", and with library sizes scaled by the trimmed mean of M-values (TMM)"
    draft.set_pooled(counts.log_cpm(pooled, libraries, offset))
    draft.steps.append(f"{step}.")


def take_log2(draft: Draft, offset: float) -> None:
    """Take log2(value + offset)."""
    draft.refuse(lambda x: x + offset <= 0, "no logarithm: give an offset that makes all values positive")
    step = "Values were log2-transformed" + f" after adding {offset:g}" * bool(offset)
    draft.transform(lambda x: np.log2(x + offset), f"{step}.")


def regress_out(draft: Draft, allow_missing: bool) -> None:
    """Replace each class's values by their residuals, and remember the degrees of freedom that this used."""
    used = {}
    labels = dict.fromkeys(label for table in draft.covariates.values() for label in table)
    for name, table in draft.covariates.items():
        if not allow_missing and len(lacking := table.columns[table.isna().any()]):
            raise InputError(
                f"covariate {listing(lacking)} has missing values in class {name!r}: "
                "use allow_missing=True or drop_incomplete=True"
            )
        basis = design_matrix(table, name)
        if name in draft.designs:
            basis = orthonormal(np.hstack([draft.designs[name].to_numpy(), basis]))
        n, used[name] = basis.shape
        x = draft.values[name]
        seen = (~np.isnan(x)).sum(0)
        few = (seen - 1 - used[name] < FEWEST_DEGREES_OF_FREEDOM) & (seen > 0)
        if used[name] and few.any():
            which = f"{n} samples" if few.all() else f"few values of {listing(draft.features[few])}"
            raise InputError(
                f"the covariates use {used[name]} degrees of freedom in class {name!r}, too many for its "
                f"{which}: use fewer covariates, or merge their rare levels"
            )
        draft.values[name], draft.designs[name] = residuals(x, basis), pd.DataFrame(basis, table.index)
    if not any(used.values()):
        raise InputError(
            f"covariate {listing(labels)} is constant within every class, so its effect cannot be told from "
            "that of the class. Each class is centred anyway: leave the covariate out"
        )
    spent = ", ".join(f"{count} in {name}" for name, count in used.items())
    draft.steps.append(
        f"Each feature was regressed on {', '.join(map(str, labels))} by least squares within each class, "
        f"and the residuals were analysed (degrees of freedom used: {spent})."
    )
    if any(table.isna().any(axis=None) for table in draft.covariates.values()):
        draft.steps.append("A missing value of a covariate was given an indicator of its own.")


def rescale(draft: Draft, nonparanormal: bool) -> None:
    """Standardise within each class, after taking normal scores if asked to."""
    draft.refuse(lambda x: is_constant(x) & ~np.isnan(x), "no variance in that class: use drop_constant=True")
    if nonparanormal:
        step = "Values were replaced by the normal scores of their ranks within each class."
        draft.transform(normal_scores, step)
    draft.transform(_standardised, "Each feature was scaled to mean 0 and variance 1 within each class.")


def _standardised(x: Array) -> Array:
    """With divisor n - 1, as in R."""
    missing = np.isnan(x)
    return np.where(missing, np.nan, standard_scores(x)) * np.sqrt(1 - 1 / np.maximum((~missing).sum(0), 1))
