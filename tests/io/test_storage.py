"""Saved fits."""

import json
from pathlib import Path

import numpy as np
import pytest

from pymtjgl import JGL, InputError, mtJGL, simulate
from pymtjgl.estimators.shock.fitting import shock
from pymtjgl.io.storage import load, save
from pymtjgl.penalties.fused import Fused

Y, TRUTH = simulate(8, 60)
FITS = {
    "fused": lambda: JGL({"é": Y[0], "b": Y[1]}, "fused", 0.2, np.inf, weights="sample.size"),
    "lambda matrix": lambda: mtJGL(Y, 0.7071, 0.1 + np.eye(8), 0.05, tol=1e-7),
    "no edges": lambda: JGL(Y, "maximum", 9, 1),
    "blocks": lambda: shock(simulate(12, 80, subnetworks=3).Y, "group", lambda1=0.1, lambda2=0.02),
}


@pytest.mark.parametrize("case", FITS)
def test_every_field_comes_back(tmp_path, case):
    fit = FITS[case]()
    fields = dict(vars(fit))
    save(fit, tmp_path / "fit")
    again = load(tmp_path / "fit")
    assert type(again) is type(fit)
    assert again.settings.penalty.name == fit.settings.penalty.name
    for name, value in vars(again).items():
        if name != "settings":
            np.testing.assert_array_equal(value, fields[name])
    for name in vars(fit.settings).keys() - {"penalty"}:
        np.testing.assert_array_equal(getattr(again.settings, name), getattr(fit.settings, name))


def test_a_plain_network_comes_back(tmp_path):
    save(TRUTH, tmp_path / "truth.npz")
    assert load(tmp_path / "truth.npz").edges().equals(TRUTH.edges())


def test_version_1_still_opens():
    """Never rewrite the fixture. It was fitted to correlations of 0.6 and 0, with lambda2 = 0."""
    fit = load(Path(__file__).parents[1] / "fixtures" / "fit_version_1.npz")
    assert (fit.classes, fit.settings.penalty.name, fit.settings.lambda1) == (("ill", "well"), "group", 0.1)
    assert fit.converged and list(fit.sizes) == [20, 20]
    np.testing.assert_allclose(fit.to_numpy(), [np.linalg.inv([[1, 0.5], [0.5, 1]]), np.eye(2)], rtol=1e-4)


def test_version_2_still_opens():
    """Never rewrite the fixture. It holds results of many kinds, and its JSON twin their tables' shapes."""
    fixture = Path(__file__).parents[1] / "fixtures" / "results_version_2.npz"
    shapes = [[type(result).__name__, *result.table.shape] for result in load(fixture)]
    assert shapes == json.loads(fixture.with_suffix(".json").read_text())


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "fit.npz"
    np.savez(path, pymtjgl=np.frombuffer(json.dumps({"version": 3}).encode(), np.uint8))
    with pytest.raises(InputError, match="later release"):
        load(path)
    np.savez(path, pymtjgl=np.array([{}], object))
    for content in (path.read_bytes(), path.read_bytes()[:100], b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load(path)


def test_a_users_penalty_is_refused_even_under_a_known_name(tmp_path):
    with pytest.raises(InputError, match="your own penalty"):
        save(JGL(Y, type("Fused", (Fused,), {"__module__": "mine"})(), 0.2, 0.1), tmp_path / "fit.npz")


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError("no space left")

    save(TRUTH, path := tmp_path / "fit.npz")
    before = path.read_bytes()
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        save(TRUTH, path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
