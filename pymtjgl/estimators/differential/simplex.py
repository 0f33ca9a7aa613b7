"""The parametric simplex method for min ‖Δ‖₁ subject to max |S_1 Δ S_2 - S_1 + S_2| ≤ λ.

The solution is piecewise linear in λ, and is followed down from Δ = 0. With Δ = (U + Uᵀ) / 2 for upper
triangular U, the constraints read |b - A u| ≤ λ. The huge A is never formed: only the square part at the
tight constraints and the nonzero entries, as a QR factorisation that each pivot updates.
"""

import numpy as np
import scipy

from ..._base.arrays import Array
from ..._base.blas import add_scaled, cross

PIVOT = 1e-10
"""Slower rates are rounding. They are measured in units in which the variances are near 1."""


class Simplex:
    """A basis that is optimal at `lam`. Rows and columns of A are flat positions in a p x p matrix."""

    def __init__(self, covariances: Array) -> None:
        deviations = np.sqrt(np.einsum("kii->i", covariances) / 2)
        self.p = len(deviations)
        units = 1 / np.outer(deviations, deviations)
        self.first, self.second = covariances * units
        # In the new units, each constraint's bound and each entry's cost carries this weight.
        self.weights, self.target = units.ravel(), (self.first - self.second).ravel()
        self.lam = float(np.abs(self.target / self.weights).max())
        self.residual, self.gradient = self.target.copy(), np.zeros(self.p**2)
        self.rows, self.columns = np.zeros((2, 0), int)
        self.bounds, self.costs = np.zeros((2, 0))
        """The signed weights of the basis's rows and columns."""
        self.q, self.r = np.zeros((2, 0, 0))
        self.upper, self.pivots = ~np.tri(self.p, k=-1, dtype=bool), 0

    def descend(self, lam: float, most: int) -> str:
        """Go down to `lam` and say "solved", or stop on the way at "infeasible" or "crowded"."""
        while self.lam > lam:
            rate = self._solve(self.bounds)
            change = self._apply(rate)
            to_zero, leaving = _first_zero(self.entries(), rate, self.costs)
            to_bound, row, side = self._first_tight(change)
            step = min(to_zero, to_bound)
            # At λ = 0 both sides of every tight constraint meet, which must not count as a pivot.
            if step >= (self.lam - lam) * (1 - 1e-9):
                add_scaled(self.residual, lam - self.lam, change)
                self.lam = lam
                break
            add_scaled(self.residual, -step, change)
            self.lam -= step
            dual = self._dual()
            if to_zero <= to_bound:
                heading = -self.costs[leaving] * self._part(self.rows, self.columns[leaving])
                self._drop_column(leaving)
            else:
                self._add_row(row, side)
                dual, heading = np.append(dual, 0), np.append(0 * dual, side)
            if not self._restore_square(dual, heading):
                return "infeasible"
            self.pivots += 1
            if self.pivots % 10 == 0:
                self._refresh()
            # Near infeasibility, entries are swapped far more often than they are added.
            if len(self.columns) > most or self.pivots > most * max(4, 2000 / self.p):
                return "crowded"
        return "solved"

    def entries(self) -> Array:
        """The basis's part of u."""
        return self._solve(self.target[self.rows] - self.lam * self.bounds)

    def certificate(self) -> float:
        """The largest relative fault in the constraints, the dual constraints and the duality gap."""
        u, dual = self.entries(), self._dual()
        if not len(u):
            return 0.0
        self._refresh()
        cost = np.abs(u * self.costs).sum()
        bound = dual @ self.target[self.rows] - self.lam * np.abs(dual * self.bounds).sum()
        excess = (np.abs(self.residual) - self.lam * self.weights).max() / np.abs(self.target).max()
        gap = abs(cost - bound) / np.abs(dual * self.target[self.rows]).sum()
        return float(max(excess, np.abs(self.gradient / self.weights).max() - 1, gap))

    def _refresh(self) -> None:
        """Recompute what the pivots update, before their rounding errors feed on each other."""
        self.residual, self.gradient = self.target - self._apply(self.entries()), self._adjoint(self._dual())

    def _first_tight(self, change: Array) -> tuple[float, int, float]:
        """How far λ can fall before another constraint is tight; which one, and on which side."""
        found = []
        for side in 1.0, -1.0:
            # A row that the basis's rows imply closes at the rate of rounding, which the margin absorbs.
            closing = change * (-side * (1 + PIVOT))
            closing += self.weights
            closing[self.rows[self.bounds * side > 0]] = 0
            gaps = self.weights * self.lam
            add_scaled(gaps, -side, self.residual)
            time, row = _first_closed(gaps, closing)
            if time < np.inf:
                time *= closing[row] / (self.weights[row] - side * change[row])
            found.append((time, row, side))
        return min(found)

    def _restore_square(self, dual: Array, heading: Array) -> bool:
        """Move the dual until a row leaves or a column enters. If nothing stops it, λ can fall no further."""
        # The one direction that keeps the remaining columns tight.
        direction = self.q[:, -1] * np.sign(self.q[:, -1] @ heading)
        change = self._adjoint(direction)
        change[self.columns] = 0
        closing = np.abs(change)
        closing *= closing > PIVOT
        gaps = np.copysign(1.0, change)
        gaps *= self.gradient
        to_bound, column = _first_closed(np.subtract(self.weights, gaps, out=gaps), closing)
        to_zero, leaving = _first_zero(dual, direction * (np.abs(direction) > PIVOT), self.bounds)
        if min(to_zero, to_bound) == np.inf:
            return False
        add_scaled(self.gradient, min(to_zero, to_bound), change)
        if to_zero <= to_bound:
            self._drop_row(leaving)
        else:
            self._add_column(column, np.sign(change[column]))
        return True

    def _solve(self, right: Array) -> Array:
        return (
            scipy.linalg.solve_triangular(self.r, right @ self.q, check_finite=False) if len(right) else right
        )

    def _dual(self) -> Array:
        if not len(self.costs):
            return self.costs
        return self.q @ scipy.linalg.solve_triangular(self.r, self.costs, trans="T", check_finite=False)

    def _sandwich(self, a: Array, b: Array, values: Array) -> Array:
        """S_1 M S_2, for the sparse M with these entries."""
        if not len(values):
            return np.zeros((self.p, self.p))
        used, slots = np.unique(a, return_inverse=True)
        right = scipy.sparse.csr_array((values, (slots, b)), (len(used), self.p)) @ self.second
        return cross(self.first.take(used, axis=1), np.ascontiguousarray(right.T))

    def _apply(self, u: Array) -> Array:
        a, b = np.divmod(self.columns, self.p)
        return self._sandwich(np.append(a, b), np.append(b, a), np.tile(u / 2, 2)).ravel()

    def _adjoint(self, dual: Array) -> Array:
        product = self._sandwich(*np.divmod(self.rows, self.p), dual / 2)
        return np.multiply(product + product.T, self.upper, out=product).ravel()

    def _part(self, rows: Array | int, columns: Array | int) -> Array:
        (i, j), (a, b) = np.divmod(rows, self.p), np.divmod(columns, self.p)
        return (self.first[i, a] * self.second[b, j] + self.first[i, b] * self.second[a, j]) / 2

    def _add_row(self, row: int, side: float) -> None:
        if len(self.rows):
            new = self._part(row, self.columns)
            self.q, self.r = scipy.linalg.qr_insert(self.q, self.r, new, len(self.rows), check_finite=False)
        else:
            self.q, self.r = np.ones((1, 1)), np.zeros((1, 0))
        self.rows, self.bounds = np.append(self.rows, row), np.append(self.bounds, side * self.weights[row])

    def _add_column(self, column: int, side: float) -> None:
        # With one row more than columns, a new last column leaves R triangular.
        self.r = np.column_stack([self.r, self._part(self.rows, column) @ self.q])
        self.columns = np.append(self.columns, column)
        self.costs = np.append(self.costs, side * self.weights[column])

    def _drop_row(self, at: int) -> None:
        self.q, self.r = scipy.linalg.qr_delete(self.q, self.r, at, check_finite=False)
        self.rows, self.bounds = np.delete(self.rows, at), np.delete(self.bounds, at)

    def _drop_column(self, at: int) -> None:
        self.q, self.r = scipy.linalg.qr_delete(self.q, self.r, at, which="col", check_finite=False)
        self.columns, self.costs = np.delete(self.columns, at), np.delete(self.costs, at)


def _first_closed(gaps: Array, rates: Array) -> tuple[float, int]:
    """When the first of the gaps closes, and which; never, if no rate is positive."""
    if not len(gaps):
        return np.inf, 0
    # The largest inverse time needs no masks, and prefers the fastest of the gaps that are already closed.
    speeds = np.maximum(gaps, 1e-200)
    at = int(np.divide(rates, speeds, out=speeds).argmax())
    return (max(gaps[at], 0) / rates[at] if rates[at] > 0 else np.inf), at


def _first_zero(values: Array, rates: Array, signs: Array) -> tuple[float, int]:
    return _first_closed(values * np.sign(signs), -rates * np.sign(signs))


def infeasible_below(covariances: Array) -> float:
    """A quick lower bound on λ: if S_k v = 0, then |v · (S_1 - S_2)_j| ≤ λ ‖v‖₁ in each column j."""
    deviations = np.sqrt(np.einsum("kii->i", covariances))
    largest, bound = np.abs(covariances).max(), 0.0
    target = (covariances[0] - covariances[1]) / largest
    for covariance in covariances:
        values, vectors = scipy.linalg.eigh(covariance / np.outer(deviations, deviations))
        zero = np.abs(values) < 1e-14 * values[-1]
        if not zero.any():
            continue
        null = np.linalg.qr(vectors[:, zero] / deviations[:, None])[0]
        span = (vectors[:, ~zero] * deviations[:, None] / deviations.max()).T
        # Projections rank the columns, and a small programme finds the best v for the first few.
        for column in target[np.argsort(-_ratios(null @ (null.T @ target), target))[:3]]:
            equations = np.vstack([span, column])
            right = np.arange(len(equations)) == len(span)
            best = scipy.optimize.linprog(
                np.ones(2 * len(column)),
                None,
                None,
                np.hstack([equations, -equations]),
                right,
                options={"presolve": False},
            )
            v = np.subtract(*np.split(best.x, 2)) if best.success else column
            bound = max(bound, float(_ratios(null @ (null.T @ v), column)))
    return bound * largest if bound > 1e-9 else 0.0


def _ratios(v: Array, columns: Array) -> Array:
    return np.abs((v * columns).sum(0)) / np.abs(v).sum(0).clip(1e-300)
