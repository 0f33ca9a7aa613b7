"""The Gaussian likelihood of a block-diagonal covariance matrix, at its maximum."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..._base.arrays import Array
from ..._base.checks import checked_flag
from ..._base.errors import InputError
from ..._base.graphs import groups
from ...inputs.classes import Classes, varying_classes
from ...inputs.settings import checked_labels
from ...results.partitions import Likelihood, Tree

SINGULAR = 1e-11
"""A feature is collinear with others if they leave less than this share of its variance."""


def independent_loglike(classes: Classes) -> float:
    """The log-likelihood when every feature is a block of its own."""
    return float(-classes.sizes @ (np.log(2 * np.pi * classes.variances) + 1).sum(1) / 2)


def block_gain(classes: Classes, members: Array, rank: int) -> float:
    """What one block adds to that: -Σ_k n_k log det R_k / 2, or -inf if it is singular in some class."""
    if len(members) > rank:
        return -np.inf
    scale = classes.variances[:, members] ** -0.5
    correlations = classes.blocks(members[None])[:, 0] * scale[:, :, None] * scale[:, None]
    gain = 0.0
    for n, matrix in zip(classes.sizes, correlations):
        # Pivoting reveals the rank, where plain Cholesky passes or fails by rounding.
        factor, _, found, _ = scipy.linalg.lapack.dpstrf(matrix, tol=SINGULAR)
        if found < len(members):
            return -np.inf
        gain -= n * np.log(factor.diagonal()).sum()
    return gain


def path_table(classes: Classes, tree: Tree) -> tuple[pd.DataFrame, Array]:
    """One row per partition until a block is singular, and that block's members, if there is one."""
    p, rank = len(classes.features), classes.sizes.min() - 1
    labels, members, gains = np.arange(p), list(np.arange(p)[:, None]), np.zeros(p)
    rows, singular = [(1, 0, independent_loglike(classes))], labels[:0]
    for a, b in tree.pairs.T:
        kept, lost = labels[a], labels[b]
        merged = np.concatenate([members[kept], members[lost]])
        gain = block_gain(classes, merged, rank)
        if gain == -np.inf:
            singular = np.sort(merged)
            break
        largest, dimension, loglike = rows[-1]
        dimension += len(classes.names) * len(members[kept]) * len(members[lost])
        rows.append((max(largest, len(merged)), dimension, loglike + gain - gains[kept] - gains[lost]))
        labels[merged], members[kept], gains[kept] = kept, merged, gain
    cuts = tree.cuts[tree.cuts < len(rows)]
    columns = dict(zip(["largest", "df", "loglike"], map(np.array, zip(*(rows[cut] for cut in cuts)))))
    return pd.DataFrame({"threshold": tree.thresholds[: len(cuts)], "blocks": p - cuts, **columns}), singular


def computeLoglikeFromPartition(labels: Any, expdata: Any, *, center: bool = False) -> Likelihood:
    """Give the largest Gaussian log-likelihood under which the blocks are independent.

    Unlike R, labels can be of any kind, and a singular block gives -inf by its rank, not by rounding.

    Parameters
    ----------
    labels : sequence, or Series or dict by feature name
        One block label per feature.
    expdata : samples-by-features table, or several classes as for `JGL`
        Several classes add their log-likelihoods and their dimensions.
    center : bool
        By default the means are taken to be zero, as in R. True estimates them, as `shockSelect` does.

    Returns
    -------
    Likelihood
    """
    classes = varying_classes(expdata)
    codes, rank = checked_labels(labels, classes.features), classes.sizes.min() - 1
    if not checked_flag("center", center) and classes.values:
        if classes.correlation is not None or classes.covariates:
            raise InputError(
                "covariates and correlations from prepare() need estimated means: use center=True"
            )
        # Samples joined by their mirror images have mean zero and the same second moments.
        mirrored = classes.resampled([np.vstack([x, -x]) for x in classes.values])[0]
        classes, rank = replace(mirrored, sizes=classes.sizes), rank + 1
    blocks = [members for members in groups(codes) if len(members) > 1]
    loglike = independent_loglike(classes) + sum(block_gain(classes, members, rank) for members in blocks)
    pairs = sum(len(members) * (len(members) - 1) // 2 for members in blocks)
    return Likelihood(float(loglike), len(classes.names) * pairs, codes + 1)
