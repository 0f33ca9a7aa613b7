"""Simulated data in which each model's assumption holds, and in which it does not."""

import numpy as np

import pymtjgl


def precision(upper, smallest=0.2):
    """The precision matrix with these entries above its diagonal, scaled so that all variances are 1."""
    theta = upper + upper.T
    theta += (smallest - np.linalg.eigvalsh(theta)[0]) * np.eye(len(theta))
    deviations = np.sqrt(np.linalg.inv(theta).diagonal())
    return theta * np.outer(deviations, deviations)


def strengths(p, rng):
    return np.triu(rng.uniform(0.25, 0.75, (p, p)) * rng.choice([-1, 1], (p, p)), 1)


def random_edges(p, rng, degree=2):
    return np.triu(rng.random((p, p)) < degree / (p - 1), 1)


def sample(thetas, n, rng):
    return [
        rng.standard_normal((n, len(theta))) @ np.linalg.cholesky(np.linalg.inv(theta)).T for theta in thetas
    ]


def with_hubs(p, n, hubs, seed):
    """A random graph in which the first `hubs` features are also joined to half of the others."""
    rng = np.random.default_rng(seed)
    edges = random_edges(p, rng)
    edges[:hubs] |= rng.random((hubs, p)) < 0.5
    thetas = [precision(edges * strengths(p, rng))]
    return sample(thetas, n, rng), thetas


def with_factors(p, n, factors, seed, K=1):
    """The study's networks, plus factors that act on every feature and each add a quarter to its variance."""
    Y, truth = pymtjgl.simulate(p, n, K, seed=seed)
    rng = np.random.default_rng([seed, factors])
    effects = rng.normal(0, 0.5, (factors, p))
    return [x.to_numpy() + rng.standard_normal((n, factors)) @ effects for x in Y], truth
