"""The default network on real data, and on random halves of one real class, which do not differ."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import pymtjgl


class Source(NamedTuple):
    """The `p` most variable features of the `K` largest classes in a file, logged or as they are."""

    file: str
    p: int
    K: int = 2
    logged: bool = False

    @property
    def name(self):
        return f"{self.file}{', logged' * self.logged}"

    def load(self, folder):
        with np.load(folder / f"{self.file}.npz") as file:
            x, labels = file["X"].astype(float), file["labels"]
        x = np.log2(x + 1) if self.logged else x
        classes = [x[labels == label] for label in pd.Series(labels).value_counts().index[: self.K]]
        varying = np.all([np.nanstd(one, axis=0) > 0 for one in classes], axis=0)
        kept = np.sort(np.argsort(-np.nanvar(x, axis=0) * varying)[: min(self.p, varying.sum())])
        return [one[:, kept] for one in classes]


BRCA = Source("tcga_brca", 139)
NETWORKS = [
    BRCA,
    Source("nakayama", 100, 5, logged=True),
    Source("nakayama", 100, 5),
    Source("pickrell_top200", 200, logged=True),
    Source("pickrell_top200", 200),
    Source("gordon", 500),
    Source("chowdary", 500, logged=True),
    Source("chowdary", 500),
    Source("gravier", 1290),
    Source("chowdary", 2000, logged=True),
]
HALVINGS = [
    (BRCA, 103),
    (BRCA, 30),
    (Source("gordon", 100), 75),
    (Source("gordon", 100), 25),
    (Source("gravier", 100), 55),
    (Source("chowdary", 100), 31),
    (Source("pickrell_top200", 200), 20),
]


def networks(folder, sources=NETWORKS):
    """One row for each data set."""
    rows = []
    for source in sources:
        Y = source.load(folder)
        fit = pymtjgl.tune(Y).best
        row = {"data": source.name, "features": source.p, "samples": ", ".join(str(len(x)) for x in Y)}
        counts = {"pairs": fit.pairs.shape[1], "altered": fit.altered.sum(), "connected": fit.connected.sum()}
        rows.append(row | counts)
    return pd.DataFrame(rows)


def halvings(folder, count, **options):
    """One row for each way to split the largest class of a data set."""
    rows = []
    for source, size in HALVINGS:
        x, rng = source.load(folder)[0], np.random.default_rng(0)
        fits = [pymtjgl.tune(np.split(rng.permutation(x), [size]), **options).best for _ in range(count)]
        shares = [100 * fit.altered.sum() / max(fit.pairs.shape[1], 1) for fit in fits]
        row = {"data": source.name, "features": source.p, "samples": f"{size}, {len(x) - size}"}
        row["median pairs"] = np.median([fit.pairs.shape[1] for fit in fits])
        rows.append(row | {"median % altered": np.median(shares), "most % altered": max(shares)})
    return pd.DataFrame(rows)
