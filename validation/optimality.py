"""The optimality conditions, checked from their definition with none of the package's code."""

from itertools import combinations, pairwise, product

import numpy as np

FUSING = ("fused", "ordered")


def covariances(Y):
    return np.array([np.atleast_2d(np.cov(np.asarray(x, float).T, bias=True)) for x in Y])


def _slope_of_abs(z, d):
    return np.where(z == 0, np.abs(d), np.sign(z) * d)


def _slope_of_coupling(penalty, z, d):
    """The one-sided derivative of g at z along d; both are (K, p, p)."""
    if penalty in FUSING:
        pairs = combinations(range(len(z)), 2) if penalty == "fused" else pairwise(range(len(z)))
        return sum((_slope_of_abs(z[k] - z[j], d[k] - d[j]) for k, j in pairs), np.zeros_like(z[0]))
    if penalty == "maximum":
        return np.where(np.abs(z) == np.abs(z).max(0), _slope_of_abs(z, d), -np.inf).max(0)
    absent = ~z.any(0)
    if penalty == "hierarchical":
        return np.where(absent, 1e100, _slope_of_abs(z, d).sum(0) / (2 * np.sqrt(np.abs(z).sum(0) + absent)))
    expo = 0.5 if penalty == "group" else penalty
    at_zero = np.sqrt((d * d).sum(0)) if expo == 0.5 else 1e100 if 0 < expo < 0.5 else 0
    return np.where(absent, at_zero, 2 * expo * ((z * z).sum(0) + absent) ** (expo - 1) * (z * d).sum(0))


def violation(theta, S, penalty, lambda1, lambda2, weights=None, penalize_diagonal=False, backward=False):
    """The steepest descent that the objective allows along any one entry, on a unit-free scale.

    It is zero exactly at an optimum, or at a stationary point if the penalty is not convex. `penalty` is
    a name or an exponent. The directions tried include every extreme ray of the polyhedral penalties.
    With `backward`, the scale is that of correlations: how far S would have to move for theta to be exact.
    """
    theta = np.asarray(theta)
    K, p, _ = theta.shape
    weights = np.ones(K) if weights is None else np.asarray(weights, float)
    root = np.sqrt(np.einsum("kii->ki", theta))
    unit = root[:, :, None] * root[:, None, :]
    assert np.array_equal(theta, theta.swapaxes(1, 2)), "not exactly symmetric"
    assert np.linalg.eigvalsh(theta / unit).min() > 0, "not positive definite"
    pull = weights[:, None, None] * ((W := np.linalg.inv(theta / unit) / unit) - S)
    if backward:
        deviations = np.sqrt(np.einsum("kii->ki", W))
        unit = 1 / (deviations[:, :, None] * deviations[:, None, :])
    spared = np.eye(p, dtype=bool) & (not penalize_diagonal)
    lam1 = np.where(spared, 0, np.minimum(lambda1, 1e100))
    lam2 = np.where(spared & (penalty not in FUSING), 0, np.minimum(lambda2, 1e100))
    excess = np.sign(pull) * np.maximum(np.abs(pull) - lam1, 0)
    directions = [np.reshape(d, (K, 1, 1)) * np.ones((p, p)) for d in product((-1, 0, 1), repeat=K) if any(d)]
    worst = 0.0
    for d in [*directions, excess / (np.abs(excess).max(0) + 1e-300)]:
        cost = lam1 * _slope_of_abs(theta, d).sum(0) + lam2 * _slope_of_coupling(penalty, theta, d)
        size = (weights[:, None, None] * np.abs(d) / unit).sum(0)
        worst = max(worst, (np.maximum((pull * d).sum(0) - cost, 0) / np.where(size > 0, size, np.inf)).max())
    return worst


def distance(estimate, reference):
    """Relative Frobenius error over all classes."""
    estimate, reference = np.asarray(estimate), np.asarray(reference)
    return float(np.linalg.norm(estimate - reference) / (np.linalg.norm(reference) or 1))
