"""Choose the differential network's lambda."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._base.arrays import Array
from ..._base.checks import check_count
from ..._base.errors import InputError, NoMinimiserError, TooLargeError
from ..._base.memory import check_room
from ...inputs.classes import Classes
from ...results.differential import DifferentialNetwork
from ...results.tuning import Tuning
from ...selection.criteria import checked_criterion
from ...selection.estimator import Estimator, Point, Row
from ...selection.path import Path
from ...selection.search import Search
from .estimate import BYTES_PER_ENTRY, STEP, follow, grid, two_classes


@dataclass(frozen=True)
class Differential(Estimator):
    """The differential network, scored by tr(Δ S_1 Δ S_2) / 2 - tr(Δ (S_1 - S_2))."""

    max_entries: int

    def path(self, classes: Classes, points: Iterator[Point]) -> Iterator[DifferentialNetwork]:
        try:
            yield from follow(classes, (point["lambda1"] for point in points), self.max_entries)
        except NoMinimiserError, TooLargeError:
            return

    def describe(self, result: DifferentialNetwork) -> Row:
        edges = result.network.values.size
        return {"edges": edges, "entries": result.entries, "converged": result.converged}

    def information(self, result: DifferentialNetwork, classes: Classes, gamma: float) -> Row:
        deviance = _loss(result, classes.covariances()) / (1 / classes.sizes).sum()
        costs = {"aic": 2, "bic": np.log(classes.sizes.sum())}
        return {name: deviance + cost * result.entries for name, cost in costs.items()}

    def held_out_loss(self, result: DifferentialNetwork, training: Classes, held_out: Classes) -> float:
        # The divisor n - 1 keeps the loss unbiased, which matters in a small fold.
        unbiased = held_out.covariances() * (held_out.sizes / (held_out.sizes - 1))[:, None, None]
        return _loss(result, unbiased) * held_out.sizes.sum()


def _loss(estimate: DifferentialNetwork, covariances: Array) -> float:
    first, second = (estimate.network.to_scipy()[0] @ s for s in covariances)
    return float(np.einsum("ij,ji->", first, second) / 2 - np.trace(first) + np.trace(second))


def tune_differential(
    Y: Any,
    lambda1: Any = None,
    *,
    criterion: str = "cv",
    folds: int = 5,
    max_entries: int = 300,
    subjects: Any = None,
    seed: int | None = 0,
    n_jobs: int | None = None,
) -> Tuning:
    """Choose `lambda1` on a `differential_path`.

    The loss is tr(Δ S_1 Δ S_2) / 2 - tr(Δ (S_1 - S_2)). It has no units, and its expectation is least at
    the true difference.

    Parameters
    ----------
    Y, lambda1, max_entries
        As for `differential_path`. An automatic path also ends once it clearly overfits.
    criterion : {"cv", "aic", "bic"}
        "cv" is the loss on held-out samples. The others also work on covariances: they take the loss times
        n_1 n_2 / (n_1 + n_2) as a deviance, and add 2 or log(n_1 + n_2) for each entry. They tend
        to choose too many entries when features are strongly correlated or samples are few.
    folds, subjects, seed, n_jobs
        As for `tune`.

    Returns
    -------
    Tuning
        Its `best` and `fits` are differential networks, and its `table` also counts their `entries`.
    """
    classes = two_classes(Y)
    rule = checked_criterion(
        classes,
        criterion,
        choices=("cv", "aic", "bic"),
        folds=folds if criterion == "cv" else None,
        subjects=subjects,
        Y=Y,
        seed=seed,
    )
    if rule.draws and classes.sizes.min() < 2 * folds:
        raise InputError(
            f"{folds} folds need {2 * folds} samples, but class {classes.names[classes.sizes.argmin()]!r} "
            f"has {classes.sizes.min()}: lower folds, or use criterion='aic'"
        )
    check_room(len(classes.features), BYTES_PER_ENTRY * (1 + len(rule.draws)))
    lambdas = tuple(grid(classes, lambda1).tolist())
    estimator = Differential(check_count("max_entries", max_entries))
    search = Search(estimator, classes, rule, keep_fits=True, n_jobs=n_jobs)
    search.walk([Path("lambda1", lambdas[:1], step=STEP) if lambda1 is None else Path("lambda1", lambdas)])
    if not search.rows:
        raise InputError("no lambda1 could be fitted and scored: give larger ones, or raise max_entries")
    _doubt_the_range(search, 0 if lambda1 is None else len(lambdas))
    return search.tuning()


def _doubt_the_range(search: Search, given: int) -> None:
    if len(search.rows) < given:
        search.doubt("the path ends early: the smaller values of lambda1 are infeasible or pass max_entries")
    [rows], best = search.paths(), search.best()
    if len(rows) > 1 and (best is rows[-1] or best is rows[0] and best["entries"]):
        search.doubt(
            f"the best lambda1, {best['lambda1']:.4g}, is at the end of those that were scored: "
            "give a wider range, or raise max_entries"
        )
