"""Choosing the lambdas, and asking which edges and differences to believe."""

from .differences import edge_stability, permutation_test
from .grid import omegas_to_lambdas
from .tuning import Tuning, tune

__all__ = ["Tuning", "edge_stability", "omegas_to_lambdas", "permutation_test", "tune"]
