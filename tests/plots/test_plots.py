"""Plots draw what the fit holds."""

import io
import tracemalloc

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection

import pymtjgl
from pymtjgl import InputError, Network, plots
from pymtjgl.results.network import sorted_pairs

matplotlib.use("agg")

# a–b is shared, b–c is in one class, c–d in the other, and d–e changes sign.
SMALL = Network(
    ("_ill", "$well^$"),
    pd.Index(["a", "b", "c", "d", r"$\e$", "alone"]),
    np.full((2, 6), 2.0),
    np.array([[0, 1, 2, 3], [1, 2, 3, 4]]),
    np.array([[-0.8, -0.6, 0, 0.2], [-0.8, 0, 0.4, -0.2]]),
)
Y, TRUTH = pymtjgl.simulate(12, 100)


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def tuning():
    return pymtjgl.tune(
        Y, penalty="group", lambda1=[0.03, 0.15, 0.9], lambda2=[0.02], keep_fits=True, n_jobs=1
    )


def segments(ax):
    return [
        line for drawn in ax.collections if isinstance(drawn, LineCollection) for line in drawn.get_segments()
    ]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_overlay_tells_edges_apart_and_shows_names_as_text():
    _, ax = plt.subplots()
    assert SMALL.plot(ax) is ax
    assert legend(ax) == [
        "all classes (1)",
        "only _ill (1)",
        r"only \$well^\$ (1)",
        "sign differs (1)",
        "negative",
    ]
    assert len(segments(ax)) == 4 and len(ax.texts) == 5
    ax.figure.savefig(io.BytesIO())


def test_the_layout_follows_the_seed():
    first, same, other = (segments(plots.network(TRUTH, seed=seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, same) and not np.allclose(first, other)


def test_side_by_side_has_one_layout():
    left, right = plots.side_by_side(SMALL)
    assert len(segments(left)) == len(segments(right)) == 3
    np.testing.assert_array_equal(left.collections[-1].get_offsets(), right.collections[-1].get_offsets())


def test_neighbourhoods():
    assert {text.get_text() for text in plots.neighbourhood(SMALL, "b").texts} == {"a", "b", "c"}
    assert plots.neighbourhood(SMALL, ["alone"]).get_title() == "No edges"
    with pytest.raises(InputError, match="no feature 'z'"):
        plots.neighbourhood(SMALL, "z")


def test_heat_maps_hold_the_partial_correlations():
    image = plots.heatmaps(SMALL, features=["c", "b", "a"])[0].images[0]
    np.testing.assert_allclose(image.get_array(), [[0, 0.3, 0], [0.3, 0, 0.4], [0, 0.4, 0]])


def test_a_large_fit_is_thinned_and_never_dense():
    rng, p = np.random.default_rng(0), 22_000
    pairs, values = sorted_pairs(
        np.array([rng.integers(0, np.arange(1, 20_001)), np.arange(1, 20_001)]), rng.normal(size=(2, 20_000))
    )
    large = Network(("a", "b"), pd.Index(map(str, range(p))), np.full((2, p), 50.0), pairs, values)
    tracemalloc.start()
    ax = large.plot()
    plots.heatmaps(large, max_features=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ax.get_title() == "The 400 strongest of 20,000 edges" and len(segments(ax)) == 400
    assert peak < 1e8


def test_curves_over_the_grid(tuning):
    table = tuning.table.sort_values("lambda1")
    curve, chosen = plots.criterion(tuning).lines
    np.testing.assert_array_equal(curve.get_xydata(), table[["lambda1", "bic"]])
    assert chosen.get_xydata().tolist() == [[tuning.best.settings.lambda1, tuning.best.bic]]
    fits = sorted(tuning.fits, key=lambda fit: fit.settings.lambda1)
    a, b = tuning.best.pairs[:, 0]
    path = plots.paths(tuning, edges=[(b, a)]).lines[1].get_ydata()
    assert list(path) == [fit.to_numpy()[1, a, b] for fit in fits] and path.any()
    points = plots.roc({"group": tuning}, TRUTH).lines[0].get_xydata()
    assert points[0].tolist() == [0, 0] and points[-1, 1] > points[-1, 0] > 0


def test_overlap_counts_each_combination():
    other = Network(SMALL.classes, SMALL.features, SMALL.diagonal, SMALL.pairs[:, :2], SMALL.values[:, :2])
    ax = plots.overlap({"x": SMALL, "y": other})
    bars = {label.get_text(): bar.get_width() for label, bar in zip(ax.get_yticklabels(), ax.patches)}
    assert bars == {"x, y": 1, "x": 2}
