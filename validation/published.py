"""Published networks, reproduced from their data.

python -m validation.published --data DIR

DIR holds, itself or in a folder `files`, these data sets of the R package BGGM: depression_anxiety_t1.rda
and depression_anxiety_t2.rda (Forbes et al. 2021), and ptsd_cor1.rda to ptsd_cor4.rda (Fried et al. 2018).
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

import pymtjgl
from pymtjgl.inputs.classes import as_classes

WAVES = ["depression_anxiety_t1", "depression_anxiety_t2"]
PTSD_SIZES = {"ptsd_cor1": 526, "ptsd_cor2": 365, "ptsd_cor3": 926, "ptsd_cor4": 965}
PTSD_LAMBDAS = 0.03, 0.00625
"""The paper does not give its lambdas. These were searched for, so Fried's rows are a weaker check."""


def read(folder, name):
    """The one object in an R data file."""
    (table,) = rdata.read_rda(folder / f"{name}.rda").values()
    return table


def ebic_glasso(table, correlation):
    """Partial correlations as qgraph's EBICglasso chooses them, on 100 lambdas over two decades."""
    Y = pymtjgl.prepare(table, correlation=correlation)
    largest = np.abs(np.triu(as_classes(Y).covariances()[0], 1)).max()
    tuning = pymtjgl.tune(Y, criterion="ebic", lambda1=np.geomspace(largest / 100, largest, 100), lambda2=0)
    return tuning.best.edges()["partial_correlation"]


def zhang(folder):
    """J. Zhang's reanalysis of both waves, on Pearson correlations."""
    for wave, edges, strength, negative in zip(WAVES, (73, 75), (14.57, 14.77), (0, 1)):
        found = ebic_glasso(read(folder, wave), "pearson")
        yield f"{wave}: edges", edges, len(found)
        yield f"{wave}: sum of strength", strength, 2 * found.abs().sum()
        yield f"{wave}: negative edges", negative, (found < 0).sum()


def forbes(folder):
    """Forbes et al. (2021), on polychoric correlations."""
    for wave, negative in zip(WAVES, (14, 12)):
        found = ebic_glasso(read(folder, wave), "polychoric")
        yield f"{wave}: edges", 78, len(found)
        yield f"{wave}: negative edges", negative, (found < 0).sum()


def fried(folder):
    """Fried et al. (2018): how alike the fused networks of four samples are."""
    matrices = {name: np.asarray(read(folder, name)) for name in PTSD_SIZES}
    fit = pymtjgl.JGL(pymtjgl.Covariances(matrices, PTSD_SIZES), "fused", *PTSD_LAMBDAS)
    weights = np.array(fit.partial_correlations()) * (1 - np.eye(len(fit.features)))
    a, b = np.triu_indices(len(fit.features), 1)
    measures = {
        "edges": (weights[:, a, b], "spearman", (0.62, 0.71, 0.74)),
        "strength": (np.abs(weights).sum(2), "pearson", (0.63, 0.69, 0.75)),
    }
    for name, (values, method, published) in measures.items():
        between = pd.DataFrame(values.T).corr(method).to_numpy()[np.triu_indices(len(values), 1)]
        found = np.quantile(between, [0, 0.5, 1])
        for which, theirs, ours in zip(("least", "median", "most"), published, found):
            yield f"correlation of {name}: {which}", theirs, ours


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    folder = parser.parse_args().data
    folder = folder / "files" if (folder / "files").is_dir() else folder
    if lacking := [name for name in [*WAVES, *PTSD_SIZES] if not (folder / f"{name}.rda").is_file()]:
        parser.error(f"{folder} lacks {', '.join(f'{name}.rda' for name in lacking)}")
    rows = [(study.__name__.title(), *row) for study in (zhang, forbes, fried) for row in study(folder)]
    table = pd.DataFrame(rows, columns=["source", "figure", "published", "ours"])
    table["agrees"] = np.isclose(table["ours"].round(2), table["published"])
    print(table.to_string(index=False, float_format="{:.5g}".format))
    return int(not table["agrees"].all())


if __name__ == "__main__":
    sys.exit(main())
