"""The latent-variable graphical lasso (Chandrasekaran, Parrilo and Willsky, 2012)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..._base.errors import InputError
from ...inputs.classes import Classes, varying_classes
from ...inputs.forms import labelled_tables
from ...inputs.moments import standard_scores
from ...results.models import LatentFit
from ...selection.estimator import Point, Row
from ...selection.search import Search
from ...solvers.parts import LowRankPart
from ...solvers.sum_of_parts import Parts, outer
from .base import Axes, checked_axes, fit_or_tune, model_settings, sparsity_path
from .criteria import LatentScore, factor_parameters
from .sums import HEADROOM, ScaledClasses, SumModel, finite

LAMBDA2_SHARES = (0.5, 1.0, 0.2)
"""Values of lambda2 to try, over a covariance's noise level √(log p / n). mu is chosen at the first."""


def latent_glasso(
    Y: Any,
    lambda1: Any = None,
    lambda2: Any = None,
    mu: Any = None,
    penalty: Any = "group",
    *,
    weights: Any = "equal",
    standardize: bool | None = None,
    adaptive: bool | None = None,
    tol: float = 1e-5,
    maxiter: int = 5000,
    **tuning: Any,
) -> LatentFit:
    """Estimate a sparse network among features that a few unobserved factors also act on.

    Each class's precision matrix is Θ - L, with L positive semidefinite. `JGL`'s penalty acts on the
    matrices Θ, and `mu` tr(L) is added for each class.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    lambda1, lambda2, mu : float or list, optional
        A list is a grid to choose from, and one that is left out is chosen. One class needs no `lambda2`.
    penalty : str or Penalty
        Any convex one.
    standardize, adaptive : bool, optional
        Whether the penalties act on correlations, and whether a second fit lowers them for the edges and
        factors that the first one found. By default, both only if none of the three is given.
    weights, tol, maxiter
        As for `JGL`.
    **tuning
        As for `tune`: `criterion` and its options, `subjects`, `seed`, `keep_fits`, `n_jobs`, `checkpoint`.

    Returns
    -------
    LatentFit
    """
    classes = varying_classes(Y)
    axes = checked_axes(lambda1=lambda1, lambda2=lambda2, mu=mu)
    settings = model_settings(
        classes, axes, standardize, adaptive, penalty=penalty, weights=weights, tol=tol, maxiter=maxiter
    )
    if len(classes.names) == 1:
        axes.setdefault("lambda2", (0.0,))
    if not settings.penalty.convex:
        raise InputError(
            f"latent_glasso needs a convex penalty, such as 'group', not {settings.penalty.name!r}"
        )
    if 0 in axes.get("mu", ()):
        raise InputError("mu must be above 0, or the low-rank part takes up every edge for free")
    if 0 in axes.get("lambda1", ()) and (settings.penalty.fuses or 0 in axes.get("lambda2", ())):
        raise InputError("lambda1 must be above 0 here, or the sparse part takes up every factor for free")
    result = fit_or_tune(Latent(settings), classes, axes, ["lambda1", "lambda2", "mu"], Y=Y, **tuning)
    return _with_scores(result, classes, Y) if classes.values else result


class ScaledForFactors(ScaledClasses):
    """All classes. A second stage lowers mu along each factor, by half for one that just stands out."""

    def lowered(self, structured: LowRankPart, first: Parts) -> LowRankPart:
        mu = structured.mu.copy()
        for k, root in enumerate(structured.roots):
            scale = np.sqrt(mu[k].diagonal())[:, None]
            vectors, sizes, _ = np.linalg.svd(root.factor * scale, full_matrices=False)
            loadings, ratio = vectors * sizes / scale, self.measured[k].sum() / self.sizes[k]
            variances = np.maximum((loadings * (self.covariances[k] @ loadings)).sum(0), 0)
            # The largest eigenvalue of pure noise exceeds 1 by this much (Marchenko and Pastur).
            noise = 2 * np.sqrt(ratio) + ratio
            relief = vectors * scale * np.sqrt(variances / (variances + noise))
            mu[k] -= relief @ relief.T
        return LowRankPart(mu)


@dataclass(frozen=True)
class Latent(SumModel):
    """The model, as the search sees it."""

    default_criterion = LatentScore
    parameter, step, counted = "mu", 0.6, "factors"

    def scaled(self, classes: Classes) -> Sequence[ScaledClasses]:
        return [ScaledForFactors(classes, self.settings)]

    def fit(self, classes: Classes, scaled: Sequence[ScaledClasses], point: Point) -> LatentFit:
        [joint] = scaled
        mu = finite(point["mu"]) * joint.penalty_units**2 / joint.heaviest
        low_rank: Any = LowRankPart(mu[:, None] * np.eye(len(classes.features)))
        problem, parts = joint.solve(point["lambda1"], point["lambda2"], low_rank)
        low_rank = problem.structured
        factors = [
            root.factor * units[:, None] for root, units in zip(low_rank.roots, joint.units * joint.measured)
        ]
        return LatentFit(
            **self.fields(
                classes, point, parts.sparse * outer(joint.units), *joint.loss_and_penalty(problem, parts)
            ),
            certificate=parts.certificate,
            iters=parts.iters,
            penalty=self.settings.penalty.name,
            loadings=[_loadings(*own, classes.features) for own in zip(factors, classes.deviations)],
        )

    def describe(self, result: LatentFit) -> Row:
        return super().describe(result) | {"factors": sum(result.ranks)}

    def precisions(self, result: LatentFit) -> list[Array]:
        return list(result.observed_precisions())

    def degrees_of_freedom(self, result: LatentFit) -> Array:
        return super().degrees_of_freedom(result) + factor_parameters(result)

    def explore(self, search: Search, classes: Classes, axes: Axes) -> None:
        largest = float(np.linalg.eigvalsh(self.penalised_covariances(classes)).max())
        lambda2s = axes.get("lambda2") or self._lambda2s(classes)
        for lambda2 in lambda2s if "lambda2" in axes else lambda2s[:1]:
            self.descend(search, classes, axes, {"lambda2": lambda2}, self.step * largest)
        if "lambda2" not in axes:
            best = search.best()
            top = HEADROOM * best["lambda1"]
            search.walk(
                [sparsity_path(axes, top, {"lambda2": value, "mu": best["mu"]}) for value in lambda2s[1:]]
            )

    def _lambda2s(self, classes: Classes) -> list[float]:
        settings, (K, p) = self.settings, classes.variances.shape
        variance = 1.0 if settings.standardize else float(np.median(classes.variances))
        noise = float((settings.weights * np.sqrt(np.log(max(p, 2)) / classes.effective_sizes)).mean())
        unit = noise * variance**settings.penalty.degree / (K - 1 if settings.penalty.fuses else 1)
        return [share * unit for share in LAMBDA2_SHARES]


def _loadings(factor: Array, deviations: Array, features: pd.Index) -> pd.DataFrame:
    """The factors, orthogonal for standardised features, and each with its largest entry positive."""
    vectors, sizes, _ = np.linalg.svd(factor * deviations[:, None], full_matrices=False)
    signs = np.sign(vectors[np.abs(vectors).argmax(0), np.arange(len(sizes))])
    names = [f"factor{at + 1}" for at in range(len(sizes))]
    return pd.DataFrame(
        vectors * signs * sizes / deviations[:, None] * (factor != 0).any(1, keepdims=True), features, names
    )


def _with_scores(result: LatentFit, classes: Classes, Y: Any) -> LatentFit:
    """The result with each factor's expected value in each sample."""
    tables = {} if isinstance(Y, Classes) else labelled_tables(Y)[0]
    scores = []
    for k, (name, loadings) in enumerate(zip(classes.names, result.loadings)):
        if classes.has_scores:
            x = classes.scores[k].T * np.sqrt(classes.sizes[k])
        else:
            x = standard_scores(classes.values[k]) * classes.deviations[k]
            _fill_in(x, np.isnan(classes.values[k]), result.observed_precisions()[k])
        rows = tables[name].rows if tables else None
        scores.append(pd.DataFrame(x @ loadings.to_numpy(), rows, loadings.columns))
    return replace(result, scores=scores)


def _fill_in(x: Array, missing: Array, precision: Array) -> None:
    """Put each missing value's expectation, given the rest of its sample, in its place."""
    for row, gaps in zip(x, missing):
        row[gaps] = -np.linalg.solve(precision[gaps][:, gaps], precision[gaps][:, ~gaps] @ row[~gaps])
