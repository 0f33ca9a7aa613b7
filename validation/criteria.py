"""What each criterion of `tune` chooses as the samples grow few.

python -m validation.criteria [--replicates 5]
"""

import argparse
import warnings
from itertools import product

import numpy as np
import pandas as pd

import pymtjgl
from pymtjgl._base.parallel import parallel_map

P = 60
DOWN_TO_ZERO = np.geomspace(0.9, 0.001, 20)
CHOICES = {name: {"criterion": name} for name in ("refit", "aic", "bic", "ebic", "cv", "stars")} | {
    f"{name}, lambda1 down to 0.001": {"criterion": name, "lambda1": DOWN_TO_ZERO} for name in ("bic", "ebic")
}


def choice(_, task):
    n, criterion, seed = task
    Y, truth = pymtjgl.simulate(P, n, seed=seed)
    with warnings.catch_warnings(action="ignore"):
        best = pymtjgl.tune(Y, penalty="group", lambda2=0.002, **CHOICES[criterion]).best
    scores = pymtjgl.recovery(best, truth)
    row = {"n": n, "criterion": criterion, "edges": len(best.edges()), "true_edges": len(truth.edges())}
    return row | scores[["sensitivity", "fdr"]].to_dict()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()
    tasks = list(product([8, 15, 30, 200], CHOICES, range(args.replicates)))
    table = pd.DataFrame(parallel_map(choice, None, tasks, n_jobs=args.jobs))
    print(table.groupby(["n", "criterion"], sort=False).median().round(2).to_string())


if __name__ == "__main__":
    main()
