"""R's files, from fixtures that R wrote. `validation/r_exchange.py` tries ours in live R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pymtjgl import JGL, InputError, simulate
from pymtjgl.io.classes import read_classes
from pymtjgl.io.r_fits import read_jgl, write_rds

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = FIXTURES / "kinds.RData"
VALUES = (np.arange(1, 25) ** 2 / 8).reshape(2, 3, 4).swapaxes(1, 2)


def assert_classes(Y, values=VALUES):
    assert list(Y) == ["ill", "well"]
    assert list(Y["well"].columns) == ["a", "b", "gène"]
    np.testing.assert_array_equal(list(Y.values()), values)


@pytest.mark.parametrize(
    ("name", "part"), [("list.rds", None), ("frame.rds", None), ("workspace.RData", "study")]
)
def test_data(name, part):
    assert_classes(read_classes(FIXTURES / name, part=part))


@pytest.mark.parametrize("part", ["eset", "se$counts", "labelled"])
def test_a_matrix_with_its_annotations(part):
    Y = read_classes(KINDS, part=part)
    assert_classes(Y)
    assert list(Y["well"].index) == ["libe", "libf", "libg", "libh"]
    assert list(Y.feature_annotations.symbol) == ["A", "A", "B"]


@pytest.mark.parametrize("order", "CRT")
def test_sparse_matrices_and_a_sample_sheet_from_the_same_file(order):
    Y = read_classes(KINDS, part=f"sparse${order}", samples=KINDS, samples_part="about")
    expected = VALUES.copy()
    expected[0, 0, 1] = expected[0, 2, 0] = 0
    assert_classes(Y, expected)
    assert list(Y.annotations["well"].age) == [35, 36, 37, 38]


def test_a_matrix_alone_has_no_direction():
    with pytest.raises(InputError, match="`features_in`"):
        read_classes(KINDS, part="sparse$C")


def test_a_missing_label_joins_no_class():
    with pytest.raises(InputError, match="'libd' have no class"):
        read_classes(KINDS, part="unlabelled")
    Y = read_classes(KINDS, part="unlabelled", classes=["TRUE", "FALSE"])
    assert [len(table) for table in Y.values()] == [3, 4]


def test_no_class_is_lost_to_its_name():
    Y = read_classes(KINDS, part="partly_named")
    assert {name: table.iat[0, 0] for name, table in Y.items()} == {
        "a": 1 / 8,
        "class2": 4 / 8,
        "class3": 9 / 8,
        "a (2)": 2,
    }


def test_a_data_frame_reads_as_its_csv_file_would():
    Y = read_classes(KINDS, part="survey", class_column="group")
    table = pd.concat(Y.values())
    assert list(table.columns) == ["count", "scaled", "pair.u", "pair.v", "rating"]
    np.testing.assert_array_equal(table.iloc[0], [np.nan, 0.25, 4, 1, 1])
    np.testing.assert_array_equal(table.rating, [1, 2, np.nan, 2, 1, 3, np.nan, 1])
    assert Y.annotations["well"].seen.iloc[0].startswith("2020-01-05")


def test_text_in_another_encoding_beside_a_function():
    with pytest.raises(InputError, match="`encoding`"):
        read_classes(FIXTURES / "cp1252.RData")
    assert_classes(read_classes(FIXTURES / "cp1252.RData", encoding="cp1252"))


@pytest.mark.parametrize(("part", "message"), [("other", "'Unheard'"), ("se", "assays 'counts', 'logs'")])
def test_an_object_that_is_not_one_table_is_named(part, message):
    with pytest.raises(InputError, match=message):
        read_classes(KINDS, part=part)


def test_zstd_is_named(tmp_path):
    (tmp_path / "packed.rds").write_bytes(b"\x28\xb5\x2f\xfd" + bytes(20))
    with pytest.raises(InputError, match="zstd"):
        read_classes(tmp_path / "packed.rds")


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
