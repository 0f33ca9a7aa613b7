"""Polychoric and polyserial correlations, by the two-step method.

An ordinal item is taken to be a standard normal variable cut at thresholds, which are Φ⁻¹ of the item's
cumulative shares. With these held, each pair's ρ maximises its likelihood:

    two items (Olsson 1979)                          Σ_ij n_ij log P_ρ(cell i, j)
    an item and a standardised continuous z          Σ log[Φ((τ_above − ρz)/s) − Φ((τ_below − ρz)/s)]
    (Olsson, Drasgow and Dorans 1982)                with s = √(1 − ρ²)

Two continuous features get Pearson's correlation. Newton's method solves many pairs at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from .._base.arrays import Array
from .moments import pairwise_correlations, standard_scores

MOST_LEVELS = 11
"""A feature with more distinct values than a scale from 0 to 10 has is continuous."""
LARGEST = 0.999
"""The search stays short of ρ = ±1, where the likelihood has no derivatives."""
FAR = 40.0
"""Stands for an infinite threshold: the normal density underflows to zero here."""
LAST_STEP = 2e-4
"""Newton's method converges quadratically, so a step this short leaves an error near its square."""
MOST_STEPS = 40
"""Far more than bisection alone would need."""
PAIRS_AT_ONCE = 10_000
"""Bounds the memory taken by contingency tables."""


class Items(NamedTuple):
    """The ordinal features of a table."""

    positions: Array
    codes: Array
    """(items, n) levels from 0, with -1 for a missing value."""
    thresholds: Array
    """(items, most levels + 1), from -FAR to FAR."""

    @property
    def information(self) -> Array:
        """The share of each item's latent variance that its levels explain."""
        shares = np.diff(scipy.special.ndtr(self.thresholds))
        return (np.diff(_density(self.thresholds)) ** 2 / np.maximum(shares, 1e-300)).sum(1)


def ordinal_items(x: Array) -> Items:
    """The columns that have ties, and from 2 to MOST_LEVELS distinct values."""
    ordered = np.sort(x.T, axis=1)
    rises, seen = ordered[:, 1:] > ordered[:, :-1], (~np.isnan(ordered)).sum(1)
    levels = rises.sum(1) + 1
    positions = np.flatnonzero((levels > 1) & (levels <= MOST_LEVELS) & (levels < seen))
    codes = np.empty((len(positions), len(x)), int)
    thresholds = np.full((len(positions), levels[positions].max(initial=1) + 1), FAR)
    thresholds[:, 0] = -FAR
    for item, j in enumerate(positions):
        last = np.flatnonzero(rises[j])
        codes[item] = np.where(np.isnan(x[:, j]), -1, (x[:, j] > ordered[j, last, None]).sum(0))
        thresholds[item, 1 : levels[j]] = scipy.special.ndtri((last + 1) / seen[j])
    # Owen's formula divides by the thresholds.
    return Items(positions, codes, np.where(thresholds == 0, 1e-12, thresholds))


def polychoric(x: Array) -> tuple[Array, Array]:
    """The correlations of a table's columns, and how many samples each rests on."""
    z, seen = standard_scores(x).T, 1.0 - np.isnan(x.T)
    correlations, counts = pairwise_correlations(z, seen, z, seen)
    items = ordinal_items(x)
    at, attenuation = items.positions, np.sqrt(items.information)
    indicators = (items.codes[:, None] == np.arange(items.thresholds.shape[1] - 1)[:, None]).astype("f4")
    step = max(PAIRS_AT_ONCE // max(len(at), 1), 1)
    for top in range(0, len(at) - 1, step):
        tables = np.tensordot(indicators[top : top + step], indicators[top:], (2, 2))
        a, b = np.triu_indices(len(tables), 1, len(at) - top)
        tables, a, b = tables[a, :, b].astype(float), a + top, b + top
        start = correlations[at[a], at[b]] / attenuation[a] / attenuation[b]
        found = _of_tables(tables, items.thresholds[a], items.thresholds[b], start)
        correlations[at[a], at[b]] = correlations[at[b], at[a]] = found
    others = np.setdiff1d(np.flatnonzero(z.any(1)), at)
    for item, j in enumerate(at if len(others) else ()):
        rows = items.codes[item] >= 0
        bounds = items.thresholds[item, items.codes[item, rows] + [[0], [1]]]
        start = correlations[j, others] / attenuation[item]
        found = _polyserial(bounds[:, None], z[others][:, rows], seen[others][:, rows], start)
        correlations[j, others] = correlations[others, j] = found
    return correlations, counts


def _of_tables(tables: Array, rows: Array, columns: Array, start: Array) -> Array:
    """The polychoric correlation of each contingency table, given its row and column thresholds."""
    tables = _continuity_corrected(tables)
    # At an outer threshold the joint distribution function is a marginal one, whatever ρ is.
    margins = np.minimum(scipy.special.ndtr(rows)[:, :, None], scipy.special.ndtr(columns)[:, None])

    def derivatives(rho: Array, pairs: Array) -> tuple[Array, Array]:
        corners = np.zeros((3, *margins[pairs].shape))
        corners[0] = margins[pairs]
        corners[:, :, 1:-1, 1:-1] = _bivariate_normal(
            rows[pairs, 1:-1, None], columns[pairs, None, 1:-1], rho[:, None, None]
        )
        cells = np.diff(np.diff(corners, axis=2), axis=3).reshape(3, len(pairs), -1)
        return _of_log_likelihood(tables[pairs].reshape(len(pairs), -1), *cells)

    return _maximise(derivatives, start)


def _continuity_corrected(tables: Array) -> Array:
    """Tables in which half a sample is moved into the empty cells, if the likelihood would rise to ρ = ±1.

    That happens where no two samples are concordant, or none discordant, as is common by chance with
    rare answers. Moving towards independence keeps the margins, and never changes the correlation's sign.
    """
    above = tables.cumsum(1)[:, :-1]
    concordant = (tables[:, 1:, 1:] * above.cumsum(2)[:, :, :-1]).sum((1, 2))
    discordant = (tables[:, 1:, :-1] * above[:, :, ::-1].cumsum(2)[:, :, -2::-1]).sum((1, 2))
    totals = np.maximum(tables.sum((1, 2), keepdims=True), 1)
    independent = tables.sum(2, keepdims=True) * tables.sum(1, keepdims=True) / totals
    share = 0.5 / np.maximum((independent * (tables == 0)).sum((1, 2)), 0.5)
    return tables + (share * (concordant * discordant == 0))[:, None, None] * (independent - tables)


def _bivariate_normal(h: Array, k: Array, rho: Array) -> tuple[Array, Array, Array]:
    """P(X < h, Y < k) by Owen's (1956) formula, and its first two derivatives in ρ."""
    special, rest = scipy.special, 1 - rho**2
    s, product = np.sqrt(rest), h * k
    probability = (special.ndtr(h) + special.ndtr(k) - (product < 0)) / 2
    probability -= special.owens_t(h, (k - rho * h) / (h * s)) + special.owens_t(k, (h - rho * k) / (k * s))
    distance = (h**2 + k**2 - 2 * rho * product) / rest
    density = np.exp(-distance / 2) / (2 * np.pi * s)
    return probability, density, density * (rho + product - rho * distance) / rest


def _polyserial(bounds: Array, z: Array, seen: Array, start: Array) -> Array:
    """One item's correlation with each row of `z`. `bounds` holds the thresholds around each sample."""

    def derivatives(rho: Array, pairs: Array) -> tuple[Array, Array]:
        rho = rho[:, None]
        s = np.sqrt(1 - rho**2)
        u = (bounds - rho * z[pairs]) / s
        slope = (rho * bounds - z[pairs]) / s**3
        bend = bounds / s**3 + 3 * rho * slope / s**2
        density = _density(u)
        ends = scipy.special.ndtr(u), density * slope, density * (bend - u * slope**2)
        return _of_log_likelihood(seen[pairs], *(above - below for below, above in ends))

    return _maximise(derivatives, start)


def _density(u: Array) -> Array:
    return np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi)


def _of_log_likelihood(counts: Array, probability: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """The slope and curvature of Σ counts · log(probability) along each row, from the derivatives."""
    # Probabilities are differences of numbers near 1, so anything smaller is rounding.
    probability = np.maximum(probability, 1e-15)
    score = first / probability
    return (counts * score).sum(1), (counts * (second / probability - score**2)).sum(1)


def _maximise(derivatives: Callable[[Array, Array], tuple[Array, Array]], start: Array) -> Array:
    """Newton's method on every pair, with bisection where a step would leave the bracket of its maximum."""
    rho = np.clip(start, -0.9, 0.9)
    low, high = np.full(len(rho), -LARGEST), np.full(len(rho), LARGEST)
    pairs = np.arange(len(rho))
    for _ in range(MOST_STEPS):
        now = rho[pairs]
        slope, curvature = derivatives(now, pairs)
        low[pairs[slope > 0]], high[pairs[slope < 0]] = now[slope > 0], now[slope < 0]
        newton = now + slope / np.maximum(-curvature, 1e-100)
        inside = (low[pairs] <= newton) & (newton <= high[pairs])
        rho[pairs] = np.where(inside, newton, (low[pairs] + high[pairs]) / 2)
        pairs = pairs[np.abs(rho[pairs] - now) > LAST_STEP * (1 - now**2)]
        if not len(pairs):
            break
    return rho
