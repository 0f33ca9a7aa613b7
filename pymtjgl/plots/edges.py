"""The pairs that a picture of a network can show, and the kinds that its colours tell apart.

The figures and the report share this, so that their colours and counts agree.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError, listing
from ..results.conversion import as_network
from ..results.differential import Difference
from ..results.network import Network
from ..results.permutation_test import PermutationTest
from ..results.tuning import Tuning
from .style import GREY, INK, NEGATIVE, PINK, POSITIVE, SAND, colour

FDR = 0.1
"""The false discovery rate at which a pair is shown as different, unless the caller gives another."""

SMALL = 60
"""A network of at most this many features shows and names them all, even those with no edge."""

OPPOSITE = 0.5
"""A difference is one of sign if the weaker side is at least this share of the stronger. Otherwise it may
be the noise around an absent edge."""


class Kind(NamedTuple):
    """Edges that are drawn alike."""

    label: str
    colour: str
    members: Array
    faint: bool = True
    """Whether its weak edges fade. Tested differences never do."""


class Colouring(NamedTuple):
    """Each pair's signed size, its kind if it is drawn, and what the legend must say of them."""

    sizes: Array
    kinds: list[Kind]
    title: str = ""


@dataclass(frozen=True)
class Edges:
    """A network's edges, joined by the pairs that a test found to differ.

    Attributes
    ----------
    network : Network
    pairs : (2, E) array
    weights : (K, E) array
        Each class's partial correlation in the network, or NaN if it did not measure the pair.
    tested : (K, E) array
        The test's own partial correlations where a pair differs, and elsewhere zero.
    fdr : float or None
        The test's false discovery rate; None if there is no test.
    """

    network: Network
    pairs: Array
    weights: Array
    tested: Array
    fdr: float | None = None

    @cached_property
    def differs(self) -> Array:
        """For each pair, whether the test found a difference."""
        return np.count_nonzero(self.tested, axis=0) > 0

    @cached_property
    def strongest(self) -> Array:
        """Each pair's signed size in the class where it is largest; the test's, if the pair differs."""
        values = np.where(self.differs, self.tested, np.nan_to_num(self.weights))
        return values[np.abs(values).argmax(0), np.arange(values.shape[1])]

    def ranked(self, first: Any = ()) -> Array:
        """The pairs in the order in which to keep them: at the features `first`, different, and strong."""
        return np.lexsort([-np.abs(self.strongest), ~self.differs, ~np.isin(self.pairs, first).any(0)])

    def only(self, chosen: Array) -> Edges:
        """Some of the pairs."""
        parts = {name: getattr(self, name)[:, chosen] for name in ("pairs", "weights", "tested")}
        return replace(self, **parts)

    def by_sign(self, k: int | None = None) -> Colouring:
        """The positive and negative edges of one class, or of whichever class has each pair strongest."""
        sizes = self.strongest if k is None else np.nan_to_num(self.weights[k])
        kinds = [Kind("positive", POSITIVE, sizes > 0), Kind("negative", NEGATIVE, sizes < 0)]
        title = "Estimated differences, untested" * isinstance(self.network, Difference)
        return Colouring(sizes, kinds, title)

    def by_class(self) -> Colouring:
        """The tested differences; or without a test, the classes in which each edge was estimated."""
        if self.fdr is not None:
            return self._by_test()
        if len(self.weights) == 1:
            return self.by_sign()
        positive, negative, absent = self.weights > 0, self.weights < 0, (self.weights == 0).any(0)
        flips: Any = positive.any(0) & negative.any(0)
        count = (positive | negative).sum(0)
        whole, unmeasured = ~absent & ~flips, np.isnan(self.weights).any(0)
        kinds = [
            Kind("all classes", GREY, whole & ~unmeasured),
            Kind("all classes that measured it", SAND, whole & unmeasured),
            Kind("some classes", INK, absent & ~flips & (count > 1)),
            *(
                Kind(f"only {name}", colour(k), absent & (count == 1) & (positive | negative)[k])
                for k, name in enumerate(self.network.classes)
            ),
            Kind("sign differs", PINK, flips),
        ]
        return Colouring(
            self.strongest, kinds, "Estimated edges; differences untested" * bool((~whole).any())
        )

    def _by_test(self) -> Colouring:
        sizes, leader = self.strongest, np.abs(self.tested).argmax(0)
        flips = self.differs & ((self.tested * np.sign(sizes)).min(0) <= -OPPOSITE * np.abs(sizes))
        word = "stronger" if len(self.tested) == 2 else "strongest"
        unmeasured = np.isnan(self.weights).any(0)
        kinds = [
            Kind("no difference found", GREY, ~self.differs & ~unmeasured),
            Kind("not measured in every class", SAND, ~self.differs & unmeasured),
            *(
                Kind(f"{word} in {name}", colour(k), self.differs & ~flips & (leader == k), faint=False)
                for k, name in enumerate(self.network.classes)
            ),
            Kind("opposite signs", PINK, flips, faint=False),
        ]
        return Colouring(sizes, kinds, f"Tested at a false discovery rate of {self.fdr:g}")


def network_of(result: Any) -> Network:
    """The network in a result, also where that is the choice of a tuning."""
    return as_network(result.best if isinstance(result, Tuning) else result, "fit")


def edges_of(result: Any, test: Any = None, fdr: float = FDR) -> Edges:
    """The edges of a fit, with the differences of a test. A test in place of the fit gives these alone."""
    if isinstance(result, PermutationTest):
        features, K = pd.Index(result.features["feature"]), len(result.classes)
        empty = np.ones((K, len(features))), np.zeros((2, 0), int), np.zeros((K, 0))
        result, test = Network(result.classes, features, *empty), result
    network = network_of(result)
    keys, p = network.pair_keys, len(network.features)
    found, values = (keys[:0], network.values[:, :0]) if test is None else _differences(network, test, fdr)
    both = np.union1d(keys, found)
    pairs, (weights, tested) = np.array(np.divmod(both, p)), np.zeros((2, len(network.classes), len(both)))
    weights[:, np.searchsorted(both, keys)] = network.edge_weights
    tested[:, np.searchsorted(both, found)] = values
    if network.measured is not None:
        weights[~network.measured[:, pairs].all(1)] = np.nan
    return Edges(network, pairs, weights, tested, None if test is None else fdr)


def _differences(network: Network, test: Any, fdr: float) -> tuple[Array, Array]:
    """The keys of the pairs that differ, and the test's (K, m) partial correlations there."""
    if not isinstance(test, PermutationTest):
        raise InputError(f"test must be the result of permutation_test, not a {type(test).__name__}")
    remedy = "give a fit and a test of the same data"
    if set(test.classes) != set(network.classes):
        raise InputError(
            f"the test has the classes {listing(test.classes)}, and the fit {listing(network.classes)}: "
            + remedy
        )
    if len(unlike := network.features.symmetric_difference(test.features["feature"])):
        raise InputError(f"only one of the fit and the test has the features {listing(unlike)}: {remedy}")
    table = test.significant(fdr)
    a, b = np.sort([network.features.get_indexer(table[side]) for side in ("feature1", "feature2")], axis=0)
    values = table[[f"partial_correlation_{name}" for name in network.classes]].to_numpy(float).T
    return a.astype(np.int64) * len(network.features) + b, values
