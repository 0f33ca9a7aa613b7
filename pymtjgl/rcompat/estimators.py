"""`JGL`, `mtJGL`, and the bare ADMM iterations."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from .._base.checks import check_number, checked_flag
from .._base.errors import ConvergenceWarning, InputError
from ..core.batches import Batch
from ..core.fit import check_diagonal, fit
from ..core.warm_start import checked_warm
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import Settings, checked_settings, holds_a_model
from ..results.fit import Fit, convergence_status, warn_unless_converged
from ..results.iterates import Iterates
from ..solvers.admm import admm


class _Default(str):
    """R's default for an argument, which can be told from the same text given on purpose."""


FUSED, ONE_HALF, EQUAL = map(_Default, ["fused", "1/2", "equal"])


def JGL(
    Y: Any,
    penalty: Any = FUSED,
    lambda1: Any = None,
    lambda2: Any = None,
    rho: float | None = None,
    weights: Any = EQUAL,
    penalize_diagonal: bool = False,
    maxiter: int = 500,
    tol: float = 1e-5,
    warm: Any = None,
    return_whole_theta: bool = False,
    screening: str = "fast",
    truncate: float = 1e-5,
    *,
    solver: str = "auto",
    standardize: bool | None = None,
    adaptive: bool | None = None,
) -> Fit:
    """Fit the joint graphical lasso: one sparse precision matrix per class.

    Unlike R, the result is the optimum in any units, and a fit that stops short of it warns.

    Parameters
    ----------
    Y : list, dict or (K, n, p) array of samples-by-features tables, DataFrame.groupby, or Covariances
        A dict's keys name the classes. Labelled columns are matched by name. Each class is centred,
        not scaled.
    penalty : {"fused", "group", "ordered", "maximum", "hierarchical"} or Penalty
        A fit or a tuning here stands for its penalty, lambdas, weights, `standardize` and `adaptive`.
    lambda1, lambda2 : float or symmetric (p, p) matrix
        Both are required. `lambda1` sets the sparsity, and `lambda2` ties the classes together.
    rho : float, optional
        A first step size, which never changes a convex answer. With `solver="admm"`, R's fixed step.
    weights : "equal", "sample.size", or one positive number per class
        "sample.size" gives n_k / Σn.
    penalize_diagonal : bool
        As in R, the fused `lambda2` acts on the diagonal either way.
    maxiter : int
        The most iterations per block. A penalty that is not convex takes many short steps, and is
        allowed 20 times as many, and then this many reweightings.
    tol : float
        The fit has converged when its relative error is certified to be at most 10 · `tol`.
    warm : Fit or list of matrices, optional
        Where to start. For a penalty that is not convex, this decides which solution is reached.
    return_whole_theta : bool
        Whether `theta` covers all features, or only those with an edge.
    screening : {"fast", "memory.efficient", "none"}
        All give the same fit. The second uses smaller tiles, and the last solves one block.
    truncate : float
        Smaller partial correlations are set to zero. With `solver="admm"`, smaller entries.
    solver : {"auto", "admm"}
        "admm" repeats R's iteration step for step, with R's meaning of `tol`.
    standardize : bool, optional
        Let the lambdas act on each class's correlations. The estimate keeps the data's units.
    adaptive : bool, optional
        Fit a second time, with smaller lambdas on the pairs that the first fit found strong. This and
        `standardize` are off, as in R, unless a fit or a tuning brings them.

    Returns
    -------
    Fit
    """
    return _fit(dict(locals()))


def mtJGL(
    Y: Any,
    expo: Any = ONE_HALF,
    lambda1: Any = None,
    lambda2: Any = None,
    rho: float | None = None,
    weights: Any = EQUAL,
    penalize_diagonal: bool = False,
    maxiter: int = 1000,
    tol: float = 1e-5,
    warm: Any = None,
    return_whole_theta: bool = True,
    screening: str = "fast",
    truncate: float = 1e-5,
    *,
    solver: str = "auto",
    standardize: bool | None = None,
    adaptive: bool | None = None,
) -> Fit:
    """Fit the power penalty λ1 Σ_k |θ_k| + λ2 (Σ_k θ_k²)^expo of Ben Addi (2022).

    The other arguments are those of `JGL`. R's mtJGL was not available to compare with, so this
    signature is rebuilt from the thesis and from JGL.

    Parameters
    ----------
    expo : str, float or Fraction
        Any positive exponent, or -1/2. "1/2" is the group penalty, and "3/2", "-1/2" and "2" are the
        thesis's proposals. Below 1/2 the problem is not convex, and the fit is a stationary point.

    Returns
    -------
    Fit
    """
    return _fit(dict(locals()))


def _fit(options: dict[str, Any]) -> Fit:
    """The fit that the arguments of `JGL` or `mtJGL` ask for."""
    classes, warm = as_classes(options.pop("Y")), options.pop("warm")
    whole = checked_flag("return_whole_theta", options.pop("return_whole_theta"))
    for name in ("standardize", "adaptive"):
        if options[name] is None:
            del options[name]
    result = fit(classes, checked_settings(classes, **_with_model(options)), checked_warm(warm, classes))
    warn_unless_converged(result, stacklevel=4)
    return result if whole else replace(result, whole_theta=False)


def _with_model(options: dict[str, Any]) -> dict[str, Any]:
    """Move a fit or a tuning to the lambdas' place, and drop the defaults that would override it."""
    for name in ("penalty", "expo"):
        if holds_a_model(options.get(name)):
            if options["lambda1"] is not None:
                raise InputError("a fit or a tuning brings its own lambdas, so give no others")
            options = options | {"lambda1": options[name], name: None}
    if not holds_a_model(options["lambda1"]):
        return options
    return {
        name: value
        for name, value in options.items()
        if not (isinstance(value, _Default) or name == "penalize_diagonal" and value is False)
    }


def admm_iters(
    Y: Any,
    lambda1: Any,
    lambda2: Any,
    penalty: Any = FUSED,
    rho: float = 1,
    rho_increment: float = 1,
    weights: Any = EQUAL,
    penalize_diagonal: bool = False,
    maxiter: int = 1000,
    tol: float = 1e-5,
    warm: Any = None,
    *,
    expo: Any = None,
) -> Iterates:
    """Run R's ADMM iteration on all features at once, with no screening or truncation.

    `rho` is multiplied by `rho_increment` after each pass, and `expo` selects the power family. Unlike
    R, it uses `warm`, takes one class, and warns if it stops far from the optimum.
    """
    classes = as_classes(Y)
    settings = checked_settings(
        classes,
        lambda1,
        lambda2,
        penalty=None if penalty is FUSED else penalty,
        expo=expo,
        weights=weights,
        penalize_diagonal=penalize_diagonal,
        solver="admm",
        rho=rho,
        maxiter=maxiter,
        tol=tol,
    )
    return _iterate(classes, settings, warm, rho_increment, np.s_[None, :], np.s_[:, 0])


def admm_iters_unconnected(
    Y: Any,
    lambda1: Any,
    lambda2: Any,
    penalty: Any = FUSED,
    rho: float = 1,
    rho_increment: float = 1,
    weights: Any = EQUAL,
    maxiter: int = 1000,
    tol: float = 1e-5,
    warm: Any = None,
    *,
    expo: Any = None,
) -> Iterates:
    """`admm_iters` for diagonal matrices, which come and go as vectors.

    Each lambda is a number or one value per feature, and acts on the diagonal as it is.
    """
    classes = as_classes(Y)
    lambdas = [np.diag(lam) if np.ndim(lam) == 1 and np.size(lam) > 1 else lam for lam in (lambda1, lambda2)]
    options = {"weights": weights, "rho": rho, "maxiter": maxiter, "tol": tol, "expo": expo}
    penalty = None if penalty is FUSED else penalty
    settings = checked_settings(
        classes, *lambdas, penalty=penalty, penalize_diagonal=True, solver="admm", **options
    )
    if warm is not None:
        if np.shape(warm) != classes.variances.shape:
            raise InputError("warm must hold one vector of diagonal entries per class")
        warm = [np.diag(row) for row in warm]
    return _iterate(classes, settings, warm, rho_increment, np.s_[:, None], np.s_[..., 0, 0])


def _iterate(
    classes: Classes, settings: Settings, warm: Any, increment: float, as_blocks: Any, shown: Any
) -> Iterates:
    check_number("rho_increment", increment)
    check_diagonal(classes, settings)
    batch = Batch(np.arange(len(classes.features))[as_blocks])
    problem, start = batch.problem(classes, settings), checked_warm(warm, classes)
    first = None if start is None else batch.start(start, problem)
    solution, packed = admm(
        problem, first, settings.rho, settings.tol, settings.maxiter, lambda: None, increment
    )
    certificate = float(solution.certificate.max())
    if not certificate <= settings.target:
        warnings.warn(convergence_status(certificate, solution.iters, settings), ConvergenceWarning, 3)
    theta, z = (batch.layout.unpack(matrices)[shown] for matrices in (packed, solution.z))
    difference = float(np.abs(theta - z).sum())
    return Iterates(list(theta), list(z), difference, solution.iters, certificate <= settings.target)
