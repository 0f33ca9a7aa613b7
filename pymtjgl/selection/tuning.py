"""Choosing the lambdas."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.checks import check_choice, check_number
from .._base.errors import ConvergenceWarning, InputError, NoMinimiserError
from .._base.parallel import Folder, parallel_map
from ..core.fit import check_diagonal
from ..core.path import fit_path
from ..inputs import resampling
from ..inputs.classes import Classes, as_classes
from ..inputs.resampling import Draw
from ..inputs.settings import Settings, checked_settings
from ..results.fit import Fit
from ..results.tuning import Tuning
from .grid import Grid, Point, make_grid

MOST_EXTENSIONS = 10


class _Job(NamedTuple):
    classes: Classes
    settings: Settings
    criterion: str
    gamma: float
    threshold: float
    draws: list[Draw]
    keep_fits: bool


def tune(
    Y: Any,
    *,
    penalty: Any = None,
    expo: Any = None,
    lambda1: Any = None,
    lambda2: Any = None,
    omega1: Any = None,
    omega2: Any = None,
    criterion: str = "bic",
    gamma: float | None = None,
    folds: int | None = None,
    resamples: int | None = None,
    threshold: float | None = None,
    keep_fits: bool = False,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> Tuning:
    """Fit a grid of lambdas, and choose a point. One that did not converge is never chosen.

    Parameters
    ----------
    Y, penalty, expo, **options
        As for `JGL` and `mtJGL`. `blocks`, one label per feature, forbids edges between labels.
    lambda1, lambda2 : float or list, optional
        The grid. An axis that is left out is automatic, and grows while the best point is on its edge.
    omega1, omega2 : float or list, optional
        The grid as sparsity ω1 = λ1 + λ2/√2 and similarity ω2 = (λ2/√2) / ω1 instead.
    criterion : {"bic", "aic", "ebic", "cv", "stars"}
    gamma : float
        For eBIC; 0.5 by default.
    folds : int
        For "cv"; 5 by default.
    resamples, threshold : int, float
        For "stars": the number of subsamples (20), and the most instability allowed (0.05).
    keep_fits : bool
        Keep every fit, not only the best.
    seed : int, optional
        For the folds or subsamples.
    n_jobs : int, optional
        Workers on joblib's active backend, or -1 for all. Each takes whole paths of one `lambda2`.
    checkpoint : path, optional
        A folder in which finished paths are kept, so that an interrupted call resumes.

    Returns
    -------
    Tuning
    """
    classes = as_classes(Y)
    settings = checked_settings(classes, 0, 0, penalty=penalty, expo=expo, **options)
    check_choice("criterion", criterion, ("aic", "bic", "ebic", "cv", "stars"))
    for name, value, user in [
        ("folds", folds, "cv"),
        ("resamples", resamples, "stars"),
        ("threshold", threshold, "stars"),
    ]:
        if value is not None and criterion != user:
            raise InputError(f"{name} acts only with criterion={user!r}")
    gamma, threshold = 0.5 if gamma is None else gamma, 0.05 if threshold is None else threshold
    check_number("gamma", gamma, above=-1e-12)
    check_number("threshold", threshold, below=0.5)
    draws, rng = [], resampling.generator(seed)
    if criterion == "cv":
        draws = resampling.folds(classes, 5 if folds is None else folds, rng)
    elif criterion == "stars":
        draws = resampling.subsamples(classes, 20 if resamples is None else resamples, rng)
    grid = make_grid(classes, settings, lambda1=lambda1, lambda2=lambda2, omega1=omega1, omega2=omega2)
    search = _Search(
        _Job(classes, settings, criterion, gamma, threshold, draws, keep_fits), n_jobs, checkpoint
    )
    best = search.cover(grid)
    for _ in range(MOST_EXTENSIONS):
        previous, grid = best, grid.extended(best)
        if (best := search.cover(grid)) == previous:
            break
    return search.result(grid, best)


class _Search:
    """The rows of the table so far, and the fits that may still be wanted."""

    def __init__(self, job: _Job, n_jobs: int | None, checkpoint: Folder) -> None:
        self.job, self.n_jobs, self.checkpoint = job, n_jobs, checkpoint
        self.rows: dict[Point, dict[str, Any]] = {}
        self.fits: dict[Point, Fit | None] = {}

    def cover(self, grid: Grid) -> Point:
        """Fit the points that have no row yet, and return the best of all."""
        job = self.job
        paths = [[(a, b) for a in path if (a, b) not in self.rows] for b, path in grid.paths.items()]
        paths = [path for path in paths if path]
        sources = [None, *range(len(job.draws))]
        tasks = [([grid.lambdas(point) for point in path], draw) for path in paths for draw in sources]
        outcomes = iter(parallel_map(_walk, job, tasks, n_jobs=self.n_jobs, checkpoint=self.checkpoint))
        for path in paths:
            whole, *parts = (next(outcomes) for _ in sources)
            for point, (row, fit), *of_draws in zip(path, whole, *parts):
                row = dict(zip(grid.names, point)) | row
                self.rows[point], self.fits[point] = _with_draws(job, row, of_draws), fit
        best = self._best(grid)
        if not job.keep_fits:
            self.fits = {best: self.fits.get(best)}
        return best

    def _best(self, grid: Grid) -> Point:
        criterion, rows = self.job.criterion, self.rows
        usable = [point for point, row in rows.items() if row["converged"]]
        if not usable:
            check_diagonal(self.job.classes, self.job.settings)
            raise NoMinimiserError("no point of the grid gave a converged fit: raise lambda1 or maxiter")
        if criterion != "stars":
            # Ties, to within the solver's accuracy, go to the sparser and then the less coupled point.
            lowest = min(rows[point][criterion] for point in usable)
            slack = 1e-6 * self.job.classes.sizes.sum()
            return min(
                (p for p in usable if rows[p][criterion] <= lowest + slack), key=lambda p: (p[1], -p[0])
            )
        stable = []
        for similarity, path in grid.paths.items():
            for point in [(a, similarity) for a in path if (a, similarity) in usable]:
                if rows[point]["stars"] > self.job.threshold:
                    break
                stable.append(point)
        if not stable:
            raise InputError(
                f"no path of the grid starts with instability below {self.job.threshold}: raise lambda1"
            )
        return max(stable, key=lambda point: (rows[point]["edges"], -point[1], -point[0]))

    def result(self, grid: Grid, best: Point) -> Tuning:
        """The outcome, after warning of what casts doubt on it."""
        job, points = self.job, sorted(self.rows, key=lambda point: (point[1], -point[0]))
        table = pd.DataFrame([self.rows[point] | {"best": point == best} for point in points])
        fit = self.fits.get(best) or next(fit_path(job.classes, job.settings, [grid.lambdas(best)]))
        assert fit is not None
        if failed := (~table["converged"]).sum():
            message = f"{failed} of {len(table)} grid points did not converge or have no minimiser"
            warnings.warn(f"{message}, and were left out", ConvergenceWarning, stacklevel=3)
        for name, side in grid.edges(best).items() if fit.values.size else ():
            if not grid.automatic[grid.names.index(name)]:
                message = f"the best point has the {side} {name} of the grid; a better one may lie beyond"
                warnings.warn(message, stacklevel=3)
        if job.criterion in ("aic", "bic") and len(table) > 1 and _is_saturated(fit):
            message = f"{job.criterion} chose about as many edges as the samples can fit exactly"
            warnings.warn(f"{message}: use criterion='ebic' or 'stars'", stacklevel=3)
        if job.criterion in ("aic", "bic", "ebic") and not fit.values.size and table["edges"].any():
            message = f"{job.criterion} chose the network with no edges, as it tends to with few samples"
            warnings.warn(f"{message}: criterion='stars' or 'cv' asks for less evidence", stacklevel=3)
        fits = [self.fits[point] for point in points] if job.keep_fits else None
        return Tuning(fit, table, job.criterion, fits)


def _is_saturated(fit: Fit) -> bool:
    """With p ≥ n, the likelihood grows without limit once a class has about n·p / 2 edges."""
    p = len(fit.features)
    return bool(((p >= fit.sizes) & (np.count_nonzero(fit.values, axis=1) > 0.4 * p * fit.sizes)).any())


def _walk(job: _Job, task: tuple[list[Point], int | None]) -> list[tuple[Any, Any]]:
    """One path, on all the data or on one draw."""
    lambdas, at = task
    if at is None:
        return _walk_whole(job, lambdas)
    draw = job.draws[at]
    classes, constant = resampling.drawn(job.classes, draw)
    outcomes: list[tuple[Any, Any]] = []
    for fit in fit_path(classes, job.settings, lambdas):
        if fit is None or not fit.converged:
            outcomes.append((None, constant))
        elif job.criterion == "stars":
            outcomes.append((resampling.edge_keys(fit), constant))
        else:
            outcomes.append((resampling.held_out_loss(fit, job.classes, draw), constant))
    return outcomes


def _walk_whole(job: _Job, lambdas: list[Point]) -> list[tuple[Any, Any]]:
    fits: list[Fit | None] = []
    rows, lowest = [], np.inf
    for (lambda1, lambda2), fit in zip(lambdas, fit_path(job.classes, job.settings, lambdas)):
        scores = (np.nan,) * 3 if fit is None else (fit.aic, fit.bic, fit.ebic(job.gamma))
        row = {"lambda1": lambda1, "lambda2": lambda2, **dict(zip(("aic", "bic", "ebic"), scores))}
        row["edges"] = 0 if fit is None else int(np.count_nonzero(fit.values))
        rows.append(row | {"converged": fit is not None and fit.converged})
        leads = rows[-1]["converged"] and row.get(job.criterion, np.inf) < lowest
        if leads and not job.keep_fits:
            fits, lowest = [None] * len(fits), row[job.criterion]
        fits.append(fit if leads or job.keep_fits else None)
    return list(zip(rows, fits))


def _with_draws(job: _Job, row: dict[str, Any], of_draws: list[tuple[Any, int]]) -> dict[str, Any]:
    if not of_draws:
        return row
    outcomes, constant = zip(*of_draws)
    K, p = job.classes.variances.shape
    if any(outcome is None for outcome in outcomes):
        score, row = np.nan, row | {"converged": False}
    elif job.criterion == "cv":
        score = sum(outcomes)
    else:
        score = resampling.instability(outcomes, len(outcomes), K * p * (p - 1) // 2)
    return row | {job.criterion: score, "constant_columns": sum(constant)}
