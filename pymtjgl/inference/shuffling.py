"""Rows that can be exchanged between the classes when these share one network.

Classes may differ in means, variances, the shape of each feature, covariates and missing values, and none of
that is a difference between networks. So each is taken out or evened out before any row changes class.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from .._base.arrays import Array
from .._base.errors import InputError, listing
from ..inputs import moments
from ..inputs.classes import Classes
from ..inputs.polychoric import ordinal_items
from ..inputs.resampling import Draw, Resampler
from .contrasts import centred_rows, unit_contrasts

UNEQUAL = 1.2
AMPLE_PER_FEATURE = 10
"""Ranks weaken correlations more in a small class. That matters if another class is `UNEQUAL` times as large,
unless even the smallest has this many samples per feature."""

UNTIED = 0.9
"""Ranking again would split ties by their class of origin, so it needs this share of distinct values."""


@dataclass(frozen=True, eq=False)
class Shuffler:
    """The exchangeable rows of all classes, and the classes that a shuffle makes of them."""

    template: Classes
    """No samples: the names, the kind of correlation, and the pooled variances that every draw is given."""
    rows: Array
    sampler: Resampler
    ordinal: bool
    """Whether the rows hold the levels of ordinal items, which must stay as they are, and not contrasts."""
    tested: Array
    """Which features vary in every class. The others' columns are zero."""
    reranked: Array
    """The features that are ranked again in each shuffled class."""
    plain: bool
    """Whether the rows are complete, and the correlation is Pearson's."""
    notes: tuple[str, ...]

    @property
    def observed(self) -> Draw:
        """The draw that leaves every row in its own class."""
        ends = np.cumsum([len(own) for own in self.sampler.units])
        return tuple(np.split(np.arange(len(self.rows)), ends[:-1]))

    @property
    def pooled(self) -> Draw:
        """The draw that gives every class all the rows, and so does not depend on the labels."""
        return (np.arange(len(self.rows)),) * len(self.template.names)

    def freedom(self, draw: Draw) -> Array:
        """Each class's degrees of freedom."""
        return np.array([len(rows) for rows in draw]) - self.ordinal

    def _scores(self, rows: Array) -> Array:
        """The centred samples of a shuffled class."""
        x = centred_rows(self.rows[rows])
        if len(self.reranked):
            columns = x.T[self.reranked]
            if self.plain:
                # The same as normal_scores without ties or gaps, and several times as fast.
                quantiles = scipy.special.ndtri(np.arange(1, len(x) + 1) / (len(x) + 1))
                np.put_along_axis(columns, columns.argsort(1), quantiles[None], 1)
            x[:, self.reranked] = columns.T if self.plain else moments.normal_scores(columns.T)
        return x

    def correlations(self, draw: Draw, precision: type = float) -> Array:
        """The (K, p, p) correlations of a draw, computed from its rows alone."""
        p = len(self.tested)
        found: Array = np.empty((len(draw), p, p), precision)
        if self.plain:
            for out, rows in zip(found, draw):
                x = self._scores(rows) if len(self.reranked) else self.rows[rows]
                lengths = np.sqrt(np.einsum("ij,ij->j", x, x))
                x = (x / np.where(lengths > 0, lengths, 1)).astype(precision, copy=False)
                # The copy avoids NumPy's symmetric product, which spends longer on mirroring than it saves.
                np.matmul(x.T, x.copy(), out=out)
        else:
            found[:] = self.classes(draw).standardised.tile(slice(None), slice(None))
        np.einsum("kii->ki", found)[:] = 1
        return found

    def classes(self, draw: Draw) -> Classes:
        """The classes of a draw. All have the pooled variances, so that lambdas keep the data's units."""
        known, scale = self.template, self.template.deviations[0]
        sizes = np.array([len(rows) for rows in draw])
        if self.plain and len(scale) <= sizes.min():
            given = self.correlations(draw) * np.outer(scale, scale)
            return Classes(known.names, known.features, sizes, known.variances, given=given)
        values = [self.rows[rows] for rows in draw]
        if not self.ordinal:
            values = [
                np.where(np.isnan(x), x, moments.standard_scores(x) * scale) for x in map(self._scores, draw)
            ]
        return known.resampled(values)[0]


def shuffler(classes: Classes, sampler: Resampler, rng: np.random.Generator) -> Shuffler:
    """Turn each class into normal scores of its own ranks, and even out what else tells the classes apart."""
    notes, usable = list(sampler.notes), sampler.exchangeable_rows()
    if spare := classes.sizes.sum() - sum(map(len, usable)):
        why = (
            "to keep the runs apart"
            if sampler.kind == "runs"
            else "to give all classes subjects of like size"
        )
        notes.append(f"The test set aside {spare:,} of the {classes.sizes.sum():,} rows, {why}.")
        classes, sampler = classes.drawn(usable)[0], sampler.restricted(usable)
    sampler.require("a permutation test", 2)
    tested = ~np.any([moments.is_constant(x) for x in classes.values], axis=0)
    if tested.sum() < 2:
        raise InputError("a permutation test needs at least two features that vary in every class")
    if not tested.all():
        notes.append(
            f"Features that some class did not measure, or is constant in, were not tested: "
            f"{listing(classes.features[~tested])}."
        )
    values = [np.where(tested, x, 0) for x in classes.values]
    if hidden := _even_out_missing(values, rng):
        notes.append(
            f"The test hid {hidden:,} values, so that each feature is missing as often in every class."
        )
    scores = [moments.normal_scores(x) for x in values]
    ordinal = False
    if classes.correlation is not None and not classes.covariates:
        # Each class's scores would split one level into several, which a rank correlation tells apart.
        for own, items in zip(scores, map(ordinal_items, values)):
            own[:, items.positions] = np.where(items.codes < 0, np.nan, items.codes).T
            ordinal |= len(items.positions) > 0
    if not ordinal:
        bases = list(classes.covariates) or [np.empty((n, 0)) for n in classes.sizes]
        scores, left = unit_contrasts(scores, bases, sampler, rng)
        if not all(map(len, left)):
            raise InputError("the covariates leave a class no samples to shuffle: regress out fewer")
        sampler = sampler.restricted(left)
    rows = np.ascontiguousarray(np.vstack(scores))
    variances = np.where(tested, np.average(classes.variances, 0, classes.sizes), 1) * np.ones(
        (len(values), 1)
    )
    template = Classes(
        classes.names, classes.features, classes.sizes, variances, correlation=classes.correlation
    )
    plain = classes.correlation is None and not np.isnan(rows).any()
    return Shuffler(template, rows, sampler, ordinal, tested, _to_rank_again(values), plain, tuple(notes))


def _to_rank_again(values: list[Array]) -> Array:
    sizes = [len(x) for x in values]
    if max(sizes) < UNEQUAL * min(sizes) or min(sizes) >= AMPLE_PER_FEATURE * values[0].shape[1]:
        return np.empty(0, int)
    ties = [(np.diff(np.sort(x, axis=0), axis=0) == 0).mean(0) for x in values]
    return np.flatnonzero(np.max(ties, axis=0) <= 1 - UNTIED)


def _even_out_missing(values: list[Array], rng: np.random.Generator) -> int:
    """Hide values until each feature lacks the same share in every class, and count them.

    A class with more gaps has noisier correlations than any shuffled class. Rows are matched at random with
    those of the class that lacks most, and lose the same features first, so that gaps cluster alike.
    """
    gaps = [np.isnan(x) for x in values]
    shares = np.array([own.mean(0) for own in gaps])
    hidden = 0
    for x, own in zip(values, gaps) if shares.any() else ():
        matched = np.array([other[rng.permutation(len(x)) * len(other) // len(x)] for other in gaps])
        wanted = matched[shares.argmax(0), :, np.arange(x.shape[1])].T
        order = np.argsort(rng.random(x.shape) - wanted - 2 * own, axis=0)
        hide = np.argsort(order, axis=0) < np.round(shares.max(0) * len(x))
        x[hide] = np.nan
        hidden += int((hide & ~own).sum())
    return hidden
