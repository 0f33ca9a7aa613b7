"""Choose the differential network's lambda."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from ..._base.checks import check_choice, check_count
from ..._base.errors import InputError
from ..._base.parallel import parallel_map
from ...inputs.classes import Classes
from ...results.differential import DifferentialNetwork
from .estimate import follow, grid, path, two_classes, warn_unless_optimal


@dataclass(frozen=True, eq=False, repr=False)
class DifferentialTuning:
    """The `best` estimate, the whole `path`, and a `table` with one row per lambda.

    `constant_columns` counts how often a training fold made a column constant.
    """

    best: DifferentialNetwork
    path: list[DifferentialNetwork]
    table: pd.DataFrame
    constant_columns: int = 0

    def __repr__(self) -> str:
        return f"Best of {len(self.path)} lambdas: {self.best!r}"


def tune_differential(
    Y: Any,
    lambda1: Any = None,
    *,
    criterion: str = "cv",
    folds: int = 5,
    max_entries: int = 300,
    seed: int | None = 0,
    n_jobs: int | None = None,
) -> DifferentialTuning:
    """Choose `lambda1` on a `differential_path`.

    The loss is tr(Δ S_1 Δ S_2) / 2 - tr(Δ (S_1 - S_2)). It has no units, and its expectation is least at
    the true difference.

    Parameters
    ----------
    Y, lambda1, max_entries
        As for `differential_path`. With "cv", an automatic path also ends once it clearly overfits.
    criterion : {"cv", "aic", "bic"}
        "cv" is the loss on held-out samples. The others also work on covariances: they take the loss times
        n_1 n_2 / (n_1 + n_2) as a deviance, and add 2 or log(n_1 + n_2) for each entry. They tend
        to choose too many entries when features are strongly correlated or samples are few.
    folds : int
    seed : int, optional
        For the split into folds.
    n_jobs : int, optional

    Returns
    -------
    DifferentialTuning
        Its `table` has `lambda1, entries, aic, bic, converged`, and `cv` if that is the criterion.
    """
    check_choice("criterion", criterion, ("cv", "aic", "bic"))
    classes = two_classes(Y)
    lambdas, given, constant = grid(classes, lambda1), lambda1 is not None, 0
    if criterion == "cv":
        splits, shared = (
            _splits(classes, check_count("folds", folds, 2), seed),
            (classes, lambdas, max_entries, given),
        )
        results = parallel_map(_held_out, shared, splits, n_jobs=n_jobs, description="Cross-validating")
        cv, constant = np.mean([losses for losses, _ in results], axis=0), sum(count for _, count in results)
        lambdas = lambdas if given else lambdas[: max(np.isfinite(cv).sum(), 1)]
    estimates = path(classes, lambdas, max_entries, given=given)
    table = pd.DataFrame(
        {name: [one[name] for one in estimates] for name in ("lambda1", "entries", "converged")}
    )
    deviance = _losses(estimates, classes.covariances()) / (1 / classes.sizes).sum()
    table["aic"] = deviance + 2 * table.entries
    table["bic"] = deviance + np.log(classes.sizes.sum()) * table.entries
    if criterion == "cv":
        table["cv"] = cv[: len(table)]
    scores = table[criterion].where(table.converged, np.inf).to_numpy()
    if not np.isfinite(scores).any():
        raise InputError("no lambda1 could be scored in every fold: give larger ones, or use criterion='aic'")
    best = int(scores.argmin())
    if 0 < best == np.flatnonzero(np.isfinite(scores))[-1] or best == 0 < estimates[0].entries * (
        len(table) - 1
    ):
        warnings.warn(
            f"the best lambda1, {estimates[best].lambda1:.4g}, is at the end of those that were scored: "
            "give a wider range, or raise max_entries",
            stacklevel=2,
        )
    return DifferentialTuning(estimates[best], warn_unless_optimal(estimates), table, constant)


def _splits(classes: Classes, folds: int, seed: int | None) -> list[list[Array]]:
    """For each fold and class, which samples are held out."""
    classes.samples("criterion='cv', unlike 'aic' and 'bic',")
    if classes.sizes.min() < 2 * folds:
        raise InputError(
            f"{folds} folds need {2 * folds} samples, but class {classes.names[classes.sizes.argmin()]!r} "
            f"has {classes.sizes.min()}: lower folds, or use criterion='aic'"
        )
    rng = np.random.default_rng(seed)
    assigned = [rng.permutation(n) % folds for n in classes.sizes]
    return [[one == fold for one in assigned] for fold in range(folds)]


def _held_out(shared: tuple[Classes, Array, int, bool], held: list[Array]) -> tuple[Array, int]:
    classes, lambdas, most, given = shared
    training, constant = classes.resampled([x[~rows] for x, rows in zip(classes.values, held)])
    # The divisor n - 1 keeps the loss unbiased, which matters in a small fold.
    covariances = np.array([np.atleast_2d(np.cov(x[rows].T)) for x, rows in zip(classes.values, held)])
    scored: list[tuple[float, int]] = []

    def score(one: DifferentialNetwork) -> bool:
        """Say whether to stop: estimates far denser than the best would take most of the time."""
        scored.append((_losses([one], covariances)[0], one.entries))
        return not given and one.entries > 3 * min(scored)[1] + 100

    follow(training, lambdas, most, score)
    losses = [loss for loss, _ in scored]
    return np.append(losses, np.full(len(lambdas) - len(losses), np.inf)), constant


def _losses(estimates: list[DifferentialNetwork], covariances: Array) -> Array:
    products = ([one.network.to_scipy()[0] @ s for s in covariances] for one in estimates)
    return np.array([np.einsum("ij,ji->", a, b) / 2 - np.trace(a) + np.trace(b) for a, b in products])
