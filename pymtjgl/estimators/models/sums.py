"""What the two sums of parts share: their change of units, and their search."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..._base.arrays import Array
from ..._base.errors import NoMinimiserError
from ..._base.progress import progress
from ...core.adaptive import lambda_factors, lowers_lambda2
from ...inputs.classes import Classes
from ...inputs.settings import ENDLESS, Settings
from ...penalties.unmeasured import among_measured
from ...selection.estimator import Point
from ...selection.search import Search
from ...solvers.parts import GroupPart, SparsePart, StructuredPart
from ...solvers.sum_of_parts import Parts, SumOfParts, outer, solve_parts
from .base import Axes, Model, sparsity_path

HEADROOM = 1.6
"""A path starts at this many times the best lambda1 of the one before it."""

FAILURES = 2
"""The search ends after this many paths with hubs or factors that score no better than an earlier one."""

MOST_PATHS = 20


class ScaledClasses(ABC):
    """Classes in units in which variances are near 1, and the last solution on them."""

    def __init__(self, classes: Classes, settings: Settings) -> None:
        self.settings, self.sizes = settings, classes.sizes
        self.measured = (
            np.ones(classes.variances.shape, bool) if classes.measured is None else classes.measured
        )
        # `units` turn entries into the user's, and `penalty_units` into those on which the lambdas act.
        self.units = self.penalty_units = 1 / classes.deviations
        self.own_units = len(self.sizes) > 1 and settings.penalty.name == "group" and not settings.standardize
        if settings.standardize:
            self.penalty_units = np.ones_like(self.units)
        elif not self.own_units:
            # The proximal step of any other penalty needs the same units in all classes.
            typical = np.exp(np.log(self.units).sum(0) / np.maximum(self.measured.sum(0), 1))
            self.penalty_units = np.broadcast_to(typical, self.units.shape)
            self.units = np.where(self.measured, typical, 1)
        self.covariances = classes.covariances() * outer(self.units)
        self.heaviest = float(settings.weights.max())
        self.last: Parts | None = None

    @abstractmethod
    def lowered(self, structured: Any, first: Parts) -> StructuredPart:
        """The structured part's penalty in the second stage of an adaptive fit."""

    def solve(self, lambda1: float, lambda2: float, structured: StructuredPart) -> tuple[SumOfParts, Parts]:
        """The problem at these lambdas and its solution; for an adaptive fit, those of the second stage."""
        settings, sparse = self.settings, self._sparse_part(lambda1, lambda2)
        weights, units = settings.weights / self.heaviest, self.units * self.measured
        problem = SumOfParts(self.covariances, weights, sparse, structured, units)
        with progress(f"Fitting {self.units.shape[1]:,} features") as tick:
            parts = solve_parts(problem, self.last, settings.target, settings.maxiter, tick)
            self.last = parts if parts.certificate <= settings.target else None
            if settings.adaptive and self.last:
                factors = self.factors(parts.sparse, parts)
                lam2 = sparse.lam2 * factors.ravel() if lowers_lambda2(sparse.penalty) else sparse.lam2
                sparse = replace(sparse, lam1=sparse.lam1 * factors.ravel(), lam2=lam2)
                problem = replace(problem, sparse=sparse, structured=self.lowered(structured, parts))
                parts = solve_parts(problem, parts, settings.target, settings.maxiter, tick)
        return problem, parts

    def _sparse_part(self, lambda1: float, lambda2: float) -> SparsePart:
        penalty, (K, p) = self.settings.penalty, self.units.shape
        settings, scales = (
            replace(self.settings, lambda1=lambda1, lambda2=lambda2),
            outer(self.penalty_units).reshape(K, -1),
        )
        lam1, lam2 = (lam / self.heaviest for lam in settings.lambdas(*np.divmod(np.arange(p * p), p)))
        if self.own_units:
            return GroupPart(penalty, lam1, lam2, scales)
        penalty, lam2 = among_measured(
            penalty, lam2 * scales[0] ** penalty.degree, outer(self.measured).reshape(K, -1)
        )
        return SparsePart(penalty, lam1 * scales[0], lam2)

    def factors(self, entries: Array, first: Parts) -> Array:
        """The (p, p) factors by which a second stage lowers the lambdas of these entries of the first."""
        correlations = entries * outer(np.einsum("kii->ki", first.sparse) ** -0.5)
        return lambda_factors(correlations.reshape(len(entries), -1), self.sizes).reshape(entries.shape[1:])

    def loss_and_penalty(self, problem: SumOfParts, parts: Parts) -> tuple[Array, float]:
        """Each class's loss, and the value of the penalties, in the user's units."""
        penalty = problem.sparse.value(parts.sparse) + problem.structured.value(parts.structured)
        return parts.loss - 2 * np.log(self.units).sum(1), self.heaviest * penalty


@dataclass(frozen=True)
class SumModel(Model):
    """A sparse part plus a structured one, which vanishes when the model's last parameter is infinite."""

    rough_tol = 1e-3
    parameter: ClassVar[str]
    step: ClassVar[float]
    """The last parameter, and the ratio of each of its automatic values to the one before."""
    counted: ClassVar[str]
    """The table's column that counts what the structured part holds."""

    @abstractmethod
    def scaled(self, classes: Classes) -> Sequence[ScaledClasses]:
        """The problems that are solved apart."""

    @abstractmethod
    def fit(self, classes: Classes, scaled: Sequence[ScaledClasses], point: Point) -> Any:
        """The result at one point."""

    def path(self, classes: Classes, points: Iterator[Point]) -> Iterator[Any]:
        scaled = self.scaled(classes)
        for point in points:
            try:
                result = self.fit(classes, scaled, point)
            except NoMinimiserError:
                result = None
            yield result

    def descend(self, search: Search, classes: Classes, axes: Axes, fixed: Point, first: float) -> None:
        """Walk lambda1 at each value of the last parameter.

        If that was left out, the first value is infinity. The others fall from `first` for as long as the
        score improves, and the steps on both sides of the best one are then halved.
        """
        top = highest = float(np.abs(self.penalised_covariances(classes)).max())
        criterion, name, leader, failures = search.job.criterion, self.parameter, None, 0
        falling = (first * self.step ** np.arange(MOST_PATHS)).tolist() if first > 0 else []
        for value in axes.get(name, [np.inf, *falling]):
            search.walk([sparsity_path(axes, top, fixed | {name: value})])
            rows = [row for row in search.path_of(fixed | {name: value}) if row.get(self.counted)]
            if rows and (best := criterion.choose([rows], classes)):
                top = min(HEADROOM * best["lambda1"], highest)
                leader = best if leader is None else criterion.choose([[leader], [best]], classes)
                failures = 0 if leader is best else failures + 1
            if failures >= FAILURES and name not in axes:
                break
        if leader and name not in axes:
            halves = [fixed | {name: leader[name] * self.step**power} for power in (-0.5, 0.5)]
            search.walk([sparsity_path(axes, HEADROOM * leader["lambda1"], point) for point in halves])


def finite(value: float) -> float:
    """A penalty that forbids a part, and can still be multiplied by zero."""
    return min(value, ENDLESS)
