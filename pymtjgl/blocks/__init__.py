"""Split the features into independent blocks, then fit a network in each (Devijver and Gallopin, 2018)."""

from .fitting import BlockFit, cluster_glasso, shock
from .glasso_path import networkInferenceGlassoBIC
from .likelihood import computeLoglikeFromPartition
from .select import Selection, shockSelect
from .simulator import simulateBlockDiagNetwork
from .stability import adjusted_rand_index, partition_stability
from .tree import thresholdAbsSPath

__all__ = [
    "BlockFit",
    "Selection",
    "adjusted_rand_index",
    "cluster_glasso",
    "computeLoglikeFromPartition",
    "networkInferenceGlassoBIC",
    "partition_stability",
    "shock",
    "shockSelect",
    "simulateBlockDiagNetwork",
    "thresholdAbsSPath",
]
