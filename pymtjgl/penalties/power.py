"""The power family of Ben Addi (2022): g(z) = (Σ_k z_k²)^e."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from .._base.arrays import Array
from .base import NoProxError, Penalty, length, soft_threshold

TINY = {4: np.array(np.finfo(np.float32).tiny), 8: np.array(np.finfo(float).tiny)}
"""The least normal number of each width. NumPy would convert a Python number at every call."""

NO_LENGTH = 1e-100
"""Stands for a norm of zero, which Newton's method could not leave."""

ROOT_GAP = 1e-14
"""Newton's method stops this near to its root, which is a few roundings."""


@dataclass(frozen=True)
class Power(Penalty):
    """Exponent 1/2 is the group graphical lasso; 3/2, -1/2 and 2 are the thesis's Proposals 1, 2 and 3."""

    expo: float
    allows_unmeasured = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "degree", 2 * self.expo)
        object.__setattr__(self, "convex", self.expo >= 0.5)

    @property
    def name(self) -> str:
        if self.expo == 0.5:
            return "group"
        fraction = Fraction(self.expo).limit_denominator(1000)
        return f"power {fraction if float(fraction) == self.expo else self.expo}"

    def coupling(self, z: Array) -> Array:
        size = length(z)
        return size**self.degree if self.degree > 0 else (size > 0) / (size + (size == 0))

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        kept = soft_threshold(a, lam1)
        size = length(kept)
        if self.expo == 0.5:  # The commonest penalty takes the fewest calls.
            size = np.maximum(size, lam2)
            kept *= (size - lam2) / (size + TINY[size.itemsize])
        else:
            safe = size + (size == 0)
            kept *= self._shrunk(safe, lam2) / safe
        return kept

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        z = soft_threshold(a, steps * lam1)
        at = np.flatnonzero(z.any(0) & (lam2 > 0))
        kept, pulls = z.take(at, 1), steps.take(at, 1) * lam2.take(at)
        alone = self._shrunk(np.abs(kept) + NO_LENGTH, pulls).max(0)
        z[:, at] = kept * _shares_kept(kept, self.degree * pulls, self.degree - 1, alone)
        return z

    def _shrunk(self, c: Array, m: Array) -> Array:
        """The root x of x + 2e·m·x^(2e-1) = c, in forms that stay accurate as m or c tends to 0."""
        if self.expo == 0.5:
            return np.maximum(c - m, 0)
        if self.expo == 1.5:
            return 2 * c / (1 + np.sqrt(1 + 12 * m * c))
        if self.expo == 2:
            t = np.maximum(c * np.sqrt(27 * m), 1e-12)
            return c * (3 / t) * np.sinh(np.arcsinh(t) / 3)
        if self.expo == -0.5:
            return _cubic_root(c, m)
        if self.convex:
            return _power_root(c, self.degree * m, self.degree - 1)
        raise NoProxError(f"exponent {self.expo:g} has no proximal step: it is fitted only by solver='auto'")

    def majorant(self, z: Array | None, lam1: Array, lam2: Array) -> tuple[Penalty, Array, Array]:
        if self.convex:
            return self, lam1, lam2
        if self.expo > 0:
            return Power(0.5), lam1, concave_slope(None if z is None else length(z), self.degree, lam2)
        if z is None:
            return Power(0.5), lam1, np.zeros_like(lam2)
        size = length(z)
        return Barrier(), lam1, z * (lam2 / (size + (size == 0)))


class Barrier(Penalty):
    """λ2 / (uᵀz) on uᵀz > 0: the convex majorant of λ2 / ‖z‖ that touches it along the unit vector u.

    Its `lam2` is the (K, m) array λ2·u, which is zero for the absent pairs that exponent -1/2 leaves free.
    """

    degree = -1

    def coupling(self, z: Array) -> Array:
        raise NotImplementedError("the direction is part of lam2: use value")

    def value(self, z: Array, lam1: Array, lam2: Array) -> Array:
        along = np.einsum("km,km->m", lam2, z)
        return lam1 * np.abs(z).sum(0) + length(lam2) ** 2 / (along + (along == 0))

    def may_be_nonzero(self, a: Array, lam1: Array, lam2: Array) -> Array:
        return super().may_be_nonzero(a, lam1, lam2) | lam2.any(0)

    def prox(self, a: Array, lam1: Array, lam2: Array) -> Array:
        # z = soft(a + μu) with μ(uᵀz)² = m. As uᵀz rises with μ, a class is nonzero at the
        # root exactly when the root lies beyond the μ at which that class leaves zero.
        m = length(lam2)
        u = lam2 / (m + (m == 0))
        push = np.maximum(np.abs(u), 1e-10)
        lean = np.copysign(lam1, u)

        def root_is_beyond(mu: Array) -> Array:
            along = np.array([np.einsum("km,km->m", u, soft_threshold(a + one * u, lam1)) for one in mu])
            return (along <= 0) | (along * np.sqrt(np.maximum(mu, 0)) < np.sqrt(m))

        signed = a * np.copysign(1, u)
        forward = root_is_beyond((lam1 - signed) / push)
        backward = ~root_is_beyond((-lam1 - signed) / push)
        moving = u * (forward | backward)
        offset = a - np.where(forward, lean, -lean)
        slope = np.einsum("km,km->m", moving, u)
        along = _cubic_root(np.einsum("km,km->m", moving, offset), slope * m)
        pushed = m / (along * along + (along == 0))
        return soft_threshold(a + pushed * u, lam1)

    def prox_by_class(self, a: Array, steps: Array, lam1: Array, lam2: Array) -> Array:
        # In units of √t the steps are equal, and the penalty is a barrier along another direction.
        units = np.sqrt(steps)
        size = length(turned := lam2 * units)
        return units * self.prox(a / units, lam1 * units, turned * (length(lam2) / (size + (size == 0))) ** 2)


def concave_slope(size: Array | None, power: float, lam2: Array) -> Array:
    """The slope of λ2·size^power, at size 1 if none is given. It is endless at 0, where a pair then stays."""
    if size is None:
        return power * lam2
    return power * lam2 * np.maximum(size, 1e-30) ** (power - 1) + 1e30 * ((size == 0) & (lam2 > 0))


def _shares_kept(c: Array, m: Array, power: float, lower_bound: Array) -> Array:
    """r / D_k, where D_k = r + m_k·r^power and r solves ‖c / D‖ = 1; zero if no positive r does."""
    r = np.maximum(lower_bound, NO_LENGTH)
    # The bound is the root wherever one class alone is left, and that is most entries.
    at = (length(c / _divisors(r, m, power)) > 1 + ROOT_GAP).nonzero()[0]
    r[at] = _raised_to_root(r.take(at), c.take(at, 1), m.take(at, 1), power)
    return r * (r > NO_LENGTH) / _divisors(r, m, power)


def _divisors(r: Array, m: Array, power: float) -> Array:
    return r + (m * r**power if power else m)


def _raised_to_root(r: Array, c: Array, m: Array, power: float) -> Array:
    """1 / ‖c / D‖ is concave in r^order, so Newton's method rises to the root (Moré and Sorensen 1983)."""
    order = max(power, 1)
    for _ in range(500):
        squares = np.square(c / (divisors := _divisors(r, m, power)))
        total = squares.sum(0)
        excess = np.sqrt(total) - 1
        if excess.max(initial=0) < ROOT_GAP:
            break
        slopes = r / divisors
        slope = (squares * (slopes + power * (1 - slopes) if power else slopes)).sum(0)
        growth = np.maximum(excess, 0) * total / slope
        r = r * (1 + growth if order == 1 else (1 + order * growth) ** (1 / order))
    return r


def _cubic_root(c: Array, m: Array) -> Array:
    """The positive root of x³ - c·x² - m, for m ≥ 0."""
    # Newton's method descends to it from this upper bound, which is within a factor of two.
    tiny = np.finfo(c.dtype).tiny
    cube_root = np.cbrt(m)
    x = np.where(c >= 0, c + cube_root, np.sqrt(m / (np.maximum(-c, cube_root) + tiny)))
    for _ in range(5 if c.dtype == np.float32 else 7):
        x -= (x * x * (x - c) - m) / (x * (3 * x - 2 * c) + tiny)
    return x


def _power_root(c: Array, m: Array, power: float) -> Array:
    """The root of x + m·x^power = c, for c > 0, m ≥ 0 and power > 0."""
    # In t = log x the left side is convex and increasing, so Newton's method descends from an upper bound.
    log_m = np.log(m, out=np.full(c.shape, -1e4), where=m > 0) - np.log(c, dtype=float) * (1 - power)
    t = np.minimum(0, -log_m / power)
    for _ in range(100):
        own, penalised = np.exp(t), np.exp(log_m + power * t)
        step = (own + penalised - 1) / (own + power * penalised)
        t -= step
        if np.all(np.abs(step) <= 1e-9):
            break
    return (c * np.exp(t)).astype(c.dtype)
