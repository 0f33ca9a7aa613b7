"""The default criterion, which scores a candidate's edges and not its shrunken values.

    deviance of the edges without penalty + 2 log C(M, E) + 2 log C(E, A) + patterns + P log(N / 150)

Of the M possible pairs, E are an edge in some class, and A of those are altered: absent from a class, or of
another sign there. The binomial terms are those of Chen and Chen's (2008) extended BIC. They charge a pair
more the rarer its like are, as a control of the false discovery rate does. `patterns` pays for saying which
classes have each altered pair, P counts the coefficients, and N the samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from ..inputs.classes import Classes
from ..results.network import Network
from .criteria import PATIENCE, Criterion
from .estimator import Estimator, Row
from .evidence import Evidence, evidence
from .heterogeneity import classes_differ
from .regressions import coefficients, refitted_deviance

NAME = "refit"

NEUTRAL_SAMPLES = 150
"""The binomial terms alone give a false discovery rate near 0.15 in simulations of this many samples. With
more, a coefficient is charged the logarithm of the ratio, as in BIC, so that false edges die out."""

LEAST_CHARGE = -1.0
"""The charge for a coefficient falls no lower with few samples, since noise would then pay for itself."""

LEAST_FOR_FAVOURED = 2.0
"""The least that naming one more of the pairs that a prior favours may cost."""

FIRST_EDGE = 4.0
"""What a network pays for having any edge, so that pure noise seldom has one."""

CLEARLY_WORSE, FAR_WORSE = 20, 100
"""The rise in the score that ends a path two points past its best, and one point past it."""

MANY_PAIRS, FLAT = 1000, 0.1
"""Past this many pairs, a path also ends where 10% more of them improve the score by under 1%. The score is
then near its lowest, and the fits beyond are by far the slowest."""


@dataclass(frozen=True)
class RefitScore(Criterion):
    """The lowest score of the module's formula."""

    evidence: Evidence = field(kw_only=True)
    possible: float = field(kw_only=True)
    """M, the number of pairs that can be an edge."""
    differ: bool = field(default=False, kw_only=True)
    """Whether some pair's correlation differs clearly between the classes."""
    favoured: Array | None = field(default=None, kw_only=True)
    """The keys of the pairs that a prior favours. They are counted apart, and so cost less if it is right."""

    def score(self, estimator: Estimator, sources: Sequence[Classes], results: Sequence[Any]) -> Row:
        network, (classes, sizes, _) = results[0], self.evidence
        score = refitted_deviance(classes, network, sizes) + self.charges(network)
        return {"pairs": network.pairs.shape[1], "altered": int(network.altered.sum()), self.name: score}

    def charges(self, network: Network) -> float:
        """Every term of the score but the deviance."""
        pairs, free = network.pairs.shape[1], len(coefficients(network)[0])
        known, found = 0, 0
        if self.favoured is not None:
            known, found = len(self.favoured), int(np.isin(network.pair_keys, self.favoured).sum())
        cost = FIRST_EDGE * (pairs > 0) + naming(pairs, network.altered.sum()) + _patterns(network)
        cost += naming_edges(self.possible - known, pairs - found)
        cost += naming_edges(known, found, LEAST_FOR_FAVOURED)
        return float(cost + free * max(np.log(self.evidence.sizes.sum() / NEUTRAL_SAMPLES), LEAST_CHARGE))

    def choose(self, paths: Sequence[Sequence[Row]], classes: Classes) -> Row | None:
        """The best row. Of those with the same edges, the least shrunk, and least tied if classes differ."""
        ordered = sorted(paths, key=lambda rows: rows[0].get("omega2", 0) * (1 if self.differ else -1))
        return super().choose([rows[::-1] for rows in ordered], classes)

    def is_past(self, rows: Sequence[Row], classes: Classes) -> bool:
        """Whether the score has gone flat, or is clearly worse at a fifth more edges than the best has."""
        best, beyond = self.since_best(rows, classes)
        last = rows[-1]
        if not (last["converged"] and best["converged"]):
            return beyond >= 3
        if last["pairs"] > MANY_PAIRS and len(rows) > 1 and rows[-2]["converged"]:
            gain = last[self.name] / min(rows[-2][self.name], -1) - 1
            growth = last["pairs"] / max(rows[-2]["pairs"], 1) - 1
            if gain < FLAT * growth:
                return True
        worse = last[self.name] - best[self.name] > (CLEARLY_WORSE if beyond > 1 else FAR_WORSE)
        return beyond >= PATIENCE or worse and last["edges"] > 1.2 * best["edges"] + 10


def naming(total: Any, chosen: Any) -> Any:
    """2 log C(total, chosen), the cost of naming that many among so many."""
    gammaln = scipy.special.gammaln
    return 2 * (gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))


def naming_edges(total: float, chosen: float, least: float = np.log(NEUTRAL_SAMPLES)) -> float:
    """As `naming`, but one more edge never costs under `least`. By default it then pays what BIC asks.

    The binomial term alone flattens as a graph grows dense, and would let noise fill it.
    """
    sparse = min(chosen, total / (1 + np.exp(least / 2)))
    return float(naming(total, sparse) + least * (chosen - sparse))


def _patterns(network: Network) -> float:
    """The cost of saying, for each altered pair, how many classes have it, which, and with which sign."""
    K, values = len(network.classes), network.values[:, network.altered]
    present, positive = np.count_nonzero(values, axis=0), (values > 0).sum(0)
    return float((2 * np.log(max(K - 1, 1)) + naming(K, present) + naming(present, positive)).sum())


def refit_criterion(
    classes: Classes,
    subjects: Any = None,
    Y: Any = None,
    *,
    blocks: Array | None = None,
    favoured: Array | None = None,
    gamma: float = 0.5,
) -> RefitScore:
    """The default criterion for these classes. `gamma` acts only on the table's `ebic` column."""
    sizes = np.array([len(classes.features)]) if blocks is None else np.bincount(blocks)
    found, possible = evidence(classes, subjects, Y), float(sizes @ (sizes - 1) / 2)
    differ = len(classes.names) > 1 and classes_differ(found)
    return RefitScore(
        NAME, gamma, notes=found.notes, evidence=found, differ=differ, possible=possible, favoured=favoured
    )
