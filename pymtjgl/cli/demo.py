"""The `demo` command."""

import argparse

import pandas as pd

from ..evaluation.metrics import recovery
from ..evaluation.simulate import simulate
from ..inference.permutation import permutation_test
from ..rcompat.estimators import mtJGL
from .folder import claimed
from .messages import exit_code
from .output import RESULTS, write_results


def demo_command(arguments: argparse.Namespace) -> int:
    """Simulate two classes, and show how well four penalties recover their networks."""
    Y, truth = simulate(p=50, n=400)
    notes = f"Simulated 2 classes of 400 samples and 50 features, with {len(truth.edges())} edges in all"
    print(notes)
    fits, rows = [], []
    for expo, lambda2 in {"1/2": 0.05, "3/2": 0.05, "-1/2": 0.001, "2": 0.05}.items():
        fits.append(fit := mtJGL(Y, expo, 0.15, lambda2))
        scores = recovery(fit, truth)[["sensitivity", "specificity", "fdr"]]
        rows.append(
            {
                "expo": expo,
                "lambda1": fit.settings.lambda1,
                "lambda2": lambda2,
                "edges": len(fit.edges()),
                **scores,
            }
        )
    table = pd.DataFrame(rows)
    print(table.to_string(index=False, float_format="{:.3f}".format))
    if arguments.out:
        with claimed(arguments.out, RESULTS, arguments.overwrite):
            sections = {"Input": notes, "Recovery of the true edges": table.set_index("expo")}
            write_results(arguments.out, fits[0], test=permutation_test(Y), sections=sections)
    return exit_code(fits)
