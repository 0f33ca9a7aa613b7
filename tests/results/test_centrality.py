"""Centralities and modules."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from pymtjgl.results import centrality as module
from pymtjgl.results.centrality import centrality, modules
from pymtjgl.results.conversion import as_network


def network_of(graph, weights=0.1):
    upper = np.triu(nx.to_numpy_array(graph, weight=None) * weights, 1)
    return as_network([np.eye(len(upper)) - upper - upper.T])


def test_a_chain_by_hand():
    table = centrality(as_network({"a": [[1, -0.5, 0], [-0.5, 1, 0.25], [0, 0.25, 1]]})).loc["a"]
    assert table.loc["V2"].tolist() == pytest.approx([2, 0.75, 0.25, 1 / 6, 1, 0.5**2 + 0.25**2])
    assert table["closeness"].tolist() == pytest.approx([1 / 8, 1 / 6, 1 / 10])


def test_the_measures_are_those_of_qgraph():
    """The values come from `centrality(w, R2 = TRUE)` and `centrality_auto(w)` in qgraph 1.9.8."""
    lower = np.zeros((5, 5))
    lower[np.tril_indices(5, -1)] = [0.3, -0.1, 0.25, 0, 0.2, -0.35, 0.05, 0, 0, 0.4]
    expected = {
        "strength": [0.45, 0.75, 0.7, 0.95, 0.45],
        "expected_influence": [0.25, 0.75, -0.2, 0.25, 0.45],
        "closeness": [0.03351955307, 0.05042016807, 0.05115712546, 0.05350318471, 0.03818181818],
        "betweenness": [0, 3, 0, 3, 0],
        "predictability": [0.10416666667, 0.16194930945, 0.17836297943, 0.30453960669, 0.19252961863],
    }
    table = centrality(as_network([np.eye(5) - lower - lower.T]))
    assert table[list(expected)].T.to_numpy() == pytest.approx(np.array(list(expected.values())), abs=1e-10)


@pytest.mark.parametrize("tied", [False, True])
def test_paths_agree_with_networkx_in_a_graph_of_several_parts(tied, monkeypatch):
    monkeypatch.setattr(module, "PATH_ENTRIES", 500)
    parts = [nx.grid_2d_graph(4, 5), nx.gnp_random_graph(15, 0.3, seed=1), nx.empty_graph(2)]
    network = network_of(
        nx.disjoint_union_all(parts), 0.125 if tied else np.random.default_rng(0).uniform(-0.1, 0.1, (37, 37))
    )
    graph = nx.empty_graph(37)
    graph.add_weighted_edges_from(zip(*network.pairs, 1 / np.abs(network.values[0])))
    table = centrality(network)
    between = nx.betweenness_centrality(graph, normalized=False, weight="weight")
    assert table["betweenness"].tolist() == pytest.approx(list(between.values()))
    assert (36 * table["closeness"]).tolist() == pytest.approx(
        list(nx.closeness_centrality(graph, distance="weight").values())
    )


def test_a_feature_that_a_class_lacks_has_no_row_and_changes_no_other():
    whole = network_of(nx.path_graph(3))
    padded = network_of(nx.disjoint_union(nx.path_graph(3), nx.empty_graph(1)))
    assert centrality(replace(padded, measured=np.array([[True] * 3 + [False]]))).equals(centrality(whole))


def test_modules_part_cliques_that_one_edge_joins():
    graph = nx.disjoint_union_all([nx.complete_graph(4), nx.complete_graph(5), nx.empty_graph(1)])
    graph.add_edge(0, 4)
    assert modules(network_of(graph)).tolist() == [2] * 4 + [1] * 5 + [0]
    assert modules(network_of(nx.empty_graph(3)), "class1").tolist() == [0, 0, 0]
