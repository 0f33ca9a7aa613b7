"""A paragraph for a paper's methods. It says only what the results record, and brackets what they do not."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._base.version import __version__
from ..inputs.prepared import Prepared
from ..penalties import Power
from ..plots.grids import symbol
from ..results.block_fit import BlockFit
from ..results.common_plus_unique import CommonPlusUnique
from ..results.differential import DifferentialNetwork
from ..results.fit import Fit
from ..results.models import GarroteFit, HubFit, LatentFit, ModelFit
from ..results.permutation_test import PermutationTest
from ..results.refit import Refit
from ..results.tuning import Tuning
from .analysis import Analysis
from .words import counted, joined, percent

PENALTIES = {
    "fused": "the fused graphical lasso (Danaher et al. 2014)",
    "group": "the group graphical lasso (Danaher et al. 2014)",
    "ordered": "the fused graphical lasso (Danaher et al. 2014), fusing only neighbouring classes",
    "maximum": "a graphical lasso that also penalises each pair's largest entry (Honorio et al. 2015)",
    "hierarchical": "a graphical lasso with the hierarchical penalty (Guo et al. 2011)",
}

MODELS = {
    GarroteFit: "the graphical garrote (Yuan and Lin 2007)",
    HubFit: "the hub graphical lasso (Tan et al. 2014)",
    LatentFit: "the latent-variable graphical lasso (Chandrasekaran et al. 2012)",
}

CRITERIA = {
    "refit": "by scoring each candidate's edges, refitted without shrinkage, with an extended Bayesian "
    "information criterion (after Chen and Chen 2008)",
    "aic": "by Akaike's information criterion",
    "bic": "by the Bayesian information criterion",
    "ebic": "by the extended Bayesian information criterion (Foygel and Drton 2010)",
    "cv": "by cross-validation",
    "stars": "by the stability of the edges in subsamples (StARS; Liu et al. 2010)",
}


def methods(analysis: Analysis) -> str:
    """The preparation, the estimate, the choice of its parameters and the test, in that order."""
    result, network = analysis.result, analysis.network
    sentences = [analysis.data.methods()] if isinstance(analysis.data, Prepared) else []
    if hasattr(result, "sizes"):
        sizes = joined(
            (f"{size:,.0f} samples of {name}" for name, size in zip(network.classes, result.sizes)), 100
        )
        sentences.append(f"The analysis used {len(network.features):,} features, and {sizes}.")
    tuning = analysis.tuning if analysis.is_tuned else None
    if isinstance(result, Refit):
        sentences += (
            ["[Say how the edges were selected.]"] if tuning is None else _estimate(tuning.best, tuning)
        )
        sentences.append("Each class was refitted on its edges by maximum likelihood.")
    else:
        sentences += _estimate(result, tuning)
    if not getattr(result, "converged", True):
        sentences.append("The estimate did not converge.")
    if analysis.test is not None:
        sentences += _test(analysis.test, analysis.fdr)
    elif len(network.classes) > 1 or isinstance(result, DifferentialNetwork):
        sentences.append("Differences between the classes were not tested.")
    return " ".join([*filter(None, sentences), f"The results were obtained with pymtjgl {__version__}."])


def _estimate(result: Any, tuning: Tuning | None) -> Iterator[str]:
    if isinstance(result, DifferentialNetwork):
        yield "The difference between the two precision matrices was estimated directly (Zhao et al. 2014)."
        yield _parameters({"lambda1": result.lambda1}, tuning)
    elif isinstance(result, CommonPlusUnique):
        yield "Each precision matrix was estimated as a common part plus a unique one (Lee and Liu 2015)."
        yield "[Give the lambdas.]"
    elif isinstance(result, Fit):
        yield from _joint(result, tuning)
    elif isinstance(result, ModelFit):
        model, tied = MODELS[type(result)], isinstance(result, LatentFit) and len(result.classes) > 1
        yield _estimated(
            model + (f" and a {result['penalty']} penalty across classes" if tied else ""), result, result
        )
        if isinstance(result, GarroteFit):
            yield "[Say which first estimate the garrote shrank.]"
        yield from _adaptive(result.adaptive)
        yield _parameters(result.lambdas, tuning)
    else:
        yield "[Say how the networks were estimated: the result does not record it.]"


def _estimated(method: str, result: Any, options: Any) -> str:
    subject = (
        "A Gaussian graphical model was" if len(result.classes) == 1 else "Gaussian graphical models were"
    )
    scale = "correlations" if options.standardize else "covariances"
    return f"{subject} estimated from the {scale} with {method}."


def _adaptive(adaptive: bool) -> Iterator[str]:
    if adaptive:
        yield "A second, adaptive fit lowered the penalty on strong edges (after Fan et al. 2009)."


def _joint(fit: Fit, tuning: Tuning | None) -> Iterator[str]:
    settings, K = fit.settings, len(fit.classes)
    penalty, lambdas = settings.penalty, {"lambda1": settings.lambda1, "lambda2": settings.lambda2}
    if isinstance(settings.lambda2, float | int) and not settings.lambda2:
        method = "the graphical lasso (Friedman et al. 2008)" + ", in each class separately" * (K > 1)
        del lambdas["lambda2"]
    elif isinstance(penalty, Power) and penalty.name != "group":
        method = f"the joint graphical lasso with the penalty of {penalty.name} (Ben Addi 2022)"
    else:
        method = PENALTIES.get(penalty.name, f"a joint graphical lasso with the penalty {penalty.name!r}")
    yield _estimated(method, fit, settings)
    if settings.blocks is not None:
        source = (
            "found from the features' correlations [say how]" if isinstance(fit, BlockFit) else "of features"
        )
        yield f"Edges were allowed only within {counted(len(np.unique(settings.blocks)), 'block')} {source}."
    if not np.allclose(shares := settings.weights / settings.weights.sum(), 1 / K):
        by_size = np.allclose(shares, fit.sizes / fit.sizes.sum())
        weights = "their sample sizes" if by_size else joined((f"{one:.3g}" for one in settings.weights), K)
        yield f"The classes were weighted by {weights}."
    if settings.penalize_diagonal:
        yield "The diagonal was penalised too."
    yield from _adaptive(settings.adaptive)
    if by_pair := [name for name, value in lambdas.items() if not isinstance(value, float | int)]:
        yield f"{joined(map(symbol, by_pair))} differed between pairs [say how]."
    if tuning is not None:
        lambdas = {name: tuning.chosen.get(name, value) for name, value in lambdas.items()}
    yield _parameters({name: one for name, one in lambdas.items() if isinstance(one, float | int)}, tuning)
    if not penalty.convex and fit.converged:
        yield "As the penalty is not convex, the estimate is a stationary point, and may not be the optimum."


def _parameters(values: dict[str, Any], tuning: Tuning | None) -> str:
    if not values:
        return ""
    shown = joined(f"{symbol(name)} = {value:.3g}" for name, value in values.items())
    subject, verb = ("The penalty", "was") if len(values) == 1 else ("The penalties", "were")
    if tuning is None or len(tuning.table) == 1:
        return f"{subject} {verb} {shown}."
    rule = CRITERIA.get(tuning.criterion, f"by the criterion {tuning.criterion!r}")
    if tuning.criterion == "edges":
        rule = f"to come nearest to a set number of pairs with an edge, which gave {tuning.chosen['pairs']:,}"
    return f"{subject}, {shown}, {verb} chosen among {counted(len(tuning.table), 'candidate')} {rule}."


def _test(test: PermutationTest, fdr: float) -> Iterator[str]:
    yield (
        f"Differences between the classes were tested by {counted(test.permutations, 'permutation')} of the "
        "class labels, after each class's own means and variances had been taken out."
    )
    # Of a note on subjects or runs, the first sentence says what was done, and the rest is advice.
    yield from (note.split(". ")[0].rstrip(".") + "." for note in test.notes if "kept together" in note)
    if test.fit is None:
        yield (
            "Each pair's partial correlation was compared given the two features' neighbours, which were "
            "chosen from all classes together."
        )
    else:
        yield "The partial correlations of a penalised fit were compared, refitting in each permutation."
    yield (
        f"Pairs and features were called different at a false discovery rate of {percent(fdr)}, "
        "estimated from the permuted statistics of them all (Tusher et al. 2001). The family-wise error was "
        "controlled by their maximum (Westfall and Young 1993)."
    )
    if len(test.pairwise):
        yield "Comparisons of two classes were adjusted for their number (Holm 1979)."
