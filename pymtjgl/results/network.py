"""K symmetric matrices over the same features, stored sparse, and the ways to read them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from .._base.errors import InputError, listing
from .._base.graphs import component_labels, groups
from ..inputs.sparse_lambda import pair_keys
from .base import Result
from .centrality import centrality, modules


@dataclass(frozen=True, eq=False, repr=False)
class Network(Result):
    """One precision matrix per class. An edge is an off-diagonal entry that is not zero.

    Attributes
    ----------
    classes : tuple of str
    features : Index of str
    diagonal : (K, p) array
    pairs : (2, E) array
        Positions a < b of the pairs that are an edge in some class, sorted.
    values : (K, E) array
        Each class's entry at those pairs.
    measured : (K, p) array of bool, or None
        Which features each class has, if some class lacks any.
    """

    classes: tuple[str, ...]
    features: pd.Index
    diagonal: Array
    pairs: Array
    values: Array
    measured: Array | None = field(default=None, kw_only=True)

    @cached_property
    def connected(self) -> Array:
        """For each feature, whether it has an edge in some class."""
        return np.bincount(self.pairs.ravel(), minlength=len(self.features)) > 0

    @property
    def pair_keys(self) -> Array:
        """One ascending integer per pair, a·p + b, by which networks can be matched."""
        return self.pairs[0].astype(np.int64) * len(self.features) + self.pairs[1]

    @cached_property
    def theta(self) -> list[pd.DataFrame]:
        """Each class's matrix, dense and labelled, with NaN for features that the class did not measure."""
        return self._frames(self.values, self.diagonal, self._shown())

    def _shown(self) -> Array:
        return np.arange(len(self.features))

    def _frames(self, values: Array, diagonal: Array, shown: Array) -> list[pd.DataFrame]:
        names = self.features[shown]
        matrices = _dense(self.pairs, values, diagonal, shown)
        if self.measured is not None:
            has = self.measured[:, shown]
            matrices[~(has[:, :, None] & has[:, None])] = np.nan
        return [pd.DataFrame(matrix, names, names, copy=False) for matrix in matrices]

    def to_numpy(self) -> Array:
        """The dense (K, p, p) matrices, over all features. One that a class lacks is unconnected there."""
        return _dense(self.pairs, self.values, self.diagonal, np.arange(len(self.features)))

    def dense_blocks(self, blocks: list[Array]) -> Iterator[Array]:
        """The (K, m, m) matrices of each set of ascending positions. No edge may leave a set."""
        label = np.full(len(self.features), len(blocks))
        for at, members in enumerate(blocks):
            label[members] = at
        inside = groups(np.append(label[self.pairs[0]], len(blocks)))
        for members, own in zip(blocks, inside):
            yield _dense(self.pairs[:, own], self.values[:, own], self.diagonal, members)

    def to_scipy(self) -> list[scipy.sparse.csr_array]:
        """Each class's matrix over all features, sparse."""
        own = np.arange(len(self.features))
        where = np.hstack([self.pairs, self.pairs[::-1], [own, own]])
        entries = np.hstack([self.values, self.values, self.diagonal])
        shape = (len(own),) * 2
        return [scipy.sparse.csr_array((row[row != 0], where[:, row != 0]), shape) for row in entries]

    @cached_property
    def edge_correlations(self) -> Array:
        """(K, E) partial correlations, -θ_ab / √(θ_aa θ_bb), in the order of `pairs`."""
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = np.sqrt(self.diagonal)
            return 0.0 - self.values / scale[:, self.pairs[0]] / scale[:, self.pairs[1]]

    @property
    def edge_weights(self) -> Array:
        """(K, E) signed sizes by which edges are drawn and ranked: their partial correlations."""
        return self.edge_correlations

    @cached_property
    def pair_measured(self) -> Array:
        """(K, E): whether each class measured both features of each pair."""
        if self.measured is None:
            return np.ones(self.values.shape, bool)
        return self.measured[:, self.pairs[0]] & self.measured[:, self.pairs[1]]

    def _quantities(self) -> dict[str, Array]:
        return {"theta": self.values, "partial_correlation": self.edge_correlations}

    def class_columns(self) -> dict[str, Array]:
        """`theta_<class>` and `partial_correlation_<class>` of each pair; NaN where it was not measured."""
        return {
            f"{quantity}_{name}": row
            for quantity, values in self._quantities().items()
            for name, row in zip(self.classes, np.where(self.pair_measured, values, np.nan))
        }

    def tested_columns(self, test: Any) -> dict[str, Array]:
        """`p_fdr` and `p_fwer` of each pair, from `permutation_test`; 1 for a pair that it omits."""
        a, b = (self.features.get_indexer(test.table[side]) for side in ("feature1", "feature2"))
        keys = pair_keys(a, b, len(self.features))
        listed = test.table[["p_fdr", "p_fwer"]].set_axis(keys)[keys >= 0]
        return {
            name: column.to_numpy() for name, column in listed.reindex(self.pair_keys, fill_value=1.0).items()
        }

    def partial_correlations(self) -> list[pd.DataFrame]:
        """Each class's partial correlations, over the same features as `theta`."""
        return self._frames(self.edge_correlations, np.ones_like(self.diagonal), self._shown())

    def pair_table(
        self, chosen: Array | slice = slice(None), columns: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        """`feature1` and `feature2` of the chosen pairs, followed by other columns."""
        first, second = self.pairs[:, chosen]
        return pd.DataFrame(
            {"feature1": self.features[first], "feature2": self.features[second], **(columns or {})}
        )

    def edges(self) -> pd.DataFrame:
        """One row per edge and class: `feature1, feature2, class, theta, partial_correlation`."""
        k, at = np.nonzero(self.values)
        columns = {name: values[k, at] for name, values in self._quantities().items()}
        return self.pair_table(at, {"class": pd.Index(self.classes)[k], **columns})

    @cached_property
    def sign_altered(self) -> Array:
        """For each pair, whether it is positive in one class and negative in another."""
        return (self.values.max(0) > 0) & (self.values.min(0) < 0)

    @cached_property
    def altered(self) -> Array:
        """For each pair, whether it is absent from some class that measured it, or changes sign."""
        return self.sign_altered | ((self.values == 0) & self.pair_measured).any(0)

    def altered_edges(self, test: Any = None) -> pd.DataFrame:
        """The edges that are estimated in some classes only, or change sign, largest change first.

        These are not findings: two halves of one class have them too. `change` is "presence" or "sign",
        and `difference` is the range of the partial correlations, which follow in one column per class.
        The last column, `evidence`, says "untested". Given the `test` from `permutation_test`, `p_fdr` and
        `p_fwer` take its place.
        """
        shown = np.where(self.pair_measured, self.edge_correlations, np.nan)
        spread = np.fmax.reduce(shown) - np.fmin.reduce(shown)
        columns = {"change": np.where(self.sign_altered, "sign", "presence"), "difference": spread}
        columns |= {f"partial_correlation_{name}": row for name, row in zip(self.classes, shown)}
        columns |= (
            {"evidence": np.full(len(spread), "untested")} if test is None else self.tested_columns(test)
        )
        at = np.flatnonzero(self.altered)
        at = at[np.argsort(-spread[at], kind="stable")]
        return self.pair_table(at, {name: column[at] for name, column in columns.items()})

    def degrees(self) -> pd.DataFrame:
        """Each feature's number of edges, one column per class; NaN where it was not measured."""
        counts = [
            np.bincount(self.pairs[:, row != 0].ravel(), minlength=len(self.features)) for row in self.values
        ]
        table = pd.DataFrame(np.transpose(counts), self.features, list(self.classes))
        return table if self.measured is None else table.where(self.measured.T)

    def components(self) -> list[list[Array]]:
        """For each class, the feature positions in each connected component of two or more."""
        labels = (component_labels(len(self.features), *self.pairs[:, row != 0]) for row in self.values)
        return [[members for members in groups(one) if len(members) > 1] for one in labels]

    def summary(self) -> pd.DataFrame:
        """One row per class: edges, density, largest degree, subnetworks, and off-diagonal L1 norm."""
        p = len(self.features) if self.measured is None else self.measured.sum(1)
        edges = np.count_nonzero(self.values, axis=1)
        columns = {
            "edges": edges,
            "density": edges / np.maximum(p * (p - 1) // 2, 1),
            "max_degree": self.degrees().fillna(0).to_numpy(int).max(0, initial=0),
            "subnetworks": [len(found) for found in self.components()],
            "l1_norm": 2 * np.abs(self.values).sum(1),
        }
        return pd.DataFrame(columns, pd.Index(self.classes, name="class"))

    def centrality(self) -> pd.DataFrame:
        """One row per class and feature: `degree, strength, expected_influence, closeness, betweenness` and
        `predictability`. They come from the partial correlations, as in R's qgraph.
        """
        return centrality(self)

    def modules(self, of: str | None = None, *, resolution: float = 1, seed: int = 0) -> pd.Series:
        """Each feature's module, by the Louvain method, in the class named `of` or in all together."""
        return modules(self, of, resolution=resolution, seed=seed)

    def position(self, feature: Any) -> int:
        """Where a feature stands, given its name or its position from 0."""
        if isinstance(feature, str) and feature in self.features:
            return int(self.features.get_loc(feature))
        if isinstance(feature, int | np.integer) and 0 <= feature < len(self.features):
            return int(feature)
        raise InputError(
            f"there is no feature {feature!r}: give a position from 0 to {len(self.features) - 1}, "
            f"or a name such as {listing(self.features[:3])}"
        )

    def aligned(self, features: pd.Index, what: str) -> Network:
        """The same network over the given features, matched by name; any that it lacks have diagonal 0."""
        if self.features.equals(features):
            return self
        moved = features.get_indexer(self.features)
        if (moved < 0).any():
            raise InputError(f"{what} has features that the others lack: {listing(self.features[moved < 0])}")
        diagonal = np.zeros((len(self.classes), len(features)))
        diagonal[:, moved] = self.diagonal
        measured = None
        if self.measured is not None:
            measured = np.ones(diagonal.shape, bool)
            measured[:, moved] = self.measured
        pairs, values = sorted_pairs(moved[self.pairs], self.values)
        return Network(self.classes, features, diagonal, pairs, values, measured=measured)

    @property
    def table(self) -> pd.DataFrame:
        """The same as `edges()`."""
        return self.edges()

    def _lines(self) -> list[str]:
        table = self.summary()
        return [
            f"Number of connected nodes: {self.connected.sum()}",
            f"Number of subnetworks in each class: {' '.join(map(str, table.subnetworks))}",
            f"Number of edges in each class: {' '.join(map(str, table.edges))}",
            f"Number of edges shared by all classes: {self.values.all(0).sum()}",
            "L1 norm of off-diagonal elements of classes' Thetas: "
            + " ".join(f"{x:.4g}" for x in table.l1_norm),
        ]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        lines = self._lines()
        notes = "<br>".join([lines[0], lines[3], *lines[5:]])
        return f"{self.summary().to_html(float_format='{:.4g}'.format)}<p>{notes}</p>"


def _dense(pairs: Array, values: Array, diagonal: Array, shown: Array) -> Array:
    a, b = np.searchsorted(shown, pairs)
    matrices = np.zeros((len(values), len(shown), len(shown)))
    matrices[:, a, b] = matrices[:, b, a] = values
    np.einsum("kii->ki", matrices)[:] = diagonal[:, shown]
    return matrices


def sorted_pairs(pairs: Array, values: Array) -> tuple[Array, Array]:
    """Pairs and their values in the order that a `Network` keeps."""
    low, high = np.minimum(*pairs).astype(np.int64), np.maximum(*pairs)
    order = np.argsort(low << 32 | high, kind="stable")
    return np.array([low[order], high[order]]), values[:, order]
