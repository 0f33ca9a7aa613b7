"""The benchmark's problems: real data from a folder, or simulated stand-ins of the same shape."""

from typing import NamedTuple

import numpy as np

import pymtjgl


class Case(NamedTuple):
    name: str
    source: str
    p: int
    K: int
    lambda1: float
    lambda2: float
    penalty: str = "group"


CASES = [
    Case("tiny", "simone_cancer", 26, 2, 0.1, 0.05),
    Case("example", "example.data", 200, 2, 0.15, 0.2),
    Case("brca", "tcga_brca", 139, 2, 0.1, 0.05),
    Case("brca, fused", "tcga_brca", 139, 2, 0.1, 0.05, "fused"),
    Case("sarcoma", "nakayama", 150, 5, 0.4, 0.05),
    Case("sarcoma, fused", "nakayama", 150, 5, 0.4, 0.05, "fused"),
    Case("lung", "gordon", 500, 2, 0.3, 0.05),
    Case("thesis-size", "gravier", 1290, 2, 0.2, 0.005),
]
GENOME = Case("genome", "chowdary", 22283, 2, 0.95, 0.005)
LOGGED = {"nakayama", "chowdary"}
SAMPLES = {"simone_cancer": 66, "tcga_brca": 146, "nakayama": 18, "gordon": 90, "gravier": 84, "chowdary": 52}


def load(case, folder, seed=None):
    """The p most variable features (or, given a seed, p at random) in the K largest classes, standardised."""
    if folder is None:
        return simulated(case)
    if case.source == "example.data":
        return [
            table.to_numpy() for table in pymtjgl.read_classes(folder / "files" / "example.data.rda").values()
        ]
    return standardised(as_measured(case, folder, seed))


def as_measured(case, folder, seed=None):
    """The same features in their own units."""
    if folder is None:
        return [x * np.random.default_rng(seed).lognormal(0, 0.7, case.p) for x in simulated(case)]
    with np.load(folder / f"{case.source}.npz") as file:
        X, labels = file["X"].astype(float), file["labels"]
    X = np.log2(X + 1) if case.source in LOGGED else X
    names, counts = np.unique(labels, return_counts=True)
    Y = [X[labels == name] for name in names[np.argsort(-counts, kind="stable")[: case.K]]]
    usable = np.flatnonzero(np.all([np.ptp(x, axis=0) > 0 for x in Y], axis=0))
    ranked = (
        usable[np.argsort(-X[:, usable].var(0))]
        if seed is None
        else np.random.default_rng(seed).permutation(usable)
    )
    return [x[:, np.sort(ranked[: case.p])] for x in Y]


def simulated(case):
    """Scale-free networks plus strong latent factors, which are what makes real data slow to fit."""
    rng = np.random.default_rng(case.p)
    Y = pymtjgl.simulate(case.p, SAMPLES.get(case.source, 100), case.K).Y
    loadings = rng.standard_normal((6, case.p)) * (0.9 / np.arange(1, 7))[:, None]
    if case.source == "example.data":
        loadings *= 0
    return standardised([x.to_numpy() + rng.standard_normal((len(x), 6)) @ loadings for x in Y])


def standardised(Y):
    return [(x - x.mean(0)) / x.std(0, ddof=1) for x in Y]
