"""Networks for other programs."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from .._base.atomic import replacing
from .._base.optional import optional
from ..results.network import as_network

FORMULA = re.compile(r"(?![+-][\d.]+\Z)[=+\-@\t\r]")
"""The start of a cell that a spreadsheet would evaluate."""


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write CSV, or TSV if the name says so, with an apostrophe before text that looks like a formula."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    safe = table.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(as_text))
    with replacing(path) as draft:
        safe.to_csv(draft, sep="\t" if ".tsv" in draft.suffixes else ",", index=False)


def write_edges(fit: Any, path: str | Path, *, altered: bool = False) -> None:
    """Write the edge table: `feature1, feature2, class, theta, partial_correlation`.

    Parameters
    ----------
    fit : Fit, Network or list of matrices
    path : str or Path
        CSV, or tab-separated if it ends in `.tsv`. A name that a spreadsheet would run as a formula,
        such as `=1+1`, is written after an apostrophe.
    altered : bool
        Write `fit.altered_edges()` instead.
    """
    network = as_network(fit)
    write_table(network.altered_edges() if altered else network.edges(), path)


def to_networkx(fit: Any) -> Any:
    """All classes as one graph, with a node for every feature and an edge for each class that has it.

    Returns
    -------
    networkx.MultiGraph
        Edges carry `class`, `theta`, `partial_correlation`, its `sign` (1 or -1), its size as `weight`,
        and whether the pair is `altered` between classes.
    """
    network = as_network(fit)
    graph = optional("networkx", "files").MultiGraph()
    graph.add_nodes_from((name, {"name": name}) for name in network.features)
    edges = network.edges()
    correlation = edges.partial_correlation
    edges = edges.assign(
        sign=2 * (correlation > 0) - 1,
        weight=correlation.abs(),
        altered=network.altered[network.values.nonzero()[1]],
    )
    # Keys become GraphML's edge ids, which must differ across the whole graph.
    for key, edge in enumerate(edges.to_dict("records")):
        graph.add_edges_from([(edge.pop("feature1"), edge.pop("feature2"), key, edge)])
    return graph


def write_graphml(fit: Any, path: str | Path) -> None:
    """Write the graph of `to_networkx` as GraphML, for Cytoscape, igraph or Gephi."""
    graph = to_networkx(fit)
    with replacing(path) as draft:
        optional("networkx", "files").write_graphml(graph, draft, named_key_ids=True)
