"""The command line's options."""

import argparse
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..penalties import NAMED
from ..results.partition_choice import CALIBRATIONS

Table = dict[str, tuple[str, dict[str, Any]]]
"""Options by their keyword argument's name, each with its help and how it is parsed."""

FLAG: dict[str, Any] = {"action": "store_true"}
EITHER: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
NAME: dict[str, Any] = {"metavar": "NAME"}
NAMES: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
COUNT: dict[str, Any] = {"type": int, "metavar": "N"}
NUMBER: dict[str, Any] = {"type": float, "metavar": "X"}
NUMBERS: dict[str, Any] = {"nargs": "+", **NUMBER}

READING: Table = {
    "class_column": ("the column, row or GEO attribute that holds the classes; '' for one class", NAME),
    "samples": ("a sample sheet with sample names and classes", {"metavar": "FILE"}),
    "classes": ("the classes to keep, in order", NAMES),
    "features_in": ("which way the tables lie", {"choices": ["rows", "columns"]}),
    "id_column": ("the columns that name the rows; '' for none", NAMES),
    "annotations": ("rows and columns that describe the samples, and are not fitted", NAMES),
    "drop": ("rows and columns to leave out; patterns such as 'AFFX-*' work", NAMES),
    "as_data": ("rows and columns that are data though they look otherwise, as 'age' does", NAMES),
    "part": ("the sheet, R object, assay or layer to read", NAME),
    "samples_part": ("the same for the sample sheet", NAME),
    "header": ("whether the first row holds names", EITHER),
    "separator": ("the character between cells, or 'tab'", {"metavar": "MARK"}),
    "decimal": ("the decimal mark, . or ,", {"metavar": "MARK"}),
    "label_case": ("for class labels that differ only in case", {"choices": ["ignore", "keep"]}),
    "encoding": ("of text files (default: utf-8)", NAME),
}
PREPARING: Table = {
    "features": ("which to keep, where the classes' features differ", {"choices": ["shared", "all"]}),
    "normalize": ("remove the library sizes from counts", {"choices": ["tmm", "cpm", "clr", "none"]}),
    "min_count": ("keep the features that reach this count in enough samples", NUMBER),
    "min_samples": ("how many samples are enough", COUNT),
    "log2": ("take logarithms", FLAG),
    "offset": ("add this before taking logarithms", NUMBER),
    "collapse": ("collapse probes to the genes in this column", NAME),
    "drop_constant": ("drop features that are constant in a class", FLAG),
    "top": ("keep the N most variable features", COUNT),
    "rank_by": ("how --top ranks them (default: variance)", {"choices": ["variance", "mad_over_median"]}),
    "keep": ("features to keep besides the top ones", NAMES),
    "allow_missing": ("use samples with missing values", FLAG),
    "drop_incomplete": ("drop samples with missing values", FLAG),
    "covariates": ("columns of the table or the sample sheet to regress out", NAMES),
    "nonparanormal": ("replace values by normal scores", FLAG),
    "standardize": ("scale each feature to variance 1 in each class", FLAG),
    "correlation": ("polychoric suits ratings", {"choices": ["pearson", "spearman", "polychoric"]}),
}
LAMBDAS: Table = {
    "lambda1": ("sparsity; tuned if left out or given several values", NUMBERS),
    "lambda2": ("similarity of the classes; tuned likewise", NUMBERS),
    "lambda3": ("the cost of a hub, with --model hub", NUMBERS),
    "mu": ("the cost of a latent variable, with --model latent", NUMBERS),
}
FITTING: Table = {
    "penalty": ("default: fused", {"choices": list(NAMED)}),
    "expo": ("an exponent of the power family, such as 3/2 or -1/2", {}),
    **LAMBDAS,
    "weights": ("of the classes", {"choices": ["equal", "sample.size"]}),
    "penalize_diagonal": ("penalize the diagonal too", FLAG),
    "maxiter": ("the most iterations", COUNT),
    "tol": ("default: 1e-5", NUMBER),
    "solver": ("admm repeats R's iteration", {"choices": ["auto", "admm"]}),
}
MODEL: Table = {
    "model": (
        "default: joint, the joint graphical lasso",
        {"choices": ["joint", "garrote", "hub", "latent"]},
    ),
    "shock": (
        "first split the features into blocks",
        {"nargs": "?", "const": "robust", "choices": CALIBRATIONS},
    ),
}
TUNING: Table = {
    "criterion": ("default: refit", {"choices": ["refit", "aic", "bic", "ebic", "cv", "stars"]}),
    "edges": ("choose the sparsity that gives about N pairs", COUNT),
    "prior": ("a table of known pairs, which are penalised less", {"metavar": "FILE"}),
}
TESTING: Table = {
    "test": ("whether to test the differences (default: unless lambdas are given)", EITHER),
    "permutations": ("default: 999", COUNT),
}
RESAMPLING: Table = {
    "subjects": ("the column that says whose sample each row is", NAME),
    "independent_rows": ("treat rows as independent, even if they look like a time series", FLAG),
    "seed": ("for folds and shuffles (default: 0)", COUNT),
    "jobs": ("how many processes to use (default: all cores, once a job proves long)", COUNT),
}
FIT_OPTIONS = {
    "reading": READING,
    "preparing": PREPARING,
    "fitting": MODEL | FITTING,
    "tuning": TUNING,
    "testing": TESTING,
    "tuning and testing": RESAMPLING,
}


def _size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d+)x(\d+)", text)):
        raise argparse.ArgumentTypeError(f"write features by samples as in 100x50, not {text!r}")
    return int(found[1]), int(found[2])


STUDY: Table = {
    "replicates": ("data sets of each size", COUNT | {"required": True}),
    "sizes": ("features by samples, as in 100x50", {"nargs": "+", "type": _size, "metavar": "PxN"}),
    "methods": ("penalties to compare, such as group or 'power 3/2' (default: the thesis's)", NAMES),
    "correlation_factor": ("multiplies the simulated correlations (default: 1)", NUMBER),
    "jobs": RESAMPLING["jobs"],
}


def flag(name: str) -> str:
    """How the command line spells a keyword argument."""
    return "--" + name.replace("_", "-")


def given(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Those of the named options that the user gave."""
    return {name: options[name] for name in names if name in options}


def reading(options: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `read_classes`. Columns that name covariates or subjects are not features."""
    named = [*options.get("covariates", ()), *given(options, ["subjects"]).values()]
    return given(options, READING) | {"annotations": [*options.get("annotations", ()), *named]}
