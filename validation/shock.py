"""The block methods against R's capushe and glasso, and against shock's stored result on its example."""

import json
from pathlib import Path

import numpy as np

from pymtjgl.estimators.neighborhood import neighborhood_selection
from pymtjgl.estimators.shock import slope
from pymtjgl.estimators.shock.fitting import shock
from pymtjgl.estimators.shock.glasso_path import networkInferenceGlassoBIC
from pymtjgl.estimators.shock.likelihood import computeLoglikeFromPartition
from pymtjgl.estimators.shock.select import shockSelect
from pymtjgl.estimators.shock.stability import adjusted_rand_index
from pymtjgl.estimators.shock.tree import thresholdAbsSPath
from pymtjgl.evaluation.block_simulator import simulateBlockDiagNetwork

from .bridge import call
from .checks import Check
from .shock_study import example

CAPUSHE = """function(d, loglike) suppressWarnings({
    old <- options(); on.exit(options(old))
    models <- data.frame(seq_along(d) - 1, d, d, -loglike)
    jump <- capushe::Djump(models)
    line <- capushe::DDSE(models, pct = 0.1)
    list(jump = as.numeric(jump@model), kappa = jump@ModelHat$Kopt / 2, breakpoints = jump@ModelHat$kappa,
         line = as.numeric(line@model), slopes = line@kappa)
})"""


def relative(ours, theirs):
    return float(np.linalg.norm(np.subtract(ours, theirs)) / np.linalg.norm(theirs))


def simulated(p, n, blocks, seed):
    rng = np.random.default_rng(seed)
    return simulateBlockDiagNetwork(p, np.arange(p) % blocks, seed=rng).sample(n, rng).to_numpy()


def calibrations(case, tables):
    """Each error is the worst over the tables."""
    errors = []
    for table in tables:
        dimensions, loglikes = table.df.to_numpy(), table.loglike.to_numpy()
        jump, line = slope.dimension_jump(dimensions, loglikes), slope.robust_regression(dimensions, loglikes)
        theirs = call(CAPUSHE, dimensions, loglikes)
        errors.append(
            [
                abs(jump.model - theirs["jump"][0]),
                relative([jump.kappa, *jump.breakpoints], [*theirs["kappa"], *theirs["breakpoints"]]),
                abs(line.model - theirs["line"][0]),
                relative(line.slopes, theirs["slopes"]),
            ]
        )
    subjects = ["Djump: model", "Djump: breakpoints", "DDSE: model", "DDSE: slopes"]
    for subject, error, standard in zip(subjects, np.max(errors, axis=0), ["exact", "same iteration"] * 2):
        yield Check(f"capushe {subject}", case, float(error), standard)


def glasso(covariance, rho, **options):
    return call("glasso::glasso", covariance, rho=rho, thr=1e-12, penalize_diagonal=False, **options)["wi"]


def single_class():
    x = simulated(40, 60, 8, 0)
    covariance = np.cov(x.T, bias=True)
    for rho in 0.3, 0.05:
        fit = shock(x, lambda1=rho)
        labels = fit.partition.to_numpy()
        theirs = glasso(covariance, np.where(labels[:, None] == labels, rho, 1e6))
        yield Check("shock against glasso", f"p=40, rho={rho}", relative(fit.theta[0], theirs), "optimum")
        # glasso's approximate mode returns the regression coefficients, which give the edges.
        selected = glasso(covariance, rho, approx=True) != 0
        ours = neighborhood_selection(x, 2 * rho).to_numpy()[0] != 0
        wrong = np.triu(ours != (selected | selected.T), 1).sum()
        yield Check("neighborhood_selection against glasso", f"p=40, rho={rho}", float(wrong), "exact")
    block = x[:, ::8]
    path = networkInferenceGlassoBIC(block, 20)
    worst = max(
        relative(t, glasso(np.corrcoef(block.T), rho)) for t, rho in zip(path.pathTheta, path.penaltieslist)
    )
    yield Check("networkInferenceGlassoBIC against glasso", "p=5, 20 penalties", worst, "optimum")


def stored(data):
    x, result = example(data), json.loads((data / "shock_dataTest_result.json").read_text())
    ours = [computeLoglikeFromPartition(labels, x) for labels in thresholdAbsSPath(x).partitionList]
    theirs = np.array([[row["df"], float(row["ll"])] for row in result["path"]])
    dimensions, loglikes = np.transpose([[one.df, one.loglike] for one in ours])
    finite = np.isfinite(theirs[:, 1])
    wrong = (dimensions != theirs[:, 0]) | (np.isfinite(loglikes) != finite)
    yield Check("thresholdAbsSPath", "dataTest: dimensions, singular models", float(wrong.sum()), "exact")
    error = np.abs(loglikes[finite] / theirs[finite, 1] - 1).max()
    yield Check("computeLoglikeFromPartition", "dataTest", float(error), "same iteration")
    # R's own table is uncentred, and lacks the partition with no pairs.
    jump = slope.dimension_jump(dimensions[finite][-2::-1], loglikes[finite][-2::-1])
    error = relative(jump.breakpoints, result["djump"]["kappa"])
    yield Check("dimension jump", "dataTest, on R's table", error, "same iteration")
    selection = shockSelect(x)
    yield Check(
        "shockSelect SHRRlabels",
        "dataTest",
        1 - adjusted_rand_index(selection.SHRRlabels, result["SHRRlabels"]),
        "exact",
    )
    yield from calibrations("dataTest", [selection.table])
    yield from calibrations(
        "pickrell_top200", [shockSelect(np.load(data / "pickrell_top200.npz")["X"]).table]
    )


def checks(data: Path | None):
    """Every comparison; those on real data only if their folder is given."""
    for p, n, blocks in (100, 70, 15), (40, 25, 10):
        tables = [shockSelect(simulated(p, n, blocks, seed)).table for seed in range(10)]
        yield from calibrations(f"10 tables, p={p}, n={n}", tables)
    yield from single_class()
    if data is not None:
        yield from stored(data)
