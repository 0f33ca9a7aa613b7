"""Find a partition and fit the networks within it, in one call."""

from dataclasses import fields, replace
from numbers import Real
from typing import Any

import numpy as np
import scipy

from ..._base.arrays import Array
from ..._base.checks import check_choice, check_count, checked_flag
from ..._base.errors import InputError
from ..._base.graphs import component_labels
from ..._base.memory import check_room
from ...core.fit import fit
from ...core.warm_start import checked_warm
from ...inputs.classes import Classes, varying_classes
from ...inputs.settings import checked_settings, holds_a_model
from ...results.block_fit import BlockFit
from ...results.fit import Fit, warn_unless_converged
from ...results.partition_choice import CALIBRATIONS
from ...selection.tuning import tune
from .select import select
from .tree import squared_correlations


def shock(
    Y: Any,
    penalty: Any = None,
    lambda1: Any = None,
    lambda2: Any = None,
    *,
    expo: Any = None,
    calibration: str = "robust",
    **options: Any,
) -> BlockFit:
    """Split the features into independent blocks with `shockSelect`, and fit a network in each.

    R leaves the second step to a loop of the user's, on one class. Here all blocks share their lambdas;
    `networkInferenceGlassoBIC` tunes one block on its own. The arguments stand in the order of `JGL`'s.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    penalty, expo
        The joint penalty, as for `tune`. A fit or a tuning can stand for the penalty and the lambdas.
    lambda1, lambda2 : float or symmetric (p, p) matrix, optional
        They act in the data's units, as in `JGL`. `tune` chooses any that is left out, and with one class
        `lambda2` is then 0.
    calibration : {"robust", "jump"}
    **options
        Those of `JGL`; when a lambda is left out, those of `tune`.

    Returns
    -------
    BlockFit
        A `Fit` with a `partition`.
    """
    check_choice("calibration", calibration, CALIBRATIONS)
    classes = varying_classes(Y)
    selection = select(classes)
    labels = selection.tree[selection.model(calibration)]
    return fit_within(classes, labels, penalty, lambda1, lambda2, expo=expo, **options)


def cluster_glasso(
    Y: Any,
    n_blocks: int,
    penalty: Any = None,
    lambda1: Any = None,
    lambda2: Any = None,
    *,
    expo: Any = None,
    **options: Any,
) -> BlockFit:
    """Fit the cluster graphical lasso of Tan, Witten and Shojaie (2015).

    Average linkage on 1 - |r| gives the blocks. The other arguments are those of `shock`, so `tune` chooses
    lambdas that all blocks share. Clustering needs 8p² bytes.

    Parameters
    ----------
    n_blocks : int
        From 1 to the number of features.

    Returns
    -------
    BlockFit
    """
    classes = varying_classes(Y)
    labels = _average_linkage(classes, check_count("n_blocks", n_blocks))
    return fit_within(classes, labels, penalty, lambda1, lambda2, expo=expo, **options)


def _average_linkage(classes: Classes, count: int) -> Array:
    p = len(classes.features)
    if count > p:
        raise InputError(f"n_blocks is {count}, but there are only {p} features")
    if count == 1:
        return np.zeros(p, int)
    check_room(p, 8, ", or use shock()")
    distances, at = np.empty(p * (p - 1) // 2), 0
    for top in range(0, p, 256):
        squares = squared_correlations(classes, slice(top, top + 256), slice(top, p))
        above = squares[np.triu_indices(len(squares), 1, p - top)]
        distances[at : at + len(above)] = 1 - np.sqrt(above.clip(max=1))
        at += len(above)
    # Following the merges gives exactly `count` blocks, even where heights tie.
    merges = scipy.cluster.hierarchy.linkage(distances, "average")[: p - count, :2].astype(int)
    return component_labels(2 * p, merges.ravel(), np.arange(p, 2 * p - count).repeat(2))[:p]


def fit_within(
    classes: Classes, labels: Array, penalty: Any, lambda1: Any, lambda2: Any, **options: Any
) -> BlockFit:
    """The fit that is block diagonal over `labels`. `tune` chooses a lambda that is None or a list."""
    if "blocks" in options:
        raise InputError("the blocks are chosen here; to give your own, use tune(Y, blocks=...)")
    whole = checked_flag("return_whole_theta", options.pop("return_whole_theta", True))
    if holds_a_model(penalty) and lambda1 is None:
        penalty, lambda1 = None, penalty
    if isinstance(penalty, Real):
        raise InputError(
            "the penalty comes before the lambdas, as in JGL: give lambda1= and lambda2= by name"
        )
    options["penalty"] = penalty
    if lambda2 is None and len(classes.names) == 1 and not holds_a_model(lambda1):
        lambda2 = 0
    if not holds_a_model(lambda1) and any(lam is None or np.ndim(lam) == 1 for lam in (lambda1, lambda2)):
        result = tune(classes, lambda1=lambda1, lambda2=lambda2, blocks=labels, **options).best
    else:
        warm = checked_warm(options.pop("warm", None), classes)
        result = fit(classes, checked_settings(classes, lambda1, lambda2, blocks=labels, **options), warm)
        warn_unless_converged(result, stacklevel=4)
    parts: dict[str, Any] = {field.name: getattr(result, field.name) for field in fields(Fit)}
    return replace(BlockFit(**parts), whole_theta=whole)
