"""Compare the package with live R, and print the agreement table."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from . import bridge, jgl_cases, r_exchange, shock
from .checks import TOLERANCES, Check

ROOT = Path(__file__).parents[1]
MISSING = """
{0}
R's JGL package is NOT INSTALLED, so the live comparisons with it were SKIPPED.
Install JGL into a library on R's path (R_LIBS) to run them.
{0}""".format("!" * 78)


def jgl_checks(record):
    results = [
        (subject, text, arguments, bridge.call(jgl_cases.SUBJECTS[subject][0], *arguments))
        for subject, text, arguments in jgl_cases.cases()
    ]
    if record:
        jgl_cases.write_recording({name: bridge.version(name) for name in ("base", "JGL", "igraph")}, results)
    for result in results:
        yield from jgl_cases.compare(*result)


def golden_checks():
    """The golden files are what the plain R version writes today."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["Rscript", "r_reference/write_golden.R", folder], cwd=ROOT, check=True)
        for stored in sorted((ROOT / "tests" / "golden" / "power").iterdir()):
            old, new = (pd.read_csv(file).to_numpy(float) for file in (stored, Path(folder, stored.name)))
            error = np.abs(old - new).max() if old.shape == new.shape else np.inf
            yield Check("golden files regenerate", stored.name, error, "same iteration")


def main():
    parser = argparse.ArgumentParser(prog="python -m validation", description=__doc__)
    parser.add_argument("--strict", action="store_true", help="fail if R has no JGL")
    parser.add_argument(
        "--record", action="store_true", help="rewrite the recording of JGL that the tests read"
    )
    parser.add_argument("--data", type=Path, help="a folder with shock's example and its result")
    args = parser.parse_args()
    has_jgl = bridge.has_package("JGL")
    print(f"R {bridge.version()}" + (f", JGL {bridge.version('JGL')}" if has_jgl else MISSING))
    with threadpool_limits(1):
        checks = [*jgl_checks(args.record)] if has_jgl else []
        checks += [*golden_checks(), *shock.checks(args.data), *r_exchange.checks(has_jgl)]
    table = pd.DataFrame(checks).assign(passed=[check.passed for check in checks])
    summary = table.groupby(["subject", "standard"], sort=False).agg(
        checks=("passed", "size"), passed=("passed", "sum"), worst=("error", "max")
    )
    summary["allowed"] = [TOLERANCES[standard] for _, standard in summary.index]
    print(summary.reset_index().to_string(index=False, float_format="{:.1e}".format))
    failed = table[~table["passed"]]
    if len(failed):
        print("\nFAILED\n" + failed.to_string(index=False))
    if not has_jgl:
        print(MISSING)
    print(f"{len(table) - len(failed)} passed, {len(failed)} failed")
    sys.exit(bool(len(failed)) or (args.strict or args.record) and not has_jgl)


main()
