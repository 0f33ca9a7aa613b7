"""Every partition that thresholding the correlations can give, from one maximum spanning tree."""

from typing import Any

import numpy as np

from ..._base.arrays import Array
from ..._base.graphs import component_labels
from ...core.candidates import tiles
from ...inputs.classes import Classes, varying_classes
from ...results.partitions import Partitions, ThresholdPath, Tree


def squared_correlations(classes: Classes, rows: slice, columns: slice) -> Array:
    """A tile of squared correlations, averaged over the classes by sample size."""
    squares = np.square(classes.tile(rows, columns))
    squares *= (classes.sizes[:, None] / classes.sizes.sum() / classes.variances[:, rows])[:, :, None]
    squares /= classes.variances[:, None, columns]
    return squares[0] if len(squares) == 1 else squares.sum(0)


def spanning_tree(classes: Classes) -> Tree:
    """Borůvka's algorithm: each pass over the tiles at least halves the number of blocks."""
    p = len(classes.features)
    labels, pairs, squares = np.arange(p), [], []
    while labels.any():
        best, partner = _strongest_outside(classes, labels)
        order = np.argsort(-best, kind="stable")
        leaders = order[np.sort(np.unique(labels[order], return_index=True)[1])]
        # Two blocks can choose each other, and ties can close longer cycles.
        root = list(range(labels.max() + 1))
        for a, left, right in zip(leaders, labels[leaders].tolist(), labels[partner[leaders]].tolist()):
            left, right = _root(root, left), _root(root, right)
            if left != right:
                root[left] = right
                pairs.append((a, partner[a]))
                squares.append(best[a])
        labels = component_labels(p, *np.transpose(pairs))
    order = np.argsort(np.negative(squares), kind="stable")
    return Tree(np.array(pairs, int).reshape(-1, 2)[order].T, np.sqrt(squares)[order])


def _root(parents: list[int], node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


def _strongest_outside(classes: Classes, labels: Array) -> tuple[Array, Array]:
    """For each feature, its largest squared correlation with another block, and with which feature."""
    best, partner = np.full(len(labels), -1.0), np.zeros(len(labels), int)
    for rows, columns in tiles(len(labels), 384):
        squares = squared_correlations(classes, rows, columns)
        np.putmask(squares, labels[rows, None] == labels[columns], -1)
        for tile, own, other in (squares, rows, columns), (squares.T, columns, rows):
            largest = tile.max(1)
            better = np.flatnonzero(largest > best[own])
            best[own][better], partner[own][better] = largest[better], other.start + tile[better].argmax(1)
    return best, partner


def thresholdAbsSPath(expdata: Any) -> ThresholdPath:
    """List the distinct partitions that thresholding the absolute correlations gives.

    Unlike R, `lambdaPath` holds one threshold per partition, and the work grows as p², not p⁴.

    Parameters
    ----------
    expdata : samples-by-features table, or several classes as for `JGL`
        With several classes, |r| is the root of the squared correlations' mean, weighted by sample size.

    Returns
    -------
    ThresholdPath
        `partitionList`, coarse to fine with labels from 1, and the ascending `lambdaPath`.
    """
    tree = spanning_tree(varying_classes(expdata))
    return ThresholdPath(Partitions(tree), tree.thresholds[::-1])
