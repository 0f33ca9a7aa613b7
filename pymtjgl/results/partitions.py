"""Partitions of the features into blocks, and the paths that they lie on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._base.archive import stored
from .._base.arrays import Array
from .._base.graphs import component_labels
from .base import Result

TIE = 1e-12
"""Correlations this close differ by rounding alone, which depends on the order of the rows."""


@stored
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


@stored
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
class ThresholdPath(Result):
    """`partitionList[i]` labels the components of the pairs whose |r| exceeds `lambdaPath[i]`."""

    partitionList: Partitions
    lambdaPath: Array

    @property
    def table(self) -> pd.DataFrame:
        """One row per partition: its `threshold`, and its number of `blocks`."""
        tree = self.partitionList.tree
        return pd.DataFrame(
            {"threshold": self.lambdaPath, "blocks": len(tree.strengths) + 1 - tree.cuts[::-1]}
        )


@dataclass(frozen=True, eq=False, repr=False)
class Likelihood(Result):
    """A partition's `loglike`, its number of free covariances `df`, and its `labels`, from 1."""

    loglike: float
    df: int
    labels: Array

    @property
    def table(self) -> pd.DataFrame:
        """One row per `block`, with its `size`."""
        blocks, sizes = np.unique(self.labels, return_counts=True)
        return pd.DataFrame({"block": blocks, "size": sizes})

    def __repr__(self) -> str:
        return f"Log-likelihood {self.loglike:.6g}, with {len(self.table)} blocks and {self.df} covariances"
