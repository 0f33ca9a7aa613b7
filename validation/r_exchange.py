"""Data and fits on their way to and from live R."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pymtjgl
from pymtjgl.io.classes import read_classes
from pymtjgl.io.fit_check import check_fit
from pymtjgl.io.r_fits import read_jgl, write_rds

from .bridge import call, r, to_r
from .checks import Check
from .optimality import distance

ROOT = Path(__file__).parents[1]


def differs(ours, theirs):
    """The largest difference; infinite if the shapes differ."""
    return float(np.abs(np.subtract(ours, theirs)).max()) if np.shape(ours) == np.shape(theirs) else np.inf


def checks(has_jgl):
    """Yield one row for each way across; without JGL, those that need only R."""
    Y = dict(zip(["healthy", "tumör"], pymtjgl.simulate(p=30, n=80).Y))
    fit = pymtjgl.JGL(Y, "group", 0.25, 0.05)
    assert 0 < fit.connected.sum() < 30, "the fit should have both kinds of feature"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _rpy2_objects(Y, fit)
        yield from _data_files(Y, folder)
        yield from _written_fit(fit, str(folder / "fit.rds"), has_jgl)
        if has_jgl:
            yield from _saved_jgl(Y, fit, str(folder / "jgl.rds"))
            yield from _r_package(folder)


def _rpy2_objects(Y, fit):
    frames = r("function(Y) lapply(Y, as.data.frame)")(to_r(Y))
    for case, data in [("list of matrices", to_r(Y)), ("list of data frames", frames)]:
        again = pymtjgl.JGL(data, "group", 0.25, 0.05)
        named = again.classes == fit.classes and again.features.equals(fit.features)
        error = differs(again.to_numpy(), fit.to_numpy()) if named else np.inf
        yield Check("rpy2 objects as Y", case, error, "same iteration")


def _data_files(Y, folder):
    table = "data.frame(class = factor(rep(names(Y), sapply(Y, nrow))), do.call(rbind, Y))"
    for name, code in {
        "list.rds": "saveRDS(Y, file)",
        "list.RData": "save(Y, file = file)",
        "frame.rds": f"saveRDS({table}, file)",
    }.items():
        call(f"function(Y, file) {{ {code}; NULL }}", Y, str(folder / name))
        read = read_classes(folder / name)
        error = differs(list(read.values()), list(Y.values())) if list(read) == list(Y) else np.inf
        yield Check("read_classes", name, error, "exact")


def _written_fit(fit, file, has_jgl):
    write_rds(fit, file)
    theta = call("function(file) readRDS(file)$theta", file)
    error = differs([theta[name] for name in fit.classes], fit.theta)
    yield Check("write_rds", "theta in R", error, "exact")
    yield Check(
        "write_rds",
        "class in R",
        float(call("function(file) class(readRDS(file))", file) != ["jgl"]),
        "exact",
    )
    if not has_jgl:
        return
    lines = call(
        "function(file) { loadNamespace('JGL'); capture.output(JGL:::print.jgl(readRDS(file))) }", file
    )
    counts = [
        re.findall(r"\d+", "\n".join([line for line in text if "Number" in line]))
        for text in (lines, fit._lines())
    ]
    yield Check("write_rds", "JGL's print", float(not counts[0] or counts[0] != counts[1]), "exact")
    hubs = call("function(file) lapply(JGL::net.hubs(readRDS(file)$theta), as.list)", file)
    error = max(
        abs(degree[0] - fit.degrees()[k][name])
        for k, top in zip(fit.classes, hubs)
        for name, degree in top.items()
    )
    yield Check("write_rds", "JGL's net.hubs", error, "exact")
    found = call("function(file) JGL::subnetworks(readRDS(file)$theta)", file)
    ours = [[list(fit.features[members]) for members in parts] for parts in fit.components()]
    yield Check("write_rds", "JGL's subnetworks", float(found != ours), "exact")


def _saved_jgl(Y, fit, file):
    code = """function(Y, lambda1, whole, file) {
        fit <- JGL::JGL(Y, "group", lambda1, 0.05, return.whole.theta = whole)
        saveRDS(fit, file)
        JGL::JGL(Y, "group", lambda1, 0.05, return.whole.theta = TRUE)$theta
    }"""
    for case, lambda1, whole in [
        ("connected theta", 0.25, False),
        ("whole theta", 0.25, True),
        ("no edges", 5, False),
    ]:
        # R's matrices are symmetric only up to rounding, and a Network holds one value for each pair.
        theta = [(matrix + matrix.T) / 2 for matrix in call(code, Y, lambda1, whole, file)]
        read = read_jgl(file)
        error = differs(read.to_numpy(), theta) if read.features.equals(fit.features) else np.inf
        yield Check("read_jgl", case, error, "exact")
        check = check_fit(Y, lambda1, 0.05, penalty="group", r_fit=file)
        error = abs(check.difference - distance(theta, check.fit.to_numpy()))
        yield Check("check_fit", case, error, "same iteration")


def _r_package(folder):
    """Install the R package, and make the same calls to it and to JGL in an R process of their own."""
    # rpy2 marks this process as hosting both languages, which reticulate would take to hold for its own.
    marks = "R_SESSION_INITIALIZED", "PYTHON_SESSION_INITIALIZED"
    environment = {name: value for name, value in os.environ.items() if name not in marks}
    environment["PYTHONPATH"] = str(ROOT)
    for command in (
        [sys.executable, "-m", "pymtjgl", "r-install", "--library", "library"],
        ["Rscript", ROOT / "validation" / "r_package.R"],
    ):
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    for case, error, standard in pd.read_csv(folder / "r_package.csv").itertuples(index=False):
        yield Check("the R package, beside JGL", case, error, standard)
