"""Tables of samples, together with what else is known of those samples."""

import copy
from collections.abc import Iterable, Mapping
from typing import Self

import pandas as pd

from .._base.errors import InputError, listing


class Annotated(dict[str, pd.DataFrame]):
    """Each class's table of samples by features, to use as `Y`.

    Attributes
    ----------
    annotations : dict of DataFrames
        For each class, the columns that are not features, such as age, batch or subject, with one row
        per sample. `covariates=` and `subjects=` can name them.
    feature_annotations : DataFrame or None
        What is known of the features, such as each probe's gene, by feature name. `collapse=` can name it.
    notes : tuple of str
        What the reader of a file decided or left out, in sentences.
    """

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        annotations: Mapping[str, pd.DataFrame] | None = None,
        feature_annotations: pd.DataFrame | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        super().__init__(tables)
        self.annotations = dict(annotations or {})
        self.feature_annotations = feature_annotations
        self.notes = tuple(notes)

    def copy(self) -> Self:
        """A shallow copy. Unlike `dict(Y)`, it keeps all that is known of the tables."""
        return copy.copy(self)

    def pick(self, *names: str) -> Self:
        """These classes alone, in this order, with all that is known of them."""
        if unknown := [name for name in names if name not in self]:
            raise InputError(f"there is no class {listing(unknown)}: the classes are {listing(self)}")
        picked = self.copy()
        picked.clear()
        picked.update({name: self[name] for name in names})
        picked.annotations = {name: self.annotations[name] for name in names if name in self.annotations}
        return picked


def aligned(known: pd.DataFrame, rows: pd.Index, what: str) -> pd.DataFrame:
    """What is known of the samples, in the order of `rows`: by name, or by position if they have none."""
    if known.index.equals(rows):
        return known
    if known.index.is_unique and rows.isin(known.index).all():
        return known.loc[rows]
    numbers = pd.RangeIndex(len(rows))
    if len(known) == len(rows) and (known.index.equals(numbers) or rows.equals(numbers)):
        return known.set_axis(rows)
    lacking = rows.difference(known.index)
    raise InputError(
        f"{what} have {len(known)} rows for {len(rows)} samples"
        + (f", and lack {listing(lacking, 3)}" if len(lacking) else ", and repeat a name")
        + ": give one row for each sample, under the sample's name"
    )
