"""Regressing covariates out."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pymtjgl import InputError, prepare
from pymtjgl.inputs.annotated import Annotated
from pymtjgl.inputs.classes import as_classes

RNG = np.random.default_rng(0)
SHEET = pd.DataFrame({"age": RNG.uniform(20, 70, 60), "batch": list("uvw") * 10 + list("wx") * 15})
SHEET.index = [f"s{i}" for i in range(60)]
GENES = pd.DataFrame(RNG.normal(size=(60, 5)), SHEET.index, list("abcde")).add(SHEET["age"] / 10, axis=0)
ARM = np.repeat(["A", "B"], 30)
Y, SHEETS = (dict(list(x.groupby(ARM))) for x in (GENES, SHEET))


def least_squares(column):
    column = column.dropna()
    design = pd.get_dummies(SHEET.loc[column.index]).to_numpy(float)
    return column - design @ np.linalg.lstsq(design, column, rcond=None)[0]


@pytest.mark.parametrize(
    ("data", "covariates"),
    [
        (GENES.join(SHEET).groupby(ARM), ["age", "batch"]),
        (Annotated(Y, SHEETS), ["age", "batch"]),
        (Y, {name: x[::-1] for name, x in reversed(SHEETS.items())}),
        (Y, [x.reset_index(drop=True) for x in SHEETS.values()]),
        (Y, SHEET.astype({"batch": "category"}).sort_values("age")),
        (prepare(Annotated(Y, SHEETS), covariates="age"), "batch"),
    ],
    ids=["columns", "annotations", "by name", "by position", "one table", "in two calls"],
)
def test_every_form_gives_the_residuals_within_each_class(data, covariates):
    prepared = prepare(data, covariates=covariates)
    for name, x in Y.items():
        assert_allclose(prepared[name], x.apply(least_squares), atol=1e-10)
        assert prepared.annotations[name]["batch"].tolist() == SHEETS[name]["batch"].tolist()
    assert as_classes(prepared).effective_sizes.tolist() == [27, 28]
    assert "3 in A, 2 in B" in prepared.methods()


def test_missing_values_and_folds_get_their_own_regression():
    patchy = {name: x.mask(RNG.random(x.shape) < 0.1) for name, x in Y.items()}
    prepared = prepare(patchy, covariates=SHEETS, allow_missing=True)
    assert_allclose(prepared["A"], patchy["A"].apply(least_squares).reindex(Y["A"].index), atol=1e-10)
    rows = np.flatnonzero(SHEETS["A"]["batch"] != "u")
    drawn = as_classes(prepared).drawn([rows, rows])[0]
    expected = patchy["A"].iloc[rows].apply(least_squares).reindex(Y["A"].index[rows])
    assert_allclose(drawn.values[0], expected, atol=1e-10)
    assert drawn.covariates[0].shape == (20, 2) and len(drawn.annotations[0]) == 20


def test_annotations_follow_the_remaining_rows():
    sheet = SHEET.assign(age=SHEET["age"].drop("s3"))
    genes = {"A": Y["A"].assign(a=Y["A"]["a"].drop("s5")), "B": Y["B"]}
    with pytest.raises(InputError, match="'age' has missing values in class 'A'"):
        prepare(Y, covariates=sheet)
    assert as_classes(prepare(Y, covariates=sheet, allow_missing=True)).effective_sizes.tolist() == [26, 28]
    prepared = prepare(genes, covariates=sheet, drop_incomplete=True)
    assert prepared.dropped["name"].tolist() == ["s3", "s5"]
    assert prepared.annotations["A"].equals(SHEETS["A"].drop(["s3", "s5"]))
    prepared["A"] = prepared["A"][::-2]
    assert as_classes(prepared).annotations[0].index.equals(prepared["A"].index)


def test_a_feature_that_follows_a_batch_is_neither_top_nor_noise():
    data = {name: x.assign(f=100.0 * (SHEET["batch"] == "w")) for name, x in Y.items()}
    assert "f" in prepare(data, top=2)["A"] and "f" not in prepare(data, top=2, covariates=SHEET)["A"]
    assert "f" not in prepare(data, covariates=SHEET, drop_constant=True)["A"]


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        ("sex", "'sex', which is not a column"),
        (SHEET.assign(arm=ARM)[["arm"]], "cannot be told from that of the class"),
        (SHEET.assign(id=SHEET.index), "'id' is not numeric, and differs in every sample"),
        ([RNG.normal(size=(30, 27))] * 2, "27 degrees of freedom in class 'A'"),
        ({"A": SHEETS["A"]}, "none for 'B'"),
        ({"A": SHEETS["B"], "B": SHEETS["A"]}, "lack 's0'"),
        (SHEET.reset_index(drop=True), "every sample's name"),
    ],
)
def test_refusals(covariates, message):
    with pytest.raises(InputError, match=message):
        prepare(Y, covariates=covariates)
