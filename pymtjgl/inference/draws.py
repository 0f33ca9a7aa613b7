"""A model's networks in draws of its own classes' rows."""

from collections.abc import Sequence
from typing import Any

from .._base.arrays import Array
from ..inputs.classes import Classes
from ..inputs.resampling import Draw
from ..inputs.settings import checked_settings
from ..results.conversion import on_pairs, united_pairs
from ..results.fit import Fit
from ..results.network import Network
from ..selection.tuning import tune
from .refits import refits, whole_fit


def model_fit(
    Y: Any, classes: Classes, lambda1: Any, lambda2: Any, options: dict[str, Any], **how: Any
) -> Fit:
    """The fit at the lambdas, or with none the one that `tune` chooses."""
    if lambda1 is None and lambda2 is None:
        return tune(Y, **options, **how).best
    return whole_fit(classes, checked_settings(classes, lambda1, lambda2, **options))


def drawn_networks(shared: tuple[Classes, Fit], draws: Sequence[Draw]) -> list[tuple[Network | None, int]]:
    """Each draw's network, or None if its fit did not converge, and how many columns it made constant."""
    classes, whole = shared
    drawn, constant = zip(*map(classes.drawn, draws))
    networks = [
        Network(fit.classes, fit.features, fit.diagonal, fit.pairs, fit.values, measured=fit.measured)
        if fit is not None and fit.converged
        else None
        for fit in refits(drawn, whole.settings, whole)
    ]
    return list(zip(networks, constant))


def union(whole: Fit, networks: Sequence[Network]) -> tuple[Network, list[Array]]:
    """The whole fit on every pair that any network has, and where each network's pairs stand among those."""
    pairs, (own, *places) = united_pairs([whole, *networks])
    return on_pairs(whole, pairs, own), places
