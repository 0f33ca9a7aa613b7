"""Pictures of networks."""

import io
import tracemalloc
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import scipy
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex

import pymtjgl as pm
from pymtjgl import InputError, plots
from pymtjgl.plots.positions import node_positions
from pymtjgl.plots.style import NEGATIVE, POSITIVE

from .examples import LACKING, SMALL, permuted, random_network, tuned


def edges(ax):
    return [drawn for drawn in ax.collections if isinstance(drawn, LineCollection)]


def segments(ax):
    return [line for drawn in edges(ax) for line in drawn.get_segments()]


def nodes(ax):
    return ax.collections[-1]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def names(ax):
    return {text.get_text() for text in ax.texts}


def test_the_overlay_tells_edges_apart_and_shows_names_as_text():
    _, ax = plt.subplots()
    assert SMALL.plot(ax) is ax
    kinds = ["all classes (1)", "only _ill (1)", r"only \$well^\$ (1)", "sign differs (1)", "negative"]
    assert legend(ax) == kinds and "untested" in ax.get_legend().get_title().get_text()
    assert len(segments(ax)) == 4 and names(ax) == {*"abcd", r"\$\e\$", "alone"}
    ax.figure.savefig(io.BytesIO())


def test_with_a_test_only_its_differences_have_a_colour():
    assert permuted().significant()[["feature1", "feature2"]].to_numpy().tolist() == [["a", "b"]]
    fit = tuned().best
    same = fit.pairs.shape[1] - 1
    assert legend(fit.plot(test=permuted())) == [f"no difference found ({same})", "stronger in ill (1)"]
    alone = permuted().plot()
    assert legend(alone) == ["stronger in ill (1)"] and names(alone) == {"a", "b"}
    assert "No pair differs" in plots.differences(permuted(), fdr=1e-6).get_title()


def test_a_difference_is_drawn_even_if_the_fit_lacks_the_edge():
    fit = tuned().best
    empty = replace(fit, pairs=fit.pairs[:, :0], values=fit.values[:, :0])
    assert legend(empty.plot(test=permuted())) == ["stronger in ill (1)"]


def test_differences_need_a_test_of_the_same_data():
    with pytest.raises(InputError, match="no evidence of a difference"):
        plots.differences(SMALL)
    with pytest.raises(InputError, match="same data"):
        SMALL.plot(test=permuted())


def test_not_measured_is_not_no_edge():
    assert legend(LACKING.plot())[:2] == ["all classes (2)", "all classes that measured it (2)"]
    whole, lacking = plots.side_by_side(LACKING)
    assert "not measured (1)" in legend(lacking) and "not measured (1)" not in legend(whole)


def test_edges_by_sign():
    ax = plots.side_by_side(SMALL)[0]
    assert legend(ax) == ["positive (2)", "negative (1)"]
    assert [to_hex(drawn.get_colors()[0]).upper() for drawn in edges(ax)] == [POSITIVE, NEGATIVE]
    assert legend(SMALL.plot(edge_color="sign")) == ["positive (2)", "negative (2)"]


def test_the_layout_follows_the_seed():
    truth = pm.simulate(12, 10).truth
    first, same, other = (plots.layout(truth, seed=seed) for seed in (0, 0, 1))
    assert first.equals(same) and not np.allclose(first, other)


def test_one_layout_serves_several_fits():
    first, second = random_network(80, 30), random_network(90, 40)
    positions = plots.layout(first, second)
    axs = [fit.plot(positions=positions) for fit in (first, second)]
    for fit, ax in zip((first, second), axs):
        np.testing.assert_array_equal(nodes(ax).get_offsets(), positions.loc[fit.features[fit.connected]])
    assert axs[0].axis() == axs[1].axis()
    with pytest.raises(InputError, match="positions lacks the features"):
        second.plot(positions=plots.layout(first))
    left, right = plots.side_by_side(SMALL)
    np.testing.assert_array_equal(nodes(left).get_offsets(), nodes(right).get_offsets())


def test_positions_in_any_form():
    xy = np.arange(12.0).reshape(6, 2)
    for given in (
        xy,
        dict(zip(SMALL.features[::-1], xy[::-1])),
        pd.DataFrame(xy[:, ::-1], SMALL.features, ["y", "x"]),
    ):
        np.testing.assert_array_equal(nodes(SMALL.plot(positions=given)).get_offsets(), xy)
    for wrong in xy[:3], xy * np.nan, "spring":
        with pytest.raises(InputError, match="positions must be"):
            SMALL.plot(positions=wrong)


@pytest.mark.parametrize("hub", [False, True])
def test_a_large_part_is_laid_out_with_its_nodes_apart(hub):
    later = np.arange(1, 300)
    xy = node_positions(300, np.array([(later - 1) // 2 * (not hub), later]), np.ones(299), 0)
    nearest = scipy.spatial.KDTree(xy).query(xy, 2)[0][:, 1]
    assert nearest.min() > 0 and np.median(nearest) > np.ptp(xy, axis=0).max() / 100


def test_nodes_follow_columns():
    ax = SMALL.plot(node_color={"b": "y", "a": "x", "c": "x"}, node_size="degree")
    fills, sizes = [to_hex(fill) for fill in nodes(ax).get_facecolors()], nodes(ax).get_sizes()
    assert fills[0] == fills[2] != fills[1] and fills[3] == "#ffffff" and {"x", "y"} < set(legend(ax))
    assert sizes[1] > sizes[2] - 1e-9 and sizes[2] > sizes[5]
    ax = SMALL.plot(node_color=pd.Series([1, 2, 3, 4, 5, 1], SMALL.features, name="fold"))
    assert (
        ax.figure.axes[1].get_ylabel() == "fold" and len(np.unique(nodes(ax).get_facecolors(), axis=0)) == 5
    )
    for modules in "module", SMALL.modules():
        assert legend(SMALL.plot(node_color=modules))[-2:] == ["module 1", "module 2"]
    for wrong in {"node_color": "red"}, {"node_color": {"z": 1}}, {"node_size": [1]}, {"node_size": "module"}:
        with pytest.raises(InputError, match="node_"):
            SMALL.plot(**wrong)


def test_a_small_network_names_every_node():
    network = random_network(60, 100)
    network = replace(network, features=network.features + " with a long name")
    assert len(names(network.plot())) == 60 and len(names(network.plot(labels=5))) == 5


def test_nodes_never_hide_the_edges_between_them():
    ax = pm.simulate(40, 10, subnetworks=1).truth.plot()
    centres = ax.transData.transform(nodes(ax).get_offsets()) * 72 / ax.figure.dpi
    assert scipy.spatial.distance.pdist(centres).min() > nodes(ax).get_sizes().max() ** 0.5


def test_five_long_class_names_stay_inside_the_figure():
    classes = tuple(f"dedifferentiated liposarcoma of the retroperitoneum, grade {k}" for k in range(5))
    network = random_network(12, 20, classes)
    network = replace(network, values=network.values * np.eye(5)[:, np.arange(network.values.shape[1]) % 5])
    for ax in network.plot(), plots.centrality(network, measures="degree")[0]:
        ax.figure.draw_without_rendering()
        box = (ax.get_legend() or ax.figure.legends[0]).get_window_extent()
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners())


def test_neighbourhoods():
    assert names(plots.neighbourhood(SMALL, "b")) == {"a", "b", "c"}
    assert plots.neighbourhood(SMALL, ["alone"]).get_title() == "No edges"
    with pytest.raises(InputError, match="no feature 'z'"):
        plots.neighbourhood(SMALL, "z")


def test_a_large_fit_is_thinned_and_never_dense():
    large = random_network(22_000, 20_000)
    total, flips = large.pairs.shape[1], large.sign_altered.sum()
    tracemalloc.start()
    ax = large.plot(max_edges=50)
    plots.heatmaps(large, max_features=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ax.get_title() == f"The 50 strongest of {total:,} edges" and len(segments(ax)) == 50
    assert legend(ax)[1] == f"sign differs ({len(edges(ax)[1].get_segments())} of {flips:,})"
    assert peak < 1e8
