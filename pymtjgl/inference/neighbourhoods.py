"""The default statistic: partial correlations given each feature's neighbours, weighed as posterior odds.

Neighbours are chosen once, from all classes together, so they do not depend on the labels. In a class, r_ab
is the correlation of a and b given a's other neighbours, which takes one small regression per feature and no
fit. The pair's estimate is the mean of atanh(r_ab) and atanh(r_ba), and z_k is that of class k over its
standard error. As in the extended BIC, an edge has the odds O(z) = exp(z² / 2) / √(samples x features)
against none. The odds that the classes differ in a pair are then

    [Π_k (1 + u O(z_k)) - 1] / u  +  Σ_k O(z of all classes but k)
    --------------------------------------------------------------
                      1 + s O(z of all classes)

Above the line, some classes have an edge of their own, or all but one of three or more share an edge. Below
it, none has the edge or all share it. The odds only rank the pairs: every p-value comes from the shuffles.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.graphs import groups
from .._base.memory import check_room
from ..inputs.resampling import Draw
from .forward_selection import forward_selection
from .shuffling import Shuffler
from .statistic import Estimates

MOST_NEIGHBOURS = 20
"""Bounds the cost of a regression. Further neighbours explain very little."""

SAMPLES_PER_NEIGHBOUR = 4
"""Leaves the smallest class three quarters of its degrees of freedom."""

UNSHARED = 0.1
"""u above: the prior weight of each further class whose edge has a value of its own."""

SHARED = 3
"""s above: an edge is more often shared by all classes than altered."""

SCREENED_PER_FEATURE = 4
"""Neighbours aside, a pair is weighed only if its z pass a level that chance gives this many per feature."""

WORTH_BORROWING = 0.05
"""A plain correlation that differs no more than this share do by chance has no evidence to lend."""

CLEAR_LEAD = 0.5
"""Standard errors by which it must differ more than adjacent ones, lest noise pick the wrong pair."""

RIDGE = 1e-4
"""Added to variances of 1. It keeps duplicated features, and rounding in single precision, harmless."""

RANK_RESOLUTION = 4
"""n ranks cannot tell correlations apart within about this over n² of 1, so at least that much is added.

Two features often have the very same order in a small class, and never do in a shuffled one.
"""


class Neighbourhoods:
    """Each feature's neighbours in the pooled classes, and the comparison of classes given them."""

    def __init__(self, shuffler: Shuffler) -> None:
        K, p = shuffler.template.variances.shape
        check_room(
            p, 8 * K + 16 if shuffler.plain else 24 * K + 64, " with prepare(Y, top=), or give lambdas"
        )
        freedom = shuffler.freedom(shuffler.observed)
        self.shuffler, self.price = shuffler, np.log(freedom.sum() * p)
        # Pairwise and polychoric matrices can be indefinite, by about half a correlation's standard error.
        indefinite = 0 if shuffler.plain else 0.5 / np.sqrt(freedom.min())
        self.ridge = float(max(RIDGE, indefinite, RANK_RESOLUTION / freedom.min() ** 2))
        pooled = shuffler.correlations(shuffler.pooled, np.float32)[0] / np.float32(1 + self.ridge)
        np.fill_diagonal(pooled, 1)
        most = min(MOST_NEIGHBOURS, freedom.min() // SAMPLES_PER_NEIGHBOUR)
        # The extended BIC at its strictest, since a needless neighbour costs precision.
        least = -np.expm1(-(self.price + np.log(p)) / freedom.sum())
        neighbours, variances = forward_selection(pooled, least, most)
        self.precisions = 1 / variances
        self.degrees = (neighbours >= 0).sum(1)
        with_self = np.column_stack([np.arange(p), neighbours])
        self.regressions = [with_self[own, : d + 1] for d, own in enumerate(groups(self.degrees)) if len(own)]
        self.columns = with_self[with_self >= 0]
        self.starts = np.append(0, np.cumsum(self.degrees + 1))
        a, b = np.repeat(np.arange(p), self.degrees + 1), self.columns
        self.regressors, self.edges = a * p + b, _keys(a, b, p)
        a, b = np.divmod(self.edges, p)
        self.graph = scipy.sparse.csr_array((np.ones(2 * len(a), bool), (np.r_[a, b], np.r_[b, a])), (p, p))

    def estimates(self, draws: Sequence[Draw], comparisons: list[list[int]]) -> list[Estimates]:
        """The estimates of each draw."""
        return [self._estimates(draw, comparisons) for draw in draws]

    def _estimates(self, draw: Draw, comparisons: list[list[int]]) -> Estimates:
        correlations, freedom = self.shuffler.correlations(draw, np.float32), self.shuffler.freedom(draw)
        keys, partial = self._partial_correlations(correlations, freedom)
        a, b = np.divmod(keys, len(self.degrees))
        weights = np.maximum(freedom[:, None] - 2 - (self.degrees[a] + self.degrees[b]) / 2, 1)
        sharpened = self._sharpened(partial, correlations, a, b, freedom)
        statistics = np.array([self._evidence(sharpened[own], weights[own]) for own in comparisons])
        strength = np.abs(np.tanh(partial[:, np.searchsorted(keys, self.edges)])).sum(1)
        totals = np.transpose([np.square(statistics).sum(1), _distances(correlations, freedom, comparisons)])
        return Estimates(keys, np.tanh(partial), strength, statistics, totals)

    def _partial_correlations(self, correlations: Array, freedom: Array) -> tuple[Array, Array]:
        """The pairs worth weighing, and each class's estimates of them on Fisher's scale."""
        K, p = correlations.shape[:2]
        flat = correlations.reshape(K, -1)
        coefficients, of_neighbours = np.empty((2, K, len(self.columns)), np.float32)
        for members in self.regressions:
            size = members.shape[1]
            inverse = np.linalg.inv(
                flat[:, members[:, :, None] * p + members[:, None]] + self.ridge * np.eye(size)
            )
            roots = np.sqrt(np.abs(np.einsum("...ii->...i", inverse)))
            at = self.starts[members[:, :1]] + np.arange(size)
            coefficients[:, at] = inverse[:, :, 0] / roots[:, :, :1]
            of_neighbours[:, at] = -coefficients[:, at] / roots
        # Row a holds the covariances of a's residual, at unit variance, with every feature.
        covariances = [
            scipy.sparse.csr_array((own, self.columns, self.starts), (p, p)) @ r
            for own, r in zip(coefficients, correlations)
        ]
        least = scipy.special.chdtri(K, min(1, SCREENED_PER_FEATURE / p))
        squares = np.zeros((p, p), np.float32)
        for own, n in zip(covariances, freedom):
            scipy.linalg.blas.saxpy(np.square(own).ravel(), squares.ravel(), a=n)
        squares *= self.precisions
        first, second = np.divmod(np.flatnonzero(squares > least), p)
        keys = np.union1d(self.edges, _keys(first, second, p))
        both_ways = np.array([keys, keys % p * p + keys // p])
        for own, exact in zip(covariances, of_neighbours):
            own.put(self.regressors, exact / np.sqrt(self.precisions.take(self.regressors)))
        partial = np.array([own.take(both_ways) for own in covariances]) * np.sqrt(
            self.precisions.take(both_ways)
        )
        return keys, self._fisher(partial).mean(1)

    def _sharpened(self, partial: Array, correlations: Array, a: Array, b: Array, freedom: Array) -> Array:
        """The estimates, with their differences between classes moved halfway to the plain correlations'.

        A changed edge shows more clearly in the plain correlation, but also spreads from there to adjacent
        pairs. So a pair borrows from it only if it differs clearly more there than any adjacent pair.
        """

        def deviations(values: Array) -> Array:
            return values - freedom @ values / freedom.sum()

        def plain_deviations(a: Array, b: Array) -> Array:
            return deviations(self._fisher(correlations[:, a, b] / (1 + self.ridge)))

        plain = plain_deviations(a, b)
        sizes = freedom @ plain**2
        borrows = sizes > scipy.special.chdtri(len(freedom) - 1, WORTH_BORROWING)
        for end, other in (a, b), (b, a):
            # An adjacent pair has a neighbour of one feature in place of that feature.
            still = np.flatnonzero(borrows)
            moved = self.graph[end[still]]
            pair = np.repeat(still, np.diff(moved.indptr))
            adjacent = plain_deviations(other[pair], moved.indices)
            borrows[pair[np.sqrt(freedom @ adjacent**2) + CLEAR_LEAD > np.sqrt(sizes[pair])]] = False
        return partial + borrows * (plain - deviations(partial)) / 2

    def _fisher(self, correlations: Array) -> Array:
        largest = 1 / (1 + self.ridge)
        return np.arctanh(correlations.clip(-largest, largest), dtype=float)

    def _evidence(self, estimates: Array, weights: Array) -> Array:
        """√(2 log(1 + odds)) for each pair, which grows like |z|."""

        def log_odds(sums: Array, total: Array) -> Array:
            return (sums**2 / total - self.price) / 2

        sums = weights * estimates
        product = np.logaddexp(0, log_odds(sums, weights) + np.log(UNSHARED)).sum(0)
        differing = product + np.log(-np.expm1(-product) / UNSHARED)
        if len(sums) > 2:
            all_but_one = log_odds(sums.sum(0) - sums, weights.sum(0) - weights)
            differing = np.logaddexp(differing, np.logaddexp.reduce(all_but_one))
        alike = np.logaddexp(0, log_odds(sums.sum(0), weights.sum(0)) + np.log(SHARED))
        return np.sqrt(2 * np.logaddexp(0, differing - alike))


def _distances(correlations: Array, freedom: Array, comparisons: list[list[int]]) -> list[float]:
    """The weighted sum of the squared distances between the correlation matrices of each set of classes.

    Many small differences show in this, where no single pair stands out.
    """
    changes = (correlations[1:] - correlations[0]).reshape(len(freedom) - 1, -1)
    products = np.pad([[np.dot(one, other) for one in changes] for other in changes], (1, 0))
    weighted = (products.diagonal() + products.diagonal()[:, None] - 2 * products) * np.outer(
        freedom, freedom
    )
    return [weighted[np.ix_(own, own)].sum() / freedom[own].sum() for own in comparisons]


def _keys(a: Array, b: Array, p: int) -> Array:
    return np.unique((np.minimum(a, b) * p + np.maximum(a, b))[a != b])
