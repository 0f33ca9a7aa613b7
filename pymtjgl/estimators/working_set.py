"""The working set of the estimators that solve one small problem per feature.

Each problem is solved on a set of features that grows until the optimality conditions hold for all.
"""

from typing import Any

import numpy as np

from .._base.arrays import Array
from .._base.memory import check_room
from ..inputs.classes import Classes, varying_classes

BYTES_PER_ENTRY = 50
"""Peak memory, divided by K p²."""


def grown(working: Array, excess: Array) -> Array:
    """The working set, with the features outside it that break the optimality conditions most."""
    faulty = np.setdiff1d(np.flatnonzero(excess > 1e-9), working)
    return np.append(working, faulty[np.argsort(-excess[faulty])[: max(20, len(working))]])


def checked_classes(Y: Any) -> Classes:
    classes = varying_classes(Y)
    K, p = classes.variances.shape
    check_room(p, BYTES_PER_ENTRY * K, ", or use JGL, which screens them")
    return classes
