"""Other programs' default networks. Each takes standardised classes, and gives (K, p, p) matrices."""

import contextlib
import io
from importlib.util import find_spec

import numpy as np


def in_r(code):
    """An R function of one class's samples, applied to each class."""

    def estimate(Y):
        from validation import bridge

        return [bridge.call(f"function(x) {{ set.seed(1); suppressMessages({code}) }}", x) for x in Y]

    return estimate


def huge(criterion):
    path = 'huge::huge(x, method = "glasso", verbose = FALSE)'
    return in_r(f'as.matrix(huge::huge.select({path}, criterion = "{criterion}", verbose = FALSE)$refit) + 0')


def scikit_learn(Y):
    from sklearn.covariance import GraphicalLassoCV

    return [GraphicalLassoCV().fit(x).precision_ for x in Y]


def gglasso(Y):
    from gglasso.problem import glasso_problem

    problem = glasso_problem(
        np.array([np.corrcoef(x.T) for x in Y]), np.array([len(x) for x in Y]), reg="GGL"
    )
    with contextlib.redirect_stdout(io.StringIO()):
        problem.model_selection(method="eBIC")
    return problem.solution.precision_


def has_r_package(name):
    if not find_spec("rpy2"):
        return False
    from validation import bridge

    return bridge.has_package(name)


def installed():
    """The peers that can be run here, by name."""
    peers = {
        "huge, RIC": (has_r_package("huge"), huge("ric")),
        "huge, StARS": (has_r_package("huge"), huge("stars")),
        "qgraph, EBICglasso": (
            has_r_package("qgraph"),
            in_r("suppressWarnings(qgraph::EBICglasso(cor(x), nrow(x), checkPD = FALSE))"),
        ),
        "scikit-learn, GraphicalLassoCV": (find_spec("sklearn"), scikit_learn),
        "GGLasso, eBIC": (find_spec("gglasso"), gglasso),
    }
    return {name: estimate for name, (found, estimate) in peers.items() if found}
