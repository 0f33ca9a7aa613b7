"""Many fits at once: the one routine behind tuning, folds, subsamples, permutations and the bootstrap."""

from collections.abc import Sequence

from .._base.errors import NoMinimiserError
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from ..results.fit import Fit
from ..results.network import Network
from .fit import fit


def fit_many(
    jobs: Sequence[tuple[Classes, Settings]], warm: Sequence[Network | None] | None = None
) -> list[Fit | None]:
    """The fit of each job, or None where there is no minimiser. It never warns."""
    fits: list[Fit | None] = []
    for (classes, settings), start in zip(jobs, warm or [None] * len(jobs)):
        try:
            fits.append(fit(classes, settings, start))
        except NoMinimiserError:
            fits.append(None)
    return fits
