"""The result of `common_plus_unique`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class CommonPlusUnique(Network):
    """Precision matrices as a part that the classes share, plus parts that sum to zero."""

    @property
    def common(self) -> pd.DataFrame:
        """The mean of the classes' matrices, as a DataFrame."""
        return sum(self.theta) / len(self.classes)

    @property
    def unique(self) -> list[pd.DataFrame]:
        """Each class's matrix less the common one; exactly zero where the classes agree."""
        differs = np.ptp(self.to_numpy(), axis=0) > 0
        return [(theta - self.common).where(differs, 0) for theta in self.theta]
