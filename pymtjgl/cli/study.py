"""The `study` command."""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd

from .._base.optional import optional
from ..evaluation.study import run_study, summarise
from ..io.exports import write_table
from .folder import Writer, claimed, write_set
from .options import STUDY, given


def study_command(arguments: argparse.Namespace) -> int:
    """Run the thesis's simulation study; a run that was stopped carries on."""
    out, options = arguments.out, given(vars(arguments), STUDY)
    names = ["results.csv", "summary.csv", *(file.name for file in out.glob("curves_*x*.png"))]
    with claimed(out, names, arguments.overwrite):
        results = run_study(n_jobs=options.pop("jobs", None), checkpoint=out / "checkpoint", **options)
        summary = summarise(results)
        print(summary.to_string(index=False, float_format="{:.4g}".format))
        writers: dict[str, Writer] = {
            "results.csv": partial(write_table, results),
            "summary.csv": partial(write_table, summary),
        }
        for p, n in results[["p", "n"]].drop_duplicates().itertuples(index=False):
            writers[f"curves_{p}x{n}.png"] = partial(_draw_curves, results, p, n)
        write_set(out, names, writers)
    return 0


def _draw_curves(results: pd.DataFrame, p: int, n: int, path: Path) -> None:
    pyplot = optional("matplotlib.pyplot", "plots")
    from ..plots import curves

    figure = curves(results, p, n).flat[0].figure
    figure.savefig(path, dpi=150)
    pyplot.close(figure)
