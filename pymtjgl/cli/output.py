"""The files that describe one analysis."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..io.exports import write_table
from ..io.graphs import write_graphml
from ..io.storage import save
from ..report.page import write_report
from ..results.models import HubFit, LatentFit
from ..results.network import Network
from .folder import Writer, write_set

RESULTS = (
    *("edges.csv", "altered_edges.csv", "fit.npz", "tuning.csv"),
    *("differences.csv", "rewired_features.csv", "test.npz"),
    *("hubs.csv", "loadings.csv", "scores.csv"),
    *("network.graphml", "report.html"),
)


def write_results(out: Path, fit: Network, tuning: Any = None, test: Any = None, **reported: Any) -> None:
    """Write the tables, the stored results, the graph and the report. `reported` goes to `write_report`."""
    tables = {"edges.csv": fit.edges(), "altered_edges.csv": fit.altered_edges(test), **_model_tables(fit)}
    stored = {"fit.npz": fit}
    if tuning is not None:
        tables["tuning.csv"] = tuning.table
    if test is not None:
        tables |= {"differences.csv": test.table, "rewired_features.csv": test.features}
        stored["test.npz"] = test
    writers: dict[str, Writer] = {name: partial(write_table, table) for name, table in tables.items()}
    writers |= {name: partial(save, result) for name, result in stored.items()}
    writers["network.graphml"] = partial(write_graphml, fit, test=test)
    writers["report.html"] = partial(write_report, fit, tuning=tuning, test=test, **reported)
    write_set(out, RESULTS, writers)


def _model_tables(fit: Network) -> dict[str, pd.DataFrame]:
    def stacked(tables: list[pd.DataFrame], rows: str) -> pd.DataFrame:
        return pd.concat(tables, keys=fit.classes, names=["class", rows]).reset_index()

    if isinstance(fit, HubFit):
        hubs = [(name, hub) for name, own in zip(fit.classes, fit.hubs) for hub in own]
        return {"hubs.csv": pd.DataFrame(hubs, columns=["class", "feature"])}
    if isinstance(fit, LatentFit):
        return {
            "loadings.csv": stacked(fit.loadings, "feature"),
            "scores.csv": stacked(fit.scores or [], "sample"),
        }
    return {}
