"""The result of `shock` and `cluster_glasso`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .fit import Fit


@dataclass(frozen=True, eq=False, repr=False)
class BlockFit(Fit):
    """A fit in which no edge joins two blocks."""

    @property
    def partition(self) -> pd.Series:
        """Each feature's block, numbered from 1 by first appearance."""
        return pd.Series(pd.factorize(np.asarray(self.settings.blocks))[0] + 1, self.features, name="block")
