"""Estimate and compare several Gaussian graphical models: R's JGL and mtJGL, in NumPy and SciPy."""

import importlib
from typing import Any

from .blocks import (
    adjusted_rand_index,
    cluster_glasso,
    computeLoglikeFromPartition,
    networkInferenceGlassoBIC,
    partition_stability,
    shock,
    shockSelect,
    simulateBlockDiagNetwork,
    thresholdAbsSPath,
)
from .columnwise import common_plus_unique, neighborhood_selection
from .differential import differential_network, differential_path, tune_differential
from .errors import ConvergenceWarning, InputError, NoMinimiserError, TooLargeError
from .files import load, read_classes, read_jgl, save, to_networkx, write_edges, write_graphml, write_rds
from .inputs import Covariances
from .metrics import altered_overlap, compare, recovery
from .network import Network
from .penalties import Penalty, soft_threshold
from .prepare import prepare
from .report import write_report
from .result import Fit
from .rstyle.estimators import JGL, admm_iters, admm_iters_unconnected, mtJGL
from .rstyle.helpers import (
    crit,
    dsgl,
    flsa2,
    flsa_general,
    gcrit,
    penalty_as_matrix,
    screen_fgl,
    screen_ggl,
    soft,
)
from .rstyle.networks import make_adj_matrix, net_degree, net_edges, net_hubs, net_neighbors, subnetworks
from .selection import edge_stability, omegas_to_lambdas, permutation_test, tune
from .simulate import simulate
from .study import run_study, sensitivity_at, summarise
from .version import __version__


def __getattr__(name: str) -> Any:
    """The parts that need an extra are imported when first used."""
    if name == "plots":
        return importlib.import_module(".plots", __name__)
    if name == "JointGraphicalLasso":
        return importlib.import_module(".estimator", __name__).JointGraphicalLasso
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
