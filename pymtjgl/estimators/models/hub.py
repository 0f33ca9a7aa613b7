"""The hub graphical lasso (Tan, London, Mohan, Lee, Fazel and Witten, 2014)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._base.errors import InputError
from ...inputs.classes import Classes, varying_classes
from ...results.models import HubFit
from ...selection.estimator import Point, Row
from ...selection.search import Search
from ...solvers.parts import HubPart
from ...solvers.sum_of_parts import Parts, outer
from .base import Axes, checked_axes, fit_or_tune, model_settings
from .criteria import HubScore
from .sums import ScaledClasses, SumModel, finite


def hub_glasso(
    Y: Any,
    lambda1: Any = None,
    lambda2: Any = None,
    lambda3: Any = None,
    *,
    standardize: bool | None = None,
    adaptive: bool | None = None,
    tol: float = 1e-5,
    maxiter: int = 5000,
    **tuning: Any,
) -> HubFit:
    """Estimate a sparse network in which a few features, the hubs, have many edges.

    Each class's precision matrix is Z + V + Vᵀ, with Z symmetric. Off the diagonal, the penalty is
    `lambda1` ‖Z‖₁ + `lambda2` ‖V‖₁ + `lambda3` Σ_j ‖column j of V‖₂, as in R's hglasso. The classes share
    these three numbers and nothing else.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    lambda1, lambda2, lambda3 : float or list, optional
        A list is a grid to choose from. `lambda1` and `lambda3` are chosen if they are left out, and
        `lambda2` then equals `lambda1`.
    standardize, adaptive : bool, optional
        Whether the lambdas act on correlations, and whether a second fit lowers them for the edges and
        hubs that the first one found. By default, both only if no lambda is given.
    tol, maxiter
        As for `JGL`.
    **tuning
        As for `tune`: `criterion` and its options, `subjects`, `seed`, `keep_fits`, `n_jobs`, `checkpoint`.

    Returns
    -------
    HubFit
    """
    classes = varying_classes(Y)
    axes = checked_axes(lambda1=lambda1, lambda2=lambda2, lambda3=lambda3)
    if 0 in axes.get("lambda1", ()) or 0 in axes.get("lambda2", ()) and 0 in axes.get("lambda3", ()):
        raise InputError("lambda1, and one of lambda2 and lambda3, must be above 0, or nothing is penalised")
    settings = model_settings(classes, axes, standardize, adaptive, penalty="group", tol=tol, maxiter=maxiter)
    return fit_or_tune(Hub(settings), classes, axes, ["lambda1", "lambda3", *axes], Y=Y, **tuning)


class ScaledForHubs(ScaledClasses):
    """One class. In a second stage, a hub's factor is that of the root mean square of its edges."""

    def lowered(self, structured: HubPart, first: Parts) -> HubPart:
        own = self.factors(first.structured / 2, first)
        squares = ((1 / own - 1) ** 2).sum(0) / np.maximum((own < 1).sum(0), 1)
        entries = self.factors(structured.symmetric(first.structured), first)
        return replace(
            structured, lam2=structured.lam2 * entries, lam3=structured.lam3 / (1 + np.sqrt(squares))
        )


@dataclass(frozen=True)
class Hub(SumModel):
    """The model, as the search sees it."""

    default_criterion = HubScore
    parameter, step, counted = "lambda3", 0.7, "hubs"

    def derived(self, point: Point) -> Point:
        # A hub's edges then need half the evidence that others do.
        return {} if "lambda2" in point else {"lambda2": point["lambda1"]}

    def scaled(self, classes: Classes) -> Sequence[ScaledClasses]:
        settings = replace(self.settings, weights=np.ones(1))
        return [ScaledForHubs(classes.only(k), settings) for k in range(len(classes.names))]

    def fit(self, classes: Classes, scaled: Sequence[ScaledClasses], point: Point) -> HubFit:
        lambdas, features = point | self.derived(point), classes.features
        solutions, thetas, hub_columns, terms = [], [], [], []
        for one in scaled:
            hubs = HubPart.of(finite(lambdas["lambda2"]), finite(lambdas["lambda3"]), one.penalty_units[0])
            problem, parts = one.solve(lambdas["lambda1"], 0.0, hubs)
            scale = outer(one.units)
            thetas.append((parts.sparse + hubs.symmetric(parts.structured)) * scale)
            [v] = parts.structured * scale / 2
            hub_columns.append(pd.DataFrame(v[:, v.any(0)], features, features[v.any(0)]))
            solutions.append(parts)
            terms.append(one.loss_and_penalty(problem, parts))
        losses, penalties = zip(*terms)
        return HubFit(
            **self.fields(classes, point, np.vstack(thetas), np.hstack(losses), sum(penalties)),
            certificate=max(parts.certificate for parts in solutions),
            iters=max(parts.iters for parts in solutions),
            hub_columns=hub_columns,
        )

    def describe(self, result: HubFit) -> Row:
        return super().describe(result) | {"hubs": sum(map(len, result.hubs))}

    def explore(self, search: Search, classes: Classes, axes: Axes) -> None:
        for lambda2 in axes.get("lambda2", [None]):
            given = {} if lambda2 is None else {"lambda2": lambda2}
            self.descend(search, classes, axes, given, self._first_hub(classes, axes, lambda2))

    def _first_hub(self, classes: Classes, axes: Axes, lambda2: float | None) -> float:
        """About the largest lambda3 that leaves a hub, taking the clipped covariances for the dual."""
        sizes = np.abs(self.penalised_covariances(classes))
        excesses = (
            np.maximum(2 * np.minimum(sizes, lambda1) - (lambda1 if lambda2 is None else lambda2), 0)
            for lambda1 in axes.get("lambda1", sizes.max() * np.geomspace(0.05, 1, 8))
        )
        return max(float(np.linalg.norm(excess, axis=1).max()) for excess in excesses)
