"""The types of arrays."""

from collections.abc import Callable
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Precision = type[np.floating[Any]]
Operator = Callable[[Array], Array]

UNCHECKED: Final = "wrap"
"""The `mode` in which `take` is quickest, by two fifths. It is for positions that are known to be valid."""
