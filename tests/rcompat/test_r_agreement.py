"""Agreement with R, from recordings: JGL itself, and our plain R version of the thesis's algorithm."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pymtjgl
from validation import jgl_cases
from validation.optimality import covariances, distance, violation

RECORDED = jgl_cases.read_recording()
CASES, SAMPLES, FITS = (
    pd.read_csv(Path(__file__).parents[1] / "golden" / "power" / f"{name}.csv")
    for name in ("cases", "samples", "fits")
)


@pytest.mark.parametrize("recorded", RECORDED, ids=[f"{one[0]}: {one[1]}" for one in RECORDED])
def test_jgl(recorded):
    checks = list(jgl_cases.compare(*recorded))
    assert checks and [check for check in checks if not check.passed] == []


def test_the_recording_covers_every_case():
    assert [one[:2] for one in RECORDED] == [list(case[:2]) for case in jgl_cases.cases()]


def golden(case):
    Y = SAMPLES.query("case == @case.case")["value"].to_numpy().reshape(case.K, case.n, case.p)
    usual, tight = FITS.query("case == @case.case")[["usual", "tight"]].to_numpy().T
    options = {
        "weights": [1] * (case.K - 1) + [case.last_weight],
        "penalize_diagonal": case.penalize_diagonal,
    }
    return Y, options, *(values.reshape(case.K, case.p, case.p) for values in (usual, tight))


@pytest.mark.filterwarnings("ignore::pymtjgl.ConvergenceWarning")  # The usual rule may stop short.
@pytest.mark.parametrize("case", list(CASES.itertuples()), ids=lambda case: f"{case.expo}, {case.case}")
def test_the_thesis_iteration_step_for_step(case):
    Y, options, usual, _ = golden(case)
    found = pymtjgl.admm_iters(Y, case.lambda1, case.lambda2, expo=case.expo, maxiter=5000, **options)
    assert found.iters == case.iters
    assert_allclose(found.Z, usual, rtol=0, atol=1e-9)
    assert_array_equal(np.array(found.Z) == 0, usual == 0)


@pytest.mark.parametrize("case", list(CASES.itertuples()), ids=lambda case: f"{case.expo}, {case.case}")
def test_the_default_solver(case):
    Y, options, _, tight = golden(case)
    arguments = case.expo, case.lambda1, case.lambda2
    assert violation(tight, covariances(Y), *arguments, **options) < 1e-7
    fit = pymtjgl.mtJGL(Y, *arguments, **options)
    if case.expo > 0:
        assert distance(fit.to_numpy(), tight) < 1e-4
    else:  # There are many stationary points. Ours must be one, and no worse than R's.
        assert violation(fit.to_numpy(), covariances(Y), *arguments, **options) < 1e-3
        assert objective(fit.to_numpy(), Y, case, **options) <= objective(tight, Y, case, **options) + 1e-6


def objective(theta, Y, case, weights, penalize_diagonal):
    """The objective of exponent -1/2, from its definition."""
    z = theta[:, penalize_diagonal | ~np.eye(case.p, dtype=bool)]
    norms = np.linalg.norm(z, axis=0)
    loss = (covariances(Y) * theta).sum((1, 2)) - np.linalg.slogdet(theta)[1]
    return weights @ loss + case.lambda1 * np.abs(z).sum() + case.lambda2 * (1 / norms[norms > 0]).sum()
