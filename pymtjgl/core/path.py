"""Fits along a path of lambdas."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .._base.errors import NoMinimiserError
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.fit import Fit
from .fit import fit


def fit_path(
    classes: Classes, settings: Settings, lambdas: Iterable[tuple[float, float]]
) -> Iterator[Fit | None]:
    """The fit at each pair of lambdas, or None where there is no minimiser.

    Each convex fit starts from the one before. Others start cold, since their start decides their answer.
    """
    warm = None
    for lambda1, lambda2 in lambdas:
        try:
            result = fit(classes, replace(settings, lambda1=lambda1, lambda2=lambda2), warm)
        except NoMinimiserError:
            yield None
            continue
        if result.converged and settings.penalty.convex and settings.solver == "auto":
            warm = result
        yield result
