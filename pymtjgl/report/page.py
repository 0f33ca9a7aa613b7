"""One HTML page about an analysis, which needs no other file and no network.

Python writes the words, and the numbers as JSON. The scripts in `assets` draw the charts and the tables.
"""

import base64
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

import pandas as pd

from .._base.atomic import replacing
from ..plots.edges import FDR
from ..results.differential import Difference
from .analysis import Analysis, analysis_of
from .answer import answer
from .charts import network_chart, plain, tuning_chart
from .methods import methods
from .references import cited_in
from .tables import Table, settings, tables

SCRIPTS = ("common.js", "tables.js", "drawing.js", "network.js", "page.js")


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
    fdr: float = FDR,
    spelling: Callable[[str], str] = str,
) -> None:
    """Write one self-contained page: the answer, a methods paragraph, a network to explore, and tables.

    Parameters
    ----------
    fit : Fit, Tuning, the result of any other estimator, or a list of matrices
    path : str or Path
    title : str
    tuning : Tuning, optional
        What chose the fit, if `fit` is not that tuning itself.
    test : PermutationTest, optional
        Without it, the page says that the differences were not tested.
    data : optional
        What was fitted, from `read_classes` or `prepare`. The page gives its steps and its notes.
    notes : list of str
        Further doubts, to show with the answer.
    sections : dict, optional
        From a heading to plain text or a table, to put before the settings.
    fdr : float
        The false discovery rate at which pairs and features are called different.
    spelling : function, optional
        Rewrites the results' notes, as the command line does to name its own options.
    """
    from plotly.offline import get_plotlyjs

    analysis = analysis_of(fit, tuning, test, data, notes, fdr)
    found, (network, left_out) = list(tables(analysis)), network_chart(analysis.edges)
    numbers = {
        "network": network,
        "tuning": analysis.tuning and tuning_chart(analysis.tuning),
        "tables": {
            table.name: [[name, plain(column)] for name, column in table.rows.items()] for table in found
        },
    }
    library, script = get_plotlyjs(), "\n".join(map(_asset, SCRIPTS))
    paragraph = methods(analysis)
    page = Template(_asset("page.html")).substitute(
        title=escape(title),
        hashes=" ".join(map(_hash, [library, script])),
        style=_asset("page.css"),
        links="".join(f'<a href="#{table.name}">{table.heading}</a>' for table in found),
        answer="\n".join(_answer(analysis, spelling)),
        methods=escape(paragraph),
        references=_items(cited_in(paragraph)),
        meaning=escape(f"{_meaning(analysis)} {left_out}"),
        tables="\n".join(map(_table, found)),
        sections="\n".join(_section(*one) for one in (sections or {}).items()),
        settings="".join(f"<dt>{escape(a)}</dt><dd>{escape(b)}</dd>" for a, b in settings(analysis).items()),
        # With no "<" in it, no name can end the script element that holds it.
        numbers=json.dumps(numbers, allow_nan=False, separators=(",", ":")).replace("<", r"\u003c"),
        library=library,
        script=script,
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", newline="\n")


def _asset(name: str) -> str:
    return resources.files("pymtjgl.report").joinpath("assets", name).read_text("utf-8")


def _hash(script: str) -> str:
    """The page's security policy lets only scripts with these hashes run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _items(texts: Iterable[str]) -> str:
    return "".join(f"<li>{escape(text)}</li>" for text in texts)


def _answer(analysis: Analysis, spelling: Callable[[str], str]) -> Iterator[str]:
    headline, findings, doubts = answer(analysis, spelling)
    if not getattr(analysis.result, "converged", True):
        yield '<p class="failed">The estimate did not converge, so do not rely on its edges.</p>'
    yield f'<p class="headline">{escape(headline)}</p><ul>{_items(findings)}</ul>'
    if doubts:
        yield f'<div id="doubts"><h3>Before you rely on this</h3><ul>{_items(doubts)}</ul></div>'


def _meaning(analysis: Analysis) -> str:
    if isinstance(analysis.network, Difference):
        return "An edge joins two features whose entry is estimated to differ between the precision matrices."
    return (
        "An edge joins two features that stay correlated once the others are accounted for. "
        "The wider it is drawn, the larger that partial correlation."
    )


def _table(table: Table) -> str:
    return f'<section id="{table.name}"><h2>{table.heading}</h2><p>{escape(table.text)}</p></section>'


def _section(heading: str, content: str | pd.DataFrame) -> str:
    if isinstance(content, str):
        body = f"<pre>{escape(content)}</pre>"
    else:
        body = content.reset_index().to_html(index=False, border=0, float_format="{:.4g}".format)
    return f'<section><h2>{escape(str(heading))}</h2><div class="scroll">{body}</div></section>'
