"""The search that `tune` makes when it is given no lambdas and no criterion.

Each path keeps λ2 / λ1 fixed. The first ties the classes closely, and later ones loosen the tie for as
long as the score allows. The points around the best one are then filled in.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..inputs.classes import Classes
from ..penalties.base import Penalty
from .estimator import Row
from .grid import can_empty, emptying, pull_of_lambda2
from .joint import Joint
from .path import Path
from .refit_score import FAR_WORSE, MANY_PAIRS, NAME
from .search import Search

STEP = 0.88

FUSING_RATIOS = (0.6, 0.35, 0.15, 0.05)
"""λ2's pull over λ1's, on the paths after the first."""

TIED, LOOSENED = 2.0, 0.9
"""That ratio on the first path, where the classes' correlations seem equal and where they differ. Above 1,
a class can hardly lack an edge that the others have."""

EMPTYING_RATIOS = (100, 4, 1, 0.3)
"""The same for a penalty that, like the group penalty, shares edges by removing whole pairs."""

OTHER_RATIOS = (1, 0.3, 0.1)

LEAST_GAIN = 1
"""A looser tie has to improve the score by this much for a still looser one to be tried."""

CLOSE, CLOSE_SCORE = 0.05, 0.02
"""The best point's neighbours are brought to within these shares of its edges, or of its score."""

NEAR_TIE = 10
"""One edge, which a rough fit can gain or lose, moves the score by up to about this much."""


def model_options(classes: Classes, penalty: Penalty, solver: str | None) -> dict[str, Any]:
    """The options of the recommended model.

    Fused classes pool their samples, so each counts by its size. Otherwise a class's threshold is λ1 over
    its weight, and should follow the standard error of its correlations.
    """
    weights = classes.sizes ** (1.0 if penalty.fuses else 0.5)
    return {"standardize": True, "adaptive": solver != "admm", "weights": weights / weights.mean()}


def _similarities(joint: Joint, classes: Classes, differ: bool) -> list[float]:
    """The values of ω2, from the closest tie down."""
    settings = joint.settings
    if len(classes.names) == 1:
        return [0.0]
    ratios: Sequence[float] = EMPTYING_RATIOS if can_empty(settings) else OTHER_RATIOS
    if settings.penalty.fuses:
        ratios = (LOOSENED if differ else TIED, *FUSING_RATIOS)
    if not isinstance(joint.prior, float):
        # A prior acts on λ1, so λ1 has to carry a good part of the penalty.
        ratios = tuple(ratio for ratio in ratios if ratio <= 3)
    shares = np.array(ratios) / pull_of_lambda2(classes, settings) / 2**0.5
    return (shares / (1 + shares)).tolist()


def search_recommended(search: Search, joint: Joint, differ: bool, given: Sequence[float] | None) -> None:
    """Walk a path at each `given` similarity, or else at ever looser ones while that seems worthwhile."""
    classes, best = search.job.classes, None
    for omega2 in given or _similarities(joint, classes, differ):
        # Where classes differ, several ties can score alike before a looser one wins, so each gets its turn.
        thorough = bool(given) or differ and best is not None and best["pairs"] <= MANY_PAIRS
        top = emptying(joint, classes, {"omega1": 1.0, "omega2": omega2}) or 1.0
        search.walk([Path("omega1", (top,), {"omega2": omega2}, STEP)], rival=None if thorough else best)
        best, before = search.best(), best
        own = min(row.get(NAME, np.inf) for row in search.path_of({"omega2": omega2}))
        if not given and before and own > before[NAME] + (FAR_WORSE if thorough else -LEAST_GAIN):
            break
        # A large network rests on strong correlations, in which a difference would have shown.
        if not (given or differ) and joint.settings.penalty.fuses and best["pairs"] > MANY_PAIRS:
            break
    if len(classes.names) > 1 and not differ:
        search.notes.append(
            "No pair's correlation differs clearly between the classes, so differences between their "
            "networks may be noise. permutation_test looks more closely."
        )


def _is_far(row: Row, best: Row, classes: Classes) -> bool:
    """Whether a better point may lie between two. In a large network, a flat score says that none does."""
    if best["pairs"] > MANY_PAIRS and row["converged"] and row[NAME] < (1 - CLOSE_SCORE) * best[NAME]:
        return False
    return abs(row["edges"] - best["edges"]) > CLOSE * best["edges"] + 2 * len(classes.names)


def refine(search: Search) -> None:
    """Halve the steps on both sides of the best point, until its neighbours have nearly its edges.

    The score is jagged, so the first two rounds do the same for a runner-up that nearly ties.
    """
    name, *others = search.parameters
    for rivals in (2, 2, 1):
        best = search.best()
        rows = search.path_of(best)
        near = [row for row in rows if row["converged"] and row[NAME] < best[NAME] + NEAR_TIE]
        middles = set()
        for leader in sorted(near, key=lambda row: (row is not best, row[NAME]))[:rivals]:
            at = rows.index(leader)
            far = [row for row in rows[max(at - 1, 0) : at + 2] if _is_far(row, leader, search.job.classes)]
            middles |= {(row[name] * leader[name]) ** 0.5 for row in far}
        if not middles:
            return
        fixed = {other: best[other] for other in others}
        search.walk([Path(name, tuple(sorted(middles, reverse=True)), fixed)], rough=True)
