"""JGL's screening, proximal and objective functions."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.checks import check_count, check_number
from .._base.errors import InputError
from ..core.screening import screen
from ..inputs.classes import as_classes
from ..inputs.forms import by_class
from ..inputs.settings import ENDLESS, checked_lambda, checked_settings
from ..inputs.tables import default_features
from ..penalties import choose_penalty
from ..penalties.base import Penalty, soft_threshold
from ..penalties.fused import Fused
from ..penalties.power import Power
from ..results.conversion import as_network


def screen_fgl(Y: Any, lambda1: Any, lambda2: Any, weights: Any = "equal") -> Array:
    """For each feature, whether the fused fit links it to another. Exact for any K and weights, unlike R."""
    return _has_link(Y, lambda1, lambda2, weights, "fused")


def screen_ggl(Y: Any, lambda1: Any, lambda2: Any, weights: Any = "equal") -> Array:
    """For each feature, whether the group fit links it to another. Unlike R, it uses `lambda2`."""
    return _has_link(Y, lambda1, lambda2, weights, "group")


def _has_link(Y: Any, lambda1: Any, lambda2: Any, weights: Any, penalty: str) -> Array:
    classes = as_classes(Y)
    labels = screen(classes, checked_settings(classes, lambda1, lambda2, penalty=penalty, weights=weights))
    return np.bincount(labels)[labels] > 1


def penalty_as_matrix(lambda_: Any, p: int, penalize_diagonal: bool) -> Array:
    """A lambda as a p x p matrix, with a zero diagonal unless `penalize_diagonal`."""
    p = check_count("p", p)
    matrix = np.full((p, p), checked_lambda("lambda", np.asarray(lambda_), default_features(p)))
    return _off_diagonal(matrix, penalize_diagonal)


def _off_diagonal(lam: Array, penalize_diagonal: bool) -> Array:
    if penalize_diagonal:
        return lam
    if lam.ndim != 2 or lam.shape[0] != lam.shape[1]:
        raise InputError(f"only a square matrix has a diagonal to spare, but the shape is {lam.shape}")
    return np.where(np.eye(len(lam), dtype=bool), 0, lam)


def _numbers(name: str, value: Any) -> Array:
    try:
        numbers = np.array(value, dtype=float)
    except TypeError, ValueError:
        raise InputError(f"{name} must hold numbers, in arrays of one shape") from None
    if np.isnan(numbers).any():
        raise InputError(f"{name} has missing values")
    return numbers


def _lambda(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    lam = _numbers(name, value)
    if lam.shape not in ((), shape) or (lam < 0).any():
        raise InputError(f"{name} must be zero or positive, and a number or an array of shape {shape}")
    return np.broadcast_to(np.minimum(lam, ENDLESS), shape)


def soft(a: Any, lam: Any, penalize_diagonal: bool) -> Array:
    """sign(a) · max(|a| - lam, 0), sparing the diagonal unless `penalize_diagonal`."""
    a = _numbers("a", a)
    return soft_threshold(a, _off_diagonal(_lambda("lam", lam, a.shape), penalize_diagonal))


def _prox(penalty: Penalty, A: Any, L: float, lam1: Any, lam2: Any, penalize_diagonal: bool) -> list[Array]:
    check_number("L", L)
    # Here a list of vectors is one vector per class, where `by_class` would see the rows of one table.
    a = _numbers("A", A if isinstance(A, np.ndarray | list | tuple) else list(by_class(A, "A").values()))
    lam1 = _off_diagonal(_lambda("lam1", lam1, a.shape[1:]), penalize_diagonal)
    lam2 = _lambda("lam2", lam2, a.shape[1:])
    return list(penalty.prox(a.reshape(len(a), -1), lam1.ravel() / L, lam2.ravel() / L).reshape(a.shape))


def dsgl(A: Any, L: float, lam1: Any, lam2: Any, penalize_diagonal: bool, expo: Any = "1/2") -> list[Array]:
    """The proximal step of the power penalty at step 1/L, on a list of K arrays.

    As in R, `penalize_diagonal=False` spares the diagonal from `lam1` only.
    """
    return _prox(choose_penalty(expo=expo), A, L, lam1, lam2, penalize_diagonal)


def flsa_general(A: Any, L: float, lam1: Any, lam2: Any, penalize_diagonal: bool) -> list[Array]:
    """The proximal step of the fused penalty at step 1/L. It is exact, where R ties values within 1e-4."""
    return _prox(Fused(), A, L, lam1, lam2, penalize_diagonal)


def flsa2(A: Any, L: float, lam1: Any, lam2: Any, penalize_diagonal: bool) -> list[Array]:
    """`flsa_general` for two classes. A third is refused, where R drops it."""
    if len(A) != 2:
        raise InputError(f"flsa2 takes 2 classes, not {len(A)}: use flsa_general")
    return flsa_general(A, L, lam1, lam2, penalize_diagonal)


def crit(theta: Any, S: Any, n: Any, lam1: Any, lam2: Any, penalize_diagonal: bool) -> float:
    """Minus the fused objective, with `n` as the weights; -inf unless every theta is positive definite."""
    return _criterion(Fused(), theta, S, n, lam1, lam2, penalize_diagonal)


def gcrit(theta: Any, S: Any, n: Any, lam1: Any, lam2: Any, penalize_diagonal: bool) -> float:
    """Minus the group objective, with `n` as the weights; -inf unless every theta is positive definite."""
    return _criterion(Power(0.5), theta, S, n, lam1, lam2, penalize_diagonal)


def _criterion(
    penalty: Penalty, theta: Any, S: Any, n: Any, lam1: Any, lam2: Any, penalize_diagonal: bool
) -> float:
    network = as_network(theta)
    thetas, weights = network.to_numpy(), _numbers("n", n).ravel()
    covariances = _numbers("S", list(by_class(S, "S").values()))
    if covariances.shape != thetas.shape or len(weights) != len(thetas):
        raise InputError(
            f"S and n must match theta's {len(thetas)} matrices of {len(network.features)} features"
        )
    lam1 = _off_diagonal(_lambda("lam1", lam1, thetas.shape[1:]), penalize_diagonal)
    lam2 = _off_diagonal(_lambda("lam2", lam2, thetas.shape[1:]), penalize_diagonal or penalty.fuses)
    return -objective(penalty, thetas, covariances, weights, lam1.ravel(), lam2.ravel())


def objective(
    penalty: Penalty, thetas: Array, covariances: Array, weights: Array, lam1: Array, lam2: Array
) -> float:
    """What a fit minimises, given (K, p, p) matrices and p² lambdas; infinite unless positive definite."""
    try:
        log_dets = 2 * np.log(np.linalg.cholesky(thetas).diagonal(axis1=1, axis2=2)).sum(1)
    except np.linalg.LinAlgError:
        return np.inf
    charged = penalty.value(thetas.reshape(len(thetas), -1), lam1, lam2).sum()
    return float(weights @ ((thetas * covariances).sum((1, 2)) - log_dets) + charged)
