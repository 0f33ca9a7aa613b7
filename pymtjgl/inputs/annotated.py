"""Tables of samples, together with what else is known of those samples."""

from collections.abc import Mapping

import pandas as pd


class Annotated(dict[str, pd.DataFrame]):
    """Each class's table of samples by features, to use as `Y`.

    Attributes
    ----------
    annotations : dict of DataFrames
        For each class, the columns that are not features, such as age, batch or subject, with one row
        per sample. `covariates=` and `subjects=` can name them.
    """

    def __init__(
        self, tables: Mapping[str, pd.DataFrame], annotations: Mapping[str, pd.DataFrame] | None = None
    ) -> None:
        super().__init__(tables)
        self.annotations = dict(annotations or {})
