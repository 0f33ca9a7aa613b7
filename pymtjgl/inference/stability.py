"""How often each edge comes back in subsamples."""

from typing import Any

import numpy as np

from .._base.parallel import Folder, parallel_map
from ..inputs.classes import as_classes
from ..inputs.resampling import generator, resampler
from ..results.edge_stability import EdgeStability
from .draws import drawn_networks, model_fit, union
from .refits import chunks, failure_notes


def edge_stability(
    Y: Any,
    lambda1: Any = None,
    lambda2: Any = None,
    *,
    subjects: Any = None,
    resamples: int = 100,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> EdgeStability:
    """How often each edge comes back when the fit is repeated on subsamples within the classes.

    This is no test of a difference: a chance difference in the samples also comes back in their subsamples.

    Parameters
    ----------
    Y, lambda1, lambda2, **options
        As for `JGL`, with `penalty` or `expo`. A fit or a tuning can stand for the lambdas, and without any
        `tune` chooses them.
    subjects : optional
        As for `permutation_test`. A subsample then keeps or drops whole subjects.
    resamples : int
        Each takes 80% of a class, or 10√n samples where that is fewer.
    seed, n_jobs, checkpoint
        As for `tune`.
    """
    classes = as_classes(Y)
    sampler = resampler(classes, subjects, Y, "subsampling")
    draws = sampler.subsamples(resamples, generator(seed))
    how: dict[str, Any] = {"n_jobs": n_jobs, "checkpoint": checkpoint}
    whole = model_fit(Y, classes, lambda1, lambda2, options, subjects=subjects, seed=seed, **how)
    parts = parallel_map(
        drawn_networks, (classes, whole), chunks(draws, classes), description="Subsampling", **how
    )
    found, constant = zip(*(outcome for part in parts for outcome in part))
    networks = [network for network in found if network is not None]
    notes = sampler.notes + failure_notes(len(draws) - len(networks), len(draws), "were left out")
    seen, places = union(whole, networks)
    counts = np.zeros((len(classes.names) + 1, seen.pairs.shape[1]))
    for own, network in zip(places, networks):
        counts[:, own] += np.vstack([network.values != 0, network.altered])
    shares = counts / len(networks)
    order = np.argsort(-shares[:-1].max(0), kind="stable")
    shares[:-1][~seen.pair_measured] = np.nan
    columns = dict(zip([*(f"frequency_{name}" for name in classes.names), "altered"], shares[:, order]))
    table = seen.pair_table(order, columns | {"in_fit": seen.values[:, order].any(0)})
    return EdgeStability(table, whole, len(networks), sum(constant), notes)
