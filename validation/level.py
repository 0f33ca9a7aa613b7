"""How often the permutation test rejects when the classes share one network.

python -m validation.level [--data-sets 2000]
"""

import argparse

import numpy as np
import pandas as pd

import pymtjgl
from pymtjgl._base.parallel import parallel_map


def null_p_values(design, seed):
    """The global p-value, and the smallest family-wise one, for classes that differ only in their means."""
    p, sizes, standardise, permutations = design
    x = pymtjgl.simulate(p, sum(sizes), K=1, seed=seed).Y[0].to_numpy()
    Y = pymtjgl.prepare([x[: sizes[0]], x[sizes[0] :] + 3], standardize=standardise)
    test = pymtjgl.permutation_test(Y, 0.15, 0.03, penalty="group", permutations=permutations, seed=seed)
    return test.p_value, test.table["p_fwer"].to_numpy().min(initial=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=-1)
    args, rows = parser.parse_args(), []
    for sizes in [(40, 40), (10, 60)]:
        for standardise in (False, True):
            design = 12, sizes, standardise, 19
            p_values = parallel_map(null_p_values, design, range(args.data_sets), n_jobs=args.jobs)
            rows.append((sizes, standardise, *(np.array(p_values) <= 0.05).mean(0)))
    print("Share rejected at level 0.05")
    print(pd.DataFrame(rows, columns=["sizes", "standardised", "global", "any pair"]).to_string(index=False))


if __name__ == "__main__":
    main()
