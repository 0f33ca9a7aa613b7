"""The report in headless Chromium. Any console error, dialog or request fails a test."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import pymtjgl as pm

from ..plots.examples import LACKING, chains, random_network

SCRIPT, BOLD, LINK = "</script><script>alert(1)</script>", "<b>x</b>&amp;", '<a href="y">%{x}</a>'
Y = chains([SCRIPT, BOLD, LINK, "<!--", "$body", "TP53", "TP63"], ["<i>ill", "well"])

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    page, path, faults = browser.new_page(), tmp_path / "report.html", []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))

    def open_report(fit, width=1100, **options):
        pm.write_report(fit, path, **options)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def drawn_edges(page):
    return page.evaluate("graph.data.filter((t) => t.mode === 'lines').flatMap((t) => t.x).length / 3")


def point_at(page, name):
    """Move the mouse to a feature's node."""
    page.locator("#graph").scroll_into_view_if_needed()
    box = page.evaluate(
        """(name) => [...document.querySelectorAll('#graph .point')]
            .find((point) => point.__data__.data === NUMBERS.network.features.indexOf(name))
            .getBoundingClientRect()""",
        name,
    )
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_it_can_be_explored_and_names_stay_text(opened):
    tuning, test = pm.tune(Y, n_jobs=1), pm.permutation_test(Y, permutations=99, n_jobs=1)
    page, fit = opened(tuning, test=test, title="<u>", sections={"<s>": "<script>"}), tuning.best
    expect(page.locator("h1")).to_have_text("<u>")
    expect(page.locator("#tuning .point")).to_have_count(len(tuning.table) + 1)
    assert sorted(page.locator("#graph .textpoint").all_text_contents()) == sorted(fit.features)
    assert drawn_edges(page) == fit.pairs.shape[1]

    for name in LINK, BOLD:
        point_at(page, name)
        expect(page.locator("#graph .hovertext")).to_have_text(name)
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#neighbours h3")).to_have_text(BOLD)
    values = [f"{value:.3f}" for value in test.table.filter(like="partial_correlation").iloc[0]]
    expect(page.locator("#neighbours tr.found td")).to_have_text([f"{SCRIPT} *", *values])
    assert not page.locator("main :is(b, u, s, a, script)").count()

    page.fill("#search", "tp")
    expect(page.locator("#matches button")).to_have_text(["TP53", "TP63"])
    page.press("#search", "Enter")
    assert set(page.locator("#neighbours td button").all_text_contents()) == {"$body", "TP63"}
    page.click("#reset")
    width = "graph.layout.xaxis.range[1] - graph.layout.xaxis.range[0]"
    before = page.evaluate(width)
    page.click("#zoom-in")
    assert page.evaluate(width) < 0.7 * before

    page.select_option("#class", label="well")
    assert drawn_edges(page) == fit.summary().edges["well"]
    page.select_option("#class", label="All classes")
    page.check("#only-tested")
    assert drawn_edges(page) == len(test.significant()) == 1
    expect(page.locator("#legend span")).to_have_text(["stronger in <i>ill (1)"])

    for descending in False, True:
        page.locator("#edges th button", has_text="in well").click()
        shown = list(map(float, page.locator("#edges td:nth-child(4)").all_text_contents()))
        assert shown == pytest.approx(sorted(fit.edge_correlations[1], reverse=descending), abs=1e-3)
    page.fill("#centrality input", "tp63 well")
    expect(page.locator("#centrality tbody tr")).to_have_count(1)
    page.click("#centrality td button")
    expect(page.locator("#neighbours h3")).to_have_text("TP63")

    page.click("#copy")
    assert "Danaher P" in page.evaluate("getSelection().toString()")


def test_it_fits_a_phone_and_tells_what_was_not_measured(opened):
    page = opened(LACKING, width=360)
    page.select_option("#class", index=2)
    expect(page.locator("#legend")).to_contain_text("not measured (1)")
    expect(page.locator("#edges td", has_text="not measured")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_feature_outside_the_overview_can_be_found(opened, monkeypatch):
    monkeypatch.setattr("pymtjgl.report.charts.MOST_NODES", 20)
    network = random_network(200, 300)
    page = opened(network)
    expect(page.locator("#network")).to_contain_text(
        f"{drawn_edges(page)} of the {network.pairs.shape[1]} pairs"
    )
    outside = page.evaluate(
        "NUMBERS.network.pairs[0].findLast((a) => !new Map(NUMBERS.network.places).has(a))"
    )
    page.fill("#search", network.features[outside])
    page.press("#search", "Enter")
    degree = int(network.degrees().iat[outside, 0])
    expect(page.locator("#neighbours tbody tr")).to_have_count(degree)
    expect(page.locator("#graph .textpoint")).to_have_count(degree + 1)


def test_a_network_with_no_edges(opened):
    page = opened(pm.JGL(chains([f"g{at}" for at in range(70)]), "group", 9, 1))
    expect(page.locator("#answer")).to_contain_text("There are no edges")
    page.fill("#search", "g7")
    page.press("#search", "Enter")
    expect(page.locator("#neighbours")).to_contain_text("It has no edges")
