"""Grids over two parameters: sparsity (λ1 or ω1) and similarity (λ2 or ω2)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from ..core.screening import emptying_lambda1
from ..inputs.classes import Classes
from ..inputs.settings import Settings

SPARSITY_STEP = 0.8
SIMILARITY_STEP = 3.0

Point = tuple[float, float]


def omegas_to_lambdas(omega1: Any, omega2: Any) -> tuple[Any, Any]:
    """(λ1, λ2) from the sparsity ω1 = λ1 + λ2/√2 and the similarity ω2 = (λ2/√2) / ω1."""
    return omega1 * (1 - omega2), omega1 * omega2 * 2**0.5


@dataclass(frozen=True)
class Grid:
    """One path per similarity value, each from sparse to dense."""

    names: tuple[str, str]
    paths: dict[float, list[float]]
    automatic: tuple[bool, bool]
    classes: Classes
    settings: Settings

    def lambdas(self, point: Point) -> Point:
        """(λ1, λ2) at a grid point."""
        return omegas_to_lambdas(*point) if self.names[0] == "omega1" else point

    def edges(self, best: Point) -> dict[str, str]:
        """The parameters in which a point is on the edge and could go further, each with its side."""
        found = {}
        for name, value, values in zip(self.names, best, (self.paths[best[1]], list(self.paths))):
            if len(values) > 1 and value == min(values) and value > 0:
                found[name] = "smallest"
            elif len(values) > 1 and value == max(values) and value < (1 if name == "omega2" else np.inf):
                found[name] = "largest"
        return found

    def extended(self, best: Point) -> "Grid":
        """The grid, grown past any automatic edge that the best point is on."""
        edges, paths = self.edges(best), dict(self.paths)
        own = paths[best[1]]
        if self.automatic[0] and edges.get(self.names[0]) == "smallest" and own[-1] > 1e-4 * own[0]:
            paths = {key: path + _steps(path[-1], 1, 5) for key, path in paths.items()}
        if self.automatic[1] and (side := edges.get(self.names[1])):
            new = best[1] * SIMILARITY_STEP if side == "largest" else 0.0
            if self.names[1] == "omega2":
                new = min(new, 1.0)
            paths[new] = self._path(new, len(paths[best[1]])) if self.automatic[0] else own
        return replace(self, paths=paths)

    def _path(self, similarity: float, count: int) -> list[float]:
        """From the smallest value that gives an empty graph, downwards."""
        unlinked = emptying_lambda1(self.classes, replace(self.settings, lambda2=0.0)) or 1.0
        if self.names[0] == "omega1":
            return _steps(
                unlinked / max(1 - similarity, 2**0.5 * similarity / len(self.classes.names) ** 0.5), 0, count
            )
        top = emptying_lambda1(self.classes, replace(self.settings, lambda2=similarity))
        return _steps(top or unlinked / 10, 0, count)


def _steps(value: float, start: int, stop: int) -> list[float]:
    return (value * SPARSITY_STEP ** np.arange(start, stop)).tolist()


def make_grid(classes: Classes, settings: Settings, **axes: Any) -> Grid:
    """The grid that `tune`'s lambda1, lambda2, omega1 and omega2 arguments describe."""
    given = {name: _axis(name, values) for name, values in axes.items() if values is not None}
    names = ("omega1", "omega2") if {"omega1", "omega2"} & given.keys() else ("lambda1", "lambda2")
    if given.keys() - set(names):
        raise InputError("give the grid in lambda1 and lambda2, or in omega1 and omega2, not a mix")
    grid = Grid(names, {}, (names[0] not in given, names[1] not in given), classes, settings)
    if names[1] in given:
        similarities = given[names[1]]
    elif len(classes.names) == 1:
        similarities = np.zeros(1)
    else:
        similarities = np.array([0.3, 0.1, 0.03]) if names[1] == "omega2" else _lambda2s(classes, settings)
    for value in similarities[::-1].tolist():
        grid.paths[value] = given[names[0]].tolist() if names[0] in given else grid._path(value, 12)
    return grid


def _lambda2s(classes: Classes, settings: Settings) -> Array:
    """Values at which λ2's pull on a typical edge is a small share of the largest covariance."""
    largest = emptying_lambda1(classes, replace(settings, lambda2=0.0)) or 1.0
    typical_edge = 0.2 / (np.median(classes.variances) or 1)
    slope = typical_edge ** (settings.penalty.degree - 1) * (
        len(classes.names) - 1 if settings.penalty.fuses else 1
    )
    return largest / slope * 0.15 / SIMILARITY_STEP ** np.arange(4)


def _axis(name: str, values: Any) -> Array:
    axis = np.atleast_1d(values)
    most = 1 if name == "omega2" else np.inf
    if (
        axis.ndim != 1
        or not axis.size
        or axis.dtype.kind not in "iuf"
        or not ((axis >= 0) & (axis <= most)).all()
    ):
        raise InputError(f"{name} must be a number or a list of numbers from 0 to {most}")
    return np.unique(axis.astype(float))[::-1]
