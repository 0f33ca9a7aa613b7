"""The words of the report."""

import html
import json
import re
from dataclasses import replace

import pandas as pd
import pytest

import pymtjgl as pm
from pymtjgl import ConvergenceWarning, InputError, write_report
from pymtjgl.report.references import REFERENCES

from ..plots.examples import LACKING, SMALL, Y, chains, every_result, permuted, random_network, tuned


@pytest.fixture
def report(tmp_path):
    def write(fit, **options):
        """The text of each section by its id, and the page's numbers."""
        write_report(fit, tmp_path / "report.html", **options)
        page, numbers = (tmp_path / "report.html").read_text("utf-8").split('type="application/json">', 1)
        sections = re.findall(r'<section id="(\w+)".*?>(.*?)</section>', page, re.S)
        texts = {name: html.unescape(re.sub("<.*?>", " ", body)).strip() for name, body in sections}
        return texts | {"numbers": json.loads(numbers[: numbers.index("</script>")])}

    return write


def test_it_opens_with_the_tested_answer_and_ends_with_the_settings(report):
    page = report(tuned(), test=permuted())
    order = ["answer", "methods", "network", "differences", "rewired", "edges", "centrality", "settings"]
    assert list(page)[:-1] == order
    assert page["answer"].startswith("The networks of ill and well differ.")
    assert "1 pair was found to differ at a false discovery rate of 10%" in page["answer"]
    assert "strongest for a – b (0." in page["answer"] and re.search(
        "strongest for (a and b|b and a)", page["answer"]
    )
    assert (
        "No pair was found to differ at a false discovery rate of 0.01%"
        in report(tuned(), test=permuted(), fdr=1e-4)["answer"]
    )


def test_a_test_that_finds_nothing_does_not_claim_sameness(report):
    halves = {"ill": Y["ill"][:150], "well": Y["ill"][150:]}
    answer = report(tuned(), test=pm.permutation_test(halves, permutations=39, n_jobs=1))["answer"]
    assert answer.startswith("No difference between the networks was found.") and "does not show" in answer
    assert report(tuned(), test=replace(permuted(), p_value=0.2))["answer"].startswith(
        "The networks were not found"
    )


def test_the_headline_tells_where_the_global_test_and_the_pairs_disagree(report):
    assert "differ, but no single pair stands out." in report(tuned(), test=permuted(), fdr=1e-4)["answer"]
    assert "does not back the pairs" in report(tuned(), test=replace(permuted(), p_value=0.2))["answer"]


def test_routine_and_superseded_notes_are_no_doubts(report, tmp_path):
    same = {"ill": Y["well"][:150], "well": Y["well"][150:], "other": Y["ill"][:9]}
    pd.concat(same, names=["group"]).reset_index(0).to_csv(tmp_path / "all.csv", index=False)
    data = pm.read_classes(tmp_path / "all.csv", class_column="group", classes=["ill", "well"])
    tuning = pm.tune(data, n_jobs=1)
    page = report(tuning, data=data, spelling=str.upper)
    assert "LEFT OUT" in page["answer"] and "MAY BE NOISE" in page["answer"]
    for routine in "The features are in", "The classes are those of":
        assert routine in page["settings"] and routine.upper() not in page["answer"]
    assert "may be noise" not in report(tuning, test=permuted())["answer"]


def test_without_a_test_nothing_is_a_finding(report):
    page = report(SMALL)
    assert page["answer"].startswith("Whether the networks differ was not tested.")
    assert "In 3 pairs" in page["answer"] and "no finding" in page["answer"] and "differences" not in page
    assert "untested" in page["edges"] and "untested" in page["numbers"]["network"]["title"]


def test_more_classes_are_compared_two_by_two(report):
    three = chains(classes="xyz")
    page = report(
        pm.JGL(three, "group", 0.1, 0.02), test=pm.permutation_test(three, permutations=99, n_jobs=1)
    )
    assert (
        "2 found a difference at a family-wise error rate of 5%: x against y and x against z"
        in page["answer"]
    )
    assert "(Holm 1979)" in page["methods"]


def test_every_doubt_reaches_the_answer(report):
    data = pm.prepare(Y)
    data.notes = ("Of the data.",)
    doubtful = {
        "test": replace(permuted(), notes=("Of the test.",), permutations=9),
        "notes": ["Of the caller."],
    }
    answer = report(replace(tuned(), notes=("Of the tuning.",)), data=data, **doubtful)["answer"]
    for doubt in "Of the data.", "Of the test.", "Of the caller.", "Of the tuning.", "no p-value can be":
        assert doubt in answer
    assert "Before you rely" not in report(tuned(), test=permuted())["answer"]
    answer = report(pm.JGL({"ill": Y["ill"][:20], "well": Y["well"]}, "hierarchical", 0.1, 0.02))["answer"]
    assert "stationary" in answer and "few samples in ill (20)," in answer and "differ much in size" in answer
    with pytest.warns(ConvergenceWarning):
        failed = pm.JGL({"well": Y["well"]}, "group", 0.01, 0, maxiter=2, solver="admm")
    page = report(failed)
    assert page["answer"].startswith("The estimate did not converge") and failed.status() in page["answer"]
    assert "did not converge" in page["methods"]


def test_the_methods_are_what_was_done(report):
    data = pm.prepare(Y, standardize=True)
    given = report(pm.JGL(data, "group", 0.2, 0.05), data=data)["methods"]
    assert (
        data.methods() in given
        and "group graphical lasso" in given
        and "were λ1 = 0.2 and λ2 = 0.05" in given
    )
    assert "were not tested" in given and not re.search("chosen|adaptive|permut|weighted", given)
    chosen = report(tuned(), test=permuted())["methods"]
    assert (
        f"λ1 = {tuned().best.settings.lambda1:.3g}" in chosen
        and f"among {len(tuned().table)} candidates" in chosen
    )
    assert "from the correlations with the fused" in chosen and "99 permutations" in chosen
    cited = {citation for citation, reference in REFERENCES.items() if reference in chosen}
    assert cited == set(re.findall(r"\((?:after )?([A-Z][\w .]+ \d{4})\)", chosen)) and len(cited) == 5
    other = report(pm.JGL(Y, "group", 0.2, 0.05), tuning=tuned())
    assert "chosen" not in other["methods"] and "not the one that the tuning chose" in other["answer"]
    refitted = report(tuned().best.refit(Y), tuning=tuned())["methods"]
    assert refitted.index("candidates") < refitted.index("maximum likelihood")


def test_the_methods_tell_of_subjects_and_priors(report):
    test = pm.permutation_test(Y, subjects=[range(300)] * 2, permutations=19, n_jobs=1)
    tuning = pm.tune(Y, prior=pd.DataFrame({"feature1": ["a"], "feature2": ["b"]}), n_jobs=1)
    methods = report(tuning, test=test)["methods"]
    assert "300 subjects, and each subject's rows were kept together." in methods
    assert "λ1 differed between pairs" in methods and f"λ1 = {tuning.chosen['lambda1']:.3g}" in methods


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("GarroteFit", "Yuan and Lin 2007"),
        ("HubFit", "λ3 = 0.5"),
        ("LatentFit", "μ = 0.3"),
        ("BlockFit", "within 2 blocks"),
        ("CommonPlusUnique", "Lee and Liu 2015"),
        ("DifferentialNetwork", "Zhao et al. 2014"),
        ("GlassoPath", "the graphical lasso (Friedman et al. 2008)"),
        ("Refit", "[Say how the edges were selected.]"),
        ("Network", "[Say how the networks were estimated"),
    ],
)
def test_every_estimator_has_its_methods(report, name, words):
    assert words in report(every_result()[name])["methods"]


def test_not_measured_is_not_no_edge(report):
    page = report(LACKING)
    assert "did not measure 1 feature" in page["answer"] and "absent from some class" not in page["answer"]
    assert dict(page["numbers"]["tables"]["edges"])["in $well^$"] == [0.4, None, None, -0.1]


def test_a_huge_network_is_bounded_and_says_so(report, tmp_path):
    network = random_network(22_283, 200_000)
    page, total = report(network), network.pairs.shape[1]
    assert (tmp_path / "report.html").stat().st_size < 9e6 and len(
        page["numbers"]["network"]["places"]
    ) <= 2000
    assert f"of the {total:,} pairs" in page["network"] and f"25,000 of {total:,} rows" in page["edges"]
    first = {name: values[0] for name, values in page["numbers"]["tables"]["centrality"]}
    own = network.edges().query(
        "`class` == @first['class'] and (feature1 == @first['feature'] or feature2 == @first['feature'])"
    )
    assert "closeness" not in first and first["degree"] == len(own)
    assert first["strength"] == pytest.approx(own["partial_correlation"].abs().sum(), rel=0.01)


def test_wrong_arguments_are_named(report):
    for fit, options, message in [
        (permuted(), {}, "as test="),
        (SMALL, {"test": permuted()}, "same data"),
        (SMALL, {"test": SMALL}, "result of permutation_test"),
        (SMALL, {"tuning": SMALL}, "result of tune"),
        (SMALL, {"fdr": 10}, "fdr"),
    ]:
        with pytest.raises(InputError, match=message):
            report(fit, **options)
