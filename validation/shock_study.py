"""The experiments of Devijver and Gallopin's slides, and the speed of the block and differential methods.

python -m validation.shock_study [--data DIR] [--replicates N] [--parts experiment real speed plots]
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from pymtjgl import simulate
from pymtjgl._base.graphs import component_labels
from pymtjgl._base.parallel import parallel_map
from pymtjgl.estimators.differential.estimate import differential_network
from pymtjgl.estimators.shock.fitting import cluster_glasso, shock
from pymtjgl.estimators.shock.select import shockSelect
from pymtjgl.estimators.shock.stability import adjusted_rand_index, partition_stability
from pymtjgl.estimators.shock.tree import thresholdAbsSPath
from pymtjgl.evaluation.block_simulator import simulateBlockDiagNetwork
from pymtjgl.evaluation.metrics import recovery
from pymtjgl.selection.tuning import tune

P, N, BLOCKS = 100, 70, 15


def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=0)


def draw(seed):
    rng = np.random.default_rng(seed)
    network = simulateBlockDiagNetwork(P, np.arange(P) % BLOCKS, seed=rng)
    return network, standardised(network.sample(N, rng))


def replicate(_, seed):
    network, x = draw(seed)
    truth = [network.A + np.eye(P)]
    strategies = {
        "graphical lasso": lambda: tune([x], lambda2=0, criterion="bic").best,
        "cluster graphical lasso": lambda: cluster_glasso(x, BLOCKS, criterion="bic"),
        "shock, robust regression": lambda: shock(x, criterion="bic"),
        "shock, dimension jump": lambda: shock(x, calibration="jump", criterion="bic"),
        "true partition": lambda: tune([x], lambda2=0, blocks=network.labels, criterion="bic").best,
    }
    rows = []
    for name, strategy in strategies.items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            fit = strategy()
        labels = component_labels(P, *fit.pairs) if fit.settings.blocks is None else fit.settings.blocks
        row = {"strategy": name, "rand": adjusted_rand_index(labels, network.labels)}
        rates = recovery(fit, truth)[["sensitivity", "specificity", "fdr"]]
        rows.append({**row, "blocks": labels.max() + 1, **rates, "warned": float(bool(caught))})
    best = max(adjusted_rand_index(labels, network.labels) for labels in thresholdAbsSPath(x).partitionList)
    return [*rows, {"strategy": "best threshold, knowing the truth", "rand": best}]


def experiment(args):
    results = parallel_map(replicate, None, range(args.replicates), n_jobs=args.n_jobs)
    table = pd.DataFrame([row for rows in results for row in rows]).groupby("strategy", sort=False)
    print(f"p={P}, n={N}, {BLOCKS} blocks, {args.replicates} replicates")
    print(table.agg(["mean", "std"]).round(3).to_string())


def real(args):
    if args.data is None:
        return print("The real data need --data")
    x = standardised(np.load(args.data / "pickrell_top200.npz")["X"])
    fit = shock(x)
    print("pickrell_top200", shockSelect(x), fit, sep="\n")
    print("Blocks of each size:", fit.partition.value_counts().value_counts().sort_index().to_dict())
    print("80% of the samples.", partition_stability(x, n_jobs=args.n_jobs))
    tcga = np.load(args.data / "tcga_brca.npz")["X"]
    print("tcga_brca, 70 samples.", partition_stability(tcga, 70, n_jobs=args.n_jobs))


def modules(p, n):
    """Blocks of ten features that share a factor, drawn without a p x p matrix."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, p)) + 1.5 * rng.normal(size=(n, p // 10)).repeat(10, axis=1)


def example(data):
    import rdata

    return np.asarray(rdata.read_rda(data / "files" / "dataTest.rda")["dataTest"])


def measure(function, make, make_arguments, repeats, options):
    """Seconds, the process's peak memory in GB, and the result's description."""
    Y, seconds = make(*make_arguments), []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(Y, **options)
        seconds.append(time.perf_counter() - start)
    return np.median(seconds), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, repr(result)


def two_classes(p, n):
    return simulate(p, n).Y


def speed(args):
    cases = {
        "shockSelect, p=20,000, n=100": (shockSelect, modules, (20_000, 100), 1, {}),
        "shock, p=20,000, n=100": (shock, modules, (20_000, 100), 1, {}),
        "differential_network, p=500, n=100": (
            differential_network,
            two_classes,
            (500, 100),
            1,
            {"lambda1": 0.5},
        ),
    }
    if args.data is not None:
        cases["shockSelect, dataTest"] = shockSelect, example, (args.data,), 9, {}
        cases["shock, dataTest"] = shock, example, (args.data,), 3, {}
    for name, case in cases.items():
        # A new process for each case keeps their peaks of memory apart.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, memory, result = pool.submit(measure, *case).result()
        print(f"\n{name}: {seconds:.3g} s, {memory:.2f} GB\n{result}", flush=True)


def plots(args):
    from pymtjgl.plots import calibration, style

    selection, (left, right) = shockSelect(draw(0)[1]), style.panels(None, 2, (5, 3.8))
    calibration.dimension_jump(selection, left)
    calibration.robust_regression(selection, right)
    left.figure.savefig(Path(__file__).parents[1] / "docs" / "img" / "calibration.png", dpi=100)


def main():
    parts = {part.__name__: part for part in (experiment, real, speed, plots)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    parser.add_argument("--replicates", type=int, default=100)
    parser.add_argument("--n-jobs", type=int, default=1)
    parser.add_argument("--parts", nargs="+", choices=parts, default=["experiment", "real", "speed"])
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
