"""The `study` command."""

import argparse

from .._base.optional import optional
from ..evaluation.study import run_study, summarise
from ..io.exports import write_table
from .messages import tell
from .output import claim


def study_command(arguments: argparse.Namespace) -> int:
    """Run the thesis's simulation study; a run that was stopped carries on."""
    out = arguments.out
    claim(arguments, ["results.csv", "summary.csv"])
    sizes = {"sizes": arguments.sizes} if arguments.sizes else {}
    results = run_study(arguments.replicates, **sizes, n_jobs=arguments.jobs, checkpoint=out / "checkpoint")
    write_table(results, out / "results.csv")
    summary = summarise(results)
    write_table(summary, out / "summary.csv")
    print(summary.to_string(index=False, float_format="{:.4g}".format))
    try:
        pyplot = optional("matplotlib.pyplot", "plots")
    except ImportError as error:
        tell("warning", f"the curves were not drawn; {error}")
        return 0
    from ..plots import curves

    for p, n in results[["p", "n"]].drop_duplicates().itertuples(index=False):
        figure = curves(results, p, n).flat[0].figure
        figure.savefig(out / f"curves_{p}x{n}.png", dpi=150)
        pyplot.close(figure)
    return 0
