"""The user's start for a fit."""

from typing import Any

import numpy as np

from .._base.errors import InputError
from ..inputs.classes import Classes
from ..results.conversion import as_network
from ..results.network import Network


def checked_warm(warm: Any, classes: Classes) -> Network | None:
    """A fit or matrices as a start over all features; features that it lacks start unconnected."""
    if warm is None:
        return None
    network = as_network(warm, "warm", classes.features)
    if len(network.classes) != len(classes.names):
        raise InputError(f"warm has {len(network.classes)} classes, but Y has {len(classes.names)}")
    if not (network.diagonal > 0).all():
        raise InputError("warm must hold precision matrices, whose diagonals are positive")
    network = network.aligned(classes.features, "warm")
    order = np.arange(len(classes.names))
    if set(network.classes) == set(classes.names):
        order = np.array([network.classes.index(name) for name in classes.names])
    alone = 1 / np.where(classes.variances > 0, classes.variances, 1)
    diagonal = np.where(network.diagonal[order] > 0, network.diagonal[order], alone)
    return Network(classes.names, classes.features, diagonal, network.pairs, network.values[order])
