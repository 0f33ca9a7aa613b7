"""From raw measurements to tables that are ready to fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._base.checks import check_count, check_number
from .._base.errors import InputError, listing
from .classes import labelled_tables
from .tables import reordered


class Prepared(dict[str, pd.DataFrame]):
    """Each class's table, to use as `Y`. `dropped` lists what was left out: `what, class, name, reason`."""

    dropped: pd.DataFrame

    def report(self) -> str:
        """What was dropped and why, one line per reason."""
        lines = [
            f"Dropped {len(rows):,} {what}{'s' * (len(rows) > 1)} ({reason}): {listing(rows['name'], 3)}"
            for (what, reason), rows in self.dropped.groupby(["what", "reason"], sort=False)
        ]
        return "\n".join(lines) or "Dropped nothing"

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} ({len(table)} x {table.shape[1]})" for name, table in self.items())
        return f"Classes, as samples x features: {sizes}\n{self.report()}"


def prepare(
    Y: Any,
    *,
    log2: bool = False,
    offset: float = 0,
    top: int | None = None,
    keep: Iterable[str] = (),
    standardize: bool = False,
    nonparanormal: bool = False,
    drop_incomplete: bool = False,
    drop_constant: bool = False,
) -> Prepared:
    """Transform and filter samples. The steps run in the order below, and only on request.

    Parameters
    ----------
    Y : list or dict of samples-by-features tables
    log2, offset : bool, float
        Take log2(value + offset).
    drop_incomplete : bool
        Drop features with no values in some class; then, after `top`, samples with a missing value.
    drop_constant : bool
        Drop features that are constant within some class.
    top, keep : int, names
        Keep the `top` features with the highest MAD over median across all samples, and those in `keep`.
    nonparanormal : bool
        Replace values by the normal scores of their ranks within the class, at unit variance.
    standardize : bool
        Give each feature mean 0 and standard deviation 1 within each class, as R's `scale` does.

    Returns
    -------
    Prepared
    """
    tables, features = labelled_tables(Y)
    frames = {
        name: pd.DataFrame(
            t.values[:, reordered(t, features, f"class {name!r}")], t.rows, features, copy=True
        )
        for name, t in tables.items()
    }
    keep = [keep] if isinstance(keep, str) else [str(name) for name in keep]
    if unknown := [name for name in keep if name not in features]:
        raise InputError(f"keep names features that are not in the data: {listing(unknown)}")
    if keep and top is None or offset and not log2:
        raise InputError(
            "keep acts only together with top" if keep and top is None else "offset acts only with log2"
        )
    steps = _Steps(frames)
    steps.refuse(np.isinf, "an infinite value: replace it with NaN, and use drop_incomplete=True")
    if log2:
        check_number("offset", offset, above=-np.inf)
        steps.refuse(lambda x: x + offset <= 0, "no logarithm: give an offset that makes all values positive")
        steps.transform(lambda x: np.log2(x + offset))
    if drop_incomplete:
        steps.drop_features(steps.in_any_class(lambda x: np.isnan(x).all(0)), "no values in a class")
    if drop_constant:
        steps.drop_constant()
    if top is not None:
        steps.drop_unvaried(check_count("top", top), keep)
    if drop_incomplete:
        steps.drop_incomplete()
        if drop_constant:
            steps.drop_constant()
    steps.refuse(np.isnan, "a missing value: fill it in, or use drop_incomplete=True")
    if nonparanormal or standardize:
        steps.refuse(lambda x: _is_constant(x)[None], "no variance in that class: use drop_constant=True")
        if nonparanormal:
            steps.transform(lambda x: scipy.special.ndtri(pd.DataFrame(x).rank().to_numpy() / (len(x) + 1)))
        steps.transform(lambda x: (x - x.mean(0)) / x.std(0, ddof=1))
    prepared = Prepared(steps.frames)
    prepared.dropped = pd.DataFrame(steps.dropped, columns=["what", "class", "name", "reason"])
    return prepared


def _is_constant(x: Any) -> Any:
    return np.fmax.reduce(x) == np.fmin.reduce(x)


class _Steps:
    def __init__(self, frames: dict[str, pd.DataFrame]) -> None:
        self.frames = frames
        self.dropped: list[tuple[str, str, str, str]] = []
        self._check_sizes()

    @property
    def features(self) -> pd.Index:
        return next(iter(self.frames.values())).columns

    def _check_sizes(self) -> None:
        for name, frame in self.frames.items():
            if len(frame) < 2 or not frame.shape[1]:
                raise InputError(
                    f"class {name!r} is left with {len(frame)} samples of {frame.shape[1]} features"
                )

    def refuse(self, is_faulty: Any, fault: str) -> None:
        for name, frame in self.frames.items():
            for i, j in np.argwhere(is_faulty(frame.to_numpy()))[:1]:
                where = f"column {frame.columns[j]!r}, row {frame.index[i]}"
                raise InputError(f"class {name!r}, {where}, holds {frame.iat[i, j]:g}, and so has {fault}")

    def transform(self, function: Any) -> None:
        self.frames = {
            k: pd.DataFrame(function(x.to_numpy()), x.index, x.columns) for k, x in self.frames.items()
        }

    def in_any_class(self, holds: Any) -> Any:
        return np.any([holds(frame.to_numpy()) for frame in self.frames.values()], axis=0)

    def drop_features(self, unwanted: Any, reason: str) -> None:
        self.dropped += [("feature", "", name, reason) for name in self.features[unwanted].tolist()]
        self.frames = {name: frame.loc[:, ~unwanted] for name, frame in self.frames.items()}
        self._check_sizes()

    def drop_constant(self) -> None:
        self.drop_features(self.in_any_class(_is_constant), "constant in a class")

    def drop_unvaried(self, top: int, keep: list[str]) -> None:
        pooled = pd.DataFrame(np.vstack([frame.to_numpy() for frame in self.frames.values()]))
        medians = pooled.median()
        if (medians < 0).mean() > 0.25:
            raise InputError(
                "top ranks features by MAD over median, which needs positive values, but many medians are "
                "negative: filter before centring, or take log2 with an offset of 1"
            )
        spread = ((pooled - medians).abs().median() / medians.where(medians > 0)).fillna(-1).to_numpy()
        wanted = self.features.isin(keep)
        wanted[np.argsort(-spread, kind="stable")[:top]] = True
        self.drop_features(~wanted, f"not among the {top:,} most variable")

    def drop_incomplete(self) -> None:
        for name, frame in self.frames.items():
            incomplete = np.isnan(frame.to_numpy()).any(1)
            self.dropped += [("sample", name, str(row), "missing values") for row in frame.index[incomplete]]
            self.frames[name] = frame.loc[~incomplete]
        self._check_sizes()
