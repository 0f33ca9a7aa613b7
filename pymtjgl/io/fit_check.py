"""Checking a user's own fit from R against ours, and both against the optimum."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError, listing
from .._base.graphs import component_labels, groups
from ..core.fit import fit
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import Settings, checked_settings
from ..rcompat.helpers import objective
from ..results.conversion import as_network, on_pairs, united_pairs
from ..results.fit import Fit, warn_unless_converged
from ..results.fit_check import FitCheck
from ..results.network import Network
from .r_fits import read_jgl

TIGHT = 1e-9
"""The `tol` of the fit that stands for the optimum: far below any error that matters, and above rounding."""

PATIENCE = 5000
"""Its `maxiter`, which is ten times JGL's."""

FAR = 1e-3
"""On standardised data, JGL stops nearer to the optimum than this. A larger distance needs explaining."""


def check_fit(
    Y: Any, lambda1: Any, lambda2: Any = None, *, r_fit: Any, r_part: str | None = None, **options: Any
) -> FitCheck:
    """Compare a fit from R's JGL with ours, and measure how far each is from the optimum.

    Parameters
    ----------
    Y
        The data exactly as R's JGL got them, with the classes in the same order.
    lambda1, lambda2, **options
        The arguments of that call, as for `JGL`, since its result does not record them. Those that change the
        problem are `penalty`, `weights` and `penalize_diagonal`.
    r_fit : path, or list of matrices
        The file that `saveRDS` or `save` wrote, or any program's precision matrices over all features.
    r_part : str, optional
        Which object, if the file holds several.

    Returns
    -------
    FitCheck
    """
    classes = as_classes(Y)
    settings = checked_settings(classes, lambda1, lambda2, **options)
    if settings.standardize or settings.adaptive or classes.measured is not None:
        raise InputError(
            "R's JGL has no standardize, adaptive or unmeasured features: give the arguments that it got"
        )
    given = read_jgl(r_fit, r_part) if isinstance(r_fit, str | Path) else as_network(r_fit, "r_fit")
    theirs, notes = _matched(given, classes)
    ours = fit(classes, settings)
    warn_unless_converged(ours)
    tight = replace(settings, solver="auto", tol=min(TIGHT, settings.tol), maxiter=PATIENCE, truncate=0.0)
    optimum = fit(classes, tight, ours)
    return _compared(classes, theirs, ours, optimum, notes)


def _matched(theirs: Network, classes: Classes) -> tuple[Network, list[str]]:
    """R's fit over our classes and features: by name if the names are the same, and otherwise by position."""
    shape, wanted = theirs.diagonal.shape, classes.variances.shape
    if shape != wanted:
        raise InputError(
            f"R's fit has {shape[0]} classes and {shape[1]} features, but the data have {wanted[0]} and "
            f"{wanted[1]}: give the data that it was fitted to"
        )
    notes = []
    if len(unknown := theirs.features.difference(classes.features)):
        notes.append(f"The features were matched by position, since the data lack R's {listing(unknown, 3)}.")
        theirs = replace(theirs, features=classes.features)
    theirs, order = theirs.aligned(classes.features, "r_fit"), list(range(shape[0]))
    if set(theirs.classes) == set(classes.names):
        order = [theirs.classes.index(name) for name in classes.names]
    parts = theirs.diagonal[order], theirs.pairs, theirs.values[order]
    return Network(classes.names, classes.features, *parts), notes


def _compared(classes: Classes, theirs: Network, ours: Fit, optimum: Fit, notes: list[str]) -> FitCheck:
    networks = {"R": theirs, "pymtjgl": ours, "optimum": optimum}
    pairs, places = united_pairs(list(networks.values()))
    spread = {name: on_pairs(network, pairs, own) for (name, network), own in zip(networks.items(), places)}
    best = spread["optimum"]
    rows = [
        {
            "fit": name,
            "distance": _distance(spread[name], best),
            "excess": _objective(networks[name], classes, ours.settings) - optimum.objective,
            "edges": np.count_nonzero(spread[name].values),
            "missed": np.count_nonzero(best.values[spread[name].values == 0]),
            "extra": np.count_nonzero(spread[name].values[best.values == 0]),
        }
        for name in ("R", "pymtjgl")
    ]
    k, at = np.nonzero((spread["R"].values == 0) != (spread["pymtjgl"].values == 0))
    columns = {name: network.edge_correlations[k, at] for name, network in spread.items()}
    disputed = best.pair_table(at, {"class": pd.Index(classes.names)[k], **columns})
    disputed = disputed.iloc[np.argsort(-np.abs(columns["R"] + columns["pymtjgl"]), kind="stable")]
    notes += _doubts(classes, optimum, _distance(spread["R"], best))
    difference = _distance(spread["R"], spread["pymtjgl"])
    tables = pd.DataFrame(rows), disputed.reset_index(drop=True)
    return FitCheck(difference, *tables, ours, theirs, optimum, tuple(notes))


def _distance(network: Network, reference: Network) -> float:
    own, other = (np.hstack([one.diagonal, np.sqrt(2) * one.values]) for one in (network, reference))
    return float(np.linalg.norm(own - other) / np.linalg.norm(other))


def _objective(network: Network, classes: Classes, settings: Settings) -> float:
    """The objective from its definition, one connected block at a time."""
    blocks, total = groups(component_labels(len(network.features), *network.pairs)), 0.0
    for members, theta in zip(blocks, network.dense_blocks(blocks)):
        covariances = classes.blocks(members[None])[:, 0]
        lambdas = settings.lambdas(np.repeat(members, len(members)), np.tile(members, len(members)))
        total += objective(settings.penalty, theta, covariances, settings.weights, *lambdas)
    return total


def _doubts(classes: Classes, optimum: Fit, distance: float) -> list[str]:
    notes = []
    if not optimum.settings.penalty.convex:
        notes.append("This penalty is not convex, so the optimum is only a stationary point.")
    if not optimum.certificate <= FAR / 100:
        notes.append("The optimum is not closely certified, so small distances mean little.")
    if distance > FAR:
        notes.append(
            "R's fit is far from the optimum of this problem. First check that the data, the order of the "
            "classes and the arguments are those that R got. If they are, R stopped early, as it does where "
            f"variances are far from 1: they run from {classes.variances.min():.2g} to "
            f"{classes.variances.max():.2g} here."
        )
    return notes
