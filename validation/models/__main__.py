"""Check the garrote, hubs, latent variables, ordered classes and lacking features.

python -m validation.models [agreement] [soil] [timing] [choosing] [--data DIR]

It needs GGLasso, and for the rows on hubs also rpy2 and R's hglasso. DIR holds, itself or in a folder
`files`, soil_116.csv and 88soils_modified_metadata.txt from GGLasso's repository.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from .choosing import choosing
from .comparisons import agreement, soil, timing

PARTS = {part.__name__: part for part in (agreement, soil, timing, choosing)}


def main():
    parser = argparse.ArgumentParser(
        "python -m validation.models", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--data", type=Path, metavar="DIR")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[100, 500], help="numbers of features to time"
    )
    parser.add_argument("--limit", type=float, default=30, help="seconds that a run of hglasso may take")
    parser.add_argument("--replicates", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    options, failed = parser.parse_args(), False
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    for name in options.parts or PARTS:
        print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
        with threadpool_limits(1):
            table = pd.DataFrame(PARTS[name](options))
        if len(table):
            print(table.to_string(index=False, float_format="{:.3g}".format))
        failed |= "passed" in table and not table["passed"].all()
    sys.exit(int(failed))


main()
