"""Small results for the tests of the figures and of the report."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import pymtjgl as pm
from pymtjgl.io.fit_check import check_fit
from pymtjgl.results.network import sorted_pairs

# a–b is shared, b–c is in one class, c–d in the other, and d–e changes sign.
SMALL = pm.Network(
    ("_ill", "$well^$"),
    pd.Index(["a", "b", "c", "d", r"$\e$", "alone"]),
    np.full((2, 6), 2.0),
    np.array([[0, 1, 2, 3], [1, 2, 3, 4]]),
    np.array([[-0.8, -0.6, 0, 0.2], [-0.8, 0, 0.4, -0.2]]),
)

LACKING = replace(SMALL, measured=np.array([[1, 1, 1, 1, 1, 1], [1, 1, 0, 1, 1, 1]], bool))
LACKING = replace(LACKING, values=np.array([[-0.8, -0.6, 0.4, 0.2], [-0.8, 0, 0, 0.2]]))
"""The second class did not measure c, and the classes agree in all else."""


def chains(names="abcdefgh", classes=("ill", "well"), n=300):
    """Each feature follows the one before it, but the first link is in the first class alone."""
    rng, Y = np.random.default_rng(0), {}
    for k, name in enumerate(classes):
        x = rng.normal(size=(n, len(names)))
        for at in range(1 if k == 0 else 2, len(names)):
            x[:, at] += (1 if at == 1 else 0.5) * x[:, at - 1]
        x[:, 2:] = x[:, 2:] - np.outer(x[:, 1], 0.5 ** np.arange(1, len(names) - 1))
        Y[name] = pd.DataFrame(x, columns=list(names))
    return Y


Y = chains()


@cache
def tuned():
    return pm.tune(Y, n_jobs=1)


@cache
def permuted():
    return pm.permutation_test(Y, permutations=99, n_jobs=1)


def random_network(p, edges, classes=("a", "b")):
    rng = np.random.default_rng(0)
    ends = np.divmod(np.unique(rng.integers(p * p, size=2 * edges)), p)
    pairs = np.array(ends)[:, ends[0] < ends[1]]
    values = rng.normal(size=(len(classes), pairs.shape[1]))
    features = pd.Index([f"g{at}" for at in range(p)])
    return pm.Network(classes, features, np.full((len(classes), p), 50.0), *sorted_pairs(pairs, values))


@cache
def every_result():
    """One result of each class, by the class's name."""
    fit, labels, one = pm.JGL(Y, "fused", 0.1, 0.02), np.arange(24) // 4, {"ill": Y["ill"]}
    blocks = pm.simulateBlockDiagNetwork(24, labels, seed=0)
    x, difference = blocks.sample(60, 0), pm.differential_network(Y, 0.3)
    choice = pm.shockSelect(x)
    results = [
        *(SMALL, fit, fit.refit(Y), tuned(), permuted(), difference, difference.network),
        *(blocks, choice, choice.Djump, choice.DDSE, pm.thresholdAbsSPath(x)),
        pm.computeLoglikeFromPartition(labels, x),
        pm.partition_stability(x, subsamples=3, n_jobs=1),
        pm.networkInferenceGlassoBIC(Y["ill"], 5),
        pm.cluster_glasso(Y, 2, "group", 0.1, 0.02),
        pm.common_plus_unique(Y, 0.2),
        pm.garrote(one, 0.05),
        pm.hub_glasso(Y, 0.3, 0.2, 0.5),
        pm.latent_glasso(Y, 0.1, 0.05, 0.3),
        pm.simulate(12, 20, correlation_factor=0.5).truth,
        pm.admm_iters(list(Y.values()), 0.1, 0.02),
        pm.edge_stability(Y, fit, resamples=4, n_jobs=1),
        pm.bootstrap(Y, fit, resamples=20, n_jobs=1),
        check_fit(Y, 0.1, 0.02, r_fit=list(fit.to_numpy())),
    ]
    return {type(result).__name__: result for result in results}
