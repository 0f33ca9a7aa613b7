"""The formats other than plain text and R's."""

import zipfile
from pathlib import Path

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from scipy import sparse

from pymtjgl import InputError, TooLargeError, read_classes

from .samples import BY_FEATURE, LABELS, NAMES, PLAIN, SAMPLES, SHEET, X, assert_same, assert_split, written

COUNTS = pd.DataFrame(np.random.default_rng(1).integers(1, 900, (8, 3)), SAMPLES, NAMES)


def tabs(table, name):
    return table.to_csv(sep="\t", index_label=name, lineterminator="\n")


def test_feature_counts_with_the_paths_of_its_bam_files(tmp_path):
    places = pd.DataFrame(
        {"Chr": ["1", "2;2", "X"], "Start": "5;9", "End": 9, "Strand": "+", "Length": 5}, NAMES
    )
    counts = COUNTS.T.rename(columns="/runs/{}.sorted.bam".format)
    text = '# Program:featureCounts v2; Command:"featureCounts" "-p"\n' + tabs(places.join(counts), "Geneid")
    Y = read_classes(written(tmp_path, text, "counts.txt"), samples=SHEET)
    assert_split(Y, COUNTS)
    assert list(Y.feature_annotations.Length) == [5, 5, 5]


def test_gct_with_cls(tmp_path):
    table = pd.DataFrame({"Description": [7157, 4609, 1956]}, NAMES).join(BY_FEATURE)
    path = written(tmp_path, text := "#1.2\n3\t8\n" + tabs(table, "Name"), "a.gct")
    for labels in (["0", "1"] * 4, LABELS):
        cls = written(tmp_path, f"8 2 1\n# ill well\n{' '.join(labels)}\n", "a.cls")
        assert_split(read_classes(path, samples=cls))
    with pytest.raises(InputError, match="programs differ"):
        read_classes(path, samples=written(tmp_path, "8 2 1\n# ill well\n" + "1 0 " * 4, "b.cls"))
    with pytest.raises(InputError, match="4 labels do not fit"):
        read_classes(path, samples=written(tmp_path, "4 2 1\n# ill well\n0 0 1 1", "c.cls"))
    with pytest.raises(InputError, match="promises 4 features"):
        read_classes(written(tmp_path, text.replace("3\t8", "4\t8"), "cut.gct"))


def test_gct_with_annotations_on_both_sides(tmp_path):
    table = pd.concat([SHEET.set_index("sample").T, BY_FEATURE])
    table.insert(0, "symbol", ["na", "na", "A", "A", "B"])
    Y = read_classes(written(tmp_path, "#1.3\n3\t8\t1\t2\n" + tabs(table, "id"), "a.gct"))
    assert_split(Y)
    assert list(Y.annotations["ill"].age) == [30, 40, 50, 60]
    assert list(Y.feature_annotations.symbol) == ["A", "A", "B"]


def test_maxquant(tmp_path):
    measured = COUNTS.mask(COUNTS.iat[1, 1] == COUNTS)
    table = pd.concat(
        [COUNTS.T.add_prefix("Intensity ") * 2, measured.fillna(0).T.add_prefix("LFQ intensity ")], axis=1
    ).assign(**{"Majority protein IDs": "Z", "Score": 3.5, "Reverse": ""})
    table.loc["REV__1"] = [*[5] * 16, "Z", 1, "+"]
    path = written(tmp_path, tabs(table, "Protein IDs"), "proteinGroups.txt")
    assert_split(
        read_classes(path, samples=SHEET.assign(sample="LFQ intensity " + SHEET["sample"])), measured
    )
    assert_split(read_classes(path, samples=SHEET, part="Intensity"), 2 * COUNTS)
    with pytest.raises(InputError, match="'LFQ intensity', 'Intensity': set `part`"):
        read_classes(path, samples=SHEET)


def test_qualtrics(tmp_path):
    answers = COUNTS.assign(Status=0, Progress=100, ResponseId=[f"R_{n}" for n in range(8)], arm=LABELS)
    answers.loc["preview"] = [1, 1, 1, 1, 100, "R_9", "ill"]
    labels = pd.DataFrame([["How calm?"] * 7, ['{"ImportId":"QID1"}'] * 7], columns=answers.columns)
    Y = read_classes(written(tmp_path, pd.concat([labels, answers]).to_csv(index=False)), class_column="arm")
    assert_split(Y, COUNTS)
    assert list(Y.feature_annotations.question) == ["How calm?"] * 3


def series_matrix(folder, characteristics, rows=slice(None)):
    ids = [f"GSM{n}" for n in range(8)]
    lines = [["!Sample_title", *SAMPLES], ["!Sample_geo_accession", *ids]]
    lines += [["!Sample_characteristics_ch1", *(f'"{cell}"' for cell in row)] for row in characteristics]
    head = "".join("\t".join(line) + "\n" for line in lines)
    table = tabs(X.set_axis(ids).T[rows], "ID_REF")
    return written(folder, f"{head}!series_matrix_table_begin\n{table}!series_matrix_table_end\n", "GSE.txt")


@pytest.mark.parametrize(("key", "name"), [("agent: ", "agent"), ("", "characteristics_ch1")])
def test_every_line_of_a_series_matrix_is_offered(tmp_path, key, name):
    lines = [["note: a\rb"] * 8, [key + label for label in LABELS], [key + when for when in "aaaabbbb"]]
    path = series_matrix(tmp_path, lines)
    with pytest.raises(InputError, match=rf"'{name}', '{name} \(2\)'"):
        read_classes(path)
    assert_split(read_classes(path, class_column=name))
    assert list(read_classes(path, class_column=f"{name} (2)")) == ["a", "b"]


def test_a_series_matrix_with_no_table_serves_as_a_sample_sheet(tmp_path):
    path = series_matrix(tmp_path, [[f"state: {label}" for label in LABELS]], slice(0))
    with pytest.raises(InputError, match="no measurements.*`samples`"):
        read_classes(path)
    assert_split(read_classes(written(tmp_path, BY_FEATURE.to_csv()), samples=path))


def test_spss(tmp_path):
    ratings = pd.DataFrame({"q1": [1, 2, 9, 2, 1, 1, 2, 1], "q2": [2, 1, 1, 2, 2, 1, 1, 2]})
    scale = {1: "no", 2: "yes", 9: "refused"}
    pyreadstat.write_sav(
        ratings.assign(kind=[1, 2] * 4),
        str(path := tmp_path / "a.sav"),
        variable_value_labels={"q1": scale, "q2": scale, "kind": {1: "ill", 2: "well"}},
        missing_ranges={"q1": [9]},
    )
    assert_split(read_classes(path, class_column="kind"), ratings.replace(9, np.nan))
    with pytest.raises(InputError, match="'kind' may be ratings or groups"):
        read_classes(path)


def test_anndata_in_memory_and_in_a_file(tmp_path):
    obs = SHEET.set_index("sample").astype({"state": "category"})
    var = pd.DataFrame({"symbol": ["A", "A", "B"]}, NAMES)
    data = anndata.AnnData(sparse.csr_matrix(X.to_numpy()), obs, var, layers={"counts": COUNTS.to_numpy()})
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(path := tmp_path / "a.h5ad")
    for source in (data, path):
        assert_split(Y := read_classes(source))
        assert list(Y.annotations["ill"].age) == [30, 40, 50, 60]
        assert list(Y.feature_annotations.symbol) == ["A", "A", "B"]
        assert_split(read_classes(source, part="counts"), COUNTS)
        assert_split(read_classes(BY_FEATURE, samples=source))


def test_a_sparse_matrix_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="limit is 1,000,000,000 cells"):
        read_classes(anndata.AnnData(sparse.csr_matrix((40_000, 30_000))))


@pytest.mark.parametrize("ending", ["parquet", "xlsx"])
def test_a_table_and_its_sample_sheet(tmp_path, ending):
    write = pd.DataFrame.to_excel if ending == "xlsx" else pd.DataFrame.to_parquet
    write(BY_FEATURE, table := tmp_path / f"a.{ending}")
    write(SHEET, sheet := tmp_path / f"sheet.{ending}")
    assert_split(read_classes(table, samples=sheet))


def test_xls():
    Y = read_classes(Path(__file__).parents[1] / "fixtures" / "book.xls")
    assert Y["well"].to_dict("index") == {"001": {"a": 0.25, "b": 1}, "003": {"a": 0.75, "b": 9}}


def test_the_sheet_with_the_classes_is_the_data(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        X.assign(Class=LABELS).to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame({"Name": NAMES, "RSD": [3.5, 8.1, 2.2]}).to_excel(book, sheet_name="Peak", index=False)
    assert_split(read_classes(path, class_column="Class"))
    with pytest.raises(InputError, match="no features in common.*`part`"):
        read_classes(path)


def saved(path, **cells):
    book = openpyxl.Workbook()
    for row in [NAMES, *X.to_numpy().tolist()]:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
        book.active[place].font = openpyxl.styles.Font(bold=True)
    book.save(path)
    return path


@pytest.mark.parametrize("value", [None, "checked"])
def test_a_far_cell_does_not_grow_the_table(tmp_path, value):
    assert_same(read_classes(saved(tmp_path / "a.xlsx", XFD200000=value))["a"])


def test_faulty_workbooks_name_the_cause(tmp_path):
    with pytest.raises(InputError, match="cell A3 .* formula"):
        read_classes(path := saved(tmp_path / "a.xlsx", A3="=B3*2"))
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: 700 if "sheet1" in name else None])
    with pytest.raises(InputError, match="cannot be read as an Excel workbook"):
        read_classes(tmp_path / "cut.xlsx")


@pytest.mark.parametrize("ending", ["xlsx", "xls", "sav", "h5ad", "parquet", "rda"])
def test_a_damaged_or_absent_file_is_an_input_error(tmp_path, ending):
    with pytest.raises(InputError, match="check the path"):
        read_classes(tmp_path / f"a.{ending}")
    with pytest.raises(InputError, match="cannot be read as"):
        read_classes(written(tmp_path, PLAIN, f"a.{ending}"))
