"""Agreement with other programs, the soil example, and times."""

import time
from functools import partial

import numpy as np
import pandas as pd
import scipy

import pymtjgl
from pymtjgl import JGL, Covariances, hub_glasso, latent_glasso

from ..optimality import covariances, distance
from . import peers
from .simulations import drifting, with_factors, with_hubs, with_lacking

TIGHT = {"tol": 1e-11, "rtol": 1e-11}


def correlations(Y):
    return np.array([np.corrcoef(np.asarray(x).T) for x in Y])


def ordered(S, lambda1, lambda2, **options):
    """GGLasso's FGL, which does not fuse the diagonal."""
    return JGL(Covariances(S, 100), "ordered", lambda1, lambda2 * (1 - np.eye(S.shape[1])), **options)


def agreement(options):
    """The relative Frobenius distance of our default fit from the peer's, run to a tight tolerance."""

    def row(model, peer, ours, theirs):
        error = distance(ours, theirs)
        return {"model": model, "peer": peer, "distance": error, "passed": error <= peers.ACCURACY}

    for K, lambda2 in [(1, 0), (3, 0.03)]:
        S = correlations(with_factors(50, 100, 2, seed=0, K=K)[0])
        fit, (theta, low) = (
            latent_glasso(Covariances(S, 100), 0.15, lambda2, 1.5),
            peers.gglasso(S, 0.15, lambda2, 1.5, **TIGHT),
        )
        yield row(f"latent, K = {K}: sparse part", "GGLasso", fit.theta, theta)
        yield row(f"latent, K = {K}: low-rank part", "GGLasso", fit.low_rank, low)
    S = correlations(drifting(50, 100, 6, seed=0)[0])
    yield row(
        "ordered, K = 6",
        "GGLasso",
        ordered(S, 0.1, 0.05).to_numpy(),
        peers.gglasso(S, 0.1, 0.05, reg="FGL", **TIGHT)[0],
    )
    # GGLasso multiplies lambda2 by the square root of the number of classes that have the pair.
    Y = [x.iloc[:, ::-1] for x in with_lacking(40, 100, 10, seed=0)[0]]
    holders = np.where(np.arange(40) < 30, 3, 2)
    fit = JGL(
        pymtjgl.prepare(Y, features="all"), "group", 0.1, 0.03 * np.sqrt(np.minimum.outer(holders, holders))
    )
    ours = [theta.loc[x.columns, x.columns].to_numpy().ravel() for theta, x in zip(fit.theta, Y)]
    theirs = peers.gglasso_lacking([covariances([x])[0] for x in Y], 0.1, 0.03)
    yield row("lacking features, K = 3", "GGLasso", np.hstack(ours), np.hstack([m.ravel() for m in theirs]))
    S, lambdas = correlations(with_hubs(50, 100, 2, seed=0)[0]), (0.3, 0.3, 1.0)
    if found := peers.hglasso(S[0], lambdas, convergence=1e-18, maxiter=5000):
        fit = hub_glasso(Covariances(S, 100), *lambdas)
        yield row("hub", "hglasso", fit.theta[0], found[1])
        yield row(
            "hub: which features",
            "hglasso",
            fit.features.isin(fit.hubs[0]) * 1,
            np.isin(range(50), found[2]) * 1,
        )
    else:
        print("SKIPPED: hglasso, which needs rpy2 and the R package")


def soil(options):
    """GGLasso's example: two factors, of which the first follows the soil's pH."""
    if options.data is None:
        print("SKIPPED: the soil example, which needs --data")
        return
    folder = options.data / "files" if (options.data / "files").is_dir() else options.data
    counts = pd.read_csv(folder / "soil_116.csv", index_col=0)
    ph = pd.read_csv(folder / "88soils_modified_metadata.txt", sep="\t", index_col=0)["ph"]
    # The file's counts already have 1 added.
    Y = pymtjgl.prepare(counts - 1, normalize="clr")
    [ratios], ph = Y.values(), ph[counts.index]
    given = latent_glasso(Y, 0.215, mu=6.6, standardize=True)
    for name, fit in [("lambda1 = 0.215, mu = 6.6", given), ("chosen", latent_glasso(Y))]:
        # The scores weigh standardised features. The example projects the log-ratios as they are.
        projected = ratios @ (fit.loadings[0]["factor1"] * ratios.std())
        own, theirs = (
            abs(scipy.stats.spearmanr(x, ph).statistic) for x in (fit.scores[0]["factor1"], projected)
        )
        row = {"lambdas": name, "factors": fit.ranks[0], "edges": fit.values.size}
        row |= {"Spearman with pH: scores": own, "projection": theirs}
        yield row | {
            "passed": fit.ranks == [2] and round(theirs, 2) == 0.86 if fit is given else fit.converged
        }


def _timed(function):
    """The least CPU time of up to five calls, and the result."""
    times = []
    while len(times) < 5 and sum(times) < 1:
        start, result = time.process_time(), function()
        times.append(time.process_time() - start)
    return min(times), result


def timing(options):
    """Our default fit, with its certificate, beside a peer that is told when it is accurate to 1e-4."""

    def row(model, S, fit, peer, run_peer):
        (seconds, result), optimum = _timed(fit), fit(tol=1e-7).to_numpy()
        if theirs := run_peer(optimum):
            ours = {
                "model": model,
                "p": S.shape[1],
                "K": len(S),
                "ours": seconds,
                "error": distance(result.to_numpy(), optimum),
            }
            yield ours | {
                "peer": peer,
                "theirs": theirs[0],
                "their error": theirs[1],
                "ratio": theirs[0] / seconds,
            }

    for p in options.sizes:
        # Each penalty is near the level of the noise, where a user would put it.
        n = 200
        lambda1, mu = round(np.sqrt(np.log(p) / n), 2), round(2 * np.sqrt(p / n) + p / n, 1)
        for K, lambda2 in [(1, 0), (2, 0.03)]:
            S = correlations(with_factors(p, n, 3, seed=0, K=K)[0])
            fit = partial(latent_glasso, Covariances(S, n), lambda1, lambda2, mu)
            peer = partial(_gglasso, S, lambda1, lambda2, mu)
            yield from row("latent", S, fit, "GGLasso", peer)
        S = correlations(drifting(p, n, 4, seed=0)[0])
        peer = partial(_gglasso, S, 0.1, 0.05, None, "FGL")
        yield from row("ordered", S, partial(ordered, S, 0.1, 0.05), "GGLasso", peer)
        S, lambdas = correlations(with_hubs(p, n, 3, seed=0)[0]), (0.3, 0.3, round(0.1 * p**0.5, 1))
        fit = partial(hub_glasso, Covariances(S, n), *lambdas)
        yield from row("hub", S, fit, "hglasso", partial(_hglasso, S[0], lambdas, options.limit))


def _gglasso(S, *arguments):
    *lambdas, optimum = arguments
    runs = [peers.gglasso_until_accurate(optimum, S, *lambdas)]
    while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 1:
        runs.append(peers.gglasso_until_accurate(optimum, S, *lambdas))
    return min(runs)


def _hglasso(S, lambdas, limit, optimum):
    """Its iterations grow by half at a time, until it is accurate or the next run would pass the limit."""
    for maxiter in np.round(40 * 1.5 ** np.arange(12)):
        if not (found := peers.hglasso(S, lambdas, convergence=1e-30, maxiter=maxiter)):
            return None
        if (error := distance(found[1], optimum[0])) <= peers.ACCURACY or 1.5 * found[0] > limit:
            break
    return found[0], error
