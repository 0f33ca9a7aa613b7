"""The simulation study of Ben Addi (2022), section 5.3."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .errors import check_count
from .inputs import Classes, as_classes, checked_settings
from .metrics import recovery
from .parallel import Folder, parallel_map
from .penalties import choose_penalty
from .selection import omegas_to_lambdas
from .selection.paths import fit_path
from .simulate import simulate

SIZES = ((50, 50), (100, 50), (100, 100), (500, 50), (500, 100), (500, 500))
METHODS = ("group", "power 3/2", "power -1/2", "power 2")
OMEGA1 = tuple(np.linspace(0.25, 1e-4, 20).tolist())
OMEGA2 = (0.01, 0.1, 0.3)
MEASURES = ("dkl", "sensitivity", "fpr", "de_sensitivity", "de_fpr")


def run_study(
    replicates: int = 100,
    sizes: Sequence[tuple[int, int]] = SIZES,
    methods: Sequence[str] = METHODS,
    *,
    omega1: Sequence[float] = OMEGA1,
    omega2: Sequence[float] = OMEGA2,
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
        Penalty names, or "power " and an exponent.
    omega1, omega2, seed, n_jobs, checkpoint
        As for `tune`.

    Returns
    -------
    DataFrame
        One row per size, replicate, method and grid point, with `aic`, `bic`, `converged`, `iters` and
        every measure of `recovery`.
    """
    names = [choose_penalty(method).name for method in methods]
    tasks = [
        (p, n, replicate, name, similarity)
        for replicate in range(check_count("replicates", replicates))
        for p, n in sizes
        for name in names
        for similarity in omega2
    ]
    shared = sorted(omega1, reverse=True), seed
    paths = parallel_map(_path, shared, tasks, n_jobs=n_jobs, checkpoint=checkpoint, description="Study")
    return pd.DataFrame([row for path in paths for row in path])


def _path(shared: tuple[list[float], int], task: tuple[int, int, int, str, float]) -> list[dict[str, Any]]:
    (omega1, seed), (p, n, replicate, method, omega2) = shared, task
    Y, truth = simulate(p, n, seed=int(np.random.SeedSequence([seed, p, n, replicate]).generate_state(1)[0]))
    key = {"p": p, "n": n, "replicate": replicate, "method": method, "omega2": omega2}
    return [key | row for row in _measured(as_classes(Y), truth, method, omega1, omega2)]


def _measured(
    classes: Classes, truth: Any, method: str, omega1: list[float], omega2: float
) -> Iterator[dict[str, Any]]:
    settings = checked_settings(classes, 0, 0, penalty=method)
    for sparsity, fit in zip(
        omega1, fit_path(classes, settings, [omegas_to_lambdas(w, omega2) for w in omega1])
    ):
        row = {"omega1": sparsity, "converged": fit is not None and fit.converged}
        if fit is not None:
            row |= {"aic": fit.aic, "bic": fit.bic, "iters": fit.iters, **recovery(fit, truth)}
        yield row


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Medians and MADs over replicates of the fits that AIC and BIC choose, as in the thesis's Table 5.3.1.

    The MAD has R's factor 1.4826. `converged` is the share of all the grid's fits; the others are never chosen.
    """
    keys = ["method", "p", "n"]
    usable = results[results["converged"]]
    tables = {}
    for criterion in ("aic", "bic"):
        chosen = usable.loc[usable.groupby([*keys, "replicate"])[criterion].idxmin()].groupby(keys)
        spread = chosen[list(MEASURES)].agg(lambda x: 1.4826 * (x - x.median()).abs().median())
        tables[criterion] = chosen[list(MEASURES)].median().join(spread.add_suffix("_mad"))
        tables[criterion] = tables[criterion].assign(
            replicates=chosen.size(), converged=results.groupby(keys)["converged"].mean()
        )
    return pd.concat(tables, names=["criterion"]).reset_index()
