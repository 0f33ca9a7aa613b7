"""Tables that are ready to fit, with the record of how they were made."""

from collections.abc import Iterable, Mapping

import pandas as pd

from .._base.errors import listing
from .annotated import Annotated
from .correlations import Correlation

DROPPED_COLUMNS = ["what", "class", "name", "reason"]

CORRELATION_MARK, COVARIATES_MARK = "pymtjgl.correlation", "pymtjgl.covariates"
"""Keys of `DataFrame.attrs`, by which a table that is taken out of its `Prepared` is still known."""
OWN_FUNCTION = "a function"
"""Marks a callable correlation, as `attrs` must hold only what can be written to a file."""


class Prepared(Annotated):
    """Each class's table, to use as `Y`, and how every later step is to treat the tables.

    Attributes
    ----------
    steps : tuple of str
        What was done to the values, in order, as sentences.
    treatment : tuple of str
        How fits get covariances from them, if not in the ordinary way, as sentences.
    dropped : DataFrame
        What was left out, with the columns `what, class, name, reason`.
    annotations : dict of DataFrames
        For each class, what else is known of the remaining samples, covariates included.
    allow_missing : bool
    correlation : str, callable or None
    all_features : bool
        Whether a column without values is a feature that its class did not measure.
    designs : dict of DataFrames
        For each class, columns that span the covariates that were regressed out.
    """

    def __init__(
        self,
        tables: Mapping[str, pd.DataFrame],
        annotations: Mapping[str, pd.DataFrame] | None = None,
        feature_annotations: pd.DataFrame | None = None,
        notes: Iterable[str] = (),
        *,
        steps: Iterable[str] = (),
        treatment: Iterable[str] = (),
        dropped: Iterable[tuple[str, ...]] = (),
        allow_missing: bool = False,
        correlation: Correlation | None = None,
        all_features: bool = False,
        designs: Mapping[str, pd.DataFrame] | None = None,
    ) -> None:
        super().__init__(tables, annotations, feature_annotations, notes)
        self.steps, self.treatment = tuple(steps), tuple(treatment)
        self.dropped = pd.DataFrame(list(dropped), columns=DROPPED_COLUMNS)
        self.allow_missing, self.correlation, self.all_features = allow_missing, correlation, all_features
        self.designs = dict(designs or {})
        for name, table in self.items():
            if correlation is not None:
                table.attrs[CORRELATION_MARK] = OWN_FUNCTION if callable(correlation) else correlation
            if name in self.designs:
                table.attrs[COVARIATES_MARK] = True

    def methods(self) -> str:
        """The steps and the treatment, as one paragraph for a paper."""
        return " ".join(self.steps + self.treatment)

    def report(self) -> str:
        """What was done, one line per step; then what was dropped and why, one line per reason."""
        dropped = [
            f"Dropped {len(rows):,} {what}{'s' * (len(rows) > 1)} ({reason}): {listing(rows['name'], 3)}"
            for (what, reason), rows in self.dropped.groupby(["what", "reason"], sort=False)
        ]
        return "\n".join([*self.steps, *self.treatment, *(dropped or ["Dropped nothing"])])

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} ({len(table)} x {table.shape[1]})" for name, table in self.items())
        return f"Classes, as samples x features: {sizes}\n{self.report()}"
