"""The curves of the simulation study."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.errors import InputError
from .._base.optional import optional
from .style import DASHES, colour, literal

PANELS = [
    ("omega1", "dkl", "ω1", "Kullback-Leibler divergence"),
    ("edges", "differential", "edges found", "differential edges found"),
    ("fpr", "sensitivity", "false positive rate", "sensitivity to edges"),
    ("altered_fpr", "altered_sensitivity", "false positive rate", "sensitivity to altered edges"),
]


def curves(results: pd.DataFrame, p: int, n: int, axes: Any = None) -> Any:
    """Draw medians over replicates along ω1, as in the thesis's Figure 5.3.3. Only converged fits count.

    Parameters
    ----------
    results : DataFrame
        From `run_study`.
    p, n : int
        Which of its sizes to draw.
    axes : array of Axes, optional
        One row of four per ω2.

    Returns
    -------
    array of Axes
    """
    own = results[(results["p"] == p) & (results["n"] == n) & results["converged"]]
    if own.empty:
        raise InputError(f"the study has no converged fit with p = {p} and n = {n}")
    own = own.reindex(columns=own.columns.union(["tp", "fp", "dkl", "fpr", "sensitivity"]))
    own = own.assign(edges=own["tp"] + own["fp"], differential=own["de_tp"] + own["de_fp"])
    medians = own.groupby(["omega2", "method", "omega1"], as_index=False).median()
    methods, shape = list(results["method"].unique()), (medians["omega2"].nunique(), len(PANELS))
    if axes is None:
        pyplot = optional("matplotlib.pyplot", "plots")
        axes = pyplot.subplots(*shape, figsize=(14, 3.1 * shape[0]), layout="constrained")[1]
    if np.size(axes) != np.prod(shape):
        raise InputError(f"this plot needs {shape[0]} rows of {shape[1]} axes")
    axes = np.reshape(axes, shape)
    for row, (omega2, paths) in zip(axes, medians.groupby("omega2")):
        for ax, (x, y, xlabel, ylabel) in zip(row, PANELS):
            for method, path in paths.groupby("method"):
                at = methods.index(method)
                style = {"color": colour(at), "linestyle": DASHES[at % len(DASHES)]}
                ax.plot(path[x], path[y], label=literal(method), **style)
            ax.set(xlabel=xlabel, ylabel=ylabel)
        row[0].set_yscale("log")
        row[0].set_title(f"p = {p}, n = {n}, ω2 = {omega2:g}", loc="left")
        row[-1].legend(frameon=False, loc="lower right")
    return axes
