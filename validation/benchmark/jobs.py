"""Whole analyses and large fits. Each runs in a process of its own, so that the peak memory is its own.

A job is a function of the data folder. It returns the call to time, and a function that gives the relative
error of that call's estimate.
"""

import contextlib
import io
import json
import re
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import pymtjgl
from pymtjgl.cli.main import main

from ..optimality import distance
from .cases import CASES, GENOME, Case, load, standardised
from .peers import ours, timed

BRCA, LUNG, THESIS_SIZE = (
    next(c for c in CASES if c.name == name) for name in ("brca", "lung", "thesis-size")
)


def chowdary(p):
    return GENOME._replace(p=p)


def ratings(folder):
    """The complete rows of bfi, or simulated classes of its shape."""
    if folder is None:
        return standardised([x.to_numpy() for x in pymtjgl.simulate(25, [1600, 800]).Y])
    with np.load(folder / "bfi.npz") as file:
        X, labels = file["X"].astype(float), file["labels"]
    complete = ~np.isnan(X).any(1)
    return standardised([X[complete & (labels == name)] for name in pd.Series(labels).value_counts().index])


def certified(result):
    """Our error is given as the certificate, which bounds it."""
    fit = getattr(result, "best", None) or getattr(result, "fit", result)
    return getattr(fit, "certificate", np.nan)


def calling(function, case, *arguments, **options):
    def job(folder):
        Y = case(folder) if callable(case) else load(case, folder)
        return partial(function, Y, *arguments, **options), certified

    return job


def one_fit(case):
    return calling(ours, case, case)


def command(case):
    def job(folder):
        scratch = tempfile.TemporaryDirectory()
        files = [f"{scratch.name}/class{k}.csv" for k in (1, 2)]
        for x, file in zip(load(case, folder), files):
            pd.DataFrame(x).add_prefix("gene").to_csv(file, index=False)
        call = partial(main, ["fit", *files, "--out", f"{scratch.name}/out", "--overwrite"])
        return call, lambda _: pymtjgl.load(f"{scratch.name}/out/fit.npz").certificate

    return job


def ebic_path(folder):
    x = ratings(folder)[0]
    largest = np.abs(np.triu(np.corrcoef(x.T), 1)).max()
    path = np.geomspace(largest / 100, largest, 100)
    return partial(pymtjgl.tune, [x], criterion="ebic", lambda1=path), certified


def in_r(code, *arguments):
    """The call of an R function, with the arguments already converted."""
    from .. import bridge

    return partial(bridge.r(code), *map(bridge.to_r, arguments)), bridge.from_r


def optimum(Y, *arguments, **options):
    return pymtjgl.JGL(Y, *arguments, tol=1e-8, truncate=0, **options).to_numpy()


def correlations(Y):
    return pymtjgl.Covariances([np.corrcoef(x.T) for x in Y], [len(x) for x in Y])


def qgraph_path(folder):
    x = ratings(folder)[0]
    call, read = in_r(
        """{ loadNamespace("qgraph"); function(x) {
        r <- suppressWarnings(qgraph::EBICglasso(cor(x), nrow(x), returnAllResults = TRUE, verbose = FALSE))
        list(theta = r$optwi, lambda = r$lambda[which.min(r$ebic)]) } }""",
        x,
    )

    def error(result):
        found = read(result)
        return distance(found["theta"], optimum(correlations([x]), "group", found["lambda"], 0)[0])

    return call, error


def huge(criterion):
    def job(folder):
        Y = load(BRCA, folder)
        call, read = in_r(
            """{ loadNamespace("huge"); function(Y, criterion) lapply(Y, function(x) {
            path <- huge::huge(x, method = "glasso", verbose = FALSE)
            r <- huge::huge.select(path, criterion, verbose = FALSE)
            list(theta = as.matrix(r$opt.icov), lambda = r$opt.lambda) }) }""",
            Y,
            criterion,
        )

        def error(result):
            exact = partial(optimum, penalty="group", lambda2=0, penalize_diagonal=True)
            pairs = zip(Y, read(result))
            return max(
                distance(r["theta"], exact(correlations([x]), lambda1=r["lambda"])[0]) for x, r in pairs
            )

        return call, error

    return job


def estimate_group_network(folder):
    Y = ratings(folder)
    call, read = in_r(
        """{ loadNamespace("EstimateGroupNetwork"); function(Y) {
        r <- suppressMessages(EstimateGroupNetwork::EstimateGroupNetwork(
            lapply(Y, cor), inputType = "list.of.covariance.matrices", n = sapply(Y, nrow),
            simplifyOutput = FALSE))
        list(theta = unname(r$concentrationMatrix), lambdas = unname(r$TuningParameters)) } }""",
        Y,
    )

    def error(result):
        found = read(result)
        return distance(np.array(found["theta"]), optimum(correlations(Y), "fused", *found["lambdas"]))

    return call, error


def nilearn(case, alpha=None):
    def job(folder):
        from nilearn.connectome import GroupSparseCovariance, GroupSparseCovarianceCV

        Y = [x / x.std(0) for x in (case(folder) if callable(case) else load(case, folder))]
        model = GroupSparseCovarianceCV() if alpha is None else GroupSparseCovariance(alpha)

        def error(fitted):
            exact = optimum(Y, "group", 0, alpha or fitted.alpha_, weights="sample.size")
            return distance(np.moveaxis(fitted.precisions_, 2, 0), exact)

        return partial(model.fit, Y), error

    return job


tune, test = pymtjgl.tune, pymtjgl.permutation_test
JOBS = {
    "tune, brca": calling(tune, BRCA),
    "tune, chowdary, p=500": calling(tune, chowdary(500)),
    "tune, gravier, p=1,290": calling(tune, THESIS_SIZE),
    "tune, chowdary, p=2,000": calling(tune, chowdary(2000)),
    "tune, chowdary, all probes": calling(tune, GENOME),
    "command, brca": command(BRCA),
    "command, chowdary, p=500": command(chowdary(500)),
    "command, chowdary, p=2,000": command(chowdary(2000)),
    "StARS, brca": calling(tune, BRCA, criterion="stars"),
    "cross-validation, brca": calling(tune, BRCA, criterion="cv"),
    "default test, brca": calling(test, BRCA),
    "999 permutations at given lambdas, bfi": calling(test, ratings, 0.05, 0.01),
    "199 permutations at given lambdas, brca": calling(test, BRCA, 0.1, 0.05, permutations=199),
    "eBIC path, bfi": ebic_path,
    "peer: eBIC path, bfi, qgraph": qgraph_path,
    "peer: StARS, brca, huge": huge("stars"),
    "peer: RIC, brca, huge": huge("ric"),
    "tune, bfi": calling(tune, ratings),
    "peer: tune, bfi, EstimateGroupNetwork": estimate_group_network,
    "group cross-validation, bfi": calling(
        tune, ratings, criterion="cv", penalty="group", lambda1=0, weights="sample.size"
    ),
    "peer: group cross-validation, bfi, nilearn": nilearn(ratings),
    "group fit, brca": calling(pymtjgl.JGL, BRCA, "group", 0, 0.15, weights="sample.size"),
    "peer: group fit, brca, nilearn": nilearn(BRCA, 0.15),
    "fit, all of chowdary, 0.95": one_fit(GENOME),
    "fit, all of chowdary, 0.93": one_fit(GENOME._replace(lambda1=0.93)),
    "fit, all of chowdary, 0.92": one_fit(GENOME._replace(lambda1=0.92)),
    "fit, all of gordon, 0.8": one_fit(Case("", "gordon", 12533, 2, 0.8, 0.005)),
    "fit, chowdary, p=2,000, fused, 0.7": one_fit(Case("", "chowdary", 2000, 2, 0.7, 0.09, "fused")),
    "fit, gravier, p=1,290, 0.6": one_fit(THESIS_SIZE._replace(lambda1=0.6)),
    "exponent -1/2, lung": one_fit(LUNG._replace(penalty="power -1/2")),
    "exponent -1/2, thesis-size": one_fit(THESIS_SIZE._replace(penalty="power -1/2")),
}


def peak_gigabytes():
    """The sum of the peaks of this process and its workers."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    texts = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(peak) for text in texts for peak in re.findall(r"VmHWM:\s*(\d+)", text)) * 1024 / 1e9


def measure(name, folder):
    call, error = JOBS[name](folder)
    pymtjgl.JGL(pymtjgl.simulate(30, 50).Y, "fused", 0.2, 0.05)  # Loads the libraries.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        seconds, result = timed(call)
        return {"job": name, "seconds": seconds, "peak_gb": peak_gigabytes(), "error": float(error(result))}


def jobs(options):
    """Whole analyses and large fits. Our error is the certificate, and a peer's is measured."""
    for name in JOBS:
        if re.search(options.only or ("brca|bfi" if options.quick else ""), name):
            arguments = [sys.executable, "-m", __name__, name, *([options.data] if options.data else [])]
            try:
                done = subprocess.run(arguments, capture_output=True, text=True, timeout=options.limit)
            except subprocess.TimeoutExpired:
                yield {"job": name, "note": f"stopped after {options.limit:g} s"}
                continue
            failure = {"job": name, "note": done.stderr.strip().rpartition("\n")[2][:80]}
            yield failure if done.returncode else json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None)))
