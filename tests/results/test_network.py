"""Tables of a network."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pymtjgl import InputError, Network, differential_network, simulate, to_networkx

# The second class did not measure d, and measured a and c but has no edge between them.
NETWORK = Network(
    ("x", "y"),
    pd.Index(list("abcd")),
    np.ones((2, 4)),
    np.array([[0, 0, 2], [1, 2, 3]]),
    np.array([[0.2, 0.3, 0.4], [0.1, 0, 0]]),
    measured=np.array([[1, 1, 1, 1], [1, 1, 1, 0]], bool),
)


def test_not_measured_is_not_no_edge():
    assert NETWORK.altered_edges()[["feature1", "feature2", "evidence"]].values.tolist() == [
        ["a", "c", "untested"]
    ]
    assert NETWORK.theta[1].loc["a", "c"] == 0 and NETWORK.theta[1]["d"].isna().all()
    assert NETWORK.degrees().loc["d"].fillna(-1).tolist() == [1, -1]
    assert NETWORK.summary().density.tolist() == [3 / 6, 1 / 3]


def test_a_test_is_matched_by_name():
    table = pd.DataFrame(
        {"feature1": ["z", "c"], "feature2": ["a", "a"], "p_fdr": [0.5, 0.01], "p_fwer": 0.2}
    )
    test = SimpleNamespace(table=table)
    assert NETWORK.tested_columns(test)["p_fdr"].tolist() == [1, 0.01, 1]
    assert NETWORK.altered_edges(test).iloc[0, -2:].to_dict() == {"p_fdr": 0.01, "p_fwer": 0.2}


def test_a_difference_has_no_partial_correlations():
    result = differential_network(simulate(10, 400, altered=0.5).Y, 0.1)
    assert list(result.network.edges()) == ["feature1", "feature2", "class", "theta"]
    assert to_networkx(result).size("weight") == pytest.approx(result.edges().delta.abs().sum())
    with pytest.raises(InputError, match="no partial correlations"):
        result.network.partial_correlations()
