"""The result of `partition_stability`."""

from dataclasses import dataclass

import pandas as pd

from .._base.arrays import Array
from .base import Result


@dataclass(frozen=True, eq=False, repr=False)
class PartitionStability(Result):
    """The partitions of the subsamples, and their adjusted Rand indices.

    Attributes
    ----------
    partition : Series
        The partition of all samples.
    labels : DataFrame
        Features by subsamples.
    with_full, between : arrays
        The index of each subsample's partition with `partition`, and of each two subsamples.
    constant_columns, failed : int
        How often a draw made a column constant, and how many draws gave no partition and were left out.
    notes : tuple of str
        Which rows were kept together, if any.
    """

    partition: pd.Series
    labels: pd.DataFrame
    with_full: Array
    between: Array
    constant_columns: int
    failed: int
    notes: tuple[str, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        """One row per subsample: its number of `blocks`, and its index `with_full`."""
        return pd.DataFrame({"blocks": self.labels.nunique(), "with_full": self.with_full})

    def __repr__(self) -> str:
        summary = (
            f"Mean adjusted Rand index over {len(self.with_full)} subsamples: {self.between.mean():.3f} "
            f"with each other, {self.with_full.mean():.3f} with the partition of all samples"
        )
        return "\n".join([summary, *self.notes])
