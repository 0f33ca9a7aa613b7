"""The estimates of the dual's inverse Hessian."""

import numpy as np
import pytest

from pymtjgl import JGL
from pymtjgl._base.blas import dot
from pymtjgl.solvers.dual_lbfgs import DualLBFGS
from pymtjgl.solvers.factor_preconditioner import Factors
from validation.optimality import covariances

from .test_convex import factor_data, stacked


def hubs_and_leaves(p, seed):
    """One factor, on which some features load heavily and others hardly at all."""
    rng = np.random.default_rng(seed)
    loadings = rng.uniform(0.2, 0.95, p)
    noise = np.sqrt(1 - loadings**2)
    return [rng.standard_normal((40, 1)) * loadings + rng.standard_normal((40, p)) * noise for _ in range(2)]


@pytest.mark.parametrize("penalty", ["group", "fused"])
@pytest.mark.parametrize("p", [60, 400])
def test_the_factors_estimate_is_symmetric_and_positive(p, penalty):
    problem = stacked([np.array(covariances(factor_data(p)))], [0.5], penalty)
    search = DualLBFGS(problem, *problem.start(None))
    estimate = Factors(search.dual, search.point, search.step.z, 0.01, None)
    # Moves along the basis meet all the corrections, which random ones hardly do.
    rng, layout = np.random.default_rng(0), problem.layout
    basis = estimate.basis[:, None]
    others = rng.standard_normal((2, 2, 1, basis.shape[2], p)) / p**0.5
    mixed = rng.standard_normal((2, 2, 1, basis.shape[2], basis.shape[2])) @ basis + others
    a, b = (layout.by_block(layout.symmetrised(basis, one.astype(basis.dtype))) for one in mixed)
    a[..., layout.diagonal_at] = b[..., layout.diagonal_at] = 0
    own = dot(a, estimate.times(a)), dot(b, estimate.times(b))
    assert min(own) > 0
    assert abs(dot(a, estimate.times(b)) - dot(b, estimate.times(a))) < 1e-5 * min(own)


@pytest.mark.parametrize("p", [80, 160])
def test_features_of_very_unequal_degree_need_few_iterations(p):
    fits = [JGL(hubs_and_leaves(p, seed), "group", 0.3, 0.02) for seed in range(4)]
    assert all(fit.converged for fit in fits) and np.mean([fit.iters for fit in fits]) < 21
