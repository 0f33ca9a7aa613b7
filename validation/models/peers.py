"""GGLasso and R's hglasso on our problems. Times are CPU seconds."""

import contextlib
import io
import time
from unittest import mock

import numpy as np
from gglasso.solver import admm_solver, ext_admm_solver, single_admm_solver

from ..optimality import distance

ACCURACY = 1e-4


def gglasso(S, lambda1, lambda2=0, mu=None, reg="GGL", **options):
    """Θ and L from its solver for one class, or for several."""
    options |= {"max_iter": 100_000} | ({} if mu is None else {"latent": True, "mu1": float(mu)})
    start = np.tile(np.eye(S.shape[1]), (len(S), 1, 1))
    with contextlib.redirect_stdout(io.StringIO()):
        if len(S) == 1:
            found = single_admm_solver.ADMM_SGL(S[0], lambda1, start[0], **options)[0]
        else:
            found = admm_solver.ADMM_MGL(S, lambda1, lambda2, reg, start, **options)[0]
    return [np.reshape(found[name], S.shape) for name in ("Theta", "L")]


def gglasso_until_accurate(optimum, S, *arguments, **options):
    """Its time and error, stopped as soon as Θ is within our promised accuracy of the known optimum."""
    module = single_admm_solver if len(S) == 1 else admm_solver
    own_rule, watching = module.ADMM_stopping_criterion, []

    def rule(Omega, previous, Theta, *rest):
        primal, dual, *_ = own_rule(Omega, previous, Theta, *rest)
        start = time.process_time()
        limit = np.inf if distance(Theta.reshape(S.shape), optimum) <= ACCURACY else -1
        watching.append(time.process_time() - start)
        return primal, dual, limit, limit

    gglasso(S[:, :5, :5].copy(), *arguments, **options)  # Compiles its kernels.
    with mock.patch.object(module, "ADMM_stopping_criterion", rule):
        start = time.process_time()
        theta = gglasso(S, *arguments, **options)[0]
        return time.process_time() - start - sum(watching), distance(theta, optimum)


def gglasso_lacking(covariances, lambda1, lambda2):
    """Its group lasso for classes that each have some of the first features. A pair needs two classes."""
    sizes = np.array([len(S) for S in covariances])
    a, b = np.triu_indices(np.sort(sizes)[-2], 1)
    groups = np.where(b[:, None] < sizes, np.array([a, b])[:, :, None], -1)
    start = {k: np.eye(size) for k, size in enumerate(sizes)}
    with contextlib.redirect_stdout(io.StringIO()):
        found = ext_admm_solver.ext_ADMM_MGL(
            dict(enumerate(covariances)),
            lambda1,
            lambda2,
            "GGL",
            start,
            groups,
            tol=1e-11,
            rtol=1e-11,
            max_iter=100_000,
        )[0]
    return list(found["Theta"].values())


def hglasso(S, lambdas, **options):
    """Its time, Θ and hubs; None without rpy2 or the R package."""
    try:
        from .. import bridge
    except ImportError:
        return None
    if not bridge.has_package("hglasso"):
        return None
    start = time.process_time()
    found = bridge.call(
        "function(...) suppressWarnings(unclass(hglasso::hglasso(...)))[c('Theta', 'V')]",
        S,
        *lambdas,
        **options,
    )
    v = found["V"] * (1 - np.eye(len(S)))
    return time.process_time() - start, found["Theta"], np.flatnonzero(v.any(0))
