"""Each model beside the plain default, where its assumption holds and where it does not."""

from functools import partial

import numpy as np
import pandas as pd

import pymtjgl
from pymtjgl import garrote, hub_glasso, latent_glasso, prepare, tune

from ..optimality import covariances
from .simulations import drifting, with_factors, with_hubs, with_lacking


def plain(Y):
    return tune(Y).best


def garrote_of_the_inverse(Y):
    return garrote(Y, start=list(np.linalg.inv(covariances(Y))))


def ordered(Y):
    return tune(Y, penalty="ordered").best


def all_features(Y):
    return plain(prepare(Y, features="all"))


def shared_features(Y):
    return plain(prepare(Y, features="shared")).aligned(Y[0].columns, "the fit")


CASES = [
    ("garrote", "a good start", partial(with_factors, 50, 500, 0), garrote_of_the_inverse, plain),
    ("garrote", "a poor start", partial(with_factors, 50, 60, 0), garrote_of_the_inverse, plain),
    ("garrote", "few samples, the default start", partial(with_factors, 50, 60, 0), garrote, plain),
    ("hub", "two hubs", partial(with_hubs, 50, 200, 2), hub_glasso, plain),
    ("hub", "no hub", partial(with_hubs, 50, 200, 0), hub_glasso, plain),
    ("latent", "two factors", partial(with_factors, 50, 200, 2), latent_glasso, plain),
    ("latent", "no factor", partial(with_factors, 50, 200, 0), latent_glasso, plain),
    ("ordered", "in order", partial(drifting, 30, 100, 16), ordered, plain),
    ("ordered", "shuffled", partial(drifting, 30, 100, 16, shuffled=True), ordered, plain),
    ("lacking", "ordinary features", partial(with_lacking, 40, 200, 10), all_features, shared_features),
    (
        "lacking",
        "two of them hubs",
        partial(with_lacking, 40, 200, 10, hubs=2),
        all_features,
        shared_features,
    ),
]


def _scores(fit, truth, prefix=""):
    found = pymtjgl.recovery(fit, truth)
    f1 = 2 * found["tp"] / (2 * found["tp"] + found["fp"] + found["fn"])
    return {f"{prefix}F1": f1, f"{prefix}FDR": np.nan_to_num(found["fdr"])}


def choosing(options):
    """Means over the replicates, with every lambda left out, and each replicate's hubs or factors."""
    for model, data, simulate, estimator, rival in CASES:
        rows, counts = [], []
        for seed in range(options.first_seed, options.first_seed + options.replicates):
            Y, truth = simulate(seed=seed)
            fit = estimator(Y)
            rows.append(_scores(fit, truth) | _scores(rival(Y), truth, "rival's "))
            counts += getattr(fit, "ranks", []) + [len(hubs) for hubs in getattr(fit, "hubs", [])]
        means = pd.DataFrame(rows).mean()
        yield {"model": model, "data": data, **means, "hubs or factors": " ".join(map(str, counts))}
