"""The graphical garrote (Yuan and Lin, 2007), as a weighted graphical lasso on the existing fit.

With s the sign of the start θ̃_ab and c = λ / |θ̃_ab|, the garrote's dual asks of the fitted correlation w that
s (w - r) ≤ c, where r is the sample's. A lasso with weight c asks that s (w - r) ≥ -c as well, and takes the
wrong sign where that second bound binds. Moving it to s w ≥ -1, which every correlation meets, lifts it. That
is a lasso again, about a shifted r, so its certificate is the garrote's once no sign is wrong.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._base.arrays import Array
from ..._base.errors import InputError, NoMinimiserError
from ...core.fit import fit
from ...core.many import fit_many
from ...inputs.classes import Classes, varying_classes
from ...results.conversion import as_network, from_matrices
from ...results.fit import Fit
from ...results.models import GarroteFit
from ...results.network import Network
from ...selection.estimator import Point
from ...selection.search import Search
from ...solvers.sum_of_parts import outer
from .base import Axes, Model, checked_axes, fit_or_tune, model_settings, sparsity_path

STEP = 0.7
"""Longer than a lasso's step, as an edge enters when λ falls below the square of its size."""

SINGULAR = 1e-10
"""A correlation matrix with a smaller eigenvalue is taken to have no inverse."""


def garrote(
    Y: Any, lambda1: Any = None, start: Any = None, *, tol: float = 1e-5, maxiter: int = 1000, **tuning: Any
) -> GarroteFit:
    """Shrink each entry of a first estimate by a factor of its own, so that strong edges lose little.

    The penalty is `lambda1` Σ θ_ab / θ̃_ab over both triangles, and no entry may differ in sign from the start
    θ̃. So `lambda1` has no units. The classes share it and nothing else.

    Parameters
    ----------
    Y : samples-by-features table, or several classes as for `JGL`
    lambda1 : float or list, optional
        A list is a grid to choose from. It is chosen if it is left out.
    start : fit, or precision matrices, optional
        By default the inverse covariance where that exists, and otherwise the graphical lasso of the
        correlations at √(log p / n). If `lambda1` is left out, the better of those two is chosen.
    tol, maxiter
        As for `JGL`.
    **tuning
        As for `tune`: `criterion` and its options, `subjects`, `seed`, `keep_fits`, `n_jobs`, `checkpoint`.

    Returns
    -------
    GarroteFit
    """
    classes, axes = varying_classes(Y), checked_axes(lambda1=lambda1)
    settings = model_settings(classes, axes, True, False, penalty="group", tol=tol, maxiter=maxiter)
    model = Garrote(settings, None if start is None else _checked_start(start, classes))
    return fit_or_tune(model, classes, axes, ["lambda1"], Y=Y, **tuning)


def _checked_start(start: Any, classes: Classes) -> Network:
    network = as_network(start, "start", classes.features)
    if len(network.classes) != len(classes.names):
        raise InputError(f"start has {len(network.classes)} classes, but Y has {len(classes.names)}")
    network = network.aligned(classes.features, "start")
    named = set(network.classes) == set(classes.names)
    order = [network.classes.index(name) if named else k for k, name in enumerate(classes.names)]
    return from_matrices(classes.names, classes.features, network.to_numpy()[order])


@dataclass(frozen=True)
class Garrote(Model):
    """The model, as the search sees it. A point's `lasso_start`, if 1, passes over the inverse covariance."""

    start: Network | None

    def path(self, classes: Classes, points: Iterator[Point]) -> Iterator[GarroteFit | None]:
        start, warm = None, [None] * len(classes.names)
        for point in points:
            start = start or self._start(classes, bool(point.get("lasso_start")))
            shrunk = self._shrunk(classes, start, point["lambda1"], warm)
            if shrunk is None:
                yield None
                continue
            warm, fields = shrunk
            yield GarroteFit(
                **fields,
                certificate=max(one.certificate for one in warm),
                iters=max(one.iters for one in warm),
                start=start,
            )

    def _start(self, classes: Classes, lasso: bool) -> Network:
        if self.start is not None:
            return self.start
        thetas = []
        for k, correlations in enumerate(classes.standardised.covariances()):
            if lasso or np.linalg.eigvalsh(correlations)[0] < SINGULAR:
                thetas.append(self._first_fit(classes.only(k)).to_numpy()[0])
            else:
                inverse = np.linalg.inv(correlations)
                thetas.append((inverse + inverse.T) / 2 / outer(classes.deviations[k]))
        start = from_matrices(classes.names, classes.features, np.array(thetas))
        return replace(start, measured=classes.measured)

    def _first_fit(self, one: Classes) -> Fit:
        """A lasso that keeps more edges than are wanted. An indefinite matrix can need a larger lambda."""
        lambda1 = float(np.sqrt(np.log(max(len(one.features), 2)) / one.effective_sizes[0]))
        # The start is part of the problem, so its accuracy must not depend on that of the search.
        settings = replace(self.settings, weights=np.ones(1), tol=1e-6, maxiter=1000)
        while True:
            try:
                return fit(one, replace(settings, lambda1=lambda1))
            except NoMinimiserError:
                lambda1 *= 2

    def _shrunk(
        self, classes: Classes, start: Network, lambda1: float, warm: Any
    ) -> tuple[Any, dict[str, Any]] | None:
        """Each class's last lasso, and the fields of the result."""
        scale, off_diagonal = outer(classes.deviations), ~np.eye(len(classes.features), dtype=bool)
        first, correlations = start.to_numpy() * scale * off_diagonal, classes.covariances() / scale
        signs = np.sign(first)
        costs = np.divide(lambda1, np.abs(first), out=np.full(first.shape, np.inf), where=first != 0)
        room = np.maximum(signs * correlations - costs + 1, 0) / 2
        lifted = np.zeros(first.shape, bool)
        while True:
            shifted = (correlations - signs * room * lifted) * scale
            jobs = [
                self._lasso(classes, k, shifted[k], costs[k] + room[k] * lifted[k]) for k in range(len(first))
            ]
            warm = fit_many(jobs, warm)
            if None in warm:
                return None
            thetas = np.vstack([one.to_numpy() for one in warm])
            if not (wrong := (thetas * signs < 0) & ~lifted).any():
                break
            lifted |= wrong
        loss = np.hstack([one.loss for one in warm]) + (signs * room * lifted * scale * thetas).sum((1, 2))
        edges = (thetas != 0) & off_diagonal
        penalty = float(costs[edges] @ np.abs(thetas * scale)[edges])
        return warm, self.fields(classes, {"lambda1": lambda1}, thetas, loss, penalty)

    def _lasso(self, classes: Classes, k: int, covariance: Array, weights: Array) -> tuple[Classes, Any]:
        own = slice(k, k + 1)
        one = Classes(
            classes.names[own],
            classes.features,
            classes.sizes[own],
            classes.variances[own],
            given=covariance[None],
        )
        return one, replace(self.settings, lambda1=weights, weights=np.ones(1))

    def explore(self, search: Search, classes: Classes, axes: Axes) -> None:
        has_inverse = self.start is None and not axes and classes.sizes.max() > len(classes.features)
        choices: list[Point] = [{"lasso_start": 0}, {"lasso_start": 1}] if has_inverse else [{}]
        covariances, paths = classes.covariances(), []
        for fixed in choices:
            gains = -covariances * self._start(classes, bool(fixed.get("lasso_start"))).to_numpy()
            paths.append(sparsity_path(axes, float(gains.max(initial=0)), fixed, STEP))
        search.walk(paths)
