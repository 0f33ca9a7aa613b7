"""The picture that `result.plot()` draws for each kind of result."""

from functools import singledispatch
from typing import Any

from ..results.network import Network
from ..results.tuning import Tuning
from .charts import criterion
from .graphs import network


@singledispatch
def draw(result: Any, **options: Any) -> Any:
    """Draw a result with the function that is registered for its class."""
    raise TypeError(f"there is no picture of a {type(result).__name__}")


draw.register(Network, network)
draw.register(Tuning, criterion)
