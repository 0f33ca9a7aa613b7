"""The tables while `prepare` works on them, and the record that it keeps."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import InputError


@dataclass
class Draft:
    """Each class's values over the same features. No array is ever changed in place."""

    values: dict[str, Array]
    features: pd.Index
    annotations: dict[str, pd.DataFrame]
    """For each class, one row per sample, under the samples' names. It may have no columns."""
    covariates: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Those still to be regressed out."""
    designs: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The span of those that have been."""
    feature_annotations: pd.DataFrame | None = None
    all_features: bool = False
    """Whether a column without values is a feature that its class did not measure."""
    steps: list[str] = field(default_factory=list)
    dropped: list[tuple[str, ...]] = field(default_factory=list)

    def pooled(self) -> Array:
        """The samples of all classes, one class after another."""
        return np.vstack(list(self.values.values()))

    def set_pooled(self, pooled: Array) -> None:
        """Take new values, in the order of `pooled`."""
        ends = np.cumsum([len(x) for x in self.values.values()])
        self.values = dict(zip(self.values, np.split(pooled, ends[:-1])))

    def transform(self, function: Callable[[Array], Array], step: str) -> None:
        """Apply a function to each class's values."""
        self.values = {name: function(x) for name, x in self.values.items()}
        self.steps.append(step)

    def measured(self, x: Array) -> Array:
        """Which features a class with these values has."""
        return np.logical_not(np.isnan(x).all(0) & self.all_features)

    def missing(self, x: Array) -> Array:
        """Where such a class lacks a value of a feature that it has."""
        return np.isnan(x) & self.measured(x)

    def in_any_class(self, holds: Callable[[Array], Array]) -> Array:
        """The features of which something holds in a class that has them."""
        return np.any([holds(x) & self.measured(x) for x in self.values.values()], axis=0)

    def has_had(self, feature: str) -> bool:
        """Whether it is one of the features, or was one until it was dropped."""
        return feature in self.features or any(row[:3] == ("feature", "", feature) for row in self.dropped)

    def refuse(self, is_faulty: Callable[[Array], Array], fault: str) -> None:
        """Name the first faulty value, if there is one."""
        for name, x in self.values.items():
            for i, j in np.argwhere(is_faulty(x))[:1]:
                where = f"column {self.features[j]!r}, row {self.annotations[name].index[i]}"
                raise InputError(f"class {name!r}, {where}, holds {x[i, j]:g}, and so has {fault}")

    def drop_features(self, unwanted: Array, reason: str, step: str) -> None:
        """Leave features out. `step` is a sentence, to which their number is added."""
        if unwanted.all():
            raise InputError(f"no feature is left: all {len(unwanted):,} were dropped ({reason})")
        if unwanted.any():
            self.dropped += [("feature", "", name, reason) for name in self.features[unwanted].tolist()]
            self.steps.append(f"{step}, which left {(~unwanted).sum():,} of {len(unwanted):,}.")
            self.features = self.features[~unwanted]
            self.values = {name: x[:, ~unwanted] for name, x in self.values.items()}

    def drop_samples(self, unwanted: dict[str, Array], reason: str, step: str) -> None:
        """Leave samples out, together with all that is known of them."""
        for name, rows in unwanted.items():
            self.dropped += [("sample", name, str(row), reason) for row in self.annotations[name].index[rows]]
            self.values[name] = self.values[name][~rows]
            for known in filter(None, (self.annotations, self.covariates, self.designs)):
                known[name] = known[name].loc[~rows]
        everyone = np.concatenate(list(unwanted.values()))
        if everyone.any():
            self.steps.append(f"{step}, which left {(~everyone).sum():,} of {len(everyone):,}.")
