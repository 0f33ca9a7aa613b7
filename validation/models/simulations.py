"""Simulated data in which each model's assumption holds, and in which it does not."""

from dataclasses import replace

import numpy as np
import pandas as pd

import pymtjgl
from pymtjgl.results.conversion import as_network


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


def drifting(p, n, K, seed, shuffled=False):
    """Classes in which each loses a fifth of the edges of the one before it, and gains as many."""
    rng = np.random.default_rng(seed)
    edges, values, graphs = random_edges(p, rng), strengths(p, rng), []
    for _ in range(K):
        graphs.append(edges * values)
        edges = edges & (rng.random((p, p)) > 0.2) | random_edges(p, rng, 0.4)
    # One diagonal for all classes keeps the edges that they share equal.
    symmetric = np.array([graph + graph.T for graph in graphs])
    thetas = symmetric + (0.2 - np.linalg.eigvalsh(symmetric).min()) * np.eye(p)
    Y = sample(thetas, n, rng)
    order = rng.permutation(K) if shuffled else range(K)
    return [Y[k] for k in order], [thetas[k] for k in order]


def with_lacking(p, n, lacking, seed, hubs=0):
    """Three classes with one network, of which the last lacks the first features, `hubs` of them hubs."""
    _, [theta] = with_hubs(p, 2, hubs, seed)
    Y = [pd.DataFrame(x).add_prefix("f") for x in sample([theta] * 3, n, np.random.default_rng([seed, 1]))]
    truth = as_network([pd.DataFrame(theta, Y[0].columns, Y[0].columns)] * 3)
    measured = np.ones((3, p), bool)
    measured[2, :lacking] = False
    return [*Y[:2], Y[2].iloc[:, lacking:]], replace(truth, measured=measured)
