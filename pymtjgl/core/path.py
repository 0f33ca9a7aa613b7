"""Fits along a path of lambdas."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from ..inputs.classes import Classes
from ..inputs.settings import Lambda, Settings
from ..results.fit import Fit
from .many import fit_many
from .stack import capacity

ENTRIES_AHEAD = 65_000
"""Small problems are solved ahead in stacks of this many covariances. A caller that stops wastes no more."""


def fit_path(
    classes: Classes, settings: Settings, lambdas: Iterable[tuple[Lambda, Lambda]], ahead: int | None = None
) -> Iterator[Fit | None]:
    """The fit at each pair of lambdas, or None where there is no minimiser.

    The default solver starts from the last converged fit. R's ADMM starts cold, as it does in R. Small
    problems are solved several at a time; `ahead` caps that, for a caller that will stop early.
    """
    remaining, warm = iter(lambdas), None
    most = capacity(classes, settings, ENTRIES_AHEAD)
    while chunk := list(islice(remaining, min(most, ahead or most))):
        jobs = [(classes, replace(settings, lambda1=lambda1, lambda2=lambda2)) for lambda1, lambda2 in chunk]
        for result in fit_many(jobs, [warm] * len(jobs)):
            if result is not None and result.converged and settings.solver == "auto":
                warm = result
            yield result
