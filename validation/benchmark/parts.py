"""The benchmark's tables. Each part yields rows."""

import multiprocessing
import subprocess
import sys
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np

import pymtjgl

from ..optimality import covariances, distance
from . import peers
from .cases import CASES, GENOME, Case, load, simulated
from .peers import ours, timed


def chosen(options, largest=np.inf):
    largest = min(largest, 200) if options.quick else largest
    return [
        case for case in CASES if case.p <= largest and not (options.quick and case.name == "sarcoma, fused")
    ]


def versus_peers(Y, case, options):
    seconds, fit = timed(lambda: ours(Y, case))
    tracemalloc.start()
    optimum = ours(Y, case, tol=1e-8, truncate=0, maxiter=3000, warm=fit).to_numpy()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    row = {
        "case": case.name,
        "ours_s": seconds,
        "ours_error": distance(fit.to_numpy(), optimum),
        "peak_mb": peak / 1e6,
    }
    if options.has_jgl:
        r_seconds, theta = peers.r_jgl(Y, case)
        row |= {
            "r_s": r_seconds,
            "r_error": distance(theta, optimum),
            "over_r": r_seconds / seconds,
            "target": case.target,
        }
    if case.penalty == "group" and options.has_gglasso:
        equal, default = peers.gglasso(Y, case, optimum, limit=max(15, 5 * seconds))
        row |= dict(
            zip(["gglasso_s", "gglasso_error", "gglasso_default_s", "gglasso_default_error"], equal + default)
        )
        row["over_gglasso"] = equal[0] / seconds
    return row


def joint(options):
    """The main cases, beside R's JGL and GGLasso."""
    for case in chosen(options):
        yield versus_peers(load(case, options.data), case, options)


def unseen(options):
    """Random features, sizes and lambdas, on which nothing was tuned."""
    rng = np.random.default_rng(options.seed)
    for at, source in enumerate(["gordon", "gravier", "chowdary", "nakayama"] * (1 if options.quick else 2)):
        p, lambda1 = int(rng.integers(40, 250)), round(rng.uniform(0.15, 0.7), 2)
        penalty, K = ("fused", 2) if at % 2 != at // 4 else ("group", 3 if source == "nakayama" else 2)
        case = Case(f"{source}, p={p}, K={K}, {penalty}, λ1={lambda1}", source, p, K, lambda1, 0.03, penalty)
        yield versus_peers(load(case, options.data, seed=at), case, options)


def single(options):
    """One class, beside scikit-learn and R's glassoFast."""
    for case in chosen(options, 500):
        if case.penalty == "group" and case.name != "example":
            Y, case = load(case, options.data)[:1], case._replace(lambda2=0)
            S, (seconds, fit) = covariances(Y)[0], timed(partial(ours, Y, case))
            optimum = ours(Y, case, tol=1e-9, truncate=0).to_numpy()[0]
            row = {"case": case.name, "ours_s": seconds, "ours_error": distance(fit.to_numpy()[0], optimum)}
            solvers = {"sklearn": peers.scikit_learn}
            if options.glassofast:
                solvers["glassofast"] = partial(peers.glasso_fast, options.glassofast)
            for name, solve in solvers.items():
                theirs, error = peers.at_equal_accuracy(partial(solve, S, case.lambda1), optimum, 5)
                row |= {f"{name}_s": theirs, f"{name}_error": error, f"over_{name}": theirs / seconds}
            yield row


def exponents(options):
    """Seconds for each penalty."""
    for case in chosen(options, 500):
        if case.penalty == "group":
            Y, row = load(case, options.data), {"case": case.name}
            for penalty in ("group", "power 3/2", "power 2", "fused"):
                row[penalty] = timed(partial(ours, Y, case._replace(penalty=penalty)))[0]
            yield row


def not_convex(options):
    """Exponent -1/2."""
    for case in chosen(options):
        if case.penalty == "group":
            Y = load(case, options.data)
            seconds, fit = timed(partial(pymtjgl.mtJGL, Y, "-1/2", case.lambda1, case.lambda2), 0)
            yield {"case": case.name, "seconds": seconds, "iterations": fit.iters, "converged": fit.converged}


def warm(options):
    """A 20-point path from λ1 = 0.8 down to the case's own, cold and from the neighbouring fit."""
    for case in chosen(options, 150):
        Y, previous, cold, started = load(case, options.data), None, 0, 0
        for lambda1 in np.geomspace(0.8, case.lambda1, 20):
            point = case._replace(lambda1=lambda1)
            seconds, fit = timed(partial(ours, Y, point), 0)
            if previous is not None:
                cold, started = cold + seconds, started + timed(partial(ours, Y, point, warm=previous), 0)[0]
            previous = fit
        yield {"case": case.name, "cold_s": cold, "warm_s": started, "ratio": started / cold}


def _alone(make, case):
    """In a new process, so that the peak memory is this fit's."""
    Y = make()
    ours([x[:, :30] for x in Y], case)
    start = time.perf_counter()
    fit = ours(Y, case)
    seconds = time.perf_counter() - start
    with open("/proc/self/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    labels = pymtjgl.network.component_labels(len(fit.features), *fit.pairs)
    return {
        "seconds": seconds,
        "peak_gb": peak / 1e6,
        "largest_block": np.bincount(labels).max(),
        "converged": fit.converged,
    }


def genome(options):
    """All features of an expression array."""
    whole = [GENOME._replace(lambda1=lambda1) for lambda1 in (0.95, 0.93, 0.92)]
    for case in [GENOME._replace(p=3000)] if options.quick else whole:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            yield {"p": case.p, "lambda1": case.lambda1} | pool.apply(
                _alone, (partial(load, case, options.data), case)
            )


def scaling(options):
    """Blocks of 10 features each; screening is given, so that only the solve is timed."""
    from pymtjgl.core.fit import fit
    from pymtjgl.inputs.classes import as_classes
    from pymtjgl.inputs.settings import checked_settings

    for p in (300, 3000) if options.quick else (3000, 30000):
        classes = as_classes(pymtjgl.simulate(p, 100, subnetworks=p // 10).Y)
        solve = partial(
            fit, classes, checked_settings(classes, 0.1, 0.05, penalty="group"), labels=np.arange(p) // 10
        )
        seconds = timed(solve)[0]
        tracemalloc.start()
        solve()
        yield {"p": p, "seconds": seconds, "peak_mb": tracemalloc.get_traced_memory()[1] / 1e6}
        tracemalloc.stop()


R_GRID = """function(Y, lambda1, lambda2) {
    bic <- function(l1, l2) sum(mapply(function(x, theta) {
        n <- nrow(x); edges <- sum(theta[upper.tri(theta)] != 0)
        (n - 1) * sum(cov(x) * theta) - n * determinant(theta)$modulus + log(n) * edges
    }, Y, JGL::JGL(Y, "group", l1, l2, return.whole.theta = TRUE)$theta))
    grid <- expand.grid(l1 = lambda1, l2 = lambda2)
    unlist(grid[which.min(mapply(bic, grid$l1, grid$l2)), ]) }"""


def tuning(options):
    """Whole grids."""
    brca, shrink = CASES[2], 3 if options.quick else 1
    Y = load(brca, options.data)
    grid = {"lambda1": np.linspace(0.1, 1, 20)[::shrink], "lambda2": np.linspace(0.005, 0.9, 10)[::shrink]}
    many = simulated(Case("", "", 100 // shrink, 10, 0, 0))
    fused = {
        "lambda1": np.geomspace(0.05, 0.6, 10)[::shrink],
        "lambda2": np.geomspace(0.002, 0.1, 10)[::shrink],
    }
    small = pymtjgl.simulate(30, 60).Y

    def row(job, function, budget=0):
        with warnings.catch_warnings(action="ignore"):
            seconds, result = timed(function, budget)
        best = getattr(result, "best", None)
        choice = (
            result
            if isinstance(result, np.ndarray)
            else best and (best.settings.lambda1, best.settings.lambda2)
        )
        return {
            "job": job,
            "seconds": seconds,
            "choice": "" if choice is None else "{:.4f}, {:.4f}".format(*choice),
        }

    for n_jobs in (1, 2):
        pymtjgl.edge_stability(small, 0.2, 0.05, n_jobs=n_jobs)  # Starts the workers.
        yield row(
            f"brca grid, n_jobs={n_jobs}", partial(pymtjgl.tune, Y, penalty="group", n_jobs=n_jobs, **grid)
        )
        yield row(
            f"999 permutations at p=30, n_jobs={n_jobs}",
            partial(pymtjgl.permutation_test, small, 0.2, 0.05, n_jobs=n_jobs),
        )
    if options.has_jgl:
        from .. import bridge

        yield row("brca grid, R's JGL", partial(bridge.call, R_GRID, Y, *grid.values()))
    yield row("fused grid, K=10, n_jobs=1", partial(pymtjgl.tune, many, penalty="fused", **fused))


def start_up(options):
    """Seconds that importing the package adds to importing NumPy, SciPy and pandas."""
    code = "import numpy, scipy, pandas, time; t = time.time(); import pymtjgl; print(time.time() - t)"
    yield {
        "import_s": np.median(
            [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5)]
        )
    }


PARTS = {
    part.__name__: part
    for part in (joint, single, exponents, warm, unseen, tuning, genome, scaling, start_up, not_convex)
}
