"""How often each edge comes back in subsamples."""

from typing import Any

import numpy as np

from .._base.parallel import Folder, parallel_map
from ..inputs import resampling
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import Settings, checked_settings
from ..results.edge_stability import EdgeStability
from ..results.network import Network
from .refits import converged_only, refit, whole_fit


def edge_stability(
    Y: Any,
    lambda1: Any,
    lambda2: Any,
    *,
    resamples: int = 100,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> EdgeStability:
    """How often each edge comes back when the fit is repeated on subsamples within the classes.

    Parameters
    ----------
    Y, lambda1, lambda2, **options
        As for `JGL`, with `penalty` or `expo`.
    resamples : int
        Each takes 80% of a class, or 10√n samples where that is fewer.
    seed, n_jobs, checkpoint
        As for `tune`.
    """
    classes = as_classes(Y)
    settings = checked_settings(classes, lambda1, lambda2, **options)
    draws = resampling.subsamples(classes, resamples, resampling.generator(seed))
    whole = whole_fit(classes, settings)
    outcomes = parallel_map(
        _refit_subsample, (classes, settings), draws, n_jobs=n_jobs, checkpoint=checkpoint
    )
    networks, constant = converged_only(outcomes)
    keys = [network.pair_keys for network in (whole, *networks)]
    union = np.unique(np.concatenate(keys))
    counts = np.zeros((len(classes.names) + 1, len(union)))
    for own, network in zip(keys[1:], networks):
        counts[:, np.searchsorted(union, own)] += np.vstack([network.values != 0, network.altered])
    shares = counts / len(networks)
    order = np.argsort(-shares[:-1].max(0), kind="stable")
    columns = dict(zip([*(f"frequency_{name}" for name in classes.names), "altered"], shares[:, order]))
    seen = Network(
        classes.names,
        classes.features,
        whole.diagonal,
        np.array(np.divmod(union, len(classes.features))),
        shares,
    )
    table = seen.pair_table(order, columns | {"in_fit": np.isin(union, keys[0])[order]})
    return EdgeStability(table, whole, len(networks), constant)


def _refit_subsample(shared: tuple[Classes, Settings], draw: resampling.Draw) -> tuple[Network | None, int]:
    classes, constant = resampling.drawn(shared[0], draw)
    return refit(classes, shared[1]), constant
