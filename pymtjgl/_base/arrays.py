"""The types of arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Precision = type[np.floating[Any]]
Operator = Callable[[Array], Array]
