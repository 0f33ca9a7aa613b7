"""Residuals that no longer remember their class.

Residuals sum to zero in their class and are orthogonal to its covariates. Shuffled classes are not tied in
that way, and so differ by another amount than true ones do. The gap is small in one pair, but a statistic
that sums over many pairs turns it into far too many rejections. Theil's (1965) contrasts are uncorrelated
rows with the residuals' scatter, each close to one of them, and one fewer for each degree of freedom spent.
"""

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from ..inputs.covariates import orthonormal, residuals
from ..inputs.resampling import Draw, Resampler


def unit_contrasts(
    values: list[Array], bases: list[Array], sampler: Resampler, rng: np.random.Generator
) -> tuple[list[Array], Draw]:
    """Each class's rows as contrasts, and which of the rows are left.

    Rows of one unit are correlated, so contrasts are taken between the units' means, in the same way for all
    classes that share those units, and separately within the units.
    """
    means, designs, within = [], [], []
    for x, basis, units in zip(values, bases, sampler.units):
        x = residuals(x, basis)
        means.append(_unit_means(x, units, sampler))
        designs.append(_unit_means(basis, units, sampler))
        varying = basis - designs[-1][units]
        varying = orthonormal(varying[:, np.square(varying).sum(0) > 1e-10])
        within.append(_contrasts(x - means[-1][units], varying, rng)[0])
    spent = np.zeros(sampler.counts.shape[1], bool)
    for inside, units in sampler.strata:
        own = np.flatnonzero(inside)
        basis = orthonormal(np.hstack([designs[k][units] for k in own]))
        between = residuals(np.hstack([means[k][units] for k in own]), basis)
        between, used = _contrasts(
            between, np.column_stack([np.full(len(units), len(units) ** -0.5), basis]), rng
        )
        spent[units[used]] = True
        for k, part in zip(own, np.hsplit(between, len(own))):
            means[k][units] = part
    # Nothing is left of a spent unit that has only one row.
    left = tuple(
        np.flatnonzero(~(spent & (counts == 1))[units])
        for counts, units in zip(sampler.counts, sampler.units)
    )
    return [(x + own[units])[rows] for x, own, units, rows in zip(within, means, sampler.units, left)], left


def _unit_means(x: Array, units: Array, sampler: Resampler) -> Array:
    return (
        pd.DataFrame(x)
        .groupby(units)
        .mean()
        .reindex(range(sampler.counts.shape[1]))
        .to_numpy(float, copy=True)
    )


def _contrasts(x: Array, design: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Contrasts of the residuals on an orthonormal design, with zero in the spent rows; and those rows."""
    if not design.shape[1]:
        return x, np.empty(0, int)
    order = rng.permutation(len(x))
    spent = order[scipy.linalg.qr(design[order].T, mode="r", pivoting=True)[1][: design.shape[1]]]
    filled = np.nan_to_num(x)
    filled -= design @ (design.T @ filled)
    u, d, vt = np.linalg.svd(design[spent])
    filled -= design @ (vt.T / (1 + d)) @ (u.T @ filled[spent])
    filled[spent] = 0
    return np.where(np.isnan(x), x, filled), spent


def centred_rows(contrasts: Array) -> Array:
    """Rows that sum to zero, one more than the contrasts, with the same scatter."""
    root = (len(contrasts) + 1) ** 0.5
    last = -np.nansum(contrasts, axis=0) / root
    return np.vstack([contrasts + last / (root + 1), last])
