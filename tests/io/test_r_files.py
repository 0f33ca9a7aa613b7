"""R's files, from fixtures that R wrote. `validation/r_exchange.py` tries ours in live R."""

from pathlib import Path

import numpy as np
import pytest

from pymtjgl import JGL, InputError, simulate
from pymtjgl.io.classes import read_classes
from pymtjgl.io.r_fits import read_jgl, write_rds

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize(
    ("name", "part"), [("list.rds", None), ("frame.rds", None), ("workspace.RData", "study")]
)
def test_data(name, part):
    Y = read_classes(FIXTURES / name, part=part)
    assert list(Y) == ["ill", "well"]
    assert list(Y["well"].columns) == ["a", "b", "gène"]
    np.testing.assert_array_equal(
        list(Y.values()), (np.arange(1, 25) ** 2 / 8).reshape(2, 3, 4).swapaxes(1, 2)
    )


def test_a_fit_gets_back_its_unconnected_features():
    network = read_jgl(FIXTURES / "workspace.RData", "fit")
    assert list(network.features) == ["a", "b", "c"]
    assert network.to_numpy()[1].tolist() == [[4, 0, -2], [0, 7, 0], [-2, 0, 6]]


def test_errors_say_what_the_file_holds(tmp_path):
    with pytest.raises(InputError, match="'study', 'fit' with `part`"):
        read_classes(FIXTURES / "workspace.RData")
    with pytest.raises(InputError, match="read_jgl"):
        read_classes(FIXTURES / "workspace.RData", part="fit")
    with pytest.raises(InputError, match="not a JGL fit"):
        read_jgl(FIXTURES / "list.rds")
    (tmp_path / "text.rds").write_text("a,b")
    with pytest.raises(InputError, match="as R data"):
        read_classes(tmp_path / "text.rds")


@pytest.mark.parametrize(("lambda1", "connected"), [(0.01, {12}), (0.5, range(2, 12)), (9, {0})])
def test_a_written_fit_reads_back(tmp_path, lambda1, connected):
    fit = JGL(dict(zip(["é", "b"], simulate(12, 60).Y)), "group", lambda1, 0.02)
    assert fit.connected.sum() in connected
    write_rds(fit, tmp_path / "fit.rds")
    again = read_jgl(tmp_path / "fit.rds")
    assert again.classes == fit.classes and list(again.features) == list(fit.features)
    np.testing.assert_array_equal(again.to_numpy(), fit.to_numpy())
