"""One HTML page about a fit, which needs no other file and no network."""

import base64
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import pandas as pd

from .._base.atomic import replacing
from .._base.optional import optional
from ..results.fit import Fit
from ..results.network import Network, as_network

HUBS, ALTERED = 15, 50
"""The rows that these tables show."""


def write_report(
    fit: Any,
    path: str | Path,
    *,
    title: str = "Joint graphical lasso",
    tuning: Any = None,
    test: Any = None,
    data: Any = None,
    notes: Sequence[str] = (),
    sections: Mapping[str, str | pd.DataFrame] | None = None,
) -> None:
    """Write a fit's settings, convergence, plots, hubs and altered edges as one self-contained page.

    Parameters
    ----------
    fit : Fit, Network or list of matrices
    path : str or Path
    title : str
    tuning : Tuning, optional
        What `tune` returned, to show the criterion over the grid.
    sections : dict, optional
        From a heading to plain text or a table, to put first.
    """
    body = "\n".join(_body(as_network(fit), tuning, sections or {}))
    page = Template(resources.files("pymtjgl.report").joinpath("page.html").read_text("utf-8"))
    with replacing(path) as draft:
        draft.write_text(page.substitute(title=escape(title), body=body), "utf-8")


def _body(network: Network, tuning: Any, sections: Mapping[str, str | pd.DataFrame]) -> Iterator[str]:
    from .. import plots

    K, pairs = len(network.classes), network.pairs.shape[1]
    if isinstance(network, Fit):
        yield f'<p class="status{" failed" * (not network.converged)}">{escape(network.status())}</p>'
    for heading, content in sections.items():
        yield f"<h2>{escape(heading)}</h2>"
        yield f"<pre>{escape(content)}</pre>" if isinstance(content, str) else _table(content.reset_index())
    if isinstance(network, Fit):
        yield f"<h2>Settings</h2>{_table(_settings(network))}"
    if tuning is not None:
        yield f"<p>Chosen by {escape(tuning.criterion)} from {len(tuning.table)} grid points.</p>"
        yield _picture(
            "The criterion over the grid", lambda axs: plots.criterion(tuning, axs[0]), 1, (7, 4.4)
        )
    yield f"<h2>Networks</h2>{_table(network.summary().reset_index())}"
    if not pairs:
        yield "<p>There are no edges. A smaller lambda1 gives more.</p>"
        return
    yield (
        f"<p>{pairs:,} pairs of features have an edge, {network.values.all(0).sum():,} in every class. "
        "An edge joins two features that stay correlated once the others are accounted for. "
        "The wider it is drawn, the larger that partial correlation.</p>"
    )
    yield _picture("All classes in one network", lambda axs: plots.network(network, axs[0]), 1, (10, 8))
    if K > 1:
        yield _picture("Each class's network", lambda axs: plots.side_by_side(network, axs), K, (5, 5.2))
    yield _picture(
        "Partial correlations", lambda axs: plots.heatmaps(network, axs, max_features=40), K, (5, 4.8)
    )
    degrees = network.degrees()[network.connected]
    hubs = degrees.iloc[np.argsort(-degrees.sum(axis=1).to_numpy(), kind="stable")[:HUBS]]
    yield "<h2>Hubs</h2><p>The features with most edges, and their number in each class.</p>"
    yield _table(hubs.add_prefix("edges in ").rename_axis("feature").reset_index())
    if K > 1:
        altered = network.altered_edges()
        shown = f" These are the {ALTERED} that change most." * (len(altered) > ALTERED)
        yield (
            f"<h2>Altered edges</h2><p>{len(altered):,} edges are absent from some class or change sign."
            f"{shown} They are estimates, not tests of significance.</p>"
        )
        yield _table(
            altered.head(ALTERED).rename(columns=lambda name: name.replace("partial_correlation_", "in ", 1))
        )


def _settings(fit: Fit) -> pd.DataFrame:
    from .._base.version import __version__

    def shown(value: Any) -> str:
        if np.ndim(value) == 2:
            return f"a matrix, from {value.min():g} to {value.max():g}"
        return ", ".join(
            f"{x:.6g}" if isinstance(x, float) else str(x) for x in np.atleast_1d(value).tolist()
        )

    rows = {"samples": fit.sizes, "features": len(fit.features), **vars(fit.settings)}
    rows |= {"penalty": fit.settings.penalty.name, "objective": fit.objective, "AIC": fit.aic, "BIC": fit.bic}
    if (blocks := rows.pop("blocks")) is not None:
        rows["blocks"] = len(np.unique(blocks))
    rows["pymtjgl"] = __version__
    return pd.DataFrame({"setting": list(rows), "value": [shown(value) for value in rows.values()]})


def _table(table: pd.DataFrame) -> str:
    return table.to_html(index=False, border=0, float_format="{:.4g}".format)


def _picture(description: str, draw: Callable[[Any], Any], count: int, size: tuple[float, float]) -> str:
    from ..plots.style import panels

    # A bare Figure needs no display, and leaves the caller's pyplot as it was.
    figure, image = optional("matplotlib.figure", "plots").Figure(layout="constrained"), io.BytesIO()
    draw(panels(None, count, size, figure))
    with optional("matplotlib", "plots").rc_context({"svg.fonttype": "none", "svg.hashsalt": "pymtjgl"}):
        figure.savefig(image, format="svg", metadata={"Date": None})
    data = base64.b64encode(image.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'
