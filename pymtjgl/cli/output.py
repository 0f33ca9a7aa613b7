"""The folder of results."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._base.errors import InputError, listing
from ..io.exports import write_edges, write_table
from ..io.graphs import write_graphml
from ..io.storage import save
from ..report.page import write_report
from ..results.fit import Fit
from .messages import tell

RESULTS = ("edges.csv", "altered_edges.csv", "fit.npz", "tuning.csv", "network.graphml", "report.html")


def claim(arguments: argparse.Namespace, names: Sequence[str]) -> None:
    """Make sure, before any long work, that the results have somewhere to go."""
    earlier = [name for name in names if (arguments.out / name).exists()]
    if earlier and not arguments.overwrite:
        raise InputError(
            f"{arguments.out} already holds {listing(earlier)}: choose another --out, or add --overwrite"
        )
    if arguments.out.is_file():
        raise InputError(f"--out must be a folder, but {arguments.out} is a file")
    arguments.out.mkdir(parents=True, exist_ok=True)


def write_results(fit: Fit, out: Path, tuning: Any, sections: Mapping[str, Any]) -> None:
    edges, altered, stored, grid, graph, report = (out / name for name in RESULTS)
    save(fit, stored)
    for path in (edges, altered, grid, graph, report):  # None may be left over from another fit.
        path.unlink(missing_ok=True)
    write_edges(fit, edges)
    write_edges(fit, altered, altered=True)
    if tuning is not None:
        write_table(tuning.table, grid)
    extras: dict[Path, Callable[[], None]] = {
        graph: lambda: write_graphml(fit, graph),
        report: lambda: write_report(fit, report, tuning=tuning, sections=sections),
    }
    for path, write in extras.items():
        try:
            write()
        except ImportError as error:
            tell("warning", f"{path.name} was not written; {error}")
    print(f"Wrote {', '.join(name for name in RESULTS if (out / name).exists())} in {out}")
