"""The unshrunk estimate on given edges."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..inputs.classes import as_classes
from ..inputs.settings import checked_settings
from ..results.fit import Fit
from ..results.network import from_matrices
from .fit import fit


def refit(selected: Fit, Y: Any) -> Fit:
    """Each class's maximum likelihood estimate, with zeros wherever `selected` has them."""
    classes, parts = as_classes(Y), []
    for k, theta in enumerate(selected.to_numpy()):
        one = replace(classes, names=classes.names[k : k + 1], sizes=classes.sizes[k : k + 1])
        one = replace(one, variances=classes.variances[k : k + 1], values=classes.values[k : k + 1])
        parts.append(fit(one, checked_settings(one, np.where(theta == 0, np.inf, 0), 0)))
    network = from_matrices(classes.names, classes.features, np.vstack([one.to_numpy() for one in parts]))
    loss = np.hstack([one.loss for one in parts])
    return replace(
        selected,
        diagonal=network.diagonal,
        pairs=network.pairs,
        values=network.values,
        loss=loss,
        objective=float(selected.settings.weights @ loss),
        certificate=max(one.certificate for one in parts),
    )
