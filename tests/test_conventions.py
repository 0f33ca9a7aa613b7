"""Every function takes every form of Y, and every result prints, gives a table, saves and loads whole."""

import dataclasses
import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

import pymtjgl as pm

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

Y = dict(zip(["class1", "class2"], pm.simulate(14, 90, subnetworks=2, altered=0.4).Y))
STACKED = pd.concat([table.assign(kind=name) for name, table in Y.items()], ignore_index=True)
FORMS = {
    "list of arrays": [table.to_numpy() for table in Y.values()],
    "3-d array": np.array(list(Y.values())),
    "grouped": STACKED.groupby("kind"),
    "prepared": pm.prepare(Y),
    "covariances": pm.Covariances({name: table.cov(ddof=0) for name, table in Y.items()}, 90),
}
FROM_COVARIANCES_TOO = {
    "JGL": lambda Y: pm.JGL(Y, "group", 0.15, 0.02),
    "admm_iters": lambda Y: pm.admm_iters(Y, 0.15, 0.02),
    "tune": lambda Y: pm.tune(Y, keep_fits=True),
    "refit": lambda Y: pm.JGL(Y, "fused", 0.2, 0.02).refit(Y),
    "shock": lambda Y: pm.shock(Y, "group", 0.1, 0.02),
    "cluster_glasso": lambda Y: pm.cluster_glasso(Y, 2, "group", 0.1, 0.02),
    "shockSelect": pm.shockSelect,
    "thresholdAbsSPath": pm.thresholdAbsSPath,
    "computeLoglike": lambda Y: pm.computeLoglikeFromPartition(np.arange(14) // 7, Y, center=True),
    "differential": lambda Y: pm.differential_network(Y, 0.2),
    "tune_differential": lambda Y: pm.tune_differential(Y, [0.4, 0.3, 0.2], criterion="bic"),
    "common_plus_unique": lambda Y: pm.common_plus_unique(Y, 0.2),
    "neighborhood": lambda Y: pm.neighborhood_selection(Y, 0.3),
    "garrote": lambda Y: pm.garrote(Y, [0.02, 0.05]),
    "hub": lambda Y: pm.hub_glasso(Y, 0.2, 0.1, 0.4),
    "latent": lambda Y: pm.latent_glasso(Y, 0.1, 0.02, 0.3),
}
OF_Y = FROM_COVARIANCES_TOO | {
    "permutation_test": lambda Y: pm.permutation_test(Y, permutations=19),
    "edge_stability": lambda Y: pm.edge_stability(Y, 0.2, 0.02, resamples=5),
    "bootstrap": lambda Y: pm.bootstrap(Y, 0.2, 0.02, resamples=20),
    "partition_stability": lambda Y: pm.partition_stability(Y, subsamples=3),
}
RESULTS = OF_Y | {
    "prior": lambda Y: pm.tune(Y, prior=[("V1", "V2")]),
    "glasso path": lambda Y: pm.networkInferenceGlassoBIC(Y["class1"], 4),
    "simulate": lambda _: pm.simulate(6, 5),
    "block network": lambda _: pm.simulateBlockDiagNetwork(4, list("aabb"), seed=0),
    "unmeasured": lambda Y: pm.JGL(
        pm.prepare([Y["class1"], Y["class2"].iloc[:, 1:]], features="all"), "fused", 0.1, 0.02
    ),
}


@cache
def result(name):
    return RESULTS[name](Y)


def assert_same(found, expected):
    if isinstance(expected, np.generic):
        expected = expected.item()
    assert type(found) is type(expected)
    if dataclasses.is_dataclass(expected):
        for field in dataclasses.fields(expected):
            assert_same(getattr(found, field.name), getattr(expected, field.name))
    elif isinstance(expected, dict):
        assert_same(list(found.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, pd.DataFrame):
        assert_frame_equal(found, expected, check_exact=True)
    elif isinstance(expected, pd.Series):
        assert_series_equal(found, expected, check_exact=True)
    elif isinstance(expected, pd.Index):
        assert_index_equal(found, expected)
    else:
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("name", OF_Y)
def test_every_form_of_y(name):
    for form, data in FORMS.items():
        if form == "covariances" and name not in FROM_COVARIANCES_TOO:
            with pytest.raises(pm.InputError, match="samples themselves"):
                OF_Y[name](data)
        else:
            assert_frame_equal(OF_Y[name](data).table, result(name).table, atol=1e-3, rtol=1e-3, obj=form)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_comes_back_whole(tmp_path, name):
    pm.save(result(name), tmp_path / "result")
    again = pm.load(tmp_path / "result")
    assert_same(again, result(name))
    assert repr(again) == repr(result(name))
    assert len(again.table)
    assert_frame_equal(pickle.loads(pickle.dumps(again)).table, result(name).table)
