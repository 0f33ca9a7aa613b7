"""The benchmark's tables. Each part yields rows."""

import re
import subprocess
import sys
import tracemalloc
import warnings
from functools import partial

import numpy as np

import pymtjgl

from ..optimality import covariances, distance
from . import peers
from .cases import CASES, Case, as_measured, load, simulated
from .jobs import jobs
from .peers import ours, timed


def chosen(options, largest=np.inf):
    largest = min(largest, 200) if options.quick else largest
    return [
        case
        for case in CASES
        if case.p <= largest
        and not (options.quick and case.name == "sarcoma, fused")
        and re.search(options.only, case.name)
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
    if options.has_jgl and (in_r := peers.r_jgl(Y, case)):
        r_seconds, theta = in_r
        row |= {"r_s": r_seconds, "r_error": distance(theta, optimum), "over_r": r_seconds / seconds}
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


def unstandardised(options):
    """Random features in their own units, with lambdas drawn in proportion to their covariances."""
    rng = np.random.default_rng(options.seed)
    for at, source in enumerate(["gordon", "gravier", "chowdary", "nakayama"] * (1 if options.quick else 2)):
        penalty, K = ("fused", 2) if at % 2 != at // 4 else ("group", 4 if source == "nakayama" else 2)
        case = Case("", source, int(rng.integers(40, 250)), K, 0, 0, penalty)
        Y = as_measured(case, options.data, seed=rng.integers(2**32))
        strongest = np.abs(covariances(Y)).max(0)[np.triu_indices(case.p, 1)]
        lambda1 = float(f"{np.quantile(strongest, rng.uniform(0.5, 0.98)):.2g}")
        lambda2 = float(f"{lambda1 * 10 ** rng.uniform(-1.7, 0.3):.2g}")
        name = f"{source}, p={case.p}, K={K}, {penalty}, λ1={lambda1:g}, λ2={lambda2:g}"
        yield versus_peers(Y, case._replace(name=name, lambda1=lambda1, lambda2=lambda2), options)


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


def many_classes(options):
    """Simulated problems of 20 to 40 classes."""
    for p, K in [(40, 20)] if options.quick else [(40, 20), (40, 40), (100, 20), (100, 40)]:
        case = Case(f"p={p}, K={K}", "", p, K, 0.15, 0.05)
        yield versus_peers(simulated(case), case, options)


R_GRID = """function(Y, lambda1, lambda2) {
    bic <- function(l1, l2) sum(mapply(function(x, theta) {
        n <- nrow(x); edges <- sum(theta[upper.tri(theta)] != 0)
        (n - 1) * sum(cov(x) * theta) - n * determinant(theta)$modulus + log(n) * edges
    }, Y, JGL::JGL(Y, "group", l1, l2, return.whole.theta = TRUE)$theta))
    grid <- expand.grid(l1 = lambda1, l2 = lambda2)
    unlist(grid[which.min(mapply(bic, grid$l1, grid$l2)), ]) }"""


def grid(options):
    """A 20 x 10 grid on brca, chosen by BIC, beside a loop over R's JGL."""
    Y, shrink = load(CASES[2], options.data), 3 if options.quick else 1
    axes = {"lambda1": np.linspace(0.1, 1, 20)[::shrink], "lambda2": np.linspace(0.005, 0.9, 10)[::shrink]}
    with warnings.catch_warnings(action="ignore"):
        seconds, tuning = timed(partial(pymtjgl.tune, Y, penalty="group", criterion="bic", **axes))
    yield {"program": "pymtjgl", "seconds": seconds, **tuning.chosen[list(axes)]}
    if options.has_jgl:
        from .. import bridge

        seconds, chosen = timed(partial(bridge.call, R_GRID, Y, *axes.values()))
        yield {"program": "R's JGL", "seconds": seconds, **dict(zip(axes, chosen))}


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
    for part in (joint, unseen, unstandardised, many_classes, single, exponents, grid, jobs, start_up)
}
