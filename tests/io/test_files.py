"""Files as people save them give the table that a clean one gives, or a message that names the option."""

import bz2
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest

from pymtjgl import InputError, TooLargeError
from pymtjgl.io.classes import read_classes

from .samples import BY_FEATURE, LABELS, PLAIN, SAMPLES, SHEET, X, assert_same, assert_split, written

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
    "comment among the rows": PLAIN.replace("\n", '\n# a 5" disk, b, c, d, e, f\n', 2),
    "units": PLAIN.replace("\n", "\nmg,ml,kg\n", 1),
    "spare separators": PLAIN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "a text column": X.assign(seen=[f"0{day}.05.2024" for day in range(1, 9)]).to_csv(index=False),
    "lists in cells": BY_FEATURE.assign(exons=["1;2;3;4;5;6;7;8;9;10;11;12"] * 3).to_csv(
        sep="\t", index_label="gene"
    ),
    "annotations of genes": BY_FEATURE.assign(Length=[9, 5, 7], entrez=[7, 3, 5]).to_csv(index_label="gene"),
    "HTSeq": X.assign(**{"__no_feature": 7}).set_axis(SAMPLES).T.to_csv(index_label="gene"),
    "GEO sample names": X.set_axis([f"GSM{n}" for n in range(8)]).T.to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_table(tmp_path, form):
    assert_same(read_classes(written(tmp_path, FORMS[form]))["data"])


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_packed_files_and_missing_values(tmp_path, ending, packer):
    text = X.mask(X.iloc[2, 1] == X).to_csv(index=False, na_rep="NA")
    packed = packer.compress(text.encode())
    with pytest.raises(InputError, match="not a complete"):
        read_classes(written(tmp_path, packed[:-20], f"cut.csv.{ending}"))
    table = read_classes(written(tmp_path, packed, f"a.csv.{ending}"))["a"]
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
    (X.assign(score=X.sum(axis=1)).to_csv(index=False), "drop", "score"),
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
        ("a,b\n1,2\n\n# note\n3,12%\n5,6\n", "line 5, column 'b', holds '12%'"),
        ("a,b\n1,5 mg\n3,7 mg\n2,9 mg\n", "holds '5 mg'"),
        ("a,b\n1,ND\n1,ND\n2,0.5\n9,ND\n", "holds 'ND'"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5,6,7\n", "line 302 has more cells"),
        ("m0;0.9;;0.2;dry\nm1;0.4;0.3;0.7;wet\nm2;0.5;0.6;0.9;dry\n", "`header`"),
        ("a;b\n1.234;500\n712;2.500\n", "`decimal`"),
        ("a,b,c,d\n1,2,3,4\n5,6,7,8\n1,2", "cut short"),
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


def test_lines_above_the_header_are_noted(tmp_path):
    Y = read_classes(written(tmp_path, "Exported,May\na,b,c\n0.5,2,3\n4,5,7\n"))
    assert Y["data"].to_dict("list") == {"a": [0.5, 4], "b": [2, 5], "c": [3, 7]}
    assert "'Exported'" in Y.notes[-1]


def test_write_table_as_r_reads_it(tmp_path):
    text = '"1,25-OH2D" "5\' UTR" "a \\"b\\""\n"s1" 0.5 2 3\n"s2" 4 5 7\n'
    assert list(read_classes(written(tmp_path, text))["data"].columns) == ["1,25-OH2D", "5' UTR", 'a "b"']
    table = read_classes(written(tmp_path, '"a"\t"b"\n"s1"\t0.5\t\n"s2"\t4\t\n'))["data"]
    assert table.a.to_dict() == {"s1": 0.5, "s2": 4} and table.b.isna().all()


def test_annotations_come_from_the_table_and_the_sample_sheet(tmp_path):
    table = X.set_axis(SAMPLES).assign(batch=[1, 1, 2, 2] * 2, nurse=list("uvwxyzab"))
    for text in (table.to_csv(), table.T.to_csv()):
        Y = read_classes(written(tmp_path, text), samples=SHEET[::-1], annotations=["batch", "age"])
        assert_split(Y)
        assert Y.annotations["well"].to_dict("list") == {
            "age": [35, 45, 55, 65],
            "batch": [1, 2, 1, 2],
            "nurse": list("vxzb"),
        }
        assert Y.annotations["well"].index.equals(Y["well"].index)
        assert "sample sheet" in Y.notes[0] and "'nurse'" in Y.notes[-1]
    with pytest.raises(InputError, match="as 'weight'"):
        read_classes(written(tmp_path, PLAIN), annotations="weight")


def test_a_covariate_can_be_declared_a_feature(tmp_path):
    table = X.assign(age=SHEET.age)
    assert_same(read_classes(written(tmp_path, table.to_csv(index=False)), as_data="age")["data"], table)
    assert_split(read_classes(written(tmp_path, table.assign(group=LABELS).to_csv()), as_data="*"), table)


def test_a_sample_sheet_selects_its_samples(tmp_path):
    path = written(tmp_path, BY_FEATURE.assign(score=["1", "high", "3"]).to_csv())
    Y = read_classes(path, samples=SHEET[:6])
    assert_split(Y, X[:6])
    assert "Left out 'P6', 'P7', 'score'" in Y.notes[-1]
    with pytest.raises(InputError, match="add a header"):
        read_classes(path, samples=written(tmp_path, SHEET.to_csv(index=False, header=False), "sheet.csv"))


def test_a_sample_sheet_describes_several_files(tmp_path):
    table = BY_FEATURE.T
    files = [written(tmp_path, table[at::2].to_csv(), f"{k}.csv") for at, k in enumerate(LABELS[:2])]
    Y = read_classes(files, samples=SHEET, annotations="age")
    assert_split(Y)
    assert list(Y.annotations["well"].age) == [35, 45, 55, 65]


def test_rows_of_one_gene_stay_apart_and_keep_its_name(tmp_path):
    Y = read_classes(written(tmp_path, BY_FEATURE.set_axis(["A", "nan", "A"]).to_csv(index_label="gene")))
    assert_same(Y["data"], X.set_axis(["A", "nan", "A (2)"], axis=1))
    assert Y.feature_annotations["name"]["A (2)"] == "A"


def test_a_corner_cell_that_the_table_contradicts_is_no_evidence(tmp_path):
    named = BY_FEATURE.set_axis([f"GSM{n}" for n in range(8)], axis=1)
    for table in (named, X.set_axis(SAMPLES).assign(tissue=LABELS).T):
        with pytest.raises(InputError, match="`features_in`"):
            read_classes(written(tmp_path, table.to_csv(index_label="Sample")))


@pytest.mark.parametrize(("width", "rows"), [(20_000, 60_000), (2, 3_100_000), (3_100_000, 0)])
def test_a_table_past_the_limit_is_refused_unparsed(tmp_path, monkeypatch, width, rows):
    monkeypatch.delattr(pd, "read_csv")
    text = ",".join(["a"] * width) + "\n" + "1,2\n" * rows
    with pytest.raises(TooLargeError, match="limit"):
        read_classes(written(tmp_path, text))
