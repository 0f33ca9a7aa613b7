"""How right the default answers are, beside those of other programs.

python -m validation.accuracy [--data DIR] [--parts peers designs ...] [--cache DIR]
"""

import argparse
import warnings
from itertools import product
from pathlib import Path

import joblib
import pandas as pd

import pymtjgl

from . import differences, networks, peers, real
from .networks import KINDS, Design

FIRST_SEED = 1000
"""The default rule's constants were set on seeds below this one."""

DESIGNS = {
    "30, 30": Design((30, 30)),
    "100, 100": Design((100, 100)),
    "400, 400": Design((400, 400)),
    "30, 170": Design((30, 170)),
    "100, one class": Design((100,)),
    "40 in each of five": Design((40,) * 5),
    "100, 100, with 90% of the edges moved": Design((100, 100), moved=0.9),
    "100, 100, with 5% of the values missing": Design((100, 100), missing=0.05),
    "100, 100, with 500 features": Design((100, 100), p=500),
}
PENALTIES = "fused", "group", "maximum", "hierarchical", "power 3/2", "power 2", "power -1/2"


def ours(**options):
    return lambda Y: pymtjgl.tune(pymtjgl.prepare(Y, allow_missing=True), **options).best.to_numpy()


def scored(estimate, design, seeds, kinds=KINDS, *, standardise=False):
    """One row for each kind of network and seed."""
    rows = []
    for kind, seed in product(kinds, range(FIRST_SEED, FIRST_SEED + seeds)):
        Y, truth = networks.draw(kind, design, seed)
        Y = [(x - x.mean(0)) / x.std(0) for x in Y] if standardise else Y
        rows.append({"kind": kind.__name__} | networks.scores(estimate(Y), truth))
    return pd.DataFrame(rows)


def means(table):
    return dict(table[["F1", "FDR"]].mean()) | {
        "highest FDR of a kind": table.groupby("kind").FDR.mean().max()
    }


def peer_scores(name, n, seeds):
    return scored(peers.installed()[name], Design((n, n)), seeds, standardise=True)


def by_peer(args):
    own = {"pymtjgl, the default": ours(), "pymtjgl, BIC": ours(criterion="bic")}
    remembered, rows = joblib.Memory(args.cache, verbose=0).cache(peer_scores), []
    for name in [*own, *peers.installed()]:
        tables = {
            n: scored(own[name], Design((n, n)), args.peer_seeds, standardise=True)
            if name in own
            else remembered(name, n, args.peer_seeds)
            for n in (30, 100, 400)
        }
        cells = {f"n = {n}": f"{table.F1.mean():.2f} ({table.FDR.mean():.2f})" for n, table in tables.items()}
        rows.append({"rule": name, **cells, **pd.concat(tables)[["F1", "FDR"]].mean()})
    return {"F1, with the false discovery rate in brackets": pd.DataFrame(rows)}


def by_design(args):
    rows = [
        {"samples": name} | means(scored(ours(), design, args.seeds if design.p < 100 else 1))
        for name, design in DESIGNS.items()
    ]
    quiet = []
    for design in (Design((30, 30)), Design((100,)), Design((400, 400)), Design((30, 30), p=200)):
        edges = scored(ours(), design, 4 * args.seeds, [networks.noise]).edges
        row = {"samples": ", ".join(map(str, design.sizes)), "features": design.p}
        quiet.append(row | {"share with an edge": (edges > 0).mean(), "most edges": edges.max()})
    return {"The default rule in other designs": pd.DataFrame(rows), "Pure noise": pd.DataFrame(quiet)}


def by_penalty(args):
    rows = [
        {"penalty": name} | means(scored(ours(penalty=name), DESIGNS["100, 100"], 1)) for name in PENALTIES
    ]
    return {"The default rule under each penalty": pd.DataFrame(rows)}


PARTS = {
    "peers": by_peer,
    "designs": by_design,
    "penalties": by_penalty,
    "real": lambda args: {"Real data": real.networks(args.data)} if args.data else {},
    "halves": lambda args: (
        {"Halves of one class": real.halvings(args.data, args.halvings)} if args.data else {}
    ),
    "differences": lambda args: differences.run(args.data),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--data", type=Path, help="the folder of real data sets; without it they are left out"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the peers' scores")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--peer-seeds", type=int, default=1)
    parser.add_argument("--halvings", type=int, default=5)
    args = parser.parse_args()
    for part in args.parts:
        with warnings.catch_warnings(action="ignore"):
            for title, table in PARTS[part](args).items():
                print(f"\n{title}\n\n{table.round(2).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main()
