"""Measures of one estimate against the truth, and of several estimates against each other."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._base.arrays import Array
from .._base.errors import InputError
from .._base.graphs import component_labels, groups
from ..results.conversion import as_network, on_pairs, united_pairs
from ..results.network import Network
from ..results.simulations import WeakenedTruth


def _on_common_pairs(networks: list[Network]) -> tuple[Array, list[Array]]:
    """The pairs that any of the networks has, and each network's (K, E) values at them."""
    pairs, places = united_pairs(networks)
    return pairs, [on_pairs(network, pairs, own).values for network, own in zip(networks, places)]


def recovery(estimate: Any, truth: Any, *, threshold: float = 0.01) -> pd.Series:
    """How well an estimate recovers known precision matrices (Ben Addi 2022, section 5.1).

    Parameters
    ----------
    estimate, truth : Network or list of matrices
    threshold : float
        An edge is differential between two classes when its values differ by more than this. It applies
        to the truth too, whose entries all shift a little when each class is scaled to unit variance.

    Returns
    -------
    Series
        `tp, fp, tn, fn, sensitivity, specificity, fpr, fdr`, summed over classes; `mean_fpr` and
        `mean_fnr`, averaged over classes; the same for differential edges with prefix `de_`, over pairs
        of classes; with prefix `altered_`, the same where only a change of presence or sign counts as a
        true difference; `dkl`; and `sse` and `l1_norm` over one triangle. A rate with no cases is NaN.

    A pair that a class did not measure is neither found nor missed there, and a difference counts only
    between classes that both measured the pair. `dkl` then compares the measured features' distributions.
    """
    estimate = as_network(estimate, "estimate")
    truth = as_network(truth, "truth", estimate.features)
    if len(truth.classes) != len(estimate.classes) or len(truth.features) < len(estimate.features):
        raise InputError("estimate and truth must have the same classes and features")
    if len(truth.features) > len(estimate.features):
        raise InputError("the estimate lacks features that the truth has: pass the fit itself, not its theta")
    estimate = estimate.aligned(truth.features, "estimate")
    measured = np.ones(truth.diagonal.shape, bool)
    for network in (estimate, truth):
        measured &= True if network.measured is None else network.measured
    graph = truth.graph if isinstance(truth, WeakenedTruth) else truth
    pairs, (found, true, edges) = _on_common_pairs([estimate, truth, graph])
    first, second = np.array(list(combinations(range(len(true)), 2)), int).reshape(-1, 2).T
    found_apart, truly_apart = (np.abs(x[first] - x[second]) > threshold for x in (found, edges))
    in_both = measured[first] & measured[second]
    kinds = {
        "": (found != 0, edges != 0, measured),
        "de_": (found_apart, truly_apart, in_both),
        "altered_": (found_apart, np.sign(edges[first]) != np.sign(edges[second]), in_both),
    }
    measures = {
        prefix + name: value
        for prefix, sides in kinds.items()
        for name, value in _detection(*sides, pairs).items()
    }
    measures["dkl"] = _divergence(estimate, truth, component_labels(len(truth.features), *pairs), measured)
    counted = measured[:, pairs].all(1)
    errors = {"sse": ((found - true)[counted] ** 2).sum(), "l1_norm": np.abs(found[counted]).sum()}
    return pd.Series(measures | errors, dtype=float)


def _detection(found: Array, true: Array, measured: Array, pairs: Array) -> dict[str, float]:
    counted, sizes = measured[:, pairs].all(1), measured.sum(1)
    tp, fp, fn = ((a & b & counted).sum(1) for a, b in [(found, true), (found, ~true), (~found, true)])
    tn = sizes * (sizes - 1) // 2 - tp - fp - fn

    def rate(part: Any, rest: Any) -> Any:
        with np.errstate(invalid="ignore"):
            return part / (part + rest)

    return {
        **{name: count.sum() for name, count in [("tp", tp), ("fp", fp), ("tn", tn), ("fn", fn)]},
        "sensitivity": rate(tp.sum(), fn.sum()),
        "specificity": rate(tn.sum(), fp.sum()),
        "fpr": rate(fp.sum(), tn.sum()),
        "fdr": rate(fp.sum(), tp.sum()),
        "mean_fpr": rate(fp, tn).mean() if len(tp) else np.nan,
        "mean_fnr": rate(fn, tp).mean() if len(tp) else np.nan,
    }


def _divergence(estimate: Network, truth: Network, labels: Array, measured: Array) -> float:
    """Σ_k [tr(Θ_k Σ_k) - log det(Θ_k Σ_k) - p], block by block; NaN unless both are positive definite."""
    alone = np.bincount(labels)[labels] == 1
    if not ((estimate.diagonal > 0) & (truth.diagonal > 0))[measured].all():
        return np.nan
    ratios = estimate.diagonal[alone & measured] / truth.diagonal[alone & measured]
    total = (ratios - np.log(ratios) - 1).sum()
    blocks = [members for members in groups(labels) if len(members) > 1]
    for members, found, true in zip(blocks, estimate.dense_blocks(blocks), truth.dense_blocks(blocks)):
        try:
            for one, other, has in zip(found, true, measured[:, members]):
                if not has.any():
                    continue
                if not has.all():
                    one, other = one[has][:, has], np.linalg.pinv(np.linalg.pinv(other)[has][:, has])
                roots = (scipy.linalg.cholesky(m, lower=True, check_finite=False) for m in (other, one))
                root = scipy.linalg.solve_triangular(*roots, lower=True, check_finite=False)
                total += (root**2).sum() - 2 * np.log(root.diagonal()).sum() - len(root)
        except np.linalg.LinAlgError:
            return np.nan
    return float(total)


def _aligned(fits: Mapping[str, Any]) -> dict[str, Network]:
    if not isinstance(fits, Mapping) or not fits:
        raise InputError("fits must be a dict that names each fit, such as {'group': fit1, 'fused': fit2}")
    networks = {str(name): as_network(one, repr(name)) for name, one in fits.items()}
    features = pd.Index(np.concatenate([network.features for network in networks.values()])).unique()
    return {name: network.aligned(features, repr(name)) for name, network in networks.items()}


def compare(fits: Mapping[str, Any]) -> pd.DataFrame:
    """Edges, density and degrees by fit and class, beside each fit's totals of altered edges.

    Parameters
    ----------
    fits : dict of Network or list of matrices
    """
    tables = {
        name: network.summary().assign(
            all_edges=np.count_nonzero(network.values),
            altered=network.altered.sum(),
            sign_altered=network.sign_altered.sum(),
        )
        for name, network in _aligned(fits).items()
    }
    return pd.concat(tables, names=["fit"])


def altered_overlap(fits: Mapping[str, Any]) -> pd.DataFrame:
    """The regions of a Venn diagram of altered edges: a True or False column per fit, and `edges`."""
    networks = _aligned(fits)
    if "edges" in networks:
        raise InputError("a fit cannot be named 'edges' here, as that column holds the counts")
    pairs, values = _on_common_pairs(list(networks.values()))
    altered = [
        Network(n.classes, n.features, n.diagonal, pairs, v, measured=n.measured)
        for n, v in zip(networks.values(), values)
    ]
    table = pd.DataFrame({name: one.altered & one.values.any(0) for name, one in zip(networks, altered)})
    return table[table.any(axis=1)].value_counts().rename("edges").reset_index()
