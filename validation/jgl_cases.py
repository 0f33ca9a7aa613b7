"""The cases on which the package is compared with R's JGL, both live and from the recording.

Each subject has an R function and a Python one. They take the same arguments and return the same parts.
"""

import json
import warnings
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pandas as pd

import pymtjgl

from .checks import Check
from .optimality import distance

RECORDING = Path(__file__).parents[1] / "tests" / "golden" / "jgl.json"
FIT = "Y, penalty, l1, l2, weights, diagonal"
JGL_CALL = "JGL::JGL(Y, penalty, l1, l2, weights = weights, penalize.diagonal = diagonal"
# At its own step of 1, R needs many thousands of iterations when p > n or the weights are small.
# Its fused tie rule never lets it stop.
TIGHT = (
    "rho = (if (nrow(Y[[1]]) > ncol(Y[[1]])) 0.5 else 0.05) / (if (identical(weights, 'sample.size')) "
    "length(Y) else 1), tol = 1e-11, maxiter = if (penalty == 'fused' && length(Y) > 2) 400 else 2e4"
)
PLAIN = "soft dsgl flsa2 flsa.general crit gcrit penalty.as.matrix screen.fgl screen.ggl".split()  # noqa: SIM905
NAMED = "theta <- lapply(theta, function(m) { dimnames(m) <- rep(list(seq_len(nrow(m)) - 1), 2); m })"


def _admm_iters(Y, penalty, l1, l2, weights, diagonal, increment):
    found = pymtjgl.admm_iters(Y, l1, l2, penalty, 0.7, increment, weights, diagonal)
    return {"theta": found.theta, "Z": found.Z, "diff": found.diff, "iters": found.iters}


def _unconnected(Y, penalty, l1, l2, weights):
    found = pymtjgl.admm_iters_unconnected(Y, l1, l2, penalty, weights=weights)
    return {"Z": found.Z, "iters": found.iters}


def _jgl(Y, penalty, l1, l2, weights, diagonal, **options):
    return pymtjgl.JGL(Y, penalty, l1, l2, weights=weights, penalize_diagonal=diagonal, **options)


def _compact(*arguments):
    fit = _jgl(*arguments, solver="admm")
    return {"Z": fit.theta, "alone": fit.theta_unconnected or [], "connected": fit.connected}


def _networks(theta):
    names = [str(j) for j in range(len(theta[0]))]
    theta = [pd.DataFrame(m, names, names) for m in theta]
    return {
        "degrees": pymtjgl.net_degree(theta),
        "hubs": [hubs.index.tolist() for hubs in pymtjgl.net_hubs(theta, 4)],
        "neighbors": pymtjgl.net_neighbors(theta, 1),
        "edges": [edges.to_numpy() for edges in pymtjgl.net_edges(theta)],
        "subnetworks": pymtjgl.subnetworks(theta),
        "adjacency": pymtjgl.make_adj_matrix(theta),
    }


def _plain(name):
    function = getattr(pymtjgl, name.replace(".", "_"))
    code = f"function(...) {{ capture.output(value <- JGL:::{name}(...)); list(value = value) }}"
    return code, lambda *arguments: {"value": function(*arguments)}


SUBJECTS = {
    "admm_iters": (
        f"function({FIT}, increment) JGL:::admm.iters(Y, l1, l2, penalty, 0.7, increment, weights, diagonal)",
        _admm_iters,
    ),
    "admm_iters_unconnected": (
        "function(Y, penalty, l1, l2, weights) "
        "JGL:::admm.iters.unconnected(Y, l1, l2, penalty, weights = weights)[c('Z', 'iters')]",
        _unconnected,
    ),
    "JGL, solver='admm'": (
        f"function({FIT}) list(Z = {JGL_CALL}, return.whole.theta = TRUE)$theta)",
        lambda *arguments: {"Z": _jgl(*arguments, solver="admm").to_numpy()},
    ),
    "JGL, connected features": (
        f"function({FIT}) with({JGL_CALL}), "
        "list(Z = theta, alone = theta.unconnected, connected = connected))",
        _compact,
    ),
    "JGL, default solver": (
        f"function({FIT}) list(optimum = {JGL_CALL}, return.whole.theta = TRUE, {TIGHT})$theta)",
        lambda *arguments: {"optimum": _jgl(*arguments).to_numpy()},
    ),
    "net_* and subnetworks": (
        f"""function(theta) {{ {NAMED}; list(
            degrees = JGL::net.degree(theta), hubs = lapply(JGL::net.hubs(theta, 4), names),
            neighbors = JGL::net.neighbors(theta, 2), subnetworks = JGL::subnetworks(theta),
            edges = lapply(JGL::net.edges(theta), function(e) unlist(strsplit(attr(e, "vnames"), "[|]"))),
            adjacency = JGL:::make.adj.matrix(theta)) }}""",
        _networks,
    ),
    **{name.replace(".", "_"): _plain(name) for name in PLAIN},
}


def _classes(rng, K, n, p):
    """Correlated features, but for the last two, which large lambdas leave unconnected."""
    mixing = np.eye(p) + np.diag(0.7 * (np.arange(p - 1) % 4 != 3) * (np.arange(p - 1) < p - 3), 1)
    scale = np.r_[np.full(p - 2, 0.9), 0.4, 0.5]
    return [(rng.standard_normal((n + k, p)) @ mixing * scale).round(2) for k in range(K)]


def _symmetric(rng, p, low, high):
    matrix = rng.uniform(low, high, (p, p)).round(2)
    return np.maximum(matrix, matrix.T)


def cases():
    """(subject, description, arguments) for every case."""
    rng = np.random.default_rng(2014)
    forms = cycle(["equal", "sample.size", "numbers", "equal", "numbers"])
    shapes = product(["group", "fused"], [2, 3, 5], [(30, 7), (6, 9)], ["screened", "one block"])
    for at, (penalty, K, (n, p), blocks) in enumerate(shapes):
        Y, form, diagonal, matrices = _classes(rng, K, n, p), next(forms), at % 3 == 1, at % 7 in (2, 5)
        sizes = np.array([len(x) for x in Y])
        numbers = {
            "equal": np.ones(K),
            "sample.size": sizes / sizes.sum(),
            "numbers": np.linspace(0.5, 2, K),
        }[form]
        l1, l2 = np.array([0.45 if blocks == "screened" else 0.06, 0.04]) * numbers.mean()
        if matrices:
            l1, l2 = l1 * _symmetric(rng, p, 0.5, 1.2), l2 * _symmetric(rng, p, 0.5, 1.2)
        text = (
            f"{penalty}, K={K}, n={n}, p={p}, {blocks}, weights {form}"
            + ", diagonal" * diagonal
            + ", matrices" * matrices
        )
        yield "admm_iters", text, [Y, penalty, l1, l2, numbers, diagonal, 1.01 if at % 4 == 3 else 1.0]
        arguments = [Y, penalty, l1, l2, numbers if form == "numbers" else form, diagonal]
        yield "JGL, solver='admm'", text, arguments
        yield "JGL, default solver", text, arguments
        if blocks == "screened" and K == 2:
            yield "JGL, connected features", text, arguments
            yield "admm_iters_unconnected", text, [Y, penalty, rng.uniform(0, 0.2, p).round(2), 0.1, numbers]
    for diagonal in (False, True):
        text, A = f"diagonal {diagonal}", [_symmetric(rng, 5, -1, 1) for _ in range(4)]
        yield "soft", text, [A[0], 0.3, diagonal]
        yield "penalty_as_matrix", text, [0.3, 4, diagonal]
        for subject, K in [("dsgl", 3), ("flsa2", 2), ("flsa_general", 4)]:
            yield subject, text, [A[:K], 2.0, _symmetric(rng, 5, 0, 0.6), 0.23, diagonal]
        theta, S = [m + 5 * np.eye(5) for m in A[:3]], [m @ m for m in A[1:]]
        for subject in ("crit", "gcrit"):
            yield subject, text, [theta, S, np.array([1.0, 2, 3]), 0.1, 0.2, diagonal]
    # R's screens are right only for equal weights and, in the group's case, lambda2 = 0.
    Y = _classes(rng, 2, 30, 9)
    yield "screen_fgl", "K=2", [Y, 0.4, 0.1]
    yield "screen_ggl", "K=2", [Y, 0.4, 0.0]
    yield (
        "net_* and subnetworks",
        "K=2",
        [[np.eye(9) + m * (m > 0.85) for m in (_symmetric(rng, 9, 0, 1) for _ in "ab")]],
    )


def flat(value):
    """All the numbers in nested lists and arrays, in order."""
    if isinstance(value, list) and value and np.ndim(np.asarray(value[0], object)):
        return np.concatenate([flat(item) for item in value])
    return np.asarray([] if value is None else value, float).ravel()


def compare(subject, text, arguments, theirs):
    """The agreement of our result with R's."""
    with warnings.catch_warnings():
        if subject != "JGL, default solver":  # R's rule may stop short, and that is what is being matched.
            warnings.simplefilter("ignore", pymtjgl.ConvergenceWarning)
        ours = SUBJECTS[subject][1](*arguments)
    ties = text.startswith("fused") and "K=2" not in text
    for part, value in ours.items():
        mine, other = flat(value), flat(theirs[part])
        if mine.shape != other.shape:
            yield Check(subject, f"{text}: {part}", np.inf, "exact")
        elif ties:
            if part not in ("iters", "diff"):
                yield Check(subject, f"{text}: {part}", distance(mine, other), "tie rule")
        elif part == "optimum":
            yield Check(subject, text, distance(mine, other), "optimum")
        else:
            yield Check(subject, f"{text}: {part}", np.abs(mine - other).max(initial=0), "same iteration")
            if part == "Z":
                yield Check(subject, f"{text}: zeros", ((mine == 0) != (other == 0)).sum(), "exact")


def write_recording(versions, results):
    """Keep the inputs with R's outputs, one case a line."""
    lines = [
        json.dumps(result, default=lambda a: {"array": a.tolist()}, separators=(",", ":"))
        for result in results
    ]
    RECORDING.write_text(f'{{"versions":{json.dumps(versions)},"cases":[\n' + ",\n".join(lines) + "\n]}\n")


def read_recording():
    hook = lambda found: np.array(found["array"]) if "array" in found else found  # noqa: E731
    return json.loads(RECORDING.read_text(), object_hook=hook)["cases"]
