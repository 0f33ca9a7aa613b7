"""Select the partition."""

import warnings
from typing import Any

import numpy as np
import scipy

from ..._base.arrays import Array
from ..._base.errors import InputError, listing
from ...inputs.classes import Classes, varying_classes
from ...results.partition_choice import PartitionChoice
from .likelihood import path_table
from .slope import dimension_jump, robust_regression
from .tree import spanning_tree

FEWEST_MODELS = 11


def shockSelect(expdata: Any) -> PartitionChoice:
    """Split the features into independent blocks, by the slope heuristic.

    Unlike R, the result does not depend on the rows' order, the units or the means, the regression is
    robust, and features among which no correlation stands out from chance all stay alone.

    Parameters
    ----------
    expdata : samples-by-features table, or several classes as for `JGL`
        Several classes get one partition, from the sum of their log-likelihoods. No block can have as
        many features as the smallest class has samples.

    Returns
    -------
    PartitionChoice
        With `SHDJlabels` from the dimension jump and `SHRRlabels` from robust regression.
    """
    return select(varying_classes(expdata))


def select(classes: Classes) -> PartitionChoice:
    """`shockSelect` on checked classes."""
    n, p = classes.sizes.min(), len(classes.features)
    if n < 3:
        smallest = classes.names[classes.sizes.argmin()]
        raise InputError(f"class {smallest!r} has {n} samples, and a block of two features needs 3: drop it")
    tree = spanning_tree(classes)
    table, singular = path_table(classes, tree)
    if 0 < len(singular) < n:
        cause = (
            f"the covariance of {listing(classes.features[singular])} is singular or indefinite, so no "
            "partition can join them: drop duplicated or collinear features, and repeated samples"
        )
        if len(singular) == 2 or len(table) < FEWEST_MODELS:
            raise InputError(cause)
        warnings.warn(cause, stacklevel=3)
    if len(table) < FEWEST_MODELS:
        raise InputError(
            f"the slope heuristic needs {FEWEST_MODELS} candidate partitions (models), but {p} features and "
            f"{n} samples give {len(table)}: fit them without blocks by tune(), or use cluster_glasso()"
        )
    dimensions, loglikes = table.df.to_numpy(), table.loglike.to_numpy()
    table["aic"] = 2 * dimensions - 2 * loglikes
    table["bic"] = np.log(classes.sizes).mean() * dimensions - 2 * loglikes
    calibrations = dimension_jump(dimensions, loglikes), robust_regression(dimensions, loglikes)
    return PartitionChoice(classes.features, tree, table, *calibrations, _p_value(classes, tree.pairs[:, 0]))


def _p_value(classes: Classes, pair: Array) -> float:
    """Bonferroni's bound for the strongest pair, with the classes combined by Fisher's method.

    The slope heuristic cannot stand in for this test: it charges the strongest of all pairs no more than
    any other parameter, and so finds blocks in pure noise.
    """
    p = len(classes.features)
    squares = classes.blocks(pair[None])[:, 0, 0, 1] ** 2 / classes.variances[:, pair].prod(1)
    each = scipy.special.betainc(classes.sizes / 2 - 1, 0.5, 1 - squares)
    combined = scipy.special.gammaincc(len(each), -np.log(each.clip(1e-300)).sum())
    return float(min(1, combined * p * (p - 1) / 2))
