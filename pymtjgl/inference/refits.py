"""The fits that resampling repeats."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._base.errors import ConvergenceWarning, NoMinimiserError
from ..core.fit import fit
from ..core.many import fit_many
from ..inputs.classes import Classes
from ..inputs.resampling import Draw
from ..inputs.settings import Settings
from ..results.fit import Fit, warn_unless_converged
from ..results.network import Network
from .shuffling import Shuffler
from .statistic import Estimates

LOOSE_TOL = 1e-3
"""A refit's error is then about a hundredth of its size at most, far below the noise between draws."""

MOST_PER_CHUNK = 125
"""Enough small fits for one stacked batch."""

ENTRIES_PER_CHUNK = 2**21
"""Bounds a chunk's data and matrices, so that large draws are spread over the workers one by one."""


def chunks(items: Sequence, classes: Classes, least: int = 1) -> list:
    """Draws in groups, whose make-up does not depend on the number of workers."""
    K, p = classes.variances.shape
    size = int(np.clip(ENTRIES_PER_CHUNK // (p * (K * p + classes.sizes.sum())), 1, MOST_PER_CHUNK))
    size = max(size, least)
    return [items[start : start + size] for start in range(0, len(items), size)]


def whole_fit(classes: Classes, settings: Settings) -> Fit:
    """The fit to all the data."""
    whole = fit(classes, settings)
    warn_unless_converged(whole, stacklevel=4)
    return whole


def refits(draws: Sequence[Classes], settings: Settings, warm: Network | None) -> list[Fit | None]:
    """A loose fit to each draw, or None where there is no minimiser."""
    if settings.solver == "auto":
        settings = replace(settings, tol=max(settings.tol, LOOSE_TOL))
    start = warm if settings.solver == "auto" else None
    return fit_many([(classes, settings) for classes in draws], [start] * len(draws))


def failure_notes(failed: int, total: int, treatment: str) -> tuple[str, ...]:
    """Warn of the refits that failed, and say what became of them."""
    if failed == total:
        raise NoMinimiserError("none of the refits converged: raise lambda1 or maxiter")
    if not failed:
        return ()
    note = f"{failed} of {total} refits did not converge, and {treatment}. A larger lambda1 would help."
    warnings.warn(note, ConvergenceWarning, stacklevel=3)
    return (note,)


class Refits:
    """The statistic at given lambdas: the range of a pair's partial correlations across the classes."""

    def __init__(self, shuffler: Shuffler, settings: Settings) -> None:
        self.shuffler, self.settings = shuffler, settings
        (self.pooled,) = refits([shuffler.classes(shuffler.pooled)], settings, None)

    def estimates(self, draws: Sequence[Draw], comparisons: list[list[int]]) -> list[Estimates | None]:
        """The estimates of each draw. A fit that stops early is still a fair statistic, and so is used."""
        return [
            None if one is None else _estimates(one, comparisons)
            for chunk in chunks(draws, self.shuffler.template)
            for one in refits([self.shuffler.classes(draw) for draw in chunk], self.settings, self.pooled)
        ]


def _estimates(network: Network, comparisons: list[list[int]]) -> Estimates:
    rho = network.edge_correlations
    ranges = np.array([np.ptp(rho[own], axis=0) for own in comparisons])
    return Estimates(network.pair_keys, rho, np.abs(rho).sum(1), ranges, np.square(ranges).sum(1)[:, None])
