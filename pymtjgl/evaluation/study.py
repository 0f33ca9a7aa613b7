"""The simulation study of Ben Addi (2022), section 5.3."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._base.checks import check_count, check_number
from .._base.errors import InputError, NoMinimiserError, TooLargeError
from .._base.parallel import Folder, parallel_map
from ..core.path import fit_path
from ..estimators.common_plus_unique import common_plus_unique
from ..estimators.differential.estimate import follow
from ..estimators.neighborhood import neighborhood_selection
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import checked_settings
from ..penalties import choose_penalty
from ..results.network import Network
from ..selection.joint import omegas_to_lambdas
from .metrics import recovery
from .simulate import check_correlation_factor, simulate

SIZES = ((50, 50), (100, 50), (100, 100), (500, 50), (500, 100), (500, 500))
METHODS = ("group", "power 3/2", "power -1/2", "power 2")
OMEGA1 = tuple(np.linspace(0.25, 1e-4, 20).tolist())
OMEGA2 = (0.01, 0.1, 0.3)
MEASURES = ("dkl", "sensitivity", "fpr", "altered_sensitivity", "altered_fpr")

Rows = Iterator[dict[str, Any]]


def run_study(
    replicates: int = 100,
    sizes: Sequence[tuple[int, int]] = SIZES,
    methods: Sequence[str] = METHODS,
    *,
    omega1: Sequence[float] = OMEGA1,
    omega2: Sequence[float] = OMEGA2,
    correlation_factor: float = 1.0,
    seed: int = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
) -> pd.DataFrame:
    """Fit two simulated classes with each penalty over the whole ω grid, and measure the recovery.

    Parameters
    ----------
    replicates : int
        Each draws its own network and samples, which all methods share.
    sizes : list of (p, n)
    methods : list of str
        Penalty names, or "power " and an exponent. Also "differential", "common plus unique" and
        "neighborhood", which have no `omega2`, AIC or BIC; their lambdas are 2 ω1, ω1 and 2 ω1.
    correlation_factor : float
        As for `simulate`. The thesis's text gives 1, but its table is much nearer to what 0.5 gives.
    omega1, omega2, seed, n_jobs, checkpoint
        As for `tune`.

    Returns
    -------
    DataFrame
        One row per size, replicate, method and grid point, with `aic`, `bic`, `converged`, `iters` and
        every measure of `recovery`.
    """
    names = [method if method in OTHERS else choose_penalty(method).name for method in methods]
    tasks = [
        (p, n, replicate, name, similarity)
        for replicate in range(check_count("replicates", replicates))
        for p, n in sizes
        for name in names
        for similarity in ((0.0,) if name in OTHERS else omega2)
    ]
    if not (tasks and len(omega1)):
        raise InputError("the study needs at least one size, method, omega1 and omega2")
    check_correlation_factor(correlation_factor)
    shared = sorted(omega1, reverse=True), correlation_factor, seed
    paths = parallel_map(_path, shared, tasks, n_jobs=n_jobs, checkpoint=checkpoint, description="Study")
    return pd.DataFrame([row for path in paths for row in path])


def _path(
    shared: tuple[list[float], float, int], task: tuple[int, int, int, str, float]
) -> list[dict[str, Any]]:
    (omega1, factor, seed), (p, n, replicate, method, omega2) = shared, task
    own_seed = int(np.random.SeedSequence([seed, p, n, replicate]).generate_state(1)[0])
    Y, truth = simulate(p, n, correlation_factor=factor, seed=own_seed)
    key = {"p": p, "n": n, "replicate": replicate, "method": method, "omega2": omega2}
    classes = as_classes(Y)
    if method in OTHERS:
        rows = list(OTHERS[method](classes, truth, omega1))
    else:
        rows = list(_penalised(classes, truth, method, [omegas_to_lambdas(w, omega2) for w in omega1]))
    rows += [{}] * (len(omega1) - len(rows))
    return [key | {"omega1": w, "converged": False} | row for w, row in zip(omega1, rows)]


def _penalised(classes: Classes, truth: Network, method: str, lambdas: list[tuple[float, float]]) -> Rows:
    for fit in fit_path(classes, checked_settings(classes, 0, 0, penalty=method), lambdas):
        if fit is None:
            yield {}
        else:
            scores = {"converged": fit.converged, "aic": fit.aic, "bic": fit.bic, "iters": fit.iters}
            yield scores | recovery(fit, truth).to_dict()


def _differential(classes: Classes, truth: Network, omega1: list[float]) -> Rows:
    """Only the differences are scored. The path ends where it is infeasible, or has 300 entries."""
    with suppress(NoMinimiserError, TooLargeError):
        for estimate in follow(classes, [2 * w for w in omega1], 300):
            delta = estimate.network
            as_two_classes = replace(truth, pairs=delta.pairs, values=delta.values * [[0], [1]])
            differences = recovery(as_two_classes, truth).filter(regex="^(de|altered)_")
            yield {"converged": estimate.converged, **differences}


def _common_plus_unique(classes: Classes, truth: Network, omega1: list[float]) -> Rows:
    with suppress(NoMinimiserError):
        for w in omega1:
            yield {"converged": True, **recovery(common_plus_unique(classes, w), truth)}


def _neighborhood(classes: Classes, truth: Network, omega1: list[float]) -> Rows:
    for w in omega1:
        yield {"converged": True, **recovery(neighborhood_selection(classes, 2 * w), truth)}


OTHERS = {
    "differential": _differential,
    "common plus unique": _common_plus_unique,
    "neighborhood": _neighborhood,
}


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Medians and MADs over replicates of the fits that AIC and BIC choose, as in the thesis's Table 5.3.1.

    The MAD has R's factor 1.4826. `converged` is the share of the grid's fits; no other is chosen.
    """
    keys = ["method", "p", "n"]
    if "bic" not in results:
        raise InputError("no method of this study has an AIC or BIC: use sensitivity_at()")
    usable = results[results["converged"] & results["bic"].notna()]
    tables = {}
    for criterion in ("aic", "bic"):
        best = usable.loc[usable.groupby([*keys, "replicate"])[criterion].idxmin()]
        measures = best.set_index(keys)[list(MEASURES)]
        chosen = measures.groupby(keys)
        spread = 1.4826 * (measures - chosen.transform("median")).abs().groupby(keys).median()
        tables[criterion] = chosen.median().join(spread.add_suffix("_mad"))
        tables[criterion] = tables[criterion].assign(
            replicates=chosen.size(), converged=results.groupby(keys)["converged"].mean()
        )
    return pd.concat(tables, names=["criterion"]).reset_index()


def sensitivity_at(results: pd.DataFrame, fpr: float = 0.01) -> pd.DataFrame:
    """The median share of edges, and of altered edges, found at one false positive rate.

    It is read off each path's ROC curve, so methods compare with no rule for choosing lambdas. A path
    that does not reach that rate from both sides gives NaN.
    """
    check_number("fpr", fpr, below=1)
    keys = ["method", "omega2", "p", "n"]

    def read_off(path: pd.DataFrame, prefix: str) -> float:
        curve = path.reindex(columns=[f"{prefix}fpr", f"{prefix}sensitivity"]).dropna()
        x, y = curve.sort_values(list(curve)).to_numpy().T
        return float(np.interp(fpr, x, y, np.nan, np.nan)) if len(x) else np.nan

    rows = [
        (*key[:-1], read_off(path, ""), read_off(path, "altered_"))
        for key, path in results[results["converged"]].groupby([*keys, "replicate"])
    ]
    table = pd.DataFrame(rows, columns=[*keys, "sensitivity", "altered_sensitivity"])
    return table.groupby(keys).median().reset_index()
