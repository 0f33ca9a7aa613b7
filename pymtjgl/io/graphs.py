"""Networks for graph programs."""

import bz2
import gzip
import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._base.atomic import replacing
from ..results.conversion import as_network
from ..results.network import Network
from .exports import xml_text

GRAPHML_TYPES = {"f": "double", "i": "int"}
WHITE_SPACE = {code: f"&#{code};" for code in b"\t\n\r"}
"""An XML parser would turn these into spaces, or into each other."""


def to_networkx(fit: Any) -> Any:
    """All classes as one graph, with a node for every feature and an edge for each class that has it.

    Returns
    -------
    networkx.MultiGraph
        Edges carry `class`, `theta`, `partial_correlation`, its `sign` (1 or -1), its size as `weight`,
        and whether the estimate is `altered` between classes, which is not a test.
    """
    import networkx

    network = as_network(fit)
    graph = networkx.MultiGraph()
    graph.add_nodes_from((name, {"name": name}) for name in network.features)
    k, at = network.values.nonzero()
    weights = network.edge_weights[k, at]
    edges = network.edges().assign(
        sign=2 * (weights > 0) - 1, weight=abs(weights), altered=network.altered[at]
    )
    # Keys become GraphML's edge ids, which must differ across the whole graph.
    for key, edge in enumerate(edges.to_dict("records")):
        graph.add_edges_from([(edge.pop("feature1"), edge.pop("feature2"), key, edge)])
    return graph


def write_graphml(fit: Any, path: str | Path, *, test: Any = None) -> None:
    """Write GraphML for Cytoscape, Gephi or igraph, with one edge for each pair that some class has.

    The classes are columns of the edge table, because Gephi merges parallel edges. An edge carries
    `classes`, the names of those that have it; `theta_<class>` and `partial_correlation_<class>`; and the
    `weight` and `sign` of its strongest partial correlation.

    Parameters
    ----------
    fit : Fit, Tuning, Network or list of matrices
    path : str or Path
    test : PermutationTest, optional
        Adds each pair's `p_fdr` and `p_fwer`.
    """
    network = as_network(fit)
    # The file is streamed, as a graph library would take a kilobyte or more for each edge.
    with replacing(path) as draft, _opener(draft)(draft, "wt", encoding="utf-8") as file:
        file.writelines(_graphml(network, _edge_attributes(network, test)))


def _opener(path: Path) -> Any:
    return {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix.lower(), open)


def _edge_attributes(network: Network, test: Any) -> dict[str, Any]:
    weights, names = network.edge_weights, np.array(network.classes, object)
    strongest = np.take_along_axis(weights, abs(weights).argmax(0)[None], 0)[0]
    patterns, which = np.unique(network.values.T != 0, axis=0, return_inverse=True)
    return {
        "classes": np.array([", ".join(names[has]) for has in patterns], object)[which.ravel()],
        "weight": abs(strongest),
        "sign": np.where(strongest > 0, 1, -1),
        **network.class_columns(),
        **({} if test is None else network.tested_columns(test)),
    }


def _graphml(network: Network, attributes: dict[str, Any]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield '<key id="name" for="node" attr.name="name" attr.type="string"/>\n'
    keys = [name if name == "weight" else f"d{at}" for at, name in enumerate(attributes)]
    for key, (name, values) in zip(keys, attributes.items()):
        kind = GRAPHML_TYPES.get(values.dtype.kind, "string")
        yield f'<key id="{key}" for="edge" attr.name="{_escaped(name)}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    nodes = [_escaped(name) for name in network.features]
    for node in nodes:
        yield f'<node id="{node}"><data key="name">{node}</data></node>\n'
    for at, (a, b, *row) in enumerate(zip(*network.pairs, *attributes.values())):
        # A NaN, which stands for "not measured", is left out.
        data = "".join(f'<data key="{key}">{_escaped(x)}</data>' for key, x in zip(keys, row) if x == x)
        yield f'<edge id="e{at}" source="{nodes[a]}" target="{nodes[b]}">{data}</edge>\n'
    yield "</graph>\n</graphml>\n"


def _escaped(value: Any) -> str:
    return html.escape(xml_text(value)).translate(WHITE_SPACE) if isinstance(value, str) else str(value)
