"""What the search over a grid needs to know of an estimator."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import tee
from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from ..inputs.classes import KEPT_FEATURES, Classes
from ..results.fit import information_criteria

Point = dict[str, float]
"""A value for each parameter."""

Row = dict[str, Any]
"""A point's line in the table of a tuning."""


class Estimator(ABC):
    """An estimator with all its options but the parameters that are being chosen.

    A subclass is a frozen dataclass that defines `path`. The other methods suit a result that is a
    `Network` with `converged` and each class's Gaussian `loss`, tr(S Θ) - log det Θ.
    """

    @abstractmethod
    def path(self, classes: Classes, points: Iterator[Point]) -> Iterator[Any]:
        """The result at each point, or None where there is none. It never warns, and may end early.

        The points run from sparse to dense. Take each only when it is needed: the later ones, and
        whether there are any, depend on the results so far.
        """

    def paths(
        self, sources: Sequence[Classes], points: Iterator[Point], ahead: int | None
    ) -> Iterator[Sequence[Any]]:
        """At each point, the results on all the data and on each draw from them.

        An estimator that is quicker on several points at once may take up to `ahead` of them, or any number.
        """
        return zip(*map(self.path, sources, tee(points, len(sources))))

    def rough(self) -> Estimator:
        """A quicker version that is accurate enough to rank points. The chosen point is fitted again."""
        return self

    def derived(self, point: Point) -> Point:
        """Other parameters that follow from a point, for the table."""
        return {}

    def describe(self, result: Any) -> Row:
        """The table's columns for a result, which include `edges` and `converged`."""
        return {"edges": int(np.count_nonzero(result.values)), "converged": bool(result.converged)}

    def precisions(self, result: Any) -> Sequence[Any]:
        """Each class's whole precision matrix, dense or sparse."""
        return result.to_scipy()

    def degrees_of_freedom(self, result: Any) -> Array:
        """Each class's number of free parameters, without the diagonal."""
        return np.array([np.count_nonzero(own) for own in result.values])

    def information(self, result: Any, classes: Classes, gamma: float) -> Row:
        """AIC, BIC and the extended BIC."""
        return information_criteria(classes, result.loss, self.degrees_of_freedom(result), gamma)

    def held_out_loss(self, result: Any, training: Classes, held_out: Classes) -> float:
        """Σ [(x - mean)ᵀ Θ_k (x - mean) - log det Θ_k] over the rows left out, about the training mean."""
        total = 0.0
        for k, theta in enumerate(map(scipy.sparse.coo_array, self.precisions(result))):
            # A correlation has no units for a shift to be in, and a feature may have no values here.
            shift = np.nan_to_num(_means(held_out, k) - _means(training, k)) * (training.correlation is None)
            log_det = _trace(theta, training, k) - result.loss[k]
            total += held_out.sizes[k] * (_trace(theta, held_out, k) + shift @ (theta @ shift) - log_det)
        return float(total)


def _means(classes: Classes, k: int) -> Array:
    with np.errstate(invalid="ignore"):
        return np.nansum(classes.values[k], axis=0) / (~np.isnan(classes.values[k])).sum(0)


def _trace(theta: Any, classes: Classes, k: int) -> float:
    """tr(S_k Θ), from the covariances at the entries of a sparse Θ."""
    a, b = theta.row, theta.col
    if len(classes.features) <= KEPT_FEATURES:
        covariances = classes.tile(slice(None), slice(None))[k, a, b]
    else:
        covariances = classes.blocks(np.column_stack([a, b]))[k, :, 0, 1]
    return float(theta.data @ np.where(a == b, classes.variances[k, a], covariances))
