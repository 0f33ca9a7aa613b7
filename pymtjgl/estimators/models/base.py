"""What the three models share: their options, their results' fields, and the call of the search."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ..._base.arrays import Array
from ..._base.errors import ConvergenceWarning, InputError, NoMinimiserError, listing
from ..._base.memory import check_room
from ..._base.parallel import Folder
from ..._base.progress import progress
from ...inputs.classes import Classes
from ...inputs.settings import Settings, checked_settings
from ...results.conversion import from_matrices
from ...selection.criteria import NAMES, checked_criterion
from ...selection.estimator import Estimator, Point
from ...selection.path import STEP, Path, checked_axis
from ...selection.recommended import refine
from ...selection.refit_score import NAME, RefitScore, refit_criterion
from ...selection.search import Search

BYTES_PER_ENTRY = 350
"""Peak memory, divided by K p²."""

Axes = dict[str, tuple[float, ...]]
"""The values that the user gave for each parameter that was not left out."""


@dataclass(frozen=True)
class Model(Estimator):
    """A model with all its options. `settings` holds the tolerance, the weights and `standardize`."""

    settings: Settings

    default_criterion: ClassVar[type[RefitScore]] = RefitScore
    rough_tol: ClassVar[float] = 1e-4
    """A tolerance that is enough to rank points."""

    @abstractmethod
    def explore(self, search: Search, classes: Classes, axes: Axes) -> None:
        """Walk the paths of the grid."""

    def rough(self) -> Model:
        return replace(self, settings=replace(self.settings, tol=max(self.settings.tol, self.rough_tol)))

    def penalised_covariances(self, classes: Classes) -> Array:
        """The weighted covariances off the diagonal, in the units in which the lambdas act."""
        covariances = (classes.standardised if self.settings.standardize else classes).covariances()
        return covariances * self.settings.weights[:, None, None] * (1 - np.eye(len(classes.features)))

    def fields(
        self, classes: Classes, point: Point, thetas: Array, loss: Array, penalty: float
    ) -> dict[str, Any]:
        """The fields of a `ModelFit` but its certificate and iterations, from values in the user's units."""
        network = from_matrices(classes.names, classes.features, thetas)
        shared = {
            name: getattr(network, name) for name in ("classes", "features", "diagonal", "pairs", "values")
        }
        if classes.measured is not None:
            # A feature that a class lacks has a variance and a precision of 1, which add 1 to its loss.
            loss = loss - (~classes.measured).sum(1)
            network.diagonal[~classes.measured] = 1
        return shared | {
            "measured": classes.measured,
            "lambdas": dict(sorted((point | self.derived(point)).items())),
            "standardize": self.settings.standardize,
            "adaptive": self.settings.adaptive,
            "sizes": classes.sizes,
            "loss": loss,
            "objective": float(self.settings.weights @ loss + penalty),
            "target": self.settings.target,
        }


def checked_axes(**given: Any) -> Axes:
    """The parameters that were given, each as one or more values."""
    return {name: checked_axis(name, values) for name, values in given.items() if values is not None}


def model_settings(classes: Classes, axes: Axes, standardize: Any, adaptive: Any, **options: Any) -> Settings:
    """Check the options. Given lambdas act in the data's units and in one stage, as they do in `JGL`."""
    check_room(len(classes.features), BYTES_PER_ENTRY * len(classes.names))
    standardize, adaptive = (not axes if flag is None else flag for flag in (standardize, adaptive))
    return checked_settings(classes, 0, 0, standardize=standardize, adaptive=adaptive, **options)


def sparsity_path(axes: Axes, top: float, fixed: Point, step: float = STEP) -> Path:
    """The given values of lambda1, or an automatic path down from `top`."""
    if "lambda1" in axes:
        return Path("lambda1", axes["lambda1"], fixed)
    return Path("lambda1", (top,), fixed, step) if top > 0 else Path("lambda1", (1.0,), fixed)


def fit_or_tune(
    model: Model,
    classes: Classes,
    axes: Axes,
    needed: Sequence[str],
    *,
    Y: Any,
    criterion: str | None = None,
    keep_fits: bool = False,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> Any:
    """The fit at the given point, or the best one if a `needed` parameter has no single value."""
    if unknown := options.keys() - {"gamma", "folds", "resamples", "threshold", "subjects", "seed"}:
        raise InputError(f"there is no option {listing(sorted(unknown))} here")
    if all(len(axes.get(name, ())) == 1 for name in needed):
        if criterion is not None:
            raise InputError(
                f"criterion has nothing to choose: leave out one of {listing(needed)}, or give a list"
            )
        return _single_fit(model, classes, iter([{name: values[0] for name, values in axes.items()}]))
    name = NAME if criterion is None else criterion
    rule = checked_criterion(classes, name, choices=(NAME, *NAMES), Y=Y, **options)
    if name == NAME:
        plain = refit_criterion(classes, options.get("subjects"), Y, gamma=rule.gamma)
        rule = model.default_criterion(**vars(plain))
    search = Search(model, classes, rule, keep_fits=keep_fits, n_jobs=n_jobs, checkpoint=checkpoint)
    with progress("Tuning"):
        model.explore(search, classes, axes)
        if name == NAME and "lambda1" not in axes:
            refine(search)
        tuning = search.tuning(given=[name for name, values in axes.items() if len(values) > 1])
    return replace(tuning.best, tuning=tuning, notes=tuning.notes)


def _single_fit(model: Model, classes: Classes, point: Iterator[Point]) -> Any:
    result = next(model.path(classes, point))
    if result is None:
        raise NoMinimiserError(
            "there is no minimiser: a covariance matrix is singular or indefinite (too few samples, or "
            "collinear features), and the penalties are too weak to make up for it. Raise them"
        )
    if not result.converged:
        warnings.warn(result.status(), ConvergenceWarning, stacklevel=4)
    return result
