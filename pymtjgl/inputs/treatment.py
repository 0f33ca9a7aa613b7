"""Sentences on how fits will get their covariances from prepared tables."""

from collections.abc import Iterable

import numpy as np

from .._base.errors import InputError
from .correlations import Correlation
from .draft import Draft
from .polychoric import MOST_LEVELS, ordinal_items


def of_missing_values(draft: Draft) -> Iterable[str]:
    """What was not measured, and what is missing."""
    lacking = np.array([~draft.measured(x) for x in draft.values.values()])
    if lacking.any():
        yield (
            f"Of {len(draft.features):,} features, {lacking.any(0).sum():,} were not measured in every "
            "class, and each pair was estimated in the classes that had both."
        )
    if missing := sum(draft.missing(x).sum() for x in draft.values.values()):
        share = missing / ((~lacking).sum(1) @ [len(x) for x in draft.values.values()])
        yield (
            f"Incomplete samples were kept ({100 * share:.2g}% of the values were missing), "
            "and each pair's correlation was computed from the samples that had both features."
        )


def of_correlation(draft: Draft, correlation: Correlation | None) -> Iterable[str]:
    """Which correlation is fitted. One that does not suit the values is refused."""
    if callable(correlation):
        yield f"Correlations were computed by the function {getattr(correlation, '__name__', 'given')}."
    elif correlation == "polychoric":
        if draft.designs:
            raise InputError(
                'residuals are not ordinal, so correlation="polychoric" cannot follow covariates=: use '
                'correlation="spearman", or keep the covariates as features of the network'
            )
        ordinal = {j for x in draft.values.values() for j in ordinal_items(x).positions}
        if not ordinal:
            raise InputError(
                f'correlation="polychoric" needs ordinal features, with at most {MOST_LEVELS} distinct '
                'values, but there is none: use correlation="spearman"'
            )
        step = f"Two-step polychoric correlations were used for the ordinal items ({len(ordinal):,})"
        if others := len(draft.features) - len(ordinal):
            step += f", with polyserial and Pearson correlations for the continuous features ({others:,})"
        yield f"{step}."
    elif correlation is not None:
        yield f"The networks were fitted to {correlation.title()} correlations."
