"""Files as people save them give the table that a clean one gives, or a message that names the option."""

import gzip

import numpy as np
import pandas as pd
import pytest

from pymtjgl import InputError
from pymtjgl.io.classes import read_classes

NAMES = ["TP53", "gène b", "007"]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 3)) * [1, 10, 3000], columns=NAMES).round(4)
SAMPLES = [f"P{n}" for n in range(8)]
LABELS = ["ill", "well"] * 4
PLAIN = X.to_csv(index=False, lineterminator="\n")
BY_FEATURE = X.set_axis(SAMPLES).T


def written(folder, text, name="data.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def assert_same(table, expected=X):
    assert list(table.columns) == list(expected.columns)
    np.testing.assert_array_equal(table, expected)


def assert_split(Y):
    assert list(Y) == ["ill", "well"]
    assert_same(Y["ill"], X[::2])
    assert_same(Y["well"], X[1::2])


FORMS = {
    "plain": PLAIN,
    "write.csv": X.set_axis(range(1, 9)).to_csv(quoting=2),
    "write.csv2": X.set_axis(range(1, 9)).to_csv(sep=";", decimal=","),
    "write.table": X.set_axis(range(1, 9)).to_csv(sep=" ", index_label=False, quoting=2),
    "pandas index": X.to_csv(),
    "tabs": X.to_csv(sep="\t", index=False),
    "CRLF and BOM": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "blank rows": PLAIN.replace("\n", "\n\n,,\n"),
    "title and note": f"Experiment 4,,\n\n{PLAIN}Measured in May\n",
    "comments": f"# made by, a program\n# version 2\n\n{PLAIN}# the end\n",
    "header as a comment": f"# {PLAIN}",
    "trailing commas": PLAIN.replace("\n", ",\n"),
    "decomposed accent": PLAIN.replace("è", "e\u0300"),
    "thousands": X.map("{:,}".format).to_csv(index=False),
    "numeric IDs": X.assign(patient_id=[907, 31, 55, 4, 18, 77, 12, 600]).to_csv(index=False),
    "row numbers": X.set_axis(range(1, 9)).to_csv(index_label="case"),
    "features in rows": BY_FEATURE.to_csv(index_label="gene"),
    "GEO sample names": X.set_axis([f"GSM{n}" for n in range(8)]).T.to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_table(tmp_path, form):
    assert_same(read_classes(written(tmp_path, FORMS[form]))["data"])


def test_gzip_and_missing_values(tmp_path):
    text = X.mask(X.iloc[2, 1] == X).to_csv(index=False, na_rep="NA")
    table = read_classes(written(tmp_path, gzip.compress(text.encode()), "a.csv.gz"))["a"]
    assert np.argwhere(table.isna().to_numpy()).tolist() == [[2, 1]]


def test_a_file_with_no_header_keeps_its_first_row(tmp_path):
    assert_same(
        read_classes(written(tmp_path, X.to_csv(index=False, header=False)))["data"],
        X.set_axis(["V1", "V2", "V3"], axis=1),
    )


DOUBTS = [
    (BY_FEATURE.to_csv(), "features_in", "rows"),
    (PLAIN.encode("cp1252"), "encoding", "cp1252"),
    (X.assign(batch=[1, 2] * 4).to_csv(index=False), "drop", "bat*"),
    (X.assign(age=range(30, 70, 5)).to_csv(index=False), "annotations", "age"),
    (X.assign(tissue=LABELS).to_csv(index=False), "class_column", ""),
    (BY_FEATURE.assign(std=BY_FEATURE.std(axis=1)).to_csv(index_label="gene"), "drop", "std"),
    (
        X.set_axis([907, 31, 55, 4, 18, 77, 12, 600]).to_csv(index_label="sample tube"),
        "id_column",
        "sample tube",
    ),
    (
        pd.concat([BY_FEATURE, BY_FEATURE.sum().to_frame("Total").T]).to_csv(index_label="gene"),
        "drop",
        "Total",
    ),
]


@pytest.mark.parametrize(("text", "option", "value"), DOUBTS, ids=[doubt[1] for doubt in DOUBTS])
def test_a_doubt_names_the_option_that_settles_it(tmp_path, text, option, value):
    path = written(tmp_path, text)
    with pytest.raises(InputError, match=f"`{option}`"):
        read_classes(path)
    assert_same(
        read_classes(
            path, **{option: value}, **({"features_in": "columns"} if option == "id_column" else {})
        )["data"]
    )


def test_a_comma_before_three_digits_is_not_guessed(tmp_path):
    path = written(tmp_path, "a\tb\n1,234\t5\n7\t2,500\n")
    with pytest.raises(InputError, match="`decimal`"):
        read_classes(path)
    assert [read_classes(path, decimal=mark)["data"].a.iloc[0] for mark in ",."] == [1.234, 1234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,oops\n5,6\n", "line 3, column 'b', holds 'oops'"),
        ("a,b\n1,2\n3,4,5\n5,6\n", "line 3 has more cells"),
        ("a,b,a\n1,2,3\n4,5,6\n", "'a' recur"),
        ("3,1\n4,5\n9,2\n", "`header`"),
    ],
)
def test_faults_are_located(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_classes(written(tmp_path, text))


def test_one_file_per_class_either_way_round(tmp_path):
    for turned in (BY_FEATURE, BY_FEATURE.T):
        parts = {
            k: turned.filter(SAMPLES[at::2], axis=int(turned is BY_FEATURE))
            for at, k in enumerate(LABELS[:2])
        }
        assert_split(
            read_classes([written(tmp_path, part.to_csv(), f"{k}.csv") for k, part in parts.items()])
        )


def test_a_feature_missing_from_one_file_does_not_turn_the_tables(tmp_path):
    table = BY_FEATURE.T
    files = written(tmp_path, table.to_csv(), "a.csv"), written(tmp_path, table.iloc[:, :2].to_csv(), "b.csv")
    with pytest.raises(InputError, match="`features_in`"):
        read_classes(*files)


def test_classes_from_a_column_a_row_or_a_sample_sheet(tmp_path):
    assert_split(read_classes(written(tmp_path, X.assign(Group=LABELS).to_csv())))
    assert_split(read_classes(written(tmp_path, X.assign(site=LABELS).to_csv()), class_column="site"))
    assert_split(read_classes(written(tmp_path, X.set_axis(SAMPLES).assign(group=LABELS).T.to_csv())))
    table = written(tmp_path, BY_FEATURE.to_csv())
    sheet = pd.DataFrame({"age": range(8), "array": SAMPLES, "state": LABELS})[::-1]
    assert_split(read_classes(table, samples=written(tmp_path, sheet.to_csv(index=False), "sheet.csv")))
    with pytest.raises(InputError, match="sample sheet lacks 'P7', and the table lacks 'Q7'"):
        read_classes(table, samples=sheet.replace("P7", "Q7"))


def test_counts_under_a_header_that_could_name_ids_are_kept(tmp_path):
    counts = [9, 3, 5, 4, 1, 7, 2, 6]
    table = X.assign(protein=counts, NO=counts, index=counts)
    assert_same(read_classes(written(tmp_path, table.to_csv(index=False)))["data"], table)


def test_a_numeric_class_column_is_no_feature(tmp_path):
    Y = read_classes(written(tmp_path, X.assign(**{"class": [1, 2] * 4}).to_csv(index=False)))
    assert_same(Y["2"], X[1::2])


def test_labels_that_nearly_match_or_are_missing(tmp_path):
    path = written(tmp_path, X.assign(group=["ill", " well ", "ILL", *LABELS[3:]]).to_csv())
    with pytest.raises(InputError, match="'ill' and 'ILL'.*`label_case`"):
        read_classes(path)
    assert_split(read_classes(path, label_case="ignore"))
    assert list(read_classes(path, label_case="keep")) == ["ill", "well", "ILL"]
    path = written(tmp_path, X.assign(group=[*LABELS[:7], "NA"]).to_csv())
    with pytest.raises(InputError, match="'7' have no class"):
        read_classes(path)
    assert [len(table) for table in read_classes(path, classes=["well", "ill"]).values()] == [3, 4]


def test_a_workbook_has_one_class_per_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Two groups", "of mice"]}).to_excel(book, sheet_name="notes", index=False)
        X[::2].to_excel(book, sheet_name="ill", index=False, startrow=2, startcol=1)
        X[1::2].to_excel(book, sheet_name="well", index=False)
    assert_split(read_classes(path))
    assert_same(read_classes(path, part="well")["book"], X[1::2])


def test_geo_files(tmp_path):
    ids = [f"GSM{n}" for n in range(8)]
    table = X.set_axis(ids).T.rename_axis("ID_REF")
    subsets = "".join(
        f"^SUBSET = GDS1_{at}\n!subset_description = {k}\n!subset_sample_id = {','.join(ids[at::2])}\n"
        "!subset_type = disease state\n"
        for at, k in enumerate(LABELS[:2])
    )
    body = table.assign(IDENTIFIER=["A", "A", "B"]).to_csv(sep="\t")
    soft = f"^DATABASE = Geo\n{subsets}^DATASET = GDS1\n!dataset_table_begin\n{body}!dataset_table_end\n"
    assert_split(read_classes(path := written(tmp_path, soft, "GDS1.soft")))
    named = read_classes(path, id_column=["IDENTIFIER", "ID_REF"], drop="* 007")
    assert list(named["ill"].columns) == ["A TP53", "A gène b"]
    with pytest.raises(InputError, match="no complete table"):
        read_classes(written(tmp_path, soft[:-60], "cut.soft"))
    about = [[f'"state: {k}"' for k in LABELS], ['"sex: F"'] * 4 + ['"sex: M"'] * 4]
    lines = ['!Series_title\t"A study"', *("\t".join(["!Sample_characteristics_ch1", *row]) for row in about)]
    lines += ["!series_matrix_table_begin", table.to_csv(sep="\t") + "!series_matrix_table_end"]
    path = written(tmp_path, "\n".join(lines), "GSE1_series_matrix.txt")
    with pytest.raises(InputError, match="`class_column`.*'state', 'sex'"):
        read_classes(path)
    assert_split(read_classes(path, class_column="state"))
