"""One small table, and the checks that it was read back."""

import numpy as np
import pandas as pd

NAMES = ["TP53", "gène b", "007"]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)) * [1, 10, 3000], columns=NAMES).round(4)
SAMPLES = [f"P{n}" for n in range(8)]
LABELS = ["ill", "well"] * 4
PLAIN = X.to_csv(index=False, lineterminator="\n")
BY_FEATURE = X.set_axis(SAMPLES).T
SHEET = pd.DataFrame({"sample": SAMPLES, "state": LABELS, "age": range(30, 70, 5)})


def written(folder, text, name="data.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def assert_same(table, expected=X):
    assert list(table.columns) == list(expected.columns)
    np.testing.assert_array_equal(table, expected)


def assert_split(Y, expected=X):
    assert list(Y) == ["ill", "well"]
    assert_same(Y["ill"], expected[::2])
    assert_same(Y["well"], expected[1::2])
