"""Several jobs as one, so that NumPy's calls, and Python's cost for each, are shared among them.

J jobs of p features each are one problem of J·p features, in which no edge joins two jobs. Feature a of
job j has the position j·p + a. Screening, batches and solvers then need not know that there are several.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.linalg import Triangles
from ..inputs.classes import Classes
from ..inputs.settings import Lambda, Settings
from ..inputs.sparse_lambda import SparseLambda
from ..penalties.base import Penalty
from ..penalties.unmeasured import among_measured
from ..results.network import Network

Job = tuple[Classes, Settings]

MOST_ENTRIES = 300_000
"""The most covariances in a stack of several jobs, or a batch of several blocks. It bounds their memory."""


class Stack:
    """Jobs that differ only in their data and lambdas. Its covariances are those that lambdas act on."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs, self.settings = jobs, jobs[0][1]
        self.count, self.p = len(jobs), len(jobs[0][0].features)
        given = [classes for classes, _ in jobs]
        self.classes = [classes.standardised for classes in given] if self.settings.standardize else given
        self.variances = np.concatenate([classes.variances for classes in self.classes], axis=1)
        self.deviations: Array | None = None
        """What standardising divided each class's features by."""
        if self.settings.standardize:
            self.deviations = np.concatenate([classes.deviations for classes in given], axis=1)
        self.measured: Array | None = None
        if any(classes.measured is not None for classes in given):
            everything = np.ones(given[0].variances.shape, bool)
            self.measured = np.hstack([everything if c.measured is None else c.measured for c in given])
        if self.count > 1:
            lambda1: Any = _LambdaByJob.of([settings.lambda1 for _, settings in jobs], self.p)
            lambda2: Any = _LambdaByJob.of([settings.lambda2 for _, settings in jobs], self.p)
            self.settings = replace(self.settings, lambda1=lambda1, lambda2=lambda2)

    @cached_property
    def _whole(self) -> Array:
        """(K, J, p, p)"""
        whole = np.empty((len(self.variances), self.count, self.p, self.p))
        for job, classes in enumerate(self.classes):
            whole[:, job] = classes.tile(slice(None), slice(None))
        np.einsum("kjaa->kja", whole)[:] = self.variances.reshape(whole.shape[:3])
        return whole

    def tile(self, rows: slice | Array, columns: slice | Array) -> Array:
        """The same piece of each job's covariances: (K, J, rows, columns), with no use of the diagonal."""
        if self.count == 1:
            return self.classes[0].tile(rows, columns)[:, None]
        return self._whole[:, :, rows][..., columns]

    def lambda1_floor(self, rows: slice | Array, columns: slice | Array) -> Array | float:
        """λ1 on such a tile, except at the listed pairs of a sparse lambda."""
        lambda1: Any = self.settings.lambda1
        if isinstance(lambda1, SparseLambda):
            return lambda1.default
        if self.count > 1:
            lambda1 = lambda1.values
            if lambda1.ndim == 1:
                return lambda1[:, None, None]
        return lambda1[..., rows, :][..., columns] if isinstance(lambda1, np.ndarray) else lambda1

    def covariances(self, members: Array, layout: Triangles) -> Array:
        """The packed covariances within each row of positions."""
        if self.count == 1:
            return layout.pack(self.classes[0].blocks(members))
        flat = (members * self.p).take(layout.rows, 1) + (members % self.p).take(layout.columns, 1)
        return self._whole.reshape(len(self.variances), -1).take(flat.ravel(), axis=1)

    def penalty_at(self, rows: Array, columns: Array) -> tuple[Penalty, Array, Array]:
        """The penalty and its lambdas at these entries, which couple only the classes that have them."""
        penalty, (lam1, lam2) = self.settings.penalty, self.settings.lambdas(rows, columns)
        if self.measured is not None:
            penalty, lam2 = among_measured(penalty, lam2, self.measured[:, rows] & self.measured[:, columns])
        return penalty, lam1, lam2

    def joined(self, starts: Sequence[Network | None]) -> Network | None:
        """One start for all the jobs. A job that has none gets zeros, which solvers take for none."""
        given = [(job * self.p, start) for job, start in enumerate(starts) if start is not None]
        if self.count == 1 or not given:
            return starts[0]
        diagonal = np.zeros_like(self.variances)
        for first, start in given:
            diagonal[:, first : first + self.p] = start.diagonal
        pairs = np.concatenate([start.pairs + first for first, start in given], axis=1)
        values = np.concatenate([start.values for _, start in given], axis=1)
        return Network(self.classes[0].names, pd.RangeIndex(diagonal.shape[1]), diagonal, pairs, values)


@dataclass(frozen=True)
class _LambdaByJob:
    """Each job's lambda, looked up by positions in the stack as a matrix would be."""

    values: Array
    """(J,), or (J, p, p) if any job has a matrix."""
    p: int

    @staticmethod
    def of(lambdas: list[Lambda], p: int) -> _LambdaByJob:
        if all(isinstance(lam, float | int) for lam in lambdas):
            return _LambdaByJob(np.array(lambdas, float), p)
        values = np.empty((len(lambdas), p, p))
        for job, lam in enumerate(lambdas):
            values[job] = lam.dense() if isinstance(lam, SparseLambda) else lam
        return _LambdaByJob(values, p)

    def __getitem__(self, positions: tuple[Array, Array]) -> Array:
        rows, columns = positions
        if self.values.ndim == 1:
            return self.values.take(rows // self.p)
        return self.values.take(rows * self.p + (columns - columns // self.p * self.p))


def capacity(classes: Classes, settings: Settings, entries: int = MOST_ENTRIES) -> int:
    """How many such jobs one stack takes. R's ADMM stops by a rule on one job's features, so it takes one."""
    if settings.solver == "admm":
        return 1
    return max(1, entries // (len(classes.names) * len(classes.features) ** 2))


def stackable(jobs: Sequence[Job]) -> Iterator[list[int]]:
    """The numbers of the jobs that make up each stack."""
    alike: dict[Hashable, list[int]] = {}
    for number, (classes, s) in enumerate(jobs):
        model = classes.variances.shape, s.weights.tobytes(), s.penalize_diagonal, s.standardize, id(s.blocks)
        solver = s.solver, s.rho, s.maxiter, s.tol, s.screening, s.truncate, s.adaptive
        alike.setdefault((model, solver, id(s.penalty)), []).append(number)
    for numbers in alike.values():
        most = capacity(*jobs[numbers[0]])
        for first in range(0, len(numbers), most):
            yield numbers[first : first + most]
