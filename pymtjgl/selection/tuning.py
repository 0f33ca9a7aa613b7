"""Choosing the lambdas of the joint estimators."""

from functools import partial
from typing import Any

from .._base.checks import check_choice, check_count
from .._base.errors import InputError
from .._base.parallel import Folder
from .._base.progress import progress
from ..core.fit import check_diagonal
from ..inputs.classes import Classes, as_classes
from ..inputs.settings import checked_settings
from ..penalties import choose_penalty
from ..results.tuning import Tuning
from . import refit_score
from .criteria import NAMES, checked_criterion
from .edge_count import EdgeCount, search_count
from .grid import Axes, checked_axes, search_grid
from .joint import Joint
from .path import Path
from .prior import checked_prior
from .recommended import STEP, model_options, refine, search_recommended
from .search import Search


def tune(
    Y: Any,
    *,
    penalty: Any = None,
    expo: Any = None,
    lambda1: Any = None,
    lambda2: Any = None,
    omega1: Any = None,
    omega2: Any = None,
    criterion: str = "refit",
    edges: int | None = None,
    prior: Any = None,
    gamma: float | None = None,
    folds: int | None = None,
    resamples: int | None = None,
    threshold: float | None = None,
    subjects: Any = None,
    keep_fits: bool = False,
    seed: int | None = 0,
    n_jobs: int | None = None,
    checkpoint: Folder = None,
    **options: Any,
) -> Tuning:
    """Choose the lambdas, and fit the network. A point that did not converge is never chosen.

    With no lambdas and no criterion, the fits are made on each class's correlations (`standardize=True`),
    weigh the classes by their sizes, and shrink strong edges less (`adaptive=True`). Lambdas that you give,
    and those of the other criteria, act in the data's units exactly as in `JGL`.

    Parameters
    ----------
    Y, penalty, expo, **options
        As for `JGL` and `mtJGL`. `blocks`, one label per feature, forbids edges between labels.
        `standardize`, `adaptive` and `weights` override the defaults above.
    lambda1, lambda2 : float or list, optional
        The grid. An axis that is left out is automatic, and ends soon after the best point.
    omega1, omega2 : float or list, optional
        The grid as sparsity ω1 = λ1 + λ2/√2 and similarity ω2 = (λ2/√2) / ω1 instead.
    criterion : {"refit", "bic", "aic", "ebic", "cv", "stars"}
        "refit" scores each candidate's edges without their shrinkage, and aims at few false edges.
    edges : int, optional
        Choose the sparsity that gives about this many pairs. The criterion still chooses the similarity.
    prior : (p, p) matrix, or table of pairs, optional
        Multipliers on `lambda1`. A table names known pairs in its columns `feature1` and `feature2`, or
        else its first two, and their multiplier is 0.5 unless it has a column `multiplier`.
    gamma : float
        For eBIC; 0.5 by default.
    folds : int
        For "cv"; 5 by default.
    resamples, threshold : int, float
        For "stars": the number of subsamples (20), and the most instability allowed (0.05).
    subjects
        As for `permutation_test`. Folds and subsamples keep a subject's rows together, and "refit" counts
        them for less than independent rows.
    keep_fits : bool
        Keep every fit, not only the best.
    seed : int, optional
        For the folds or subsamples.
    n_jobs : int, optional
        Workers on joblib's active backend, or -1 for all. Each takes whole paths of one similarity.
    checkpoint : path, optional
        A folder in which finished paths are kept, so that an interrupted call resumes.

    Returns
    -------
    Tuning
        Other functions take it in place of lambdas, and then fit the same model as its `best`.
    """
    classes = as_classes(Y)
    given = checked_axes(lambda1=lambda1, lambda2=lambda2, omega1=omega1, omega2=omega2)
    wanted = None if edges is None else _checked_edges(edges, classes, given)
    check_choice("criterion", criterion, (refit_score.NAME, *NAMES))
    # Of what can be given, only ω2 and a λ2 of zero are free of the data's units.
    recommended = criterion == refit_score.NAME and all(
        name == "omega2" or (name, values) == ("lambda2", (0,)) for name, values in given.items()
    )
    if recommended:
        options = model_options(classes, choose_penalty(penalty, expo), options.get("solver")) | options
    settings = checked_settings(classes, 0, 0, penalty=penalty, expo=expo, **options)
    known = checked_prior(prior, classes.features)
    rule = checked_criterion(
        classes,
        criterion,
        choices=(refit_score.NAME, *NAMES),
        gamma=gamma,
        folds=folds,
        resamples=resamples,
        threshold=threshold,
        subjects=subjects,
        Y=Y,
        seed=seed,
    )
    if criterion == refit_score.NAME:
        rule = refit_score.refit_criterion(
            classes, subjects, Y, blocks=settings.blocks, favoured=known.favoured, gamma=rule.gamma
        )
    joint = Joint(settings, known.multipliers)
    check_diagonal(classes, joint.at({"lambda1": 1.0, "lambda2": 1.0}))
    new_search = partial(Search, joint, classes, keep_fits=keep_fits, n_jobs=n_jobs, checkpoint=checkpoint)
    search = new_search(rule)
    with progress("Tuning"):
        if recommended and isinstance(rule, refit_score.RefitScore):
            search_recommended(search, joint, rule.differ, next(iter(given.values()), None))
        else:
            search_grid(search, joint, classes, given)
        if wanted is not None:
            (along, across), first = search.parameters, search.path_of(search.best())[0]
            search = new_search(EdgeCount("edges", rule.gamma, notes=rule.notes, wanted=wanted))
            search_count(search, Path(along, (first[along],), {across: first[across]}, STEP), wanted)
        elif criterion == refit_score.NAME and search.parameters[0] not in given:
            refine(search)
        search.notes += known.notes
        _doubt_the_extremes(search)
        return search.tuning(list(given))


def _checked_edges(edges: Any, classes: Classes, given: Axes) -> int:
    p, wanted = len(classes.features), check_count("edges", edges)
    if wanted > p * (p - 1) // 2:
        raise InputError(f"edges is {wanted:,}, but {p} features have only {p * (p - 1) // 2:,} pairs")
    if given.keys() & {"lambda1", "omega1"}:
        raise InputError("edges= chooses the sparsity, so give no lambda1 or omega1 with it")
    return wanted


def _doubt_the_extremes(search: Search) -> None:
    """Say so where the choice has no edges, or nearly as many as the samples allow."""
    name, classes, edges = search.job.criterion.name, search.job.classes, search.best()["edges"]
    K, p = classes.variances.shape
    # With p ≥ n, the likelihood grows without limit once a class has about n·p / 2 edges.
    saturated = p >= classes.sizes.min() and edges > 0.4 * K * p * classes.sizes.min()
    passed_over_edges = not edges and any(row["edges"] for row in search.rows.values())
    if name in ("aic", "bic") and saturated and len(search.rows) > 1:
        message = f"{name} chose about as many edges as the samples can fit exactly"
        search.doubt(f"{message}: leave criterion out, or use 'ebic' or 'stars'")
    if name in ("aic", "bic", "ebic") and passed_over_edges:
        message = f"{name} chose the network with no edges, as it tends to with few samples"
        search.doubt(f"{message}: the default criterion, 'stars' and 'cv' ask for less evidence")
    if name == refit_score.NAME and passed_over_edges:
        search.notes.append(
            "No edges stand out from the noise. edges= gives the strongest pairs all the same."
        )
