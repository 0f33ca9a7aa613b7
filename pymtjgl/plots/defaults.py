"""The picture that `result.plot()` draws for each kind of result."""

from functools import singledispatch
from typing import Any

from ..results.bootstrap import Bootstrap
from ..results.differential import DifferentialNetwork
from ..results.edge_stability import EdgeStability
from ..results.fit_check import FitCheck
from ..results.iterates import Iterates
from ..results.network import Network
from ..results.partition_choice import Jump, PartitionChoice, Regression
from ..results.partition_stability import PartitionStability
from ..results.partitions import Likelihood, ThresholdPath
from ..results.permutation_test import PermutationTest
from ..results.simulations import BlockNetwork
from ..results.tuning import Tuning
from . import calibration, partitions
from .charts import against_r
from .graphs import differences, network
from .grids import criterion
from .measures import frequencies, intervals


@singledispatch
def draw(result: Any, **options: Any) -> Any:
    """Draw a result with the function that is registered for its class."""
    raise TypeError(f"there is no picture of a {type(result).__name__}")


draw.register(Network | DifferentialNetwork | Iterates | BlockNetwork, network)
draw.register(Tuning, criterion)
draw.register(PermutationTest, differences)
draw.register(FitCheck, against_r)
draw.register(Bootstrap, intervals)
draw.register(EdgeStability, frequencies)
draw.register(PartitionChoice, calibration.robust_regression)
draw.register(Jump, partitions.best_models)
draw.register(Regression, partitions.slopes)
draw.register(ThresholdPath, partitions.block_counts)
draw.register(Likelihood, partitions.block_sizes)
draw.register(PartitionStability, partitions.agreement)
