"""The one resampler: folds, subsamples, bootstrap draws and permutations.

Each moves whole units. A unit is a subject where subjects are given, a run of neighbouring rows where the
rows are plainly a series, and otherwise one row. Draws depend on the seed alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.checks import check_count
from .._base.errors import InputError
from .classes import Classes
from .subjects import notes_on_means, serial_dependence, subject_numbers

Draw = tuple[Array, ...]
"""Row positions, one array per class."""

FEWEST_RUNS = 5
"""Runs are kept short enough for each class to have this many: the usual number of folds."""

RUN_PER_LAG = 4
"""A run is this many times as long as the dependence, so most dependent rows stay together."""

WORTH_A_GAP = 0.2
"""A test leaves out rows between runs to break an autocorrelation this large. Less does too little harm."""


def generator(seed: Any) -> np.random.Generator:
    """The random generator for a user's seed."""
    return np.random.default_rng(None if seed is None else check_count("seed", seed, 0))


def drawn(classes: Classes, draw: Draw) -> tuple[Classes, int]:
    """The classes on those rows, and how many columns that made constant."""
    return classes.drawn(draw)


@dataclass(frozen=True, eq=False)
class Resampler:
    """The units of each class's rows, and the ways to draw them. `resampler` makes one."""

    names: tuple[str, ...]
    units: tuple[Array, ...]
    """Each row's unit, numbered from 0 across all classes."""
    kind: str = "samples"
    """What a unit is: "samples", "subjects" or "runs"."""
    notes: tuple[str, ...] = ()
    """What a result should say of the units."""
    run_rows: int = 0
    """How many rows of a run lie far enough from the next run to be independent of it."""

    @cached_property
    def counts(self) -> Array:
        """(K, units): how many rows each unit has in each class."""
        total = max(own.max() for own in self.units) + 1
        return np.array([np.bincount(own, minlength=total) for own in self.units])

    @cached_property
    def strata(self) -> list[tuple[Array, Array]]:
        """Each set of classes that some unit is in, with the units that are in just those."""
        absent, stratum = np.unique(self.counts.T == 0, axis=0, return_inverse=True)
        return [(~row, np.flatnonzero(stratum.ravel() == at)) for at, row in enumerate(absent)]

    @cached_property
    def _cells(self) -> tuple[Array, Array, Array, Array]:
        """A cell is one unit's rows in one class.

        These are each cell's unit, its class, and whether it is its unit's only cell; and each row's cell.
        """
        K = len(self.names)
        keys = np.concatenate([own * K + k for k, own in enumerate(self.units)])
        cells, cell_of_row = np.unique(keys, return_inverse=True)
        unit, label = np.divmod(cells, K)
        return unit, label, np.bincount(unit)[unit] == 1, cell_of_row

    def _rows(self, chosen: Sequence[Array]) -> Draw:
        times = np.bincount(np.concatenate(chosen), minlength=self.counts.shape[1])
        return tuple(np.repeat(np.arange(len(own)), times[own]) for own in self.units)

    def require(self, purpose: str, least: int) -> None:
        """Refuse a class with too few units."""
        for name, count in zip(self.names, np.count_nonzero(self.counts, axis=1)):
            if count < least:
                hint = ": its rows are serially dependent, which subjects=False would ignore"
                raise InputError(
                    f"{purpose} needs at least {least} {self.kind} per class, but class {name!r} has {count}"
                    + hint * (self.kind == "runs")
                )

    def folds(self, count: Any, rng: np.random.Generator) -> list[Draw]:
        """The training rows of each fold. Every class is spread evenly over the folds."""
        count = check_count("folds", count, 2)
        self.require(f"{count}-fold cross-validation", max(count, 4))
        fold_of, load = np.zeros(self.counts.shape[1], int), np.zeros((len(self.names), count), int)
        for inside, units in sorted(self.strata, key=lambda stratum: -stratum[0].sum()):
            emptiest = np.argsort(load[inside].sum(0), kind="stable")
            fold_of[units] = emptiest[rng.permutation(len(units)) % count]
            load[inside] += np.bincount(fold_of[units], minlength=count)
        return [self._rows([np.flatnonzero(fold_of != fold)]) for fold in range(count)]

    def subsamples(self, count: Any, rng: np.random.Generator, shares: Any = None) -> list[Draw]:
        """Units without replacement: given shares of the classes, or the fewer of 80% and 10√n."""
        self.require("subsampling", 3)
        if shares is None:
            sizes = np.count_nonzero(self.counts, axis=1)
            shares = np.minimum(0.8 * sizes, 10 * sizes**0.5).astype(int) / sizes
        shares = np.broadcast_to(shares, len(self.names))
        wanted = [(units, max(1, round(shares[inside].mean() * len(units)))) for inside, units in self.strata]
        return [
            self._rows([rng.choice(units, size, replace=False) for units, size in wanted])
            for _ in range(check_count("resamples", count, 2))
        ]

    def bootstraps(self, count: Any, rng: np.random.Generator) -> list[Draw]:
        """Units with replacement, as many as each class has."""
        self.require("the bootstrap", 3)
        return [
            self._rows([rng.choice(units, len(units)) for _, units in self.strata])
            for _ in range(check_count("resamples", count, 2))
        ]

    def exchangeable_rows(self) -> Draw:
        """The rows that a permutation test may use: those that leave the units alike in every class.

        The end of a run is left out, since it depends on the next run. So are the rows that would make one
        class's subjects larger than another's, since shuffling would then even out the classes' precision.
        """
        if self.kind == "runs":
            allowed = np.where(self.counts >= self.run_rows, self.run_rows, 0)
        else:
            present = self.counts > 0
            allowed = present * self.counts.min(0, where=present, initial=self.counts.max())
            alone = [units for inside, units in self.strata if inside.sum() == 1]
            sizes = [self.counts.sum(0)[units] for units in alone]
            for units, own in zip(alone, sizes):
                places = (np.argsort(np.argsort(own, kind="stable")) + 0.5) / len(own)
                at_same_place = [np.sort(other)[(places * len(other)).astype(int)] for other in sizes]
                allowed[:, units] = present[:, units] * np.min(at_same_place, axis=0)
        return tuple(np.flatnonzero(_earlier(own) < most[own]) for own, most in zip(self.units, allowed))

    def restricted(self, draw: Draw) -> Resampler:
        """The resampler of those rows alone."""
        units = [own[rows] for own, rows in zip(self.units, draw)]
        kept = np.unique(np.concatenate(units))
        renumbered = tuple(np.searchsorted(kept, own) for own in units)
        return Resampler(self.names, renumbered, self.kind, self.notes, self.run_rows)

    @property
    def arrangements(self) -> float:
        """How many different shuffles there are."""
        present = self.counts > 0
        times = present.sum(0)
        alone = present[:, times == 1].sum(1)
        logs = (
            scipy.special.gammaln(1 + np.r_[alone.sum(), times]).sum()
            - scipy.special.gammaln(1 + alone).sum()
        )
        return float(np.exp(min(logs, np.log(np.finfo(float).max) - 1)))

    def permutation(self, rng: np.random.Generator) -> Draw:
        """Each class's rows after a shuffle, as positions among all the classes' rows, stacked in order.

        Units that are in one class are shuffled among themselves. One that is in several swaps within.
        """
        unit, label, alone, cell_of_row = self._cells
        moved = np.empty_like(label)
        moved[alone] = rng.permutation(label[alone])
        moved[~alone] = label[~alone][np.argsort(unit[~alone] + rng.random(np.count_nonzero(~alone)))]
        labels = moved[cell_of_row]
        return tuple(np.flatnonzero(labels == k) for k in range(len(self.names)))


def _earlier(units: Array) -> Array:
    """For each row, how many earlier rows its unit has."""
    order = np.argsort(units, kind="stable")
    return (np.arange(len(units)) - np.searchsorted(units[order], units[order]))[np.argsort(order)]


def resampler(
    classes: Classes, subjects: Any = None, Y: Any = None, purpose: str = "resampling"
) -> Resampler:
    """The resampler for a user's `subjects`. False means independent rows, whatever they look like.

    `Y`, as the user gave it, says which label of a single vector goes with which row.
    """
    classes.samples(purpose)
    if subjects is not None and subjects is not False:
        units = subject_numbers(classes, subjects, Y)
        times = np.bincount(np.concatenate([np.unique(own) for own in units]))
        note = f"The rows come from {len(times):,} subjects, and each subject's rows were kept together."
        if shared := (times > 1).sum():
            note += f" {shared:,} of the subjects are in more than one class."
        return Resampler(classes.names, units, "subjects", (note, *notes_on_means(classes, units)))
    longest = int(classes.sizes.min()) // FEWEST_RUNS
    by_lag = serial_dependence(classes, longest // 2) if subjects is None and longest > 1 else []
    if not by_lag:
        return Resampler(classes.names, _runs(classes.sizes, 1))
    length, gap = min(RUN_PER_LAG * len(by_lag), longest), sum(abs(value) >= WORTH_A_GAP for value in by_lag)
    note = (
        f"Neighbouring rows are correlated ({by_lag[0]:.2f} on average), as in a series, replicates or "
        f"batches, so rows were kept together in runs of {length}. Give subjects= if you know which rows "
        "belong together, or subjects=False if the order means nothing."
    )
    return Resampler(classes.names, _runs(classes.sizes, length), "runs", (note,), length - gap)


def _runs(sizes: Array, length: int) -> tuple[Array, ...]:
    firsts = np.cumsum([0, *-(-sizes // length)])
    return tuple(first + np.arange(n) // length for first, n in zip(firsts, sizes))
