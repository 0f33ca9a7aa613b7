"""Edge tables and graphs for other programs."""

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pymtjgl import JGL, InputError, simulate, to_networkx, write_edges, write_graphml

NAMES = ["=1+1", "<b>x</b>", 'a "b", c', "line\rbreak", "é & ü", "tab\there"]


def fitted(names=NAMES):
    Y = [x.set_axis(names, axis=1) for x in simulate(6, 60, altered=0.5).Y]
    return JGL({"<ill>": Y[0], "well": Y[1]}, "group", 0.05, 0.01)


@pytest.mark.parametrize(
    ("name", "separator"), [("e.csv", ","), ("e.TSV", "\t"), ("e.tsv.gz", "\t"), ("e", ",")]
)
def test_text_keeps_every_name_and_runs_none(tmp_path, name, separator):
    write_edges(fit := fitted(), tmp_path / name)
    assert_frame_equal(pd.read_csv(tmp_path / name, sep=separator), fit.edges().replace("=1+1", "'=1+1"))


def test_a_workbook_holds_text_and_no_formula(tmp_path):
    write_edges(fit := fitted([*NAMES[:3], "v\x0bt", "e", "f"]), tmp_path / "e.XLSX")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "e.XLSX").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert_frame_equal(pd.read_excel(tmp_path / "e.XLSX"), fit.edges().replace("v\x0bt", r"v\x0bt"))


def test_parquet_is_parquet_and_other_formats_are_refused(tmp_path):
    write_edges(fit := fitted(), tmp_path / "e.parquet", altered=True)
    assert_frame_equal(pd.read_parquet(tmp_path / "e.parquet"), fit.altered_edges())
    with pytest.raises(InputError, match="cannot be written as .xls"):
        write_edges(fit, tmp_path / "e.xls")


@pytest.mark.parametrize("name", ["g.graphml", "g.graphml.gz"])
def test_graphml_has_one_edge_per_pair_and_columns_per_class(tmp_path, name):
    write_graphml(fit := fitted([*NAMES[:5], "v\x0bt"]), tmp_path / name)
    graph, names = nx.read_graphml(tmp_path / name), [*NAMES[:5], r"v\x0bt"]
    assert not graph.is_multigraph() and list(graph) == names and fit.altered.any()
    for k, label in enumerate(fit.classes):
        found = nx.to_numpy_array(graph, names, weight=f"partial_correlation_{label}")
        np.testing.assert_array_equal(found + np.eye(6), fit.partial_correlations()[k])
        assert sum(label in has for *_, has in graph.edges(data="classes")) == fit.summary().edges[label]


def test_networkx_has_one_edge_per_class():
    graph, edges = to_networkx(fit := fitted()), fit.edges()
    assert graph.number_of_edges() == len(edges)
    assert graph.size("weight") == pytest.approx(edges.partial_correlation.abs().sum())
