"""Charts draw what the results hold, and every result has one."""

import numpy as np
import pytest

import pymtjgl as pm
from pymtjgl import InputError, Network, plots
from pymtjgl._base.archive import KINDS
from pymtjgl.plots.defaults import draw
from pymtjgl.results.base import Result

from .examples import LACKING, SMALL, Y, every_result, tuned

RESULTS = sorted(name for name, kind in KINDS.items() if issubclass(kind, Result))


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_plots(name):
    assert draw.dispatch(KINDS[name]) is not draw.dispatch(object), "register it in plots/defaults.py"
    result = every_result().get(name) or next(
        r for r in every_result().values() if isinstance(r, KINDS[name])
    )
    assert result.plot().has_data()


def test_heat_maps_hold_the_partial_correlations():
    image = plots.heatmaps(SMALL, features=["c", "b", "a"])[0].images[0]
    np.testing.assert_allclose(image.get_array(), [[0, 0.3, 0], [0.3, 0, 0.4], [0, 0.4, 0]])


def test_heat_maps_tell_not_measured_from_no_edge():
    whole, lacking = plots.heatmaps(LACKING, features=["c", "a"])
    assert not np.ma.is_masked(whole.images[0].get_array())
    assert lacking.images[0].get_array().mask.tolist() == [[True, True], [True, False]]
    assert "not measured" in lacking.get_title()


def test_curves_over_the_grid():
    Y, truth = pm.simulate(12, 100)
    grid = {"lambda1": [0.03, 0.15, 0.9], "lambda2": [0.02]}
    tuning = pm.tune(Y, penalty="group", **grid, criterion="bic", keep_fits=True, n_jobs=1)
    curve, chosen = plots.criterion(tuning).lines
    np.testing.assert_array_equal(curve.get_xydata(), tuning.table.sort_values("lambda1")[["lambda1", "bic"]])
    assert chosen.get_xydata().tolist() == [[tuning.best.settings.lambda1, tuning.chosen["bic"]]]
    fits = sorted(tuning.fits, key=lambda fit: fit.settings.lambda1)
    a, b = tuning.best.pairs[:, 0]
    path = plots.paths(tuning, edges=[(b, a)]).lines[1].get_ydata()
    assert list(path) == [fit.to_numpy()[1, a, b] for fit in fits] and path.any()
    points = plots.roc({"group": tuning}, truth).lines[0].get_xydata()
    assert points[0].tolist() == [0, 0] and points[-1, 1] > points[-1, 0] > 0


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("make", "column"),
    [
        (tuned, "refit"),
        (lambda: pm.tune(Y, edges=4, n_jobs=1), "pairs"),
        (lambda: pm.tune_differential(Y, n_jobs=1), "cv"),
        (lambda: pm.garrote(Y, n_jobs=1).tuning, "refit"),
        (lambda: pm.hub_glasso(Y, lambda2=0.2, lambda3=1, n_jobs=1).tuning, "refit"),
        (lambda: pm.latent_glasso(Y, lambda2=0.05, mu=1, n_jobs=1).tuning, "refit"),
    ],
)
def test_the_criterion_of_every_estimator_marks_the_chosen_row(make, column):
    tuning = make()
    lines = {line.get_label(): line for line in tuning.plot().lines}
    assert lines["chosen"].get_xydata().tolist() == [tuning.chosen[[tuning.parameters[0], column]].tolist()]


def test_overlap_counts_each_combination():
    other = Network(SMALL.classes, SMALL.features, SMALL.diagonal, SMALL.pairs[:, :2], SMALL.values[:, :2])
    ax = plots.overlap({"x": SMALL, "y": other})
    bars = {label.get_text(): bar.get_width() for label, bar in zip(ax.get_yticklabels(), ax.patches)}
    assert bars == {"x, y": 1, "x": 2} and "untested" in ax.get_xlabel()


def test_centralities_stand_in_the_order_of_the_first_measure():
    strength, degree = plots.centrality(SMALL, measures=["strength", "degree"], max_features=2)
    assert [label.get_text() for label in strength.get_yticklabels()] == ["b", "a"]
    np.testing.assert_allclose([line.get_xdata() for line in strength.lines], [[0.7, 0.4], [0.4, 0.4]])
    assert list(degree.lines[0].get_xdata()) == [2, 1]
    with pytest.raises(InputError, match="measures must be one of"):
        plots.centrality(SMALL, measures="size")


def test_intervals_are_those_of_the_bootstrap():
    result = every_result()["Bootstrap"]
    ax = plots.intervals(result, max_edges=1)
    pair = ax.get_yticklabels()[0].get_text().split(" – ")
    rows = result.table[(result.table[["feature1", "feature2"]] == pair).all(axis=1)]
    drawn = [lines.get_segments()[0][:, 0] for lines in ax.collections]
    np.testing.assert_array_equal(drawn, rows[["lower", "upper"]])
    assert f"1 of {result.fit.pairs.shape[1]} " in ax.get_title()
    [ax] = plots.centrality(result, measures="strength", features=["c"])
    rows = result.centrality.query("feature == 'c' and measure == 'strength'")
    np.testing.assert_array_equal(
        [one.get_segments()[0][:, 0] for one in ax.collections], rows[["lower", "upper"]]
    )
    with pytest.raises(InputError, match="result of bootstrap"):
        plots.intervals(SMALL)


def test_stability_gives_each_class_its_coefficient():
    result = every_result()["Bootstrap"]
    ax = plots.stability(result, measures="strength")[1]
    rows = result.case_dropping.query("`class` == 'well' and measure == 'strength'")
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), rows[["dropped", "mean"]])
    assert ax.get_legend().get_texts()[0].get_text() == f"strength ({result.stability.strength['well']:.2f})"
