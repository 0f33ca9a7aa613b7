"""Seeded random problems, each of which must end certified or in a clear error.

python -m validation.stress [--problems 2000] [--first 0] [--limit SECONDS]
"""

import argparse
import signal
import sys
import time
import warnings
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd

import pymtjgl
from pymtjgl._base.parallel import parallel_map

from .optimality import FUSING, covariances, distance, violation

NOT_CONVEX = [-0.5, "hierarchical", 0.25]
PENALTIES = [*["group"] * 2, *["fused"] * 3, "maximum", 1.5, 2, 0.75, 3, *NOT_CONVEX]
UNCHECKED = "converged, but rounding forbids a check"
GOOD = {"certified", "certified by backward error", "refused: no minimiser"}


def random_problem(seed):
    rng = np.random.default_rng(seed)
    K, p = rng.choice([1, 2, 2, 3, 5]), rng.choice([1, 2, 3, 5, 8, 12, 20, 30, 45])
    noise = rng.choice([1, 1, 0.3, 0.03, 0.003])
    loadings = rng.standard_normal((rng.integers(1, 4), p))
    units = 10 ** (
        rng.choice([0, 0, 1, 4]) * rng.uniform(-1, 1) + rng.choice([0, 0, 0.5, 2]) * rng.uniform(-1, 1, p)
    )
    Y = []
    for n in rng.choice([3, 8, 20, 60, 300], K):
        x = rng.standard_normal((n, len(loadings))) @ (loadings + 0.3 * rng.standard_normal(loadings.shape))
        Y.append(
            (x + noise * rng.standard_normal((n, p)))
            * units
            * 10 ** (rng.choice([0, 0, 1]) * rng.uniform(-1, 1))
        )
    if p > 2 and rng.random() < 0.1:
        for x in Y:
            x[:, 1] = x[:, 0]
    weights = 10 ** (rng.choice([0, 0, 1]) * rng.uniform(-1, 1, K))
    penalty = PENALTIES[rng.integers(len(PENALTIES))]
    degree = {"hierarchical": 0.5}.get(penalty, 1) if isinstance(penalty, str) else 2 * penalty
    typical = np.median(np.abs(covariances(Y)) * weights[:, None, None])
    lambda1 = typical * 10 ** rng.uniform(-2.5, 0.7) * (rng.random() > 0.07)
    lambda2 = typical**degree * 10 ** rng.uniform(-3, 0) * (rng.random() > 0.07)
    if rng.random() < 0.15:
        factors = rng.choice([0.3, 1, 3, np.inf], (p, p), p=[0.3, 0.3, 0.3, 0.1])
        lambda1 = (lambda1 or typical) * np.where(np.eye(p), 1, np.maximum(factors, factors.T))
    if penalty == "fused" and rng.random() < 0.05:
        lambda2 = np.inf
    if penalty == "fused" and seed % 5 == 0:
        penalty = "ordered"
    return Y, penalty, lambda1, lambda2, weights, bool(rng.random() < 0.2)


def outcome(seed, seconds=0, times=None):
    """How one problem ends. A tight fit is checked independently, and the default fit against that.

    The CPU seconds of the default fit are added to the list `times`.
    """
    Y, penalty, lambda1, lambda2, weights, diagonal = random_problem(seed)
    name = penalty if isinstance(penalty, str) else f"power {penalty}"

    def fit(**options):
        with warnings.catch_warnings(), time_limit(seconds):
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", pymtjgl.ConvergenceWarning)
            return pymtjgl.JGL(
                Y, name, lambda1, lambda2, weights=weights, penalize_diagonal=diagonal, **options
            )

    start = time.process_time()
    try:
        default = fit()
    except TimeoutError:
        return "not judged: the fit passed the time limit"
    except pymtjgl.NoMinimiserError:
        if min(np.linalg.matrix_rank(np.corrcoef(x.T), 1e-9) for x in Y) == Y[0].shape[1]:
            return "WRONG: refused"
        # Fused classes can grow only together, in a direction in which none of them varies.
        pooled = np.vstack([x - x.mean(0) for x in Y])
        together = penalty in FUSING and np.linalg.matrix_rank(pooled / pooled.std(0)) < pooled.shape[1]
        unheld = not np.any(lambda1) and (lambda2 == 0 or penalty == -0.5 or together)
        return "refused: no minimiser" if unheld else "refused: beyond double precision"
    finally:
        if times is not None:
            times.append(time.process_time() - start)
    if not default.converged:
        return f"warned: stopped by {default.stop}" + ", with the cause named" * bool(default.cause)
    try:
        tight = fit(tol=1e-10, truncate=0, maxiter=1000, warm=default)
    except TimeoutError:
        return "not judged: converged, but the check passed the time limit"
    except pymtjgl.NoMinimiserError:
        return UNCHECKED
    problem = covariances(Y), penalty, lambda1, lambda2, weights, diagonal
    return verdict(default, tight, partial(violation, tight.to_numpy(), *problem))


def verdict(default, tight, check):
    if not np.isfinite(tight.objective):
        return UNCHECKED
    confirmed = "certified"
    if check() > 1e-5:
        # Inverting Θ multiplies its last digits' error by the condition number squared.
        if check(backward=True) > 1e-7:
            return "WRONG: not optimal" if tight.converged else UNCHECKED
        confirmed = "certified by backward error"
    error = distance(default.to_numpy(), tight.to_numpy())
    if not default.settings.penalty.convex:
        return confirmed if error <= 1e-3 else "stationary, but the tight fit reaches another point"
    # A certificate is relative to its own estimate, which is within 1e-4 of the tight one.
    return (
        confirmed if error <= 1.001 * (default.certificate + tight.certificate) + 1e-14 else "WRONG: too far"
    )


@contextmanager
def time_limit(seconds):
    def stop(*_):
        raise TimeoutError

    if seconds:
        signal.signal(signal.SIGVTALRM, stop)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        if seconds:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def labelled_outcome(seconds, seed):
    kind = outcome(seed, seconds, times := [])
    return kind, random_problem(seed)[1] not in NOT_CONVEX, times[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--limit", type=float, default=0, help="CPU seconds per fit; 0 for no limit")
    args = parser.parse_args()
    seeds, start = range(args.first, args.first + args.problems), time.perf_counter()
    outcomes = parallel_map(labelled_outcome, args.limit, seeds, n_jobs=args.jobs)
    table = pd.DataFrame(outcomes, seeds, ["kind", "convex", "seconds"])
    kinds = table["kind"].value_counts().index
    print("convex  other  longest fit")
    for kind in kinds:
        own = table[table["kind"] == kind]
        examples = "" if kind in GOOD and len(own) > 20 else own.index[:20].tolist()
        convex, longest = own["convex"].sum(), own["seconds"].max()
        print(f"{convex:6d} {len(own) - convex:6d} {longest:10.1f} s  {kind} {examples}")
    print(f"{(table['seconds'] > 3).sum()} fits took over 3 s. In all, {time.perf_counter() - start:.0f} s")
    sys.exit(any(kind.startswith("WRONG") for kind in kinds))


if __name__ == "__main__":
    main()
