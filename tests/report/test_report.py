"""The HTML report."""

import base64
import re
from xml.etree import ElementTree

import pytest

from pymtjgl import JGL, ConvergenceWarning, simulate
from pymtjgl.report.page import write_report

NAMES = ["<b>x</b>", "$body", *"abcdef"]
Y = dict(zip(["<i>ill", "well"], (table.set_axis(NAMES, axis=1) for table in simulate(8, 60).Y)))


def page(folder, fit, **options):
    write_report(fit, folder / "report.html", **options)
    return (folder / "report.html").read_text("utf-8")


def test_it_stands_alone_and_keeps_names_as_text(tmp_path):
    fit = JGL(Y, "group", 0.05, 0.02)
    text = page(tmp_path, fit, title="<u>", sections={"<s>": "<script>"})
    assert not re.search("<(b|i|u|s|script)>", text)
    assert "&lt;b&gt;x&lt;/b&gt;" in text and "<td>$body</td>" in text
    assert fit.status() in text and f"<p>{fit.altered.sum()} edges are absent" in text
    assert all(link.startswith("data:") for link in re.findall('(?:src|href)="(.*?)"', text))
    pictures = [ElementTree.fromstring(base64.b64decode(data)) for data in re.findall('base64,(.*?)"', text)]
    assert len(pictures) == 3 and "<b>x</b>" in "".join(pictures[2].itertext())


def test_it_says_when_there_are_no_edges(tmp_path):
    assert "There are no edges" in page(tmp_path, JGL(Y, "group", 9, 0.02))


def test_it_marks_a_fit_that_did_not_converge(tmp_path):
    with pytest.warns(ConvergenceWarning):
        fit = JGL({"well": Y["well"]}, "group", 0.01, 0, maxiter=2, solver="admm")
    assert '<p class="status failed">Did not converge' in page(tmp_path, fit)
