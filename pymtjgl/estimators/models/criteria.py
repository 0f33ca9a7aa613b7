"""The default criterion of `tune`, with charges for hubs and for latent factors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..._base.arrays import Array
from ...core.many import fit_many
from ...inputs.classes import Classes, as_classes
from ...inputs.forms import Covariances
from ...inputs.settings import checked_settings
from ...results.models import LatentFit
from ...selection.estimator import Estimator, Row
from ...selection.indefinite import repairs
from ...selection.refit_score import NEUTRAL_SAMPLES, RefitScore, naming
from ...solvers.sum_of_parts import outer

HUB_EDGE = 1.0
"""The least charge for a hub's edge, beside that for naming it. Noise earns as much on average."""

LOADING = 3.0
"""The least that a loading pays, if log n is less. A factor of noise earns up to 2 a loading."""


OWN_VALUE = 2.0
"""The charge, as in AIC, for each edge of each class in an exact refit, which shares no values between
classes and has no correction for few samples."""

EM_ROUNDS = 2

TRACE_OF_PENALTY = 0.1
"""The penalty left on a refit's edges, in standard errors. It changes little, and ensures a minimiser."""


@dataclass(frozen=True)
class HubScore(RefitScore):
    """Names the hubs, their degrees and their neighbours, and only the other edges among all pairs.

    That is cheaper than naming every edge among all pairs only for a feature that has more edges than
    chance would give any of them.
    """

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        row, network = super().score(estimator, sources, results), results[0]
        (K, p), named = network.diagonal.shape, [hub for hubs in network.hubs for hub in hubs]
        is_hub = network.features.isin(named)
        at_hub, rest = is_hub[network.pairs].any(0), p - is_hub.sum()
        degrees = np.bincount(network.pairs.ravel(), minlength=p)[is_hub]
        cost = naming(K * p, len(named)) + (2 * np.log(p) + _naming_few(p - 1, degrees)).sum()
        cost += _naming_few(rest * (rest - 1) / 2, (~at_hub).sum()) - _naming_few(self.possible, len(at_hub))
        cost += at_hub.sum() * max(HUB_EDGE - np.log(self.evidence.sizes.sum() / NEUTRAL_SAMPLES), 0)
        return row | {self.name: row[self.name] + float(cost)}


def _naming_few(total: Any, chosen: Any) -> Any:
    """As `naming`, which past half of the total would fall, and so reward a complete graph."""
    return naming(total, np.minimum(chosen, total / 2))


@dataclass(frozen=True)
class LatentScore(RefitScore):
    """Refits the factors and the edges without their penalties, by a few rounds of the EM algorithm.

    The deviance is the exact one. That of the regressions undervalues strong edges beside factors.
    """

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        fit, (classes, sizes, _) = results[0], self.evidence
        thetas = fit.to_numpy() * outer(sources[0].deviations)
        correlations = classes.standardised.covariances()
        if (added := repairs(classes.standardised)) is not None:
            correlations += added
        losses = list(map(_refitted_loss, correlations, thetas, fit.ranks, sizes))
        cost = np.maximum(np.log(sizes), LOADING) @ factor_parameters(fit)
        cost += self.charges(fit) + OWN_VALUE * np.count_nonzero(fit.values)
        return {"pairs": fit.pairs.shape[1], self.name: float((sizes - 1) @ losses + cost)}

    def is_past(self, rows: Sequence[Row], classes: Classes) -> bool:
        """Also once the edges have taken the factors' place, as the rest is then the path with no factors."""
        return bool(rows[0].get("factors")) and rows[-1].get("factors") == 0 or super().is_past(rows, classes)


def _refitted_loss(correlations: Array, theta: Array, rank: int, size: float) -> float:
    """The loss of Θ's edges with this many factors, less that of no edges and no factors.

    Given Θ, the best factors belong to the largest eigenvalues e of ΘS, and each gains e - 1 - log e. Given
    the factors, the best Θ is that of the covariances that they leave.
    """
    p = len(theta)
    lambda1, last = np.where(theta == 0, np.inf, TRACE_OF_PENALTY / np.sqrt(size)), None
    for _ in range(EM_ROUNDS if rank else 1):
        values, vectors = _factors(correlations, theta, rank)
        left = correlations - vectors * (values - 1) @ vectors.T
        classes = as_classes(Covariances([(left + left.T) / 2], 2))
        [last] = fit_many(
            [(classes, checked_settings(classes, lambda1, 0, penalty="group", tol=1e-3))], [last]
        )
        if last is None:
            return np.inf
        [theta] = last.to_numpy()
    values = _factors(correlations, theta, rank)[0]
    gain = (values - 1 - np.log(values)).sum()
    return float((correlations * theta).sum() - np.linalg.slogdet(theta)[1] - gain - p)


def _factors(correlations: Array, theta: Array, rank: int) -> tuple[Array, Array]:
    """The largest eigenvalues of ΘS, at least 1, and the ways in which those factors move the features."""
    p = len(theta)
    if not rank:
        return np.ones(0), np.zeros((p, 0))
    values, vectors = scipy.linalg.eigh(correlations, theta, type=2, subset_by_index=[p - rank, p - 1])
    return np.maximum(values, 1), vectors


def factor_parameters(fit: LatentFit) -> Array:
    """Each class's number of loadings, less those that a rotation of the factors fixes."""
    ranks = np.array(fit.ranks)
    p = len(fit.features) if fit.measured is None else fit.measured.sum(1)
    return p * ranks - ranks * (ranks - 1) // 2
