"""One fit."""

from .._base.arrays import Array
from .._base.errors import NoMinimiserError
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.fit import Fit
from ..results.network import Network
from .diagonal import unbounded_diagonals
from .many import fit_stack
from .screening import Screening
from .stack import Stack


def fit(
    classes: Classes,
    settings: Settings,
    warm: Network | None = None,
    *,
    labels: Array | None = None,
) -> Fit:
    """Estimate the precision matrices; block diagonal over `labels`, if given. It never warns."""
    [outcome] = fit_stack(Stack([(classes, settings)]), [warm], None if labels is None else Screening(labels))
    if isinstance(outcome, NoMinimiserError):
        raise outcome
    return outcome


def check_diagonal(classes: Classes, settings: Settings) -> None:
    """Refuse a diagonal entry that the objective drives to infinity or to zero."""
    for error in unbounded_diagonals(Stack([(classes, settings)])).values():
        raise error
