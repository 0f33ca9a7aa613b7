"""Time the package beside its peers. Run nothing else meanwhile. A peer that is missing is left out."""

import argparse
import importlib.util
from pathlib import Path

import numpy as np
import pandas as pd

from .parts import PARTS


def plot(table, path):
    """Each program's error against its time, as a multiple of ours."""
    from pymtjgl.plots.style import axes, colour

    ax = axes(size=(7, 4.4))
    programs = {
        "ours": "pymtjgl",
        "r": "R's JGL",
        "gglasso_default": "GGLasso, default",
        "gglasso": "GGLasso, run on",
    }
    for at, (key, label) in enumerate(programs.items()):
        if f"{key}_s" in table:
            slower = table[f"{key}_s"] / table["ours_s"]
            ax.scatter(
                slower, table[f"{key}_error"].clip(1e-8), color=colour(at), marker="os^v"[at], label=label
            )
    ax.axhline(1e-4, color="grey", linestyle=":")
    ax.set(xscale="log", yscale="log", xlabel="Time, as a multiple of pymtjgl's", ylabel="Relative error")
    ax.legend(title="One point per case")
    ax.figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(prog="python -m validation.benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--data", type=Path, help="the folder of real data; without it, data are simulated")
    parser.add_argument("--quick", action="store_true", help="only the small cases")
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the cases and jobs that match")
    parser.add_argument("--limit", type=float, default=900, help="the most seconds for one job")
    parser.add_argument("--seed", type=int, default=0, help="for the cases that are drawn at random")
    parser.add_argument("--glassofast", metavar="RSCRIPT", help="an Rscript that has glassoFast")
    parser.add_argument("--out", type=Path, help="a folder for the tables and the plot")
    options = parser.parse_args()
    options.has_gglasso, options.has_jgl = bool(importlib.util.find_spec("gglasso")), False
    if importlib.util.find_spec("rpy2"):
        from .. import bridge

        options.has_jgl = bridge.has_package("JGL")
    print(f"R's JGL: {options.has_jgl or 'NOT FOUND'}. GGLasso: {options.has_gglasso or 'NOT FOUND'}.")
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    for name in options.parts or PARTS:
        print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
        rows = []
        for row in PARTS[name](options):
            rows.append(row)
            if options.out:
                pd.DataFrame(rows).to_csv(options.out / f"{name}.csv", index=False)
        table = pd.DataFrame(rows)
        print(table.to_string(index=False, float_format="{:.3g}".format, na_rep=""), flush=True)
        if "over_r" in table:
            print(f"Geometric mean over R's JGL: {np.exp(np.log(table['over_r']).mean()):.1f}x")
        if name == "joint" and options.out:
            plot(table, options.out / "speed.png")


if __name__ == "__main__":
    main()
