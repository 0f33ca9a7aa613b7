"""The result of `fit.refit`."""

from dataclasses import dataclass

from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class Refit(Fit):
    """Each class's maximum likelihood estimate on the edges that a fit selected for it.

    In `settings`, λ2 is zero, and λ1 is zero on the selected pairs and infinite on the others. Each class
    was also held to its own edges among those pairs.
    """

    @property
    def beyond_settings(self) -> bool:
        """Whether the classes have different edges, which no one set of lambdas can express."""
        return bool(((self.values == 0) & self.pair_measured).any())

    def _lines(self) -> list[str]:
        return [*super()._lines(), "Refitted without a penalty on the selected edges"]
