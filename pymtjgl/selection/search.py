"""The one search over a grid: fit its paths, score the points, and choose one."""

import warnings
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import ConvergenceWarning, InputError, NoMinimiserError, TooLargeError, sentence
from .._base.parallel import Folder, parallel_map
from .._base.progress import progress
from ..inputs import resampling
from ..inputs.classes import Classes
from ..results.tuning import Tuning
from .criteria import Criterion
from .estimator import Estimator, Point, Row
from .indefinite import repairs
from .path import Path

AHEAD = 4
"""On an automatic path, the most points that are fitted before the criterion can end it."""


class _Job(NamedTuple):
    estimator: Estimator
    classes: Classes
    criterion: Criterion
    repairs: Array | None
    keep_fits: bool


class _Task(NamedTuple):
    path: Path
    rough: bool = False
    rival: Row | None = None


class Search:
    """The table of a tuning as it grows. Call `walk` once or more, and then `tuning`.

    Each path is one task for the workers, and one entry in the checkpoint.
    """

    def __init__(
        self,
        estimator: Estimator,
        classes: Classes,
        criterion: Criterion,
        *,
        keep_fits: bool = False,
        n_jobs: int | None = None,
        checkpoint: Folder = None,
    ) -> None:
        self.job = _Job(estimator, classes, criterion, repairs(classes), keep_fits)
        self.n_jobs, self.checkpoint = n_jobs, checkpoint
        self.parameters: tuple[str, ...] = ()
        self.rows: dict[tuple[float, ...], Row] = {}
        self.fits: dict[tuple[float, ...], Any] = {}
        self.notes = list(criterion.notes)
        if self.job.repairs is not None:
            self.notes.append(
                "The covariances are not positive semidefinite, so the points were scored on a copy whose "
                "small eigenvalues were raised."
            )

    def walk(self, paths: Sequence[Path], *, rough: bool | None = None, rival: Row | None = None) -> None:
        """Fit and score more points. By default only automatic paths are fitted roughly.

        Given a `rival`, an automatic path also ends when it has as many edges and has not beaten it.
        """
        self.parameters = self.parameters or (paths[0].name, *paths[0].fixed)
        tasks = [_Task(path, path.step is not None if rough is None else rough, rival) for path in paths]
        for rows, fits, note in self._run(self.job, tasks):
            self.rows |= {self._key(row): row for row in rows}
            self.fits |= {self._key(row): fit for row, fit in zip(rows, fits) if fit is not None}
            if note and note not in self.notes:
                self.notes.append(note)

    def _run(self, job: _Job, tasks: list[_Task]) -> list[tuple[list[Row], list[Any], str]]:
        return parallel_map(
            _walk, job, tasks, n_jobs=self.n_jobs, checkpoint=self.checkpoint, description="Tuning"
        )

    def _key(self, point: Point) -> tuple[float, ...]:
        return tuple(point[name] for name in self.parameters)

    def paths(self) -> list[list[Row]]:
        """The rows so far, path by path, each from sparse to dense."""
        grouped: dict[tuple[float, ...], list[Row]] = {}
        for key in sorted(self.rows, key=lambda key: (key[1:], -key[0])):
            grouped.setdefault(key[1:], []).append(self.rows[key])
        return list(grouped.values())

    def path_of(self, point: Point) -> list[Row]:
        """The rows that share all of a point's parameters but the first."""
        fixed = self.parameters[1:]
        return next(rows for rows in self.paths() if all(rows[0][name] == point[name] for name in fixed))

    def best(self) -> Row:
        """The row that the criterion chooses among those so far."""
        best = self.job.criterion.choose(self.paths(), self.job.classes)
        if best is not None:
            return best
        name = self.parameters[0]
        if any(row["converged"] for row in self.rows.values()):
            raise InputError(f"no path of the grid starts with a low enough instability: raise {name}")
        raise NoMinimiserError(f"no point of the grid gave a converged fit: raise {name} or maxiter")

    def _fitted_best(self) -> Row:
        """The best row, once it has an exact fit. That can shift its score, and so the choice."""
        while (key := self._key(best := self.best())) not in self.fits:
            job, fixed = self.job, dict(zip(self.parameters[1:], key[1:]))
            if job.criterion.draws:
                job = job._replace(criterion=Criterion("aic", job.criterion.gamma))
            task = _Task(Path(self.parameters[0], key[:1], fixed))
            [(rows, fits, _)] = self._run(job, [task])
            best |= rows[0] if rows else {"converged": False}
            self.fits[key] = fits[0] if fits else None
        return best

    def doubt(self, message: str, category: type[Warning] = UserWarning) -> None:
        """Warn the caller of the public function, and keep the message as a note."""
        warnings.warn(message, category, stacklevel=4)
        self.notes.append(sentence(message))

    def tuning(self, given: Sequence[str] = ()) -> Tuning:
        """The outcome. It warns of failed points, and of a best point at the end of a `given` axis."""
        best = self._fitted_best()
        rows = [row for path in self.paths() for row in path]
        table = pd.DataFrame(rows)
        table["best"] = [row is best for row in rows]
        if failed := sum(not row["converged"] for row in rows):
            message = f"{failed} of {len(table)} grid points did not converge or have no minimiser"
            self.doubt(f"{message}, and were left out", ConvergenceWarning)
        for name in given if best["edges"] else ():
            if side := end_of_axis(name, best[name], [row[name] for row in rows]):
                self.doubt(f"the best point has the {side} {name} of the grid; a better one may lie beyond")
        fits = [self.fits.get(self._key(row)) for row in rows] if self.job.keep_fits else None
        name = self.job.criterion.name
        return Tuning(self.fits[self._key(best)], table, name, fits, self.parameters, tuple(self.notes))


def end_of_axis(name: str, value: float, values: Sequence[float]) -> str | None:
    """Whether a value is the "smallest" or the "largest" of several, and could go further."""
    if 0 < value == min(values) < max(values):
        return "smallest"
    if min(values) < max(values) == value < (1 if name == "omega2" else np.inf):
        return "largest"
    return None


def _walk(job: _Job, task: _Task) -> tuple[list[Row], list[Any], str]:
    """One path's rows, the exact fits that may be wanted, and a note if memory ended it."""
    (path, rough, rival), classes, criterion = task, job.classes, job.criterion
    estimator = job.estimator.rough() if rough and not job.keep_fits else job.estimator
    drawn = [resampling.drawn(classes, draw) for draw in criterion.draws]
    sources = [classes, *(source for source, _ in drawn)]
    counts = {"constant_columns": sum(constant for _, constant in drawn)} if drawn else {}
    rows: list[Row] = []
    fits: list[Any] = []
    taken: list[Point] = []

    def wanted(point: Point) -> bool:
        taken.append(point)
        if not (path.step and rows):
            return True
        beaten = (
            rival
            and criterion.choose([[rival], rows], classes) is rival
            and rows[-1]["edges"] >= rival["edges"]
        )
        return not (beaten or criterion.is_past(rows, classes))

    leader, note, points = None, "", takewhile(wanted, path.points(rows, classes))
    with progress("Tuning", None if path.step else len(path.values)) as tick:
        try:
            for results in estimator.paths(sources, points, AHEAD if path.step else None):
                rows.append(_row(job, taken[len(rows)], sources, results) | counts)
                fits.append(results[0] if estimator is job.estimator else None)
                if not job.keep_fits:
                    leader = _drop_loser(job, rows, fits, leader)
                tick()
        except TooLargeError:
            if not (path.step and rows):
                raise
            note = "Denser networks were not tried, because they would not fit in memory."
    return rows, fits, note


def _drop_loser(job: _Job, rows: list[Row], fits: list[Any], leader: int | None) -> int | None:
    """Keep the better of the leading fit and the newest, and say which now leads."""
    rivals = [len(rows) - 1] if leader is None else [leader, len(rows) - 1]
    chosen = job.criterion.choose([[rows[at] for at in rivals]], job.classes)
    for at in rivals:
        fits[at] = fits[at] if rows[at] is chosen else None
    return next((at for at in rivals if rows[at] is chosen), None)


def _row(job: _Job, point: Point, sources: list[Classes], results: Sequence[Any]) -> Row:
    estimator, whole = job.estimator, results[0]
    row: Row = point | estimator.derived(point)
    if whole is None:
        return row | {"edges": 0, "converged": False}
    scores = estimator.information(whole, job.classes, job.criterion.gamma)
    if job.repairs is not None:
        traces = [(theta * added).sum() for theta, added in zip(estimator.precisions(whole), job.repairs)]
        scores = {name: score + float(job.classes.sizes @ traces) for name, score in scores.items()}
    row |= scores | estimator.describe(whole)
    if any(result is None or not result.converged for result in results):
        return row | {"converged": False}
    return row | job.criterion.score(estimator, sources, results)
