"""Every partition that thresholding the correlations can give, from one maximum spanning tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..inputs import Classes, varying_classes
from ..linalg import Array
from ..network import component_labels
from ..result import LikeAList
from ..screening import tiles

TIE = 1e-12
"""Correlations this close differ by rounding alone, which depends on the order of the rows."""


def squared_correlations(classes: Classes, rows: slice, columns: slice) -> Array:
    """A tile of squared correlations, averaged over the classes by sample size."""
    squares = np.square(classes.tile(rows, columns))
    squares *= (classes.sizes[:, None] / classes.sizes.sum() / classes.variances[:, rows])[:, :, None]
    squares /= classes.variances[:, None, columns]
    return squares[0] if len(squares) == 1 else squares.sum(0)


@dataclass(frozen=True, eq=False)
class Tree(Sequence):
    """A spanning tree, read as its distinct partitions from fine to coarse, each labelled from 0."""

    pairs: Array
    """(2, p - 1), strongest first."""
    strengths: Array
    """The absolute correlation of each pair."""

    @cached_property
    def cuts(self) -> Array:
        """How many pairs each partition uses. Tied pairs enter together, and uncorrelated ones never."""
        return np.flatnonzero(-np.diff([np.inf, *self.strengths, 0]) > TIE)

    @cached_property
    def thresholds(self) -> Array:
        """For each partition, the middle of the thresholds that give it."""
        ends = np.array([1, *self.strengths, 0])
        return (ends[self.cuts] + ends[self.cuts + 1]) / 2

    def __len__(self) -> int:
        return len(self.cuts)

    def __getitem__(self, at: Any) -> Array:  # type: ignore[override]
        return component_labels(len(self.strengths) + 1, *self.pairs[:, : self.cuts[at]])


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


@dataclass(frozen=True, eq=False)
class Partitions(Sequence):
    """A tree's partitions from coarse to fine, labelled from 1. Each is built when it is asked for."""

    tree: Tree

    def __len__(self) -> int:
        return len(self.tree)

    def __getitem__(self, at: Any) -> Any:
        chosen = range(len(self))[::-1][at]
        return [self.tree[one] + 1 for one in chosen] if isinstance(chosen, range) else self.tree[chosen] + 1

    def __repr__(self) -> str:
        return f"<{len(self)} partitions, coarse to fine>"


@dataclass(frozen=True, eq=False)
class ThresholdPath(LikeAList):
    """`partitionList[i]` labels the components of the pairs whose |r| exceeds `lambdaPath[i]`."""

    partitionList: Partitions
    lambdaPath: Array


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
