"""The joint graphical lasso, as the search over a grid sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.many import fit_many
from ..core.path import fit_path
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.fit import Fit
from .estimator import Estimator, Point

ROUGH_TOL = 1e-3
"""The tolerance of a fit that only has to be ranked."""


def omegas_to_lambdas(omega1: Any, omega2: Any) -> tuple[Any, Any]:
    """(λ1, λ2) from the sparsity ω1 = λ1 + λ2/√2 and the similarity ω2 = (λ2/√2) / ω1."""
    return omega1 * (1 - omega2), omega1 * omega2 * 2**0.5


@dataclass(frozen=True)
class Joint(Estimator):
    """Fits at points in the lambdas or in the omegas. A point's λ1 is multiplied by `prior`."""

    settings: Settings
    prior: Any = 1.0

    def derived(self, point: Point) -> Point:
        if "omega1" not in point:
            return {}
        return dict(zip(("lambda1", "lambda2"), omegas_to_lambdas(point["omega1"], point["omega2"])))

    def lambdas(self, point: Point) -> tuple[Any, float]:
        """λ1 and λ2 at a point."""
        point = point | self.derived(point)
        return point["lambda1"] * self.prior, point["lambda2"]

    def at(self, point: Point) -> Settings:
        """The settings at a point."""
        lambda1, lambda2 = self.lambdas(point)
        return replace(self.settings, lambda1=lambda1, lambda2=lambda2)

    def path(self, classes: Classes, points: Iterator[Point]) -> Iterator[Fit | None]:
        return fit_path(classes, self.settings, map(self.lambdas, points))

    def paths(
        self, sources: Sequence[Classes], points: Iterator[Point], ahead: int | None
    ) -> Iterator[Sequence[Fit | None]]:
        if len(sources) == 1:
            yield from zip(fit_path(sources[0], self.settings, map(self.lambdas, points), ahead=ahead))
            return
        warm = None
        for settings in map(self.at, points):
            fits = fit_many([(source, settings) for source in sources], warm)
            if settings.solver == "auto":
                warm = [fit if fit is not None and fit.converged else None for fit in fits]
            yield fits

    def rough(self) -> Joint:
        if self.settings.solver != "auto" or self.settings.tol >= ROUGH_TOL:
            return self
        return replace(self, settings=replace(self.settings, tol=ROUGH_TOL))
