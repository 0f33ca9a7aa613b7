"""Choosing the lambdas of the joint estimators."""

from typing import Any

from .._base.parallel import Folder
from ..core.fit import check_diagonal
from ..inputs.classes import as_classes
from ..inputs.settings import checked_settings
from ..results.tuning import Tuning
from .criteria import checked_criterion
from .grid import checked_axes, search_grid
from .joint import Joint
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
    criterion: str = "bic",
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
    """Fit a grid of lambdas, and choose a point. One that did not converge is never chosen.

    Parameters
    ----------
    Y, penalty, expo, **options
        As for `JGL` and `mtJGL`. `blocks`, one label per feature, forbids edges between labels.
    lambda1, lambda2 : float or list, optional
        The grid. An axis that is left out is automatic, and grows while the best point is on its edge.
    omega1, omega2 : float or list, optional
        The grid as sparsity ω1 = λ1 + λ2/√2 and similarity ω2 = (λ2/√2) / ω1 instead.
    criterion : {"bic", "aic", "ebic", "cv", "stars"}
    gamma : float
        For eBIC; 0.5 by default.
    folds : int
        For "cv"; 5 by default.
    resamples, threshold : int, float
        For "stars": the number of subsamples (20), and the most instability allowed (0.05).
    keep_fits : bool
        Keep every fit, not only the best.
    seed : int, optional
        For the folds or subsamples.
    n_jobs : int, optional
        Workers on joblib's active backend, or -1 for all. Each takes whole paths of one `lambda2`.
    checkpoint : path, optional
        A folder in which finished paths are kept, so that an interrupted call resumes.

    Returns
    -------
    Tuning
    """
    classes = as_classes(Y)
    settings = checked_settings(classes, 0, 0, penalty=penalty, expo=expo, **options)
    given = checked_axes(lambda1=lambda1, lambda2=lambda2, omega1=omega1, omega2=omega2)
    rule = checked_criterion(
        classes,
        criterion,
        gamma=gamma,
        folds=folds,
        resamples=resamples,
        threshold=threshold,
        subjects=subjects,
        Y=Y,
        seed=seed,
    )
    joint = Joint(settings)
    check_diagonal(classes, joint.at({"lambda1": 1.0, "lambda2": 1.0}))
    search = Search(joint, classes, rule, keep_fits=keep_fits, n_jobs=n_jobs, checkpoint=checkpoint)
    search_grid(search, joint, classes, given)
    _doubt_the_extremes(search)
    return search.tuning(list(given))


def _doubt_the_extremes(search: Search) -> None:
    """Warn where an information criterion chose no edges, or nearly as many as the samples allow."""
    name, classes, edges = search.job.criterion.name, search.job.classes, search.best()["edges"]
    p = len(classes.features)
    # With p ≥ n, the likelihood grows without limit once a class has about n·p / 2 edges.
    saturated = p >= classes.sizes.min() and edges > 0.4 * p * classes.sizes.min() * len(classes.names)
    if name in ("aic", "bic") and saturated and len(search.rows) > 1:
        message = f"{name} chose about as many edges as the samples can fit exactly"
        search.doubt(f"{message}: leave criterion out, or use 'ebic' or 'stars'")
    if name in ("aic", "bic", "ebic") and not edges and any(row["edges"] for row in search.rows.values()):
        message = f"{name} chose the network with no edges, as it tends to with few samples"
        search.doubt(f"{message}: the default criterion, 'stars' and 'cv' ask for less evidence")
