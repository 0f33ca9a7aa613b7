"""Choosing the sparsity that gives about a wanted number of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..inputs.classes import Classes
from .criteria import Criterion
from .estimator import Estimator, Row
from .path import Path
from .search import Search

NEAR = 0.01
"""The search ends within this share of the wanted number."""

MOST_HALVINGS = 12


@dataclass(frozen=True)
class EdgeCount(Criterion):
    """The number of pairs, each an edge in some class, that is nearest to `wanted`."""

    wanted: int = 0

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        return {"pairs": results[0].pairs.shape[1]}

    def choose(self, paths: Sequence[Sequence[Row]], classes: Classes) -> Row | None:
        usable = (row for rows in paths for row in rows if row["converged"])
        return min(usable, key=lambda row: abs(row["pairs"] - self.wanted), default=None)

    def is_past(self, rows: Sequence[Row], classes: Classes) -> bool:
        return not rows[-1]["converged"] or rows[-1]["pairs"] >= self.wanted


def search_count(search: Search, path: Path, wanted: int) -> None:
    """Walk the path until it has enough pairs, and halve the step in which it passed that number."""
    search.walk([path])
    for _ in range(MOST_HALVINGS):
        rows = [row for row in search.paths()[0] if row["converged"]]
        past = next((at for at, row in enumerate(rows) if row["pairs"] >= wanted), 0)
        if not past or abs(search.best()["pairs"] - wanted) <= NEAR * wanted:
            break
        middle = (rows[past - 1][path.name] * rows[past][path.name]) ** 0.5
        search.walk([Path(path.name, (middle,), path.fixed)], rough=False)
    if abs((found := search.best()["pairs"]) - wanted) > 0.1 * wanted + 1:
        search.doubt(f"no lambda gave about {wanted:,} pairs: the nearest has {found:,}")
