"""Checking a user's penalty against its own value, since the certificate takes the prox on trust."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from typing import NoReturn

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .base import NoProxError, Penalty

TRIALS = 200
"""The number of random entries that are tried. They go through each method in one call."""

TOLERANCE = 1e-8
"""The relative error that is put down to rounding, or to the last step of an iterative prox."""


def verified(penalty: Penalty, n_classes: int) -> Penalty:
    """The penalty with its degree filled in, or an `InputError` that names what is wrong with it."""
    if type(penalty).__module__.startswith("pymtjgl."):
        return penalty
    rng = np.random.default_rng(0)
    # The solvers choose their own units, so the trials span sizes, and include zeros and ties.
    sizes = 10 ** rng.uniform(-2, 2, TRIALS)
    a = sizes * (rng.standard_normal((n_classes, TRIALS)) + rng.standard_normal(TRIALS))
    a[0, :10], a[-1, 10:20] = 0, a[0, 10:20]
    lam1, lam2 = 10 ** rng.uniform([[-2], [-3]], 0.7, (2, TRIALS)) * (rng.random((2, TRIALS)) > 0.1)
    _check_coupling(penalty, a)
    penalty = _with_degree(penalty, a)
    lam1, lam2 = lam1 * sizes, lam2 * sizes ** (2 - penalty.degree)
    if penalty.convex:
        _check_prox(penalty, a, lam1, lam2)
        if penalty.has_prox_by_class:
            _check_prox_by_class(penalty, a, 10 ** rng.uniform(-2, 2, a.shape), lam1, lam2)
    else:
        _check_majorant(penalty, a, lam1, lam2)
    return penalty


def _refuse(penalty: Penalty, reason: str) -> NoReturn:
    raise InputError(f"the penalty {type(penalty).__name__} cannot be used: {reason}")


def _coupling(penalty: Penalty, z: Array) -> Array:
    if np.shape(penalty.coupling(z)) != z.shape[1:]:
        _refuse(penalty, "coupling must return one number for each column of its (K, m) argument")
    return penalty.value(z, np.zeros(z.shape[1]), np.ones(z.shape[1]))


def _check_coupling(penalty: Penalty, z: Array) -> None:
    values = _coupling(penalty, z)
    if not (np.isfinite(values) & (values >= 0)).all() or _coupling(penalty, np.zeros_like(z)).any():
        _refuse(penalty, "coupling must be finite, never negative, and zero at zero, as screening assumes")
    if penalty.fuses and (_coupling(penalty, np.ones_like(z) * z[0]) > TOLERANCE * values.max()).any():
        _refuse(penalty, "it has fuses = True, but its coupling is not zero on equal values")
    for other in (z[::-1], np.roll(z, 1, axis=1), z / 2) if penalty.convex else ():
        chord = (values + _coupling(penalty, other)) / 2
        if (_coupling(penalty, (z + other) / 2) > chord + TOLERANCE * (chord + np.median(values))).any():
            _refuse(penalty, "its coupling is not convex. Set convex = False, and define majorant")


def _with_degree(penalty: Penalty, z: Array) -> Penalty:
    values = _coupling(penalty, z)
    if not values.any():
        return penalty
    # Multiplying by a power of two is exact, so even a value that is mere rounding scales as it should.
    with np.errstate(divide="ignore", invalid="ignore"):
        degrees = np.log2(_coupling(penalty, 2 * z)[values > 0] / values[values > 0])
    degree = float(np.median(degrees))
    if not (np.abs(degrees - degree) <= TOLERANCE).all():
        _refuse(
            penalty,
            "its coupling has no degree d with g(c z) = c**d * g(z) for all c > 0, which the solvers need in "
            "order to change units",
        )
    if abs(degree - penalty.degree) <= TOLERANCE:
        return penalty
    if penalty.degree != Penalty.degree:
        _refuse(penalty, f"it has degree = {penalty.degree}, but its coupling has degree {degree:g}")
    penalty = copy(penalty)
    object.__setattr__(penalty, "degree", round(degree, 12))
    return penalty


def _check_prox(penalty: Penalty, a: Array, lam1: Array, lam2: Array) -> None:
    arguments = a.copy(), lam1.copy(), lam2.copy()
    z = penalty.prox(*arguments)
    if not all(map(np.array_equal, arguments, (a, lam1, lam2))):
        _refuse(penalty, "prox must not change its arguments")
    if not isinstance(z, np.ndarray) or z.shape != a.shape or not np.isfinite(z).all():
        _refuse(penalty, "prox must return a finite array of the same (K, m) shape as its argument")
    cost = ((z - a) ** 2).sum(0) / 2 + penalty.value(z, lam1, lam2)
    slack = TOLERANCE * ((a * a).sum(0) + cost)
    for step in _steps(z, a):
        # A convex prox beats every other point by half their squared distance.
        margin = (step * step).sum(0) / 2 if penalty.convex else 0
        rival = ((z + step - a) ** 2).sum(0) / 2 + penalty.value(z + step, lam1, lam2)
        for at in np.flatnonzero(rival - margin < cost - slack)[:1]:
            _refuse(
                penalty,
                "prox does not minimise ½‖z - a‖² + lam1 ‖z‖₁ + lam2 coupling(z). It is wrong at "
                f"a = {a[:, at].tolist()}, lam1 = {lam1[at]}, lam2 = {lam2[..., at].tolist()}",
            )
    skipped = ~penalty.may_be_nonzero(a, lam1, lam2)
    if (np.abs(z[:, skipped]).max(0) > TOLERANCE * np.abs(a[:, skipped]).max(0)).any():
        _refuse(penalty, "may_be_nonzero is false where prox is not zero")


def _check_prox_by_class(penalty: Penalty, a: Array, steps: Array, lam1: Array, lam2: Array) -> None:
    """Its answer z is right exactly if (a - z) / steps is a subgradient at z, which `prox` can tell."""
    z = penalty.prox_by_class(a.copy(), steps.copy(), lam1.copy(), lam2.copy())
    moved = z + (a - z) / steps
    if not (np.abs(penalty.prox(moved, lam1, lam2) - z) <= TOLERANCE * np.abs(a / steps + a).max(0)).all():
        _refuse(penalty, "prox_by_class does not agree with prox")


def _steps(z: Array, a: Array) -> Iterator[Array]:
    """Short moves from z: of one class, of those that are tied with it, of its length, and towards `a`."""
    size = np.abs(a).max(0)
    chosen = np.arange(z.shape[1]) % len(z)
    alone, tied = np.arange(len(z))[:, None] == chosen, z == z[chosen, np.arange(z.shape[1])]
    largest = np.sign(z) * (np.abs(z) == np.abs(z).max(0))
    for direction in (alone * size, tied * size, largest * size, np.ones_like(z) * size, z, a - z):
        for share in (1e-2, -1e-2, 3e-4, -3e-4):
            yield share * direction


def _check_majorant(penalty: Penalty, z: Array, lam1: Array, lam2: Array) -> None:
    # Only solver="admm" uses this prox, so the penalty may decline to give one.
    with suppress(NoProxError, NotImplementedError):
        _check_prox(penalty, z, lam1, lam2)
    z, lam1, lam2 = z[:, z.any(0)], lam1[z.any(0)], lam2[z.any(0)]
    for anchor in (None, z):
        above, *lambdas = penalty.majorant(anchor, lam1, lam2)
        if not above.convex:
            _refuse(penalty, "it has convex = False, so majorant must return a convex penalty")
        if verified(above, len(z)).degree != above.degree:
            _refuse(above, "it serves as a majorant, so it must state its degree")
    values = penalty.value(z, lam1, lam2), above.value(z, *lambdas)
    for step in _steps(z, z / 2):
        rise, bound = (
            penalty.value(z + step, lam1, lam2) - values[0],
            above.value(z + step, *lambdas) - values[1],
        )
        if (rise > bound + TOLERANCE * sum(values)).any():
            _refuse(
                penalty, "its majorant at z must be tangent to it at z, and rise at least as fast from there"
            )
