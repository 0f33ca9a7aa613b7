"""The numbers from which the page's script draws the network and the tuning."""

from typing import Any

import numpy as np

from .._base.arrays import Array
from ..plots.edges import SMALL, Edges
from ..plots.grids import SCORES, grid_axes, grid_curves, score_column, symbol
from ..plots.positions import node_positions
from ..plots.style import COLOURS, NEGATIVE, POSITIVE
from ..results.tuning import Tuning

MOST_NODES, MOST_DRAWN = 2000, 4000
"""The overview has at most these features and pairs, so that it opens quickly and can be moved smoothly."""

MOST_VALUES = 60_000
"""The page holds this many partial correlations, over all classes, for the neighbours of a chosen feature."""


def plain(values: Any) -> list[Any]:
    """Values for JSON, with three significant digits in fractions and None for what is not finite."""
    listed = np.asarray(values).tolist()
    if np.asarray(values).dtype.kind != "f":
        return listed
    return [(float(f"{x:.3g}") if abs(x) < 1000 else round(x, 1)) if x - x == 0 else None for x in listed]


def network_chart(edges: Edges) -> tuple[dict[str, Any], str]:
    """The features and the pairs, in the order in which they are kept; and a sentence on what is left out."""
    network, colouring = edges.network, edges.by_class()
    K, p = network.diagonal.shape
    order = edges.ranked()[: MOST_VALUES // K]
    pairs, total = edges.pairs[:, order], edges.pairs.shape[1]
    drawn = _drawn(pairs)
    nodes = np.arange(p) if p <= SMALL else np.unique(pairs[:, :drawn])
    strengths, tested = np.abs(colouring.sizes[order]), min(edges.differs.sum(), drawn)

    def places(nodes: Array, count: int) -> list[Any]:
        xy = node_positions(len(nodes), np.searchsorted(nodes, pairs[:, :count]), strengths[:count], 0)
        return list(zip(nodes.tolist(), xy.round(2).tolist()))

    kinds = [kind for kind in colouring.kinds if kind.members.any()]
    chart = {
        "classes": network.classes,
        "features": network.features.tolist(),
        "degrees": np.bincount(edges.pairs.ravel(), minlength=p).tolist(),
        "unmeasured": [[]] * K
        if network.measured is None
        else [np.flatnonzero(~row).tolist() for row in network.measured],
        "places": places(nodes, drawn),
        # In a large network the differences would be specks, so they get a layout of their own.
        "testedPlaces": None if p <= SMALL else places(np.unique(pairs[:, :tested]), tested),
        "pairs": pairs.tolist(),
        "drawn": drawn,
        "weights": [plain(row) for row in edges.weights[:, order]],
        "sizes": plain(colouring.sizes[order]),
        "tested": [plain(column) for column in edges.tested[:, order[edges.differs[order]]].T],
        "kindOf": sum(
            (at * kind.members[order] for at, kind in enumerate(kinds)), np.zeros(len(order), int)
        ).tolist(),
        "kinds": [_kind(*kind) for kind in kinds],
        "classKinds": [[_kind(*kind) for kind in edges.by_sign(k).kinds] for k in range(K)],
        "title": colouring.title,
        "isTested": edges.fdr is not None,
        "bySign": {kind.colour for kind in kinds} <= {POSITIVE, NEGATIVE},
    }
    note = ""
    if drawn < total:
        first = " Tested differences come first, and then the strongest edges." if edges.differs.any() else ""
        note = (
            f"The overview draws {'' if first else 'the strongest '}{drawn:,} of the {total:,} pairs.{first}"
        )
    elif len(nodes) < p and total:
        note = f"Features with no edge, of which there are {p - len(nodes):,}, are not drawn."
    if added := total - network.pairs.shape[1]:
        note += (
            f" The estimate has no edge in {added:,} of the pairs that differ, which are drawn all the same."
        )
    if len(order) < total:
        note += f" The neighbours of a chosen feature come from the first {len(order):,} pairs."
    return chart, note


def _kind(label: str, colour: str, members: Array, faint: bool) -> dict[str, Any]:
    return {"label": label, "colour": colour, "count": int(members.sum()), "faint": faint}


def _drawn(pairs: Array) -> int:
    """How many of the first pairs fit in the overview."""
    entries = np.sort(np.unique(pairs[:, :MOST_DRAWN].T, return_index=True)[1]) // 2
    return int(entries[MOST_NODES]) if len(entries) > MOST_NODES else min(pairs.shape[1], MOST_DRAWN)


def tuning_chart(tuning: Tuning) -> dict[str, Any]:
    """The criterion along each path of the grid, and the chosen point."""
    along, score = grid_axes(tuning)[0], score_column(tuning)

    def points(rows: Any) -> dict[str, Any]:
        scores = rows[score].where(rows["converged"] & np.isfinite(rows[score]))
        return {"x": plain(rows[along]), "y": [None if np.isnan(y) else y for y in scores.tolist()]}

    return {
        "curves": [{"name": label, **points(rows)} for label, rows in grid_curves(tuning)],
        "chosen": points(tuning.table[tuning.table["best"]]),
        "x": symbol(along),
        "y": SCORES.get(score, score),
        "log": bool(tuning.table[along].min() > 0),
        "colours": COLOURS,
    }
