"""The differential network at one lambda, or along a path of them."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..._base.arrays import Array
from ..._base.checks import check_count
from ..._base.errors import ConvergenceWarning, InputError, NoMinimiserError, TooLargeError
from ..._base.memory import check_room
from ...inputs.classes import Classes, as_classes, varying_classes
from ...results.differential import Difference, DifferentialNetwork
from ...results.network import Network, sorted_pairs
from ...selection.path import checked_axis
from .simplex import Simplex, infeasible_below

BYTES_PER_ENTRY = 160
"""Peak memory, divided by p²."""

STEP = 0.95
"""The ratio of each automatic lambda to the one before."""


def differential_network(Y: Any, lambda1: float, *, max_entries: int = 1000) -> DifferentialNetwork:
    """Estimate Δ = Θ_2 - Θ_1 directly, when it is sparse but the two networks need not be.

    Δ is the symmetric matrix of least ‖Δ‖₁ with max |S_1 Δ S_2 - S_1 + S_2| ≤ `lambda1`. Unlike the R code
    that the thesis used, this never forms S_1 ⊗ S_2, so memory grows as p².

    Parameters
    ----------
    Y : two classes, as for `JGL`
    lambda1 : float
        From max |S_1 - S_2| up, Δ is zero. If a covariance is singular, small values are infeasible.
    max_entries : int
        The most nonzero entries in one triangle. Time grows quickly with their number.

    Returns
    -------
    DifferentialNetwork
        With `delta` and `edges()`.

    Raises
    ------
    NoMinimiserError
        If no Δ meets the constraint.
    TooLargeError
        If the answer has more than `max_entries` entries.
    """
    if np.ndim(lambda1) or lambda1 is None:
        raise InputError(
            "lambda1 must be one number; to try several or to choose one, use tune_differential()"
        )
    estimates = follow(two_classes(Y), checked_axis("lambda1", lambda1), max_entries)
    return warn_unless_optimal(list(estimates))[0]


def differential_path(Y: Any, lambda1: Any = None, *, max_entries: int = 300) -> list[DifferentialNetwork]:
    """Give `differential_network` at several lambdas, for the cost of the smallest alone.

    Parameters
    ----------
    Y : two classes, as for `JGL`
    lambda1 : sequence of floats, optional
        By default they fall from max |S_1 - S_2| by 5% a step, down to 1% of it.
    max_entries : int
        The path ends where this is passed or lambda is infeasible, with a warning if lambdas were given.

    Returns
    -------
    list of DifferentialNetwork
        By descending lambda.
    """
    classes = two_classes(Y)
    return warn_unless_optimal(path(classes, grid(classes, lambda1), max_entries, given=lambda1 is not None))


def grid(classes: Classes, lambda1: Any) -> Array:
    """The given lambdas or the automatic ones, descending."""
    if lambda1 is None:
        lambda1 = np.ptp(classes.covariances(), axis=0).max() * STEP ** np.arange(91)
    return np.array(checked_axis("lambda1", lambda1))


def path(classes: Classes, lambdas: Array, max_entries: int, *, given: bool) -> list[DifferentialNetwork]:
    """The estimates as far as they can be had. Only lambdas that the user gave are missed aloud."""
    estimates = []
    try:
        for estimate in follow(classes, lambdas, max_entries):
            estimates.append(estimate)
    except (NoMinimiserError, TooLargeError) as obstacle:
        if not estimates:
            raise
        if given:
            warnings.warn(f"the path ends early: {obstacle}", stacklevel=3)
    return estimates


def follow(classes: Classes, lambdas: Iterable[float], max_entries: int) -> Iterator[DifferentialNetwork]:
    """The estimates at descending lambdas, until one is infeasible or has too many entries."""
    most, covariances = check_count("max_entries", max_entries), classes.covariances()
    simplex, floor = Simplex(covariances), infeasible_below(covariances)
    start = simplex.lam
    for lam in lambdas:
        status = "infeasible" if lam < floor else simplex.descend(lam, most)
        if status == "infeasible":
            raise NoMinimiserError(
                f"lambda1={lam:.4g} is infeasible: a covariance is singular or nearly so, and no difference "
                f"meets the constraint below {floor if lam < floor else simplex.lam:.4g}. Raise lambda1 "
                f"towards {start:.4g}, where the difference is zero, or let tune_differential() choose it"
            )
        if status == "crowded":
            raise TooLargeError(
                f"lambda1={lam:.4g} is out of reach with max_entries={most}, and may be infeasible: raise "
                f"lambda1 above {simplex.lam:.4g}, or raise max_entries"
            )
        yield DifferentialNetwork(_network(classes, simplex), float(lam), simplex.certificate())


def _network(classes: Classes, simplex: Simplex) -> Network:
    u = simplex.entries()
    present = np.abs(u) > 1e-12
    columns = simplex.columns[present]
    values, pairs = u[present] * simplex.weights[columns], np.array(np.divmod(columns, simplex.p))
    own, diagonal = pairs[0] == pairs[1], np.zeros((1, simplex.p))
    diagonal[0, pairs[0, own]] = values[own]
    name = " - ".join(classes.names[::-1])
    return Difference(
        (name,), classes.features, diagonal, *sorted_pairs(pairs[:, ~own], values[None, ~own] / 2)
    )


def two_classes(Y: Any) -> Classes:
    """Check that `Y` holds two classes, of a size that fits in memory."""
    classes = as_classes(Y)
    K, p = classes.variances.shape
    if K != 2:
        raise InputError(f"a differential network compares two classes, but Y has {K}: pass two of them")
    check_room(p, BYTES_PER_ENTRY)
    return varying_classes(classes)


def warn_unless_optimal(estimates: list[DifferentialNetwork]) -> list[DifferentialNetwork]:
    """Warn the caller of a public function, and pass the estimates on."""
    for one in [one for one in estimates if not one.converged][:1]:
        warnings.warn(
            f"rounding left a fault of {one.certificate:.1e} at lambda1={one.lambda1:.4g}: raise lambda1, "
            "or standardise the features",
            ConvergenceWarning,
            stacklevel=3,
        )
    return estimates
