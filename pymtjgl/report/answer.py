"""What the analysis found, and what casts doubt on it, in plain words."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..inputs.annotated import Annotated
from ..results.differential import Difference
from ..results.fit import Fit
from ..results.models import HubFit, LatentFit
from ..results.permutation_test import PermutationTest
from .analysis import LEVEL, Analysis
from .words import counted, joined, percent

FEW_SAMPLES = 50
"""With fewer, a partial correlation has a standard error above 0.14, and most edges are weaker than two."""

UNEQUAL = 2
"""A class with this many times the samples of another gets clearly more edges from the same network."""

ROUTINE = ("The features are in ", "The classes are those of ", "The column ", "Matched the samples' names")
"""How the reader's notes begin when they only say how a file was understood. They stand with the settings."""

ASKS_FOR_A_TEST = "permutation_test looks more closely"
"""A test supersedes the tuning's note that ends so."""

NAMED_PAIRS, NAMED_FEATURES = 3, 8


class Answer(NamedTuple):
    """One sentence that answers the question, the findings behind it, and the doubts."""

    headline: str
    findings: list[str]
    doubts: list[str]


def answer(analysis: Analysis, spelling: Callable[[str], str]) -> Answer:
    """The opening of the report."""
    network, test = analysis.network, analysis.test
    findings = list(_estimate(analysis))
    if test is not None:
        headline, findings = _verdict(test, analysis.fdr), [*_tested(test, analysis.fdr), *findings]
    elif len(network.classes) > 1 or isinstance(network, Difference):
        headline = "Whether the networks differ was not tested."
        findings.append("To test it, pass permutation_test(Y) as test=, or add --test on the command line.")
    else:
        headline = f"The network has {counted(network.pairs.shape[1], 'edge')}."
        findings.append("There is one class, so no differences were tested.")
    return Answer(headline, findings, list(dict.fromkeys(_doubts(analysis, spelling))))


def _verdict(test: PermutationTest, fdr: float) -> str:
    but = "" if len(test.significant(fdr)) else ", but no single pair stands out"
    if test.p_value <= LEVEL and len(test.classes) == 2:
        return f"The networks of {joined(test.classes)} differ{but}."
    if test.p_value <= LEVEL:
        return f"The networks of the {len(test.classes)} classes are not all the same{but}."
    if len(test.significant(fdr)) or (test.features["p_fdr"] <= fdr).any():
        return "The networks were not found to differ overall, though some parts of them may."
    return "No difference between the networks was found."


def _tested(test: PermutationTest, fdr: float) -> Iterator[str]:
    least = ", the smallest value that they can give" * (test.p_value <= 1 / (test.permutations + 1))
    yield (
        f"The test that all classes have one network gives p = {test.p_value:.2g} "
        f"({counted(test.permutations, 'permutation')}{least})."
        + " That does not show that they are the same: a difference may be too small for these samples."
        * (test.p_value > LEVEL)
    )
    if len(test.pairwise):
        found = test.pairwise[test.pairwise["p_fwer"] <= LEVEL]
        names = f": {joined(found['class1'] + ' against ' + found['class2'], 3)}" if len(found) else ""
        yield (
            f"Of the {len(test.pairwise):,} comparisons of two classes, {len(found) or 'none'} found a "
            f"difference at a family-wise error rate of {percent(LEVEL)}{names}."
        )
    pairs = test.significant(fdr)
    listed = [_pair(row, test.classes) for _, row in pairs.head(NAMED_PAIRS).iterrows()]
    yield _discoveries(test.table, fdr, "pair", "found to differ") + (
        f" The evidence is strongest for {joined(listed)}." if listed else ""
    )
    rewired = test.features.loc[test.features["p_fdr"] <= fdr, "feature"]
    yield _discoveries(test.features, fdr, "feature", "found to be rewired") + (
        f" The evidence is strongest for {joined(rewired.head(NAMED_FEATURES), NAMED_FEATURES)}."
        if len(rewired)
        else ""
    )
    verdict = "differs" if test.strength_p_value <= LEVEL else "was not found to differ"
    low, high = (
        f"{test.strength[name]:.3g} in {name}" for name in test.strength.sort_values().index[[0, -1]]
    )
    yield (
        f"Global strength, the sum of the absolute partial correlations, {verdict} "
        f"(p = {test.strength_p_value:.2g}). The test puts it at {low} and {high}"
        + ("." if len(test.classes) == 2 else ", with the others between.")
    )


def _pair(row: pd.Series, classes: tuple[str, ...]) -> str:
    values = {name: row[f"partial_correlation_{name}"] for name in classes}
    ends = [name for name in classes if values[name] in (min(values.values()), max(values.values()))][:2]
    return f"{row['feature1']} – {row['feature2']} ({', '.join(f'{values[n]:z.2f} in {n}' for n in ends)})"


def _discoveries(table: pd.DataFrame, fdr: float, noun: str, finding: str) -> str:
    found, sure = (table["p_fdr"] <= fdr).sum(), (table["p_fwer"] <= LEVEL).sum()
    rate = f"at a false discovery rate of {percent(fdr)}"
    strictly = f"a family-wise error rate of {percent(LEVEL)}"
    if not found:
        return f"No {noun} was {finding} {rate}" + f", but {sure:,} at {strictly}" * int(sure > 0) + "."
    verb = "was" if found == 1 else "were"
    return f"{counted(found, noun)} {verb} {finding} {rate}, and {sure or 'none'} at {strictly}."


def _estimate(analysis: Analysis) -> Iterator[str]:
    network = analysis.network
    pairs, p, K = network.pairs.shape[1], len(network.features), len(network.classes)
    if isinstance(network, Difference):
        yield f"The estimated difference is not zero in {counted(pairs, 'pair')}. That is no test."
        return
    if not pairs:
        yield f"There are no edges among the {p:,} features. A smaller lambda1 gives more."
        return
    counts = np.count_nonzero(network.values, axis=1)
    each = joined(f"{name} has {count:,}" for name, count in zip(network.classes, counts))
    each = f" Of these edges, {each if np.ptp(counts) else f'each class has {counts[0]:,}'}." * (K > 1)
    among = f"{network.connected.sum():,} of the {p:,} features"
    yield f"The estimated network joins {counted(pairs, 'pair')} among {among}.{each}"
    if altered := network.altered.sum():
        yield (
            f"In {counted(altered, 'pair')}, the estimated edge is absent from some class or changes sign. "
            "That alone is no finding: two random halves of one class have such pairs too."
        )
    elif K > 1:
        yield "The estimate gives all classes the same edges, which is no evidence that they are the same."
    if isinstance(network, HubFit):
        for name, hubs in zip(network.classes, network.hubs):
            yield f"Estimated hubs in {name}: {joined(hubs or ['none'], 10)}."
    if isinstance(network, LatentFit):
        ranks = joined(
            f"{counted(rank, 'latent factor')} in {name}"
            for name, rank in zip(network.classes, network.ranks)
        )
        yield f"These edges remain after allowing for {ranks}."
        if analysis.test is not None:
            yield "The test does not allow for those factors, so a difference may come from them."


def _doubts(analysis: Analysis, spelling: Callable[[str], str]) -> Iterator[str]:
    result, network, test = analysis.result, analysis.network, analysis.test
    if not getattr(result, "converged", True):
        status = result.status() if hasattr(result, "status") else "Did not converge"
        yield f"{spelling(status)}. The edges may not be those of the stated model."
    if isinstance(result, Fit) and not result.settings.penalty.convex:
        yield (
            "The penalty is not convex, so the estimate is at best a stationary point. "
            "Another start may give other edges."
        )
    yield from analysis.notes
    if test is not None and test.p_value > LEVEL and len(test.significant(analysis.fdr)):
        yield (
            "The global test does not back the pairs that were found. Where nothing differs, such a list "
            f"still appears in up to {percent(analysis.fdr)} of studies."
        )
    if test is not None and 1 / (test.permutations + 1) > LEVEL:
        yield f"With {counted(test.permutations, 'permutation')}, no p-value can be as small as {LEVEL}."
    sizes = dict(zip(network.classes, getattr(result, "sizes", ())))
    if not sizes and isinstance(analysis.data, dict):
        sizes = {name: len(table) for name, table in analysis.data.items()}
    if few := [f"{name} ({size:.0f})" for name, size in sizes.items() if size < FEW_SAMPLES]:
        yield f"There are few samples in {joined(few)}, so only strong effects can be found."
    if sizes and max(sizes.values()) >= UNEQUAL * min(sizes.values()) and network.altered.any():
        yield "The classes differ much in size, which alone can give one more estimated edges than another."
    if network.measured is not None and (lacking := int((~network.measured).any(0).sum())):
        yield (
            f"Some class did not measure {counted(lacking, 'feature')}. Such a feature's edges are unknown "
            "there, not absent, and its neighbours may be joined in its place."
        )
    if analysis.tuning is not None and not analysis.is_tuned:
        yield "This estimate is not the one that the tuning chose."
    sources = (result, analysis.tuning, test, analysis.data if isinstance(analysis.data, Annotated) else None)
    for note in (note for source in sources for note in getattr(source, "notes", ())):
        if not (note.startswith(ROUTINE) or test is not None and ASKS_FOR_A_TEST in note):
            yield spelling(note)
