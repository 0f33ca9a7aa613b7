"""How a grid point is scored, which point is chosen, and where a path may end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.checks import check_choice, check_number
from .._base.errors import InputError
from ..inputs import resampling
from ..inputs.classes import Classes
from ..inputs.resampling import Draw
from ..results.network import Network
from .estimator import Estimator, Row

NAMES = ("aic", "bic", "ebic", "cv", "stars")

PATIENCE = 8
"""No path goes further past its best point than this."""

TIE = 1e-6
"""Scores closer than this, times the number of samples, differ only by the solver's error."""


@dataclass(frozen=True)
class Criterion:
    """The lowest value in a column of the table. As it stands, this is AIC, BIC or the extended BIC."""

    name: str
    gamma: float = 0.5
    draws: Sequence[Draw] = ()
    """The rows of each fold or subsample on which every point is fitted as well."""
    notes: tuple[str, ...] = ()

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        """The columns that the criterion adds, from the results on all the data and then on each draw."""
        return {}

    def choose(self, paths: Sequence[Sequence[Row]], classes: Classes) -> Row | None:
        """The best row. Of rows that tie, the first."""
        usable = [row for rows in paths for row in rows if row["converged"]]
        limit = min((row[self.name] for row in usable), default=0) + TIE * sum(classes.sizes.tolist())
        return next((row for row in usable if row[self.name] <= limit), None)

    def is_past(self, rows: Sequence[Row], classes: Classes) -> bool:
        """Whether denser points are not worth fitting.

        The score of a shrunken estimate can rise before it falls, so the path goes on for three points,
        and until it has an edge more for each feature of each class.
        """
        best, beyond = self.since_best(rows, classes)
        p, K = len(classes.features), len(classes.names)
        return beyond >= 3 and (beyond >= PATIENCE or rows[-1]["edges"] >= best["edges"] + K * p)

    def since_best(self, rows: Sequence[Row], classes: Classes) -> tuple[Row, int]:
        """A path's best row, and how many rows follow it, not counting those that are still empty."""
        best = self.choose([rows], classes) or rows[0]
        later = rows[rows.index(best) + 1 :]
        return best, sum(row["edges"] > 0 or not row["converged"] for row in later)


@dataclass(frozen=True)
class CrossValidation(Criterion):
    """The loss on the rows that each fold left out."""

    held_out: Sequence[Classes] = ()

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        return {self.name: sum(map(estimator.held_out_loss, results[1:], sources[1:], self.held_out))}

    def is_past(self, rows: Sequence[Row], classes: Classes) -> bool:
        """The loss is smooth in the sparsity, so one worse point that is a good deal denser is enough."""
        best, beyond = self.since_best(rows, classes)
        return beyond >= PATIENCE or beyond >= 1 and rows[-1]["edges"] >= 1.1 * best["edges"] + 30


@dataclass(frozen=True)
class Stars(Criterion):
    """StARS (Liu, Roeder and Wasserman 2010): the most edges that stay stable over subsamples."""

    threshold: float = 0.05

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        """The mean of 2f(1 - f) over possible edges, where f is the share of the draws that have one."""
        K, p = sources[0].variances.shape
        keys = np.concatenate([_edge_keys(result) for result in results[1:]])
        shares = np.unique(keys, return_counts=True)[1] / len(self.draws)
        return {self.name: float((2 * shares * (1 - shares)).sum() / max(K * p * (p - 1) // 2, 1))}

    def choose(self, paths: Sequence[Sequence[Row]], classes: Classes) -> Row | None:
        stable = []
        for rows in paths:
            # Instability falls again as the graph nears the complete one, so the first excess ends a path.
            for row in (row for row in rows if row["converged"]):
                if row[self.name] > self.threshold:
                    break
                stable.append(row)
        return max(stable, key=lambda row: row["edges"], default=None)

    def is_past(self, rows: Sequence[Row], classes: Classes) -> bool:
        return rows[-1].get(self.name, 0) > self.threshold or self.since_best(rows, classes)[1] >= PATIENCE


def _edge_keys(network: Network) -> Array:
    """One integer for each edge of each class."""
    k, at = np.nonzero(network.values)
    return network.pair_keys[at] * len(network.classes) + k


def checked_criterion(
    classes: Classes,
    name: str,
    *,
    choices: Sequence[str] = NAMES,
    gamma: Any = None,
    folds: Any = None,
    resamples: Any = None,
    threshold: Any = None,
    subjects: Any = None,
    Y: Any = None,
    seed: Any = 0,
) -> Criterion:
    """The criterion that `tune`'s arguments of these names describe, with its draws made."""
    check_choice("criterion", name, choices)
    for option, value, user in [
        ("folds", folds, "cv"),
        ("resamples", resamples, "stars"),
        ("threshold", threshold, "stars"),
    ]:
        if value is not None and name != user:
            raise InputError(f"{option} acts only with criterion={user!r}")
    gamma, threshold = 0.5 if gamma is None else gamma, 0.05 if threshold is None else threshold
    check_number("gamma", gamma, above=-1e-12)
    check_number("threshold", threshold, below=0.5)
    rng = resampling.generator(seed)
    if name not in ("cv", "stars"):
        return Criterion(name, gamma)
    sampler = resampling.resampler(classes, subjects, Y, purpose=f"criterion={name!r}")
    if name == "stars":
        draws = sampler.subsamples(20 if resamples is None else resamples, rng)
        return Stars(name, gamma, draws, sampler.notes, threshold)
    draws = sampler.folds(5 if folds is None else folds, rng)
    return CrossValidation(name, gamma, draws, sampler.notes, [_left_out(classes, draw) for draw in draws])


def _left_out(classes: Classes, training: Draw) -> Classes:
    return classes.held_out([np.delete(np.arange(n), rows) for n, rows in zip(classes.sizes, training)])
