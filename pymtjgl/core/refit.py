"""The unshrunk estimate on given edges, which is Dempster's covariance selection."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError, NoMinimiserError, listing
from .._base.progress import progress
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import Settings, checked_settings
from ..inputs.sparse_lambda import SparseLambda
from ..inputs.tables import default_features
from ..results.fit import Fit, warn_unless_converged
from ..results.refit import Refit
from .many import fit_many


def refit(selected: Fit, Y: Any) -> Refit:
    """Each class's maximum likelihood estimate, with zeros wherever `selected` has them."""
    classes = _on_same_features(as_classes(Y), selected)
    order, parts = _class_order(classes, selected), []
    values = np.zeros_like(selected.values)
    with progress("Refitting", len(order)) as tick:
        for k, own in enumerate(order):
            parts.append(
                part := _likeliest(classes.only(own), selected.pairs[:, selected.values[k] != 0], selected)
            )
            values[k, np.searchsorted(selected.pair_keys, part.pair_keys)] = part.values[0]
            tick()
    worst, kept = max(parts, key=lambda part: part.certificate), values.any(0)
    settings = replace(_unpenalised(classes, selected.pairs, selected), weights=np.ones(len(order)))
    warn_unless_converged(worst, stacklevel=4)
    loss = np.hstack([part.loss for part in parts])
    return Refit(
        selected.classes,
        selected.features,
        np.vstack([part.diagonal for part in parts]),
        selected.pairs[:, kept],
        values[:, kept],
        settings,
        classes.sizes[order],
        loss,
        float(loss.sum()),
        worst.certificate,
        max(part.iters for part in parts),
        selected.whole_theta,
        tuple(dict.fromkeys(method for part in parts for method in part.methods)),
        worst.stop,
        cause=worst.cause,
        measured=None if classes.measured is None else classes.measured[order],
    )


def _unpenalised(classes: Classes, pairs: Array, selected: Fit) -> Settings:
    lambda1, given = SparseLambda.of(len(classes.features), np.inf, pairs, 0), selected.settings
    accuracy = {"tol": given.tol, "maxiter": given.maxiter} if given.solver == "auto" else {}
    return checked_settings(classes, lambda1, 0, penalty="group", truncate=0, **accuracy)


def _likeliest(one: Classes, pairs: Array, selected: Fit) -> Fit:
    """The estimate for one class."""
    if not (varying := one.variances[0] > 0).all():
        raise NoMinimiserError(
            f"class {one.names[0]!r} is constant in {listing(one.features[~varying])}, so no unshrunk "
            "estimate exists: fit again after prepare(Y, drop_constant=True)"
        )
    name, n, remedy = one.names[0], one.sizes[0], "Refit a sparser network, or report the penalised one"
    # A maximum is sure to exist only if no such set does (Gross and Sullivant 2018). Without the
    # check, the solver would spend minutes following the likelihood towards infinity.
    if len(crowded := _core(pairs, n - 1)):
        raise NoMinimiserError(
            f"class {name!r} has too few samples, {n}, for a maximum likelihood estimate on these edges: "
            f"{listing(one.features[crowded])} each have {n - 1} or more neighbours among them. {remedy}"
        )
    [found] = fit_many([(one, _unpenalised(one, pairs, selected))])
    if found is None:
        raise NoMinimiserError(
            f"class {name!r} has no maximum likelihood estimate on these edges: the covariance of some "
            f"features that they join is singular or indefinite. {remedy}"
        )
    return found


def _core(pairs: Array, degree: int) -> Array:
    """The largest set of features in which each has at least `degree` neighbours."""
    while not (kept := (np.bincount(pairs.ravel())[pairs] >= degree).all(0)).all():
        pairs = pairs[:, kept]
    return np.unique(pairs)


def _on_same_features(classes: Classes, selected: Fit) -> Classes:
    """The classes on the fit's features, matched by name unless either has none of its own."""
    wanted, given = selected.features, classes.features
    unnamed = default_features(len(wanted))
    at = given.get_indexer(wanted)
    if (
        given.equals(wanted)
        or len(given) == len(wanted)
        and (at < 0).any()
        and (given.equals(unnamed) or wanted.equals(unnamed))
    ):
        return classes
    if (at < 0).any():
        raise InputError(
            f"Y lacks the fit's features {listing(wanted[at < 0])}: pass the data that were fitted"
        )
    return classes.columns(at)


def _class_order(classes: Classes, selected: Fit) -> list[int]:
    """Where each of the fit's classes stands in Y, matched in the same way."""
    wanted, given = selected.classes, classes.names
    if set(wanted) <= set(given):
        return [given.index(name) for name in wanted]
    unnamed = tuple(f"class{k + 1}" for k in range(len(wanted)))
    if len(given) == len(wanted) and unnamed in (given, wanted):
        return list(range(len(wanted)))
    raise InputError(f"the fit has the classes {listing(wanted)}, but Y has {listing(given)}")
