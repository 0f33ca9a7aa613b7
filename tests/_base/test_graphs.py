"""Connected components."""

import numpy as np
import pandas as pd
import pytest
import scipy

from pymtjgl._base.graphs import component_labels


@pytest.mark.parametrize(("p", "count"), [(5, 0), (30, 200), (300, 140), (2000, 1500)])
def test_components_are_scipys(p, count):
    first, second = np.random.default_rng(p).integers(0, p, (2, count))
    graph = scipy.sparse.coo_array((np.ones(count), (first, second)), (p, p))
    expected = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    np.testing.assert_array_equal(component_labels(p, first, second), pd.factorize(expected)[0])
