"""Compare the package with live R and other programs, and print the agreement table."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from . import bridge, jgl_cases, peers, published, r_exchange, shock
from .checks import TOLERANCES, Check
from .models.comparisons import soil

ROOT = Path(__file__).parents[1]
OUTSIDE_CONDA = {"JGL", "EstimateGroupNetwork"}
"""R packages that r_reference/environment.yml cannot install. Without them, only their cases are skipped."""
MISSING = """
{0}
R does NOT HAVE {{}}, so those live comparisons were SKIPPED.
To run them, install what is missing into a library on R's path (R_LIBS).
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


def published_checks(data):
    folder = data / "files" if (data / "files").is_dir() else data
    for study in (published.zhang, published.forbes, published.fried):
        for figure, theirs, ours in study(folder):
            yield Check(f"published: {study.__name__.title()}", figure, abs(ours - theirs), "published")
    row = next(soil(argparse.Namespace(data=data)))
    yield Check(
        "published: GGLasso's soil", "factors, and their link with pH", float(not row["passed"]), "exact"
    )


def all_checks(args, missing):
    if "JGL" not in missing:
        yield from jgl_checks(args.record)
    yield from golden_checks()
    yield from shock.checks(args.data)
    yield from r_exchange.checks("JGL" not in missing)
    for peer in (peers.qgraph, peers.nilearn, peers.gglasso):
        yield from peer()
    if "EstimateGroupNetwork" not in missing:
        yield from peers.estimate_group_network()
    if args.data is not None:
        yield from published_checks(args.data)


def main():
    parser = argparse.ArgumentParser(prog="python -m validation", description=__doc__)
    parser.add_argument("--strict", action="store_true", help="fail if R lacks JGL or EstimateGroupNetwork")
    parser.add_argument(
        "--record", action="store_true", help="rewrite the recording of JGL that the tests read"
    )
    parser.add_argument("--data", type=Path, help="a folder with the data that docs/validation.md lists")
    args = parser.parse_args()
    missing = {name for name in OUTSIDE_CONDA if not bridge.has_package(name)}
    print(
        f"R {bridge.version()}",
        *(f"{name} {bridge.version(name)}" for name in sorted(OUTSIDE_CONDA - missing)),
        sep=", ",
    )
    with threadpool_limits(1):
        checks = list(all_checks(args, missing))
    table = pd.DataFrame(checks).assign(passed=[check.passed for check in checks])
    summary = table.groupby(["subject", "standard"], sort=False).agg(
        checks=("passed", "size"), passed=("passed", "sum"), worst=("error", "max")
    )
    summary["allowed"] = [TOLERANCES[standard] for _, standard in summary.index]
    print(summary.reset_index().to_string(index=False, float_format="{:.1e}".format))
    failed = table[~table["passed"]]
    if len(failed):
        print("\nFAILED\n" + failed.to_string(index=False))
    if missing:
        print(MISSING.format(" or ".join(sorted(missing))))
    print(f"{len(table) - len(failed)} passed, {len(failed)} failed")
    sys.exit(bool(len(failed) or args.strict and missing or args.record and "JGL" in missing))


main()
