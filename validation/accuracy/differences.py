"""The permutation test's power beside the debiased graphical lasso, and its level where classes are alike.

python -m validation.accuracy.differences [--data DIR] [--parts power designs halves] [--quick]
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

import pymtjgl

from .networks import KINDS, Design, band, draw
from .real import Source

FDR = 0.1
LEVEL_FEATURES = 25
LEVEL_PERMUTATIONS = 19
"""Few features and shuffles let the level be measured thousands of times. 0.05 and 0.1 can be reached."""

POWER = {
    "150, 150": Design((150, 150)),
    "400, 400": Design((400, 400)),
    "100, 400": Design((100, 400)),
    "150, 150, with 5% missing": Design((150, 150), missing=0.05),
}
HALVED = "tcga_brca", "gordon", "pickrell_top200", "bfi"


def ours(Y):
    """The pairs that the default test finds, as a matrix."""
    found = pymtjgl.permutation_test(pymtjgl.prepare(Y, allow_missing=True), permutations=199).significant(
        FDR
    )
    matrix = np.zeros((Y[0].shape[1],) * 2, bool)
    matrix[tuple(found[side].str[1:].astype(int) - 1 for side in ("feature1", "feature2"))] = True
    return matrix


def debiased(Y):
    """Those that 2Θ - ΘSΘ finds, by normal theory (Janková and van de Geer 2015) and Benjamini-Hochberg."""
    p, estimates, variances = Y[0].shape[1], [], []
    for x in Y:
        correlations = pd.DataFrame(x).corr().to_numpy()
        given = pymtjgl.Covariances([correlations], len(x))
        (theta,) = pymtjgl.JGL(given, "group", np.sqrt(np.log(p) / len(x)), 0).to_numpy()
        estimates.append(2 * theta - theta @ correlations @ theta)
        variances.append((np.outer(theta.diagonal(), theta.diagonal()) + theta**2) / len(x))
    upper, matrix = np.triu_indices(p, 1), np.zeros((p, p), bool)
    z = ((estimates[0] - estimates[1]) / np.sqrt(sum(variances)))[upper]
    matrix[upper] = scipy.stats.false_discovery_control(2 * scipy.special.ndtr(-np.abs(z))) <= FDR
    return matrix


def power(seeds):
    """The share of the altered edges found, and the share of false ones among those found."""
    rows = []
    for (name, design), kind, seed in product(POWER.items(), KINDS, range(seeds)):
        Y, (first, second) = draw(kind, design, seed)
        row, altered = {"samples": name}, first != second
        for method in (ours, debiased):
            found = method(Y)
            row[f"{method.__name__}: found"] = (found & altered).sum() / altered.sum()
            row[f"{method.__name__}: FDR"] = (found & ~altered).sum() / max(found.sum(), 1)
        rows.append(row)
    return pd.DataFrame(rows).groupby("samples", sort=False).mean().reset_index()


def rejections(test):
    """Which of its tests reject. Where no pair differs, the chance of any discovery is the FDR."""
    return {
        "global": test.p_value <= 0.05,
        "strength": test.strength_p_value <= 0.05,
        "pair FWER": (test.table["p_fwer"] <= 0.05).any(),
        "feature FWER": (test.features["p_fwer"] <= 0.05).any(),
        "pair FDR": (test.table["p_fdr"] <= FDR).any(),
        "feature FDR": (test.features["p_fdr"] <= FDR).any(),
    }


def level(case, count, permutations=LEVEL_PERMUTATIONS):
    """How often each test rejects, where `case` makes the test's arguments from a random generator."""
    tests = (
        pymtjgl.permutation_test(
            **case(np.random.default_rng([1, seed])), permutations=permutations, seed=seed
        )
        for seed in range(count)
    )
    return dict(pd.DataFrame(map(rejections, tests)).mean())


def alike(rng, *sizes, p=LEVEL_FEATURES):
    """Independent rows from one network, cut into parts of these sizes."""
    (x,), _ = draw(band, Design((sum(sizes),), p), rng.integers(2**32))
    return np.split(x / x.std(0), np.cumsum(sizes)[:-1])


def other_margins(rng, p=LEVEL_FEATURES):
    first, second = alike(rng, 15, 80, p=p)
    return {"Y": [np.exp(first), 3 * second + 5]}


def near_copies(rng, sizes=(8, 9), p=100):
    """Few samples of features that come in pairs correlated at 0.95, as two probes of one gene are."""
    return {
        "Y": [
            x[:, np.arange(p) // 2 * 2] + 0.23 * rng.standard_normal(x.shape) for x in alike(rng, *sizes, p=p)
        ]
    }


def series(rng, p=LEVEL_FEATURES):
    return {"Y": [scipy.signal.lfilter([1], [1, -0.6], x, axis=0)[10:] for x in alike(rng, 160, 160, p=p)]}


def of_subjects(rng, subjects, p):
    """Rows of which half the variance is their subject's."""
    own, *rows = alike(rng, max(map(max, subjects)) + 1, *map(len, subjects), p=p)
    return {"Y": [x + own[ids] + k for k, (x, ids) in enumerate(zip(rows, subjects))], "subjects": subjects}


def replicates(rng, p=LEVEL_FEATURES):
    return of_subjects(rng, [np.repeat(np.arange(20), 3), np.repeat(np.arange(20, 40), 5)], p)


def unnamed_replicates(rng, p=LEVEL_FEATURES):
    return {"Y": of_subjects(rng, np.split(np.repeat(np.arange(60), 3), 2), p)["Y"]}


def mixed(rng, p=LEVEL_FEATURES):
    return of_subjects(rng, [np.arange(60), np.arange(20, 70)], p)


def paired(rng, p=200):
    case, age = of_subjects(rng, [np.arange(20)] * 2, p), pd.DataFrame({"age": rng.uniform(20, 80, 20)})
    return case | {"Y": pymtjgl.prepare([x + age.to_numpy() / 20 for x in case["Y"]], covariates=[age, age])}


def batches(rng, p=LEVEL_FEATURES):
    effects = 2 * rng.standard_normal((8, p))
    labels = [rng.integers(0, 6, 40), rng.integers(5, 8, 40)]
    Y = [x + effects[own] for x, own in zip(alike(rng, 40, 40, p=p), labels)]
    return {"Y": pymtjgl.prepare(Y, covariates=[pd.DataFrame({"batch": own.astype(str)}) for own in labels])}


def gaps(rng, p=LEVEL_FEATURES):
    Y = [
        np.where(rng.random(x.shape) < share, np.nan, x)
        for x, share in zip(alike(rng, 50, 100, p=p), (0.25, 0.02))
    ]
    return {"Y": pymtjgl.prepare(Y, allow_missing=True)}


def ratings(rng, p=8):
    Y = [np.digitize(x + shift, [-0.5, 0.3, 1]) for x, shift in zip(alike(rng, 100, 200, p=p), (0, 0.7))]
    return {"Y": pymtjgl.prepare(Y, correlation="polychoric")}


def tuned(rng):
    Y = alike(rng, 60, 60)
    return {"Y": Y, "lambda1": pymtjgl.tune(Y)}


DESIGNS = {
    "15 and 80 samples with other means, variances and skewness": other_margins,
    "three classes": lambda rng: {"Y": alike(rng, 20, 40, 60)},
    "20 and 30 samples of 200 features": lambda rng: {"Y": alike(rng, 20, 30, p=200)},
    "8 and 9 samples of 100 features, in pairs correlated at 0.95": near_copies,
    "the same with 12 and 60 samples": lambda rng: near_copies(rng, (12, 60)),
    "time series, with autocorrelation 0.6": series,
    "3 and 5 rows per subject, with subjects=": replicates,
    "3 rows per subject, without subjects=": unnamed_replicates,
    "40 subjects in both classes, and 30 in one": mixed,
    "20 subjects in both classes, 200 features, age regressed out": paired,
    "batches that differ between the classes, regressed out": batches,
    "25% and 2% missing": gaps,
    "polychoric correlations of 8 items, with other thresholds": ratings,
    "lambdas tuned on the same data": tuned,
}


def designs(count):
    """The level in each simulated design."""
    return pd.DataFrame({"design": name} | level(case, count) for name, case in DESIGNS.items())


def halves(folder, count):
    """The level on random splits of one class, each on its own random features."""
    sources = {name: Source(name, 200).load(folder)[0] for name in (HALVED if folder else ())}
    sources["lognormal"] = np.exp(alike(np.random.default_rng(0), 120)[0])
    rows = []
    for (name, x), share, fitted in product(sources.items(), (0.5, 0.2), (False, True)):
        n = min(len(x), 400)

        def case(rng, x=x, n=n, share=share, fitted=fitted):
            columns = rng.permutation(x.shape[1])[:LEVEL_FEATURES]
            Y = pymtjgl.prepare(
                np.split(rng.permutation(x)[:n, columns], [round(share * n)]), allow_missing=True
            )
            lambdas = {
                "lambda1": 1.5 / n**0.5,
                "lambda2": 0.5 / n**0.5,
                "penalty": "fused",
                "standardize": True,
            }
            return {"Y": Y} | (lambdas if fitted else {})

        sizes = f"{round(share * n)}, {n - round(share * n)}"
        rows.append(
            {"data": name, "samples": sizes, "lambdas": "given" if fitted else "none"} | level(case, count)
        )
    return pd.DataFrame(rows)


def run(data=None, quick=False, parts=("power", "designs", "halves")):
    """The tables, by title."""
    count = 10 if quick else 200
    tables = {
        "power": (
            f"Altered edges found at a false discovery rate of {FDR}",
            lambda: power(max(count // 20, 1)),
        ),
        "designs": ("Share of tests that reject, where the networks are the same", lambda: designs(count)),
        "halves": ("Share of tests that reject, on random splits of one class", lambda: halves(data, count)),
    }
    return {title: make() for title, make in map(tables.get, parts)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    parser.add_argument("--parts", nargs="+", choices=("power", "designs", "halves"))
    parser.add_argument("--quick", action="store_true", help="a twentieth of the data sets")
    args = parser.parse_args()
    for title, table in run(args.data, args.quick, args.parts or ("power", "designs", "halves")).items():
        print(f"\n{title}\n\n{table.round(3).to_string(index=False)}")


if __name__ == "__main__":
    main()
