"""Estimate and compare several Gaussian graphical models: R's JGL and mtJGL, in NumPy and SciPy."""

from .errors import ConvergenceWarning, InputError, NoMinimiserError, TooLargeError
from .inputs import Covariances
from .network import Network
from .penalties import Penalty, soft_threshold
from .result import Fit
from .rstyle.estimators import JGL, admm_iters, admm_iters_unconnected, mtJGL
from .rstyle.helpers import crit, dsgl, flsa2, flsa_general, gcrit, penalty_as_matrix, screen_fgl, screen_ggl, soft
from .rstyle.networks import make_adj_matrix, net_degree, net_edges, net_hubs, net_neighbors, subnetworks
from .metrics import altered_overlap, compare, recovery
from .prepare import prepare
from .selection import edge_stability, omegas_to_lambdas, permutation_test, tune
from .simulate import simulate

__version__ = "0.1.0"
