"""The direct estimate of Θ_2 - Θ_1 by Zhao, Cai and Li (2014)."""

from .estimate import DifferentialNetwork, differential_network, differential_path
from .tuning import tune_differential

__all__ = ["DifferentialNetwork", "differential_network", "differential_path", "tune_differential"]
