"""Estimate and compare several Gaussian graphical models: R's JGL and mtJGL, in NumPy and SciPy."""

import importlib
from typing import Any

from ._base.errors import ConvergenceWarning, InputError, NoMinimiserError, TooLargeError
from ._base.version import __version__
from .estimators.common_plus_unique import common_plus_unique
from .estimators.differential.estimate import differential_network, differential_path
from .estimators.differential.tuning import tune_differential
from .estimators.models.garrote import garrote
from .estimators.models.hub import hub_glasso
from .estimators.models.latent import latent_glasso
from .estimators.neighborhood import neighborhood_selection
from .estimators.shock.fitting import cluster_glasso, shock
from .estimators.shock.glasso_path import networkInferenceGlassoBIC
from .estimators.shock.likelihood import computeLoglikeFromPartition
from .estimators.shock.select import shockSelect
from .estimators.shock.stability import adjusted_rand_index, partition_stability
from .estimators.shock.tree import thresholdAbsSPath
from .evaluation.block_simulator import simulateBlockDiagNetwork
from .evaluation.metrics import altered_overlap, compare, recovery
from .evaluation.simulate import simulate
from .evaluation.study import run_study, sensitivity_at, summarise
from .inference.bootstrap import bootstrap
from .inference.permutation import permutation_test
from .inference.stability import edge_stability
from .inputs.forms import Covariances
from .inputs.prepare import prepare
from .inputs.prepared import Prepared
from .io.classes import read_classes
from .io.exports import write_edges
from .io.fit_check import check_fit
from .io.graphs import to_networkx, write_graphml
from .io.r_fits import read_jgl, write_rds
from .io.storage import load, save
from .penalties.base import Penalty, soft_threshold
from .rcompat.estimators import JGL, admm_iters, admm_iters_unconnected, mtJGL
from .rcompat.helpers import (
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
from .rcompat.networks import make_adj_matrix, net_degree, net_edges, net_hubs, net_neighbors, subnetworks
from .report.page import write_report
from .results.fit import Fit
from .results.network import Network
from .results.refit import Refit
from .results.tuning import Tuning
from .selection.joint import omegas_to_lambdas
from .selection.tuning import tune

__all__ = [
    "ConvergenceWarning",
    "Covariances",
    "Fit",
    "InputError",
    "JGL",
    "Network",
    "NoMinimiserError",
    "Penalty",
    "Prepared",
    "Refit",
    "TooLargeError",
    "Tuning",
    "__version__",
    "adjusted_rand_index",
    "admm_iters",
    "admm_iters_unconnected",
    "altered_overlap",
    "bootstrap",
    "check_fit",
    "cluster_glasso",
    "common_plus_unique",
    "compare",
    "computeLoglikeFromPartition",
    "crit",
    "differential_network",
    "differential_path",
    "dsgl",
    "edge_stability",
    "flsa2",
    "flsa_general",
    "garrote",
    "gcrit",
    "hub_glasso",
    "latent_glasso",
    "load",
    "make_adj_matrix",
    "mtJGL",
    "neighborhood_selection",
    "net_degree",
    "net_edges",
    "net_hubs",
    "net_neighbors",
    "networkInferenceGlassoBIC",
    "omegas_to_lambdas",
    "partition_stability",
    "penalty_as_matrix",
    "permutation_test",
    "prepare",
    "read_classes",
    "read_jgl",
    "recovery",
    "run_study",
    "save",
    "screen_fgl",
    "screen_ggl",
    "sensitivity_at",
    "shock",
    "shockSelect",
    "simulate",
    "simulateBlockDiagNetwork",
    "soft",
    "soft_threshold",
    "subnetworks",
    "summarise",
    "thresholdAbsSPath",
    "to_networkx",
    "tune",
    "tune_differential",
    "write_edges",
    "write_graphml",
    "write_rds",
    "write_report",
]


def __getattr__(name: str) -> Any:
    """The parts that need an extra are imported when first used."""
    if name == "plots":
        return importlib.import_module(".plots", __name__)
    if name == "JointGraphicalLasso":
        return importlib.import_module(".estimators.classifier", __name__).JointGraphicalLasso
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
