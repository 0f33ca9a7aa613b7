"""Proximal L-BFGS on Θ itself, for a large block whose entries are confined to a sparse pattern.

With G = w (S - Θ⁻¹) on the pattern and a step h, the proximal gradient step

    Z = prox_h(Θ - h G),    Λ = (Θ - h G - Z) / h

tells which entries are free to move, and G + Λ is the objective's slope along them. L-BFGS (Nocedal 1980)
turns that slope into a move D, and the next point is prox_h(Θ + D + h Λ): the prox takes the subgradient
off again, and holds at its kink any entry that would cross one. An iteration costs one selected inverse
per class. The dual method cannot use sparsity in this way, because its iterate W is dense.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from .._base.arrays import Array, Precision
from .._base.blas import dot
from .lbfgs_memory import two_loop
from .pattern import Pattern
from .problem import Problem, Solution, Stop, Tick, error_bound
from .selected_inverse import Inverse

METHOD = "sparse L-BFGS"

MEMORY = 15
"""Moves that L-BFGS remembers. They take care of the few very stiff directions that strong factors cause."""

CROWD = 20
"""An entry's step shortens once its two features have about this many neighbours, whose moves add up."""

QUASI_NEWTON_TRIALS = 3
MOST_TRIALS = 25
"""After the trials of ever shorter quasi-Newton moves come those of gradient steps, which must succeed."""

LAST_STEP = 0.2
"""The certified step's share of the shortest step so far, since that understates the stiffest direction."""

REFRESH = 8
"""Iterations between two fits of the metric, and between two estimates of the certificate."""

MOST_ATTEMPTS = 8
"""Each time that the exact certificate misses the target, the descent goes on to half its last goal."""

MOST_INFLATION = 1e3
"""With θ_aa (Θ⁻¹)_aa this large, the problem has no minimiser or is too ill conditioned for this method."""

SINGLE_PRECISION_LIMIT = 1e-5
"""Below this certificate, inverses in float32 are too coarse to steer by."""


class Point(NamedTuple):
    """A positive definite Θ."""

    z: Array
    objective: float
    gradient: Array


def sparse_lbfgs(
    problem: Problem, warm: Array | None, target: float, maxiter: int, tick: Tick
) -> tuple[Solution, list[Inverse]]:
    """The optimum among matrices on the problem's pattern, and the factors of its inverse."""
    # Points that overflow are refused by their objective, as are those that are not positive definite.
    with np.errstate(all="ignore"):
        descent = _Descent(problem, warm, tick)
        if target < SINGLE_PRECISION_LIMIT:
            descent.descend(SINGLE_PRECISION_LIMIT, maxiter)
            descent.use_double_precision()
        for attempt in range(MOST_ATTEMPTS):
            progressing = descent.descend(target / 2**attempt, maxiter)
            solution, factors = descent.certified()
            if solution.certificate[0] <= target or descent.iters >= maxiter:
                return solution.judged(target), factors
            if not progressing and descent.dtype is np.float64:
                break
            if not progressing or attempt:
                descent.use_double_precision()
    return solution._replace(stop=(Stop.ROUNDING,)), factors


class _Descent:
    """The state of the iteration, which can be continued to ever smaller certificates."""

    def __init__(self, problem: Problem, warm: Array | None, tick: Tick) -> None:
        assert isinstance(problem.layout, Pattern)
        self.problem, self.layout, self.tick, self.iters = problem, problem.layout, tick, 0
        self.dtype: Precision = np.float32
        # A diagonal entry stands once in its matrix, and the others twice.
        self.copies = 2.0 - self.layout.on_diagonal
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
        degrees = self.layout.row_sums(np.ones((1, len(self.copies))))[0]
        neighbours = (degrees[self.layout.rows] + degrees[self.layout.columns]) * ~self.layout.on_diagonal
        self.crowding = np.sqrt(1 + neighbours / CROWD)
        self.scale, self.stiffest = 1.0, 1.0
        point = None if warm is None else self._evaluate(warm)
        if point is None:
            variances = (problem.covariance + problem.lam1 / problem.weights)[:, self.layout.diagonal_at]
            cold = np.zeros_like(problem.covariance)
            cold[:, self.layout.diagonal_at] = 1 / np.where(variances > 0, variances, 1)
            if not (point := self._evaluate(cold)):  # Variances can differ beyond the range of float32.
                self.dtype = np.float64
                point = self._evaluate(cold)
        assert point is not None
        self.point = point
        self._fit_metric()

    def _evaluate(self, z: Array) -> Point | None:
        if not (found := self.layout.selected_inverses(z, self.dtype)):
            return None
        problem, (inverses, factors) = self.problem, found
        weights = problem.weights[:, 0]
        costs = np.einsum("k,km,km->m", weights, problem.covariance, z)
        costs += problem.penalty.value(z, problem.lam1, problem.lam2)
        objective = dot(costs, self.copies) - weights @ [inverse.log_det for inverse in factors]
        return Point(z, objective, problem.weights * (problem.covariance - inverses))

    def use_double_precision(self) -> None:
        if self.dtype is np.float32:
            self.dtype = np.float64
            self.point = self._evaluate(self.point.z) or self.point

    def _variances(self) -> Array:
        """The diagonal of Θ⁻¹."""
        problem, layout = self.problem, self.layout
        return (
            layout.diagonal(problem.covariance)
            - layout.diagonal(self.point.gradient) / problem.weights[..., None]
        )

    def _inflation(self) -> float:
        return float((self._variances() * self.layout.diagonal(self.point.z)).max())

    def _fit_metric(self) -> None:
        """Each entry's step: the inverse of its own curvature, less for features with many neighbours."""
        problem, layout = self.problem, self.layout
        metric = 1 / (problem.weights * layout.outer(self._variances()) * self.crowding)
        # The prox takes one step for all classes, and fused values must move together.
        self.shortest = metric.min(0)
        self.metric = ((self.shortest if problem.penalty.fuses else metric) / self.copies).astype(np.float32)

    def _prox(self, a: Array, step: Array) -> Array:
        return self.problem.split(a, step)[0]

    def _certificate(self, z: Array, slope: Array) -> Array:
        """The usual certificate, with R = W - Z⁻¹ = slope / w, and tr((RZ)²) ≤ ‖Z‖₂² ‖R‖² in Z's units."""
        problem, layout = self.problem, self.layout
        roots = layout.outer(np.sqrt(layout.diagonal(z)))
        sizes = np.abs(z) * layout.outer(problem.relative_units)
        residuals = (slope * roots / problem.weights) ** 2 @ self.copies
        weights = problem.weights[:, 0] / problem.weights.min()
        gap = weights @ (self._largest_eigenvalues(np.abs(z) / roots) ** 2 * residuals)
        return error_bound(gap[None], self._largest_eigenvalues(sizes).max(), (sizes**2 @ self.copies).sum())

    def _largest_eigenvalues(self, sizes: Array) -> Array:
        """Collatz-Wielandt: no eigenvalue exceeds max_a (|Z|v)_a / v_a, for any positive v."""
        v = self.layout.row_sums(sizes) + 1e-150
        return (self.layout.row_sums(sizes, v) / v).max(1)

    def descend(self, goal: float, maxiter: int) -> bool:
        """Iterate until the certificate should be below `goal`. False if it can go no further."""
        old_z, old_slope, per_slope = None, None, 0.0
        while self.iters < maxiter:
            point, step = self.point, self.scale * self.shortest
            forward = point.z - step * point.gradient
            z = self._prox(forward, step)
            slope = (point.z - z) / step
            size = dot(slope, slope) ** 0.5
            if size * per_slope <= goal or self.iters % REFRESH == 0:
                certificate = float(self._certificate(point.z, slope)[0])
                if certificate <= goal:
                    break
                per_slope = min(certificate, 1.0) / size
            if old_z is not None:
                self._remember(point.z - old_z, slope - old_slope)
            old_z, old_slope = point.z, slope
            move = np.where(z != 0, self._direction(slope * (z != 0)), -point.z)
            if not self._search(point.z + forward - z, move, step, maxiter):
                return False
            if self.iters < REFRESH or self.iters % REFRESH == 0:
                if self._inflation() > MOST_INFLATION:
                    return False
                self._fit_metric()
        return True

    def _remember(self, move: Array, change: Array) -> None:
        move, change = move.astype(np.float32), (change * self.copies * (move != 0)).astype(np.float32)
        curvature, size = dot(move, change), dot(change, change * self.metric)
        if 0 < curvature < np.inf and 0 < size < np.inf:
            self.pairs.append((move.ravel(), change.ravel(), curvature))
            self.scale = curvature / size
            self.stiffest = max(self.stiffest, 1 / self.scale)

    def _direction(self, slope: Array) -> Array:
        """The two-loop recursion."""
        q = (slope * -self.copies).astype(np.float32)
        return two_loop(q, self.pairs, lambda q: np.multiply(q, self.metric * self.scale, out=q))

    def _search(self, anchor: Array, move: Array, step: Array, maxiter: int) -> bool:
        """Go on to the first trial point that is good enough. `anchor` is Θ + h Λ."""
        old = self.point
        # Near the optimum, a true fall in the objective is smaller than its rounding.
        noise = 4 * float(np.finfo(self.dtype).eps) * (self.layout.size * len(move) + abs(old.objective))
        for trial in range(min(MOST_TRIALS, maxiter - self.iters)):
            self.iters += 1
            self.tick()
            if trial < QUASI_NEWTON_TRIALS:
                z = self._prox(anchor + move / 3**trial, step)
            else:
                self.pairs.clear()
                step = step / 4
                z = self._prox(old.z - step * old.gradient, step)
            if (new := self._evaluate(z)) and new.objective <= old.objective + noise:
                self.point = new
                return True
        return False

    def certified(self) -> tuple[Solution, list[Inverse]]:
        """One short gradient step, which gives an exact subgradient, and its certificate in float64."""
        problem, point = self.problem, self.point
        step = self.shortest * (LAST_STEP / self.stiffest)
        z, w = problem.split(point.z - step * point.gradient, step)
        if not (found := self.layout.selected_inverses(z, np.float64)):
            return Solution.of(METHOD, point.z, w, np.full(1, np.inf), self.iters), []
        certificate = self._certificate(z, problem.weights * (w - found[0]))
        return Solution.of(METHOD, z, w, certificate, self.iters), found[1]
