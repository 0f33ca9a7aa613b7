"""The steps of `prepare` that leave features or samples out."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, listing
from .covariates import design_matrix, residuals
from .draft import Draft
from .moments import centred, is_constant

PATCHY = 0.2
"""A feature that lacks this share of a class's values is named, when too few complete samples are left."""
EQUAL_SPREADS = 0.01
"""Variances within this share of each other were made equal, and differ only by their divisors."""


def drop_empty(draft: Draft) -> None:
    """Drop features that have no values in some class, or in every class if classes may lack features."""
    empty = np.array([np.isnan(x).all(0) for x in draft.values.values()])
    where = "any class" if draft.all_features else "a class"
    unwanted: Any = empty.all(0) if draft.all_features else empty.any(0)
    draft.drop_features(unwanted, f"no values in {where}", f"Features with no values in {where} were removed")


def drop_constant(draft: Draft) -> None:
    """Drop features that are constant, up to rounding, within some class."""
    step = "Features that were constant within a class were removed"
    draft.drop_features(draft.in_any_class(is_constant), "constant in a class", step)


def drop_incomplete(draft: Draft) -> None:
    """Drop samples that lack a value, or a covariate."""
    unwanted: dict[str, Any] = {name: draft.missing(x).any(1) for name, x in draft.values.items()}
    for name, table in draft.covariates.items():
        unwanted[name] |= table.isna().to_numpy().any(1)
    for name, rows in unwanted.items():
        left = int((~rows).sum())
        if left < len(rows) / 2 or left < 2:
            cause = (
                f"class {name!r} has {left} complete sample{'s' * (left != 1)} of {len(rows)}: "
                f"{_patchiest(draft, name)}. Drop those columns, or use the incomplete samples with "
                "allow_missing=True"
            )
            if left < 2:
                raise InputError(cause)
            warnings.warn(cause, stacklevel=3)
    draft.drop_samples(unwanted, "missing values", "Samples with a missing value were removed")


def _patchiest(draft: Draft, name: str) -> str:
    shares = pd.Series(draft.missing(draft.values[name]).mean(0), draft.features)
    if draft.covariates:
        shares = pd.concat([shares, draft.covariates[name].isna().mean()])
    shares = shares[shares > 0].sort_values(ascending=False, kind="stable")
    worst = shares[shares >= min(PATCHY, shares.iloc[0] / 2)]
    return f"most values are missing from {listing(worst.index)} (up to {shares.iloc[0]:.0%} of a column)"


def keep_top(draft: Draft, top: int, rank_by: str, keep: list[str]) -> None:
    """Keep the most variable features, and those named."""
    if rank_by == "mad_over_median":
        spread, measure = _mad_over_median(draft.pooled()), "ratio of median absolute deviation to median"
    elif draft.covariates:
        # A feature must not be chosen for following a batch.
        left = [residuals(x, design_matrix(draft.covariates[k], k)) for k, x in draft.values.items()]
        spread, measure = centred(np.vstack(left))[1], "residual variance"
    else:
        spread, measure = centred(draft.pooled())[1], "variance across all samples"
    if top < len(spread) and np.ptp(spread) < EQUAL_SPREADS * spread.max():
        warnings.warn(
            "the features vary alike, as standardised ones do, so top= chooses among them by chance: "
            "apply it to the values before they are standardised",
            stacklevel=3,
        )
    wanted = draft.features.isin(keep)
    wanted[np.argsort(-spread, kind="stable")[:top]] = True
    step = f"The {top:,} features with the highest {measure} were kept"
    step += f", together with {listing(keep, 10)}" * bool(keep)
    draft.drop_features(~wanted, f"not among the {top:,} most variable", step)


def _mad_over_median(pooled: Array) -> Array:
    table = pd.DataFrame(pooled)
    medians = table.median()
    if (medians < 0).mean() > 0.25:
        raise InputError(
            'rank_by="mad_over_median" needs positive values, but many medians are negative: '
            'use rank_by="variance"'
        )
    return ((table - medians).abs().median() / medians.where(medians > 0)).fillna(-1).to_numpy()


def collapse_probes(draft: Draft, collapse: Any) -> None:
    """Let the probe with the highest mean stand for each gene, under the gene's name (Miller et al. 2011)."""
    genes = _genes(draft, collapse).reindex(draft.features)
    genes = genes.where(genes.notna(), "").map(_gene_name)
    unnamed = genes.isin(["", "---"]).to_numpy()
    if unnamed.all():
        raise InputError(
            f"collapse gives no gene for any feature: these are named {listing(draft.features, 3)}"
        )
    draft.drop_features(unnamed, "no gene", "Probes without a gene were removed")
    genes = genes[~unnamed]
    order = np.argsort(-pd.DataFrame(draft.pooled()).mean().to_numpy(), kind="stable")
    unwanted = genes.iloc[order].duplicated().reindex(draft.features).to_numpy()
    step = "Each gene was represented by its probe with the highest mean"
    draft.drop_features(unwanted, "another probe stands for its gene", step)
    probes, known = draft.features, draft.feature_annotations
    draft.features = pd.Index(genes[~unwanted].tolist())
    known = pd.DataFrame(index=probes) if known is None else known.reindex(probes)
    draft.feature_annotations = known.assign(probe=probes).set_axis(draft.features)


def _gene_name(gene: object) -> str:
    # A column of Entrez numbers with gaps is read as floats.
    return str(int(gene) if isinstance(gene, float) and gene.is_integer() else gene).strip()


def _genes(draft: Draft, collapse: Any) -> pd.Series:
    known = draft.feature_annotations
    if isinstance(collapse, str):
        if known is None or collapse not in known:
            offered = "Y has none" if known is None else f"those are {listing(known, 10)}"
            raise InputError(
                f"collapse names {collapse!r}, which is not an annotation of the features ({offered}): "
                "name one, or give a dict or Series from probe to gene"
            )
        collapse = known[collapse]
    if not isinstance(collapse, Mapping | pd.Series):
        raise InputError("collapse must name an annotation of the features, or map each probe to its gene")
    genes = pd.Series(collapse).astype(object).rename(str)
    genes = genes[~pd.MultiIndex.from_arrays([genes.index, genes]).duplicated()]
    if not genes.index.is_unique:
        repeated = genes.index[genes.index.duplicated()].unique()
        raise InputError(f"collapse gives several genes for {listing(repeated)}: keep one each, or none")
    return genes
