"""Coupling each pair of features over just the classes in which both were measured."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError
from .base import Penalty, soft_threshold


def among_measured(penalty: Penalty, lam2: Array, measured: Array) -> tuple[Penalty, Array]:
    """The penalty and λ2 that couple only the classes that the (K, m) mask marks for each entry."""
    if measured.all():
        return penalty, lam2
    if not penalty.allows_unmeasured:
        raise InputError(
            f"some classes lack some features, which the penalty {penalty.name!r} does not allow: keep the "
            "shared features with prepare(Y, features='shared'), or set allows_unmeasured = True on the "
            "penalty if it keeps its meaning when some classes are left out"
        )
    return AmongMeasured(penalty), lam2 * measured


@dataclass(frozen=True)
class AmongMeasured(Penalty):
    """A penalty whose `lam2` is (K, m): λ2 for the classes that it couples, and zero for the others.

    The coupled classes keep their order and close up, so two ordered classes with a gap between them
    are neighbours. The others bear λ1 alone.
    """

    whole: Penalty

    def __post_init__(self) -> None:
        for name in ("degree", "convex", "fuses", "has_prox_by_class"):
            vars(self)[name] = getattr(self.whole, name)

    def coupling(self, z: Array) -> Array:
        return self.whole.coupling(z)

    def value(self, z: Array, lam1: Array, lam2: Array) -> Array:
        values = lam1 * np.abs(z).sum(0)
        for rows, entries in _coupled(lam2):
            values[entries] += lam2[rows[0], entries] * self.whole.coupling(z[rows, entries])
        return values

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        z = soft_threshold(a, lam1)
        for rows, entries in _coupled(lam2):
            z[rows, entries] = self.whole.prox(a[rows, entries], lam1[entries], lam2[rows[0], entries])
        return z

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        z = soft_threshold(a, steps * lam1)
        for rows, entries in _coupled(lam2):
            lambdas = lam1[entries], lam2[rows[0], entries]
            z[rows, entries] = self.whole.prox_by_class(a[rows, entries], steps[rows, entries], *lambdas)
        return z

    def majorant(self, z: Array | None, lam1: Array, lam2: Array) -> tuple[Penalty, Array, Array]:
        if self.convex:
            return self, lam1, lam2
        coupled = lam2 > 0
        measured = None if z is None else z * (coupled | ~coupled.any(0))
        penalty, lam1, lam2 = self.whole.majorant(measured, lam1, lam2.max(0))
        # A majorant with a λ2 for each class has already given none to the classes where z is zero.
        return (penalty, lam1, lam2) if lam2.ndim == 2 else (AmongMeasured(penalty), lam1, lam2 * coupled)


def _coupled(lam2: Array) -> Iterator[tuple[Array, Array]]:
    """For each number c of coupled classes: the (c, n) classes of the n entries that have so many."""
    coupled = lam2 > 0
    counts = coupled.sum(0)
    for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
        entries = np.flatnonzero(counts == count)
        if count == len(lam2):
            yield np.arange(count)[:, None], entries
        else:
            yield np.nonzero(coupled.T[entries])[1].reshape(-1, count).T.copy(), entries
