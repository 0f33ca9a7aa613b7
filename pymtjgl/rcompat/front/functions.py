"""For each function of the R package, what it runs and which R object its result becomes."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from ..._base.errors import InputError
from ...estimators.shock.fitting import shock
from ...estimators.shock.glasso_path import networkInferenceGlassoBIC
from ...estimators.shock.likelihood import computeLoglikeFromPartition
from ...estimators.shock.select import shockSelect
from ...estimators.shock.tree import thresholdAbsSPath
from ...evaluation.block_simulator import simulateBlockDiagNetwork
from ...inference.bootstrap import bootstrap
from ...inference.permutation import permutation_test
from ...inputs.forms import by_class
from ...inputs.prepare import prepare
from ...results.conversion import as_network
from ...selection.tuning import tune
from .. import estimators, helpers, networks
from .stored import to_bytes
from .to_r import Node, fields, jgl, matrix, prepared, printed, r_list, whole_fit


@wraps(prepare, assigned=())
def _prepare(Y: Any, covariates: Any = None, **options: Any) -> Any:
    """`prepare`, with tables of covariates matched by position where either side's rows have no names."""
    tables = list(covariates.values()) if isinstance(covariates, dict) else covariates
    tables = tables if isinstance(tables, list) else [tables]
    numbered = any(isinstance(getattr(x, "index", None), pd.RangeIndex) for x in by_class(Y).values())
    for table in tables:
        if isinstance(table, pd.DataFrame) and (numbered or isinstance(table.index, pd.RangeIndex)):
            table.index = pd.RangeIndex(len(table))
    return prepare(Y, covariates=covariates, **options)


def _neighbors(theta: Any, index: Any) -> list[list[str]]:
    """`net_neighbors`, with positions from 1."""
    network = as_network(theta)
    p = len(network.features)
    if not (index in network.features if isinstance(index, str) else type(index) is int and 1 <= index <= p):
        raise InputError(f"index must be a row of theta from 1 to {p}, or a feature's name, not {index!r}")
    return networks.net_neighbors(network, index if isinstance(index, str) else index - 1)


def _edge_ends(theta: Any) -> dict[str, Any]:
    """What igraph needs: the features, and each class's edges as consecutive pairs of positions from 1."""
    network = as_network(theta)
    ends = [network.pairs[:, row != 0].T.ravel() + 1 for row in network.values]
    return {"features": tuple(network.features), "ends": ends}


def _picture(theta: Any) -> dict[str, Any]:
    """The edges of all classes together, each with the classes that have it, as text."""
    network = as_network(theta)
    names = np.array(network.classes)
    owners = tuple(", ".join(names[present]) for present in network.values.T != 0)
    return {"features": tuple(network.features), "ends": network.pairs.T.ravel() + 1, "classes": owners}


def _iterates(found: Any) -> dict[str, Any]:
    return {"theta": found.theta, "Z": found.Z, "diff": found.diff, "iters": float(found.iters)}


def _doubles(found: Any) -> Any:
    """JGL counts in doubles."""
    return [one.astype(float) for one in found] if isinstance(found, list) else found.astype(float)


def _tuning(tuning: Any) -> Node:
    parts = fields(tuning) | {name: tuning.chosen[name] for name in ("lambda1", "lambda2")}
    return printed(parts, tuning, stored=to_bytes(tuning.best))


def _partition_choice(choice: Any) -> Node:
    """As in capushe, a model is named by its dimension."""
    output = choice.capusheOutput
    for name in ("DDSE", "Djump"):
        output[name] = {"model": choice.table["df"].iloc[output[name].model], "kappa": output[name].kappa}
    parts = {"SHDJlabels": choice.SHDJlabels, "SHRRlabels": choice.SHRRlabels, "capusheOutput": output}
    return printed(parts | {"table": choice.table, "p_value": choice.p_value}, choice)


def _glasso_path(path: Any) -> Node:
    others = "penaltieslist", "resGlasso", "pathA", "pathSigma", "pathTheta", "pathBIC"
    parts = {name: matrix(path[name]) for name in ("A", "Sigma", "Theta")}
    return printed(parts | {name: path[name] for name in others}, path)


def _block_network(network: Any) -> Node:
    parts = {name: matrix(network[name]) for name in ("A", "C", "PCor")}
    return r_list(parts | {"labels": network.labels}, {"class": "block.diag.network"})


def _as_it_is(result: Any) -> Any:
    return result


def _summarised(result: Any) -> Node:
    return printed(fields(result), result)


PARALLEL = {"tune", "permutation_test", "bootstrap", "shock"}
"""The functions that can spread their work over processes."""

FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[[Any], Any]]] = {
    "JGL": (estimators.JGL, jgl),
    "mtJGL": (estimators.mtJGL, jgl),
    "admm.iters": (estimators.admm_iters, _iterates),
    "admm.iters.unconnected": (estimators.admm_iters_unconnected, _iterates),
    **{
        name: (getattr(helpers, name.replace(".", "_")), _as_it_is)
        for name in ("screen.fgl", "screen.ggl", "penalty.as.matrix", "crit", "gcrit")
        + ("soft", "dsgl", "flsa2", "flsa.general")
    },
    "subnetworks": (networks.subnetworks, lambda found: [list(map(tuple, parts)) for parts in found]),
    "net.degree": (networks.net_degree, _doubles),
    "net.hubs": (networks.net_hubs, _doubles),
    "net.neighbors": (_neighbors, lambda found: list(map(tuple, found))),
    "net.edges": (_edge_ends, _as_it_is),
    "make.adj.matrix": (networks.make_adj_matrix, _doubles),
    "print.jgl": (as_network, repr),
    "plot.jgl": (_picture, _as_it_is),
    "prepare": (_prepare, prepared),
    "tune": (tune, _tuning),
    "permutation_test": (permutation_test, _summarised),
    "bootstrap": (bootstrap, _summarised),
    "shock": (shock, lambda fit: whole_fit(fit, partition=fit.partition)),
    "shockSelect": (shockSelect, _partition_choice),
    "thresholdAbsSPath": (
        thresholdAbsSPath,
        lambda path: fields(path) | {"partitionList": list(path.partitionList)},
    ),
    "computeLoglikeFromPartition": (computeLoglikeFromPartition, _as_it_is),
    "networkInferenceGlassoBIC": (networkInferenceGlassoBIC, _glasso_path),
    "simulateBlockDiagNetwork": (simulateBlockDiagNetwork, _block_network),
}
