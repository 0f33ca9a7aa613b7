"""The report's tables. Each holds a bounded number of rows, and says so if it leaves any out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.version import __version__
from ..inputs.annotated import Annotated
from ..inputs.prepared import Prepared
from ..results.differential import Difference
from ..results.fit import Fit
from ..results.models import ModelFit
from ..results.network import Network
from .analysis import Analysis

MOST_CELLS = 100_000
"""A table is cut to this many, which a browser sorts and filters without a pause."""

MOST_PATHS = 5e6
"""Closeness and betweenness take time in proportion to features times edges. Above this they are omitted."""


class Table(NamedTuple):
    """A table, with the sentences that explain it."""

    name: str
    heading: str
    text: str
    rows: pd.DataFrame


def tables(analysis: Analysis) -> Iterator[Table]:
    """The tested differences, the rewired features, the edges and the centralities."""
    network, test, rate = analysis.network, analysis.test, f"{analysis.fdr:g}"
    if test is not None:
        text = (
            f"Pairs with the strongest evidence come first. A pair differs if its p (FDR) is at most {rate}. "
            "The partial correlations are the test's own, and not the estimates under Edges. "
            "A pair that is not listed showed no sign of an edge, or could not be tested."
        )
        rows = _tested(test.table, analysis.fdr, "differs")
        yield _bounded("differences", "Differences", text, rows, "test.table")
        text = (
            f"A feature is rewired if its pairs, taken together, differ at a false discovery rate of {rate}."
        )
        rows = _tested(test.features, analysis.fdr, "rewired")
        yield _bounded("rewired", "Rewired features", text, rows, "test.features")
        if len(test.pairwise):
            text = "The test of one network for each two classes."
            yield _bounded("classes", "Classes compared", text, _headed(test.pairwise), "test.pairwise")
    if network.pairs.size:
        yield _edges(analysis)
        if not isinstance(network, Difference):
            yield _centrality(network)


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    names = {"p_value": "p", "p_fdr": "p (FDR)", "p_fwer": "p (family-wise)"}
    names |= {f"{what}{side}": f"{what} {side}" for what in ("feature", "class") for side in (1, 2)}
    table = table.drop(columns="statistic", errors="ignore")
    return table.rename(columns=lambda name: names.get(name, name.replace("partial_correlation_", "in ", 1)))


def _verdicts(found: Any, untested: Any) -> Any:
    return np.where(found, "yes", np.where(untested, "not tested", "not found"))


def _tested(table: pd.DataFrame, fdr: float, verdict: str) -> pd.DataFrame:
    rows, p = _headed(table), table["p_fdr"]
    words = _verdicts(p <= fdr, p.isna())
    rows.insert(sum(name.startswith("feature") for name in table), verdict, words)
    return rows


def _bounded(name: str, heading: str, text: str, rows: pd.DataFrame, whole: str) -> Table:
    if len(rows) > (most := MOST_CELLS // rows.shape[1]):
        text += f" Only the first {most:,} of {len(rows):,} rows are here; {whole} has them all."
    return Table(name, heading, text, rows.head(most))


def _edges(analysis: Analysis) -> Table:
    network = analysis.network
    weights = np.where(network.pair_measured, network.edge_weights, np.nan)
    order = np.argsort(-np.abs(network.edge_weights).max(0), kind="stable")
    columns = {f"in {name}": row[order] for name, row in zip(network.classes, weights)}
    text = "Each class's estimated partial correlation, strongest first. A zero means that it has no edge."
    if isinstance(network, Difference):
        text = "The estimated differences between the precision matrices, largest first."
    if analysis.test is not None:
        differs = network.tested_columns(analysis.test)["p_fdr"][order] <= analysis.fdr
        columns["differs"] = _verdicts(differs, np.isnan(weights[:, order].sum(0)))
    elif len(network.classes) > 1 or isinstance(network, Difference):
        text += " Differences between the classes are untested."
    return _bounded("edges", "Edges", text, _headed(network.pair_table(order, columns)), "fit.edges()")


def _centrality(network: Network) -> Table:
    text = (
        "The features with an edge, by strength: the sum of their absolute partial correlations. These are "
        "estimates, with no test of a difference; bootstrap gives their intervals."
    )
    degrees = network.degrees().to_numpy().T
    work = (
        len(part) * own[part].sum() / 2 for own, parts in zip(degrees, network.components()) for part in parts
    )
    if sum(work) <= MOST_PATHS:
        table = network.centrality()
    else:
        text += (
            " The network is large, so only fit.centrality() has closeness, betweenness and predictability."
        )
        table = _local_centrality(network)
    table = table[table["degree"] > 0].sort_values("strength", ascending=False, kind="stable").swaplevel()
    rows = table.reset_index().rename(columns={"expected_influence": "expected influence"})
    return _bounded("centrality", "Centrality", text, rows, "fit.centrality()")


def _local_centrality(network: Network) -> pd.DataFrame:
    edges = network.edges().melt(
        ["class", "partial_correlation"], ["feature1", "feature2"], value_name="feature"
    )
    ends = edges.assign(size=edges["partial_correlation"].abs()).groupby(["class", "feature"], sort=False)
    return ends.agg(
        degree=("size", "size"), strength=("size", "sum"), expected_influence=("partial_correlation", "sum")
    )


def settings(analysis: Analysis) -> dict[str, str]:
    """Each setting of the estimate, as text."""
    result, network = analysis.result, analysis.network
    rows: dict[str, Any] = {"classes": network.classes, "features": len(network.features)}
    if isinstance(result, Fit):
        rows |= {"samples": result.sizes, **vars(result.settings), "penalty": result.settings.penalty.name}
        rows |= {"objective": result.objective, "AIC": result.aic, "BIC": result.bic}
        if (blocks := rows.pop("blocks")) is not None:
            rows["blocks"] = len(np.unique(blocks))
        rows |= {
            name: "differs between pairs" for name in ("lambda1", "lambda2") if not np.isscalar(rows[name])
        }
    elif isinstance(result, ModelFit):
        rows |= {"samples": result.sizes, **result.lambdas}
        rows |= {name: result[name] for name in ("standardize", "adaptive", "objective")}
    if isinstance(result, Fit | ModelFit):
        rows["status"] = result.status()
    if isinstance(analysis.data, Annotated) and analysis.data.notes:
        rows["input"] = "\n".join(analysis.data.notes)
    if isinstance(analysis.data, Prepared):
        rows["preparation"] = analysis.data.report()
    rows["pymtjgl"] = __version__
    return {
        name: ", ".join(f"{x:.6g}" if isinstance(x, float) else str(x) for x in np.atleast_1d(value).tolist())
        for name, value in rows.items()
    }
