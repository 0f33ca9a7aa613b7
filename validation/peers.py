"""Other programs that solve some of the same problems. docs/peers.md gives the calls that correspond."""

import numpy as np
import pandas as pd

import pymtjgl

from .bridge import call
from .checks import Check
from .models import peers
from .models.comparisons import TIGHT, correlations, ordered
from .optimality import covariances, distance
from .published import ebic_glasso

GROUP_NETWORK = """function(S, n) EstimateGroupNetwork::EstimateGroupNetwork(
    S, "list.of.covariance.matrices", n, nlambda1 = 4, nlambda2 = 2, lambda1.min.ratio = 0.1,
    lambda2.min.ratio = 0.1, optimize = FALSE, simplifyOutput = FALSE
)[c("concentrationMatrix", "TuningParameters")]"""


def samples(sizes, p=10):
    """Classes whose features form one chain, each with its own strength and units."""
    rng, lags = np.random.default_rng(0), np.abs(np.subtract.outer(range(p), range(p)))
    signs = np.where(np.arange(p) % 4, 1, -1)
    return [
        pd.DataFrame(
            rng.multivariate_normal(np.zeros(p), (0.6 - 0.1 * k) ** lags, n) * signs * (1 + 0.1 * k),
            columns=[f"x{j}" for j in range(p)],
        )
        for k, n in enumerate(sizes)
    ]


def qgraph():
    """The network that EBICglasso chooses, its centralities, and cor_auto's polychoric correlations."""
    [x] = samples([400])
    ratings = x.apply(np.digitize, bins=[-0.8, 0, 0.6]) + 1
    polychoric = call("function(x) qgraph::cor_auto(as.data.frame(x), verbose = FALSE)", ratings)
    # With no penalty, the fit is the inverse of the correlations.
    inverse = pymtjgl.JGL(pymtjgl.prepare(ratings, correlation="polychoric"), "fused", 0, 0, tol=1e-9)
    error = np.abs(np.linalg.inv(inverse.to_numpy()[0]) - polychoric).max()
    yield Check("qgraph: cor_auto", "4 categories", error, "optimum")
    for name, table, matrix in [("pearson", x, np.corrcoef(x.T)), ("polychoric", ratings, polychoric)]:
        theirs = call("function(S, n) suppressWarnings(qgraph::EBICglasso(S, n))", matrix, len(x))
        # Both lists run through the edges row by row, so any other set of edges gives a large error.
        ours, theirs = ebic_glasso(table, name), theirs[np.triu(theirs) != 0]
        error = np.abs(ours - theirs).max() if len(ours) == len(theirs) else np.inf
        yield Check("qgraph: EBICglasso", name, error, "optimum")
    fit = pymtjgl.JGL(x, "fused", 0.03, 0)
    weights = fit.partial_correlations()[0].to_numpy() - np.eye(x.shape[1])
    theirs = call("function(W) as.list(qgraph::centrality_auto(W)$node.centrality)", weights)
    for name in ("Strength", "ExpectedInfluence", "Closeness", "Betweenness"):
        ours = fit.centrality()[name.lower().replace("influence", "_influence")]
        yield Check("qgraph: centrality", name, np.abs(ours - theirs[name]).max(), "same iteration")


def estimate_group_network():
    """Its fit, at the lambdas that it chose."""
    S = correlations(samples([200, 150], 8))
    theirs = call(GROUP_NETWORK, list(S), np.array([200, 150]))
    fit = pymtjgl.JGL(pymtjgl.Covariances(S, [200, 150]), "fused", *theirs["TuningParameters"])
    error = distance(fit.to_numpy(), theirs["concentrationMatrix"])
    yield Check("EstimateGroupNetwork", "fused, K=2", error, "default stop")


def nilearn():
    from nilearn.connectome.group_sparse_cov import group_sparse_covariance

    Y = [(x / x.std(ddof=0)).to_numpy() for x in samples([60, 90, 120])]
    for alpha in 0.15, 0.03:
        theirs = np.moveaxis(group_sparse_covariance(Y, alpha, max_iter=200, tol=1e-10)[1], 2, 0)
        ours = pymtjgl.JGL(Y, "group", 0, alpha, weights="sample.size").to_numpy()
        yield Check("nilearn: group_sparse_covariance", f"alpha={alpha}", distance(ours, theirs), "optimum")


def gglasso():
    Y = samples([60, 90, 120])
    S = covariances(Y)
    for name, fit in [("GGL", pymtjgl.JGL(Y, "group", 0.1, 0.05)), ("FGL", ordered(S, 0.1, 0.05))]:
        theirs = peers.gglasso(S, 0.1, 0.05, reg=name, **TIGHT)[0]
        yield Check(f"GGLasso: {name}", "K=3", distance(fit.to_numpy(), theirs), "optimum")
