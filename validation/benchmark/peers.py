"""Each program's time on one problem, with the estimate that it reached."""

import contextlib
import io
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from unittest import mock

import numpy as np

import pymtjgl

from ..optimality import covariances, distance

ACCURACY = 1e-4


def timed(function, budget=1.5):
    """The median time of up to 15 calls within the budget, and the last result."""
    times = []
    while not times or (sum(times) < budget and len(times) < 15):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


def ours(Y, case, **options):
    return pymtjgl.JGL(Y, case.penalty, case.lambda1, case.lambda2, **options)


def r_jgl(Y, case):
    """None if JGL stops with an error, as it now and then does on a complex number."""
    from rpy2.rinterface_lib.embedded import RRuntimeError

    from .. import bridge

    function, data = bridge.r("JGL::JGL"), bridge.to_r(Y)
    whole = {"return.whole.theta": True}
    try:
        seconds, fit = timed(lambda: function(data, case.penalty, case.lambda1, case.lambda2, **whole))
    except RRuntimeError:
        return None
    return seconds, np.array(bridge.from_r(fit)["theta"])


def gglasso(Y, case, optimum, limit):
    """GGLasso's ADMM, stopped by the known answer at our accuracy, or at the time limit.

    Returns its time and error there, and at the point where its own default rule would have stopped.
    """
    from gglasso.solver import admm_solver

    S, own_rule, seen = covariances(Y), admm_solver.ADMM_stopping_criterion, {}
    clock = {}

    def rule(Omega, previous, Theta, *rest):
        primal, dual, primal_limit, dual_limit = own_rule(Omega, previous, Theta, *rest)
        paused = time.perf_counter()
        now = paused - clock["start"], distance(Theta, optimum)
        if primal <= primal_limit and dual <= dual_limit:
            seen.setdefault("default", now)
        seen["last"] = now
        clock["start"] += time.perf_counter() - paused
        stop = np.inf if now[1] <= ACCURACY or now[0] > limit else -1
        return primal, dual, stop, stop

    def run(S, **options):
        start = np.tile(np.eye(S.shape[1]), (len(S), 1, 1))
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            admm_solver.ADMM_MGL(S, case.lambda1, case.lambda2, "GGL", start, **options)

    run(S[:, :5, :5].copy())  # Compiles its kernels.
    with mock.patch.object(admm_solver, "ADMM_stopping_criterion", rule):
        clock["start"] = time.perf_counter()
        run(S, max_iter=100_000)
    return seen["last"], seen.get("default", (np.nan, np.nan))


def at_equal_accuracy(solve, optimum, limit):
    """Tighten a peer's tolerance until it is as accurate as we promise to be, or takes too long."""
    outcome = np.nan, np.nan
    for tol in 10.0 ** -np.arange(2, 9):
        with contextlib.suppress(FloatingPointError):
            seconds, theta = solve(tol)
            outcome = seconds, distance(theta, optimum)
            if outcome[1] <= ACCURACY or seconds > limit:
                break
    return outcome


def scikit_learn(S, lambda1, tol):
    from sklearn.covariance import graphical_lasso

    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: graphical_lasso(S, lambda1, tol=tol, enet_tol=tol / 100, max_iter=50)[1], 0.3)


def glasso_fast(rscript, S, lambda1, tol):
    """In an R of its own, since conda-forge builds glassoFast for an older R only."""
    script = """a <- commandArgs(TRUE); p <- as.integer(a[2]); S <- matrix(readBin(a[1], "double", p^2), p)
        rho <- as.numeric(a[3]) * (1 - diag(p)); tol <- as.numeric(a[4]); times <- NULL
        while (length(times) < 2 || (sum(times) < 1 && length(times) < 15)) {
            start <- as.numeric(Sys.time()); theta <- glassoFast::glassoFast(S, rho, tol)$wi
            times <- c(times, as.numeric(Sys.time()) - start) }
        writeBin(c(median(times[-1]), theta), a[1])"""
    with tempfile.TemporaryDirectory() as folder:
        file, program = Path(folder, "numbers"), Path(folder, "run.R")
        S.tofile(file)
        program.write_text(script)
        subprocess.run(
            [rscript, program, file, *map(str, (len(S), lambda1, tol))], check=True, capture_output=True
        )
        numbers = np.fromfile(file)
    return numbers[0], numbers[1:].reshape(S.shape)
