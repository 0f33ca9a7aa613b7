"""The one resampler."""

import numpy as np
import pandas as pd
import pytest
import scipy

from pymtjgl import InputError
from pymtjgl.inputs.annotated import Annotated
from pymtjgl.inputs.classes import as_classes
from pymtjgl.inputs.resampling import generator, resampler

# Subjects 0 to 7 are in the first class, 8 to 15 in both, and 16 to 23 in the second.
MIXED = [np.repeat(np.arange(16), 2), np.repeat(np.arange(8, 24), 2)]


def noise(sizes, p=6, seed=0):
    return [np.random.default_rng([seed, k]).standard_normal((n, p)) for k, n in enumerate(sizes)]


def sampler_of(subjects):
    return resampler(as_classes(noise(map(len, subjects))), subjects)


@pytest.mark.parametrize("method", ["folds", "subsamples", "bootstraps"])
def test_a_subject_is_drawn_whole_and_in_all_its_classes(method):
    draws = getattr(sampler_of(MIXED), method)(4, generator(0))
    for draw in draws:
        first, second = (np.bincount(ids[rows], minlength=24) for ids, rows in zip(MIXED, draw))
        assert not (first % 2).any() and not (second % 2).any() and (first[8:16] == second[8:16]).all()
        assert first.sum() == second.sum() == (32 if method == "bootstraps" else 24)
    assert len({tuple(draw[0]) for draw in draws}) == 4


def test_each_row_is_held_out_once():
    draws = sampler_of(MIXED).folds(5, generator(0))
    assert all((np.bincount(np.concatenate(rows)) == 4).all() for rows in zip(*draws))


def test_a_shuffle_moves_whole_subjects_and_swaps_within_the_others():
    sampler, rng, stacked = sampler_of(MIXED), generator(0), np.concatenate(MIXED)
    in_first = np.zeros(64)
    for _ in range(400):
        first, second = sampler.permutation(rng)
        counts = np.bincount(stacked[first], minlength=24)
        assert sorted([*first, *second]) == list(range(64)) and len(first) == 32
        assert (counts[8:16] == 2).all() and set(counts) == {0, 2}
        in_first[first] += 1
    assert (in_first[::2] == in_first[1::2]).all() and np.abs(in_first - 200).max() < 45


def test_a_test_gets_subjects_of_like_size_in_each_class():
    subjects = [np.repeat([0, 1, 2, 3], [5, 5, 5, 4]), np.repeat([3, 4, 5, 6], [1, 2, 2, 9])]
    rows = sampler_of(subjects).exchangeable_rows()
    first, second = (np.unique(ids[own], return_counts=True)[1].tolist() for ids, own in zip(subjects, rows))
    assert first == [2, 2, 5, 1] and second == [1, 2, 2, 5]


def test_every_form_of_subjects_reads_alike():
    order = generator(0).permutation(64)
    table = pd.DataFrame(np.vstack(noise([32, 32]))).assign(group=np.repeat(["a", "b"], 32)).iloc[order]
    ids = pd.Series(np.concatenate(MIXED)).map("person {}".format).iloc[order]
    grouped = table.groupby("group")
    tables = {name: rows.drop(columns="group") for name, rows in grouped}
    lists = {name: ids[rows.index] for name, rows in tables.items()}
    annotated = Annotated(tables, {name: own.to_frame("id") for name, own in lists.items()})
    expected = pd.factorize(pd.concat(lists))[0]
    for Y, subjects in [
        (tables, list(lists.values())),
        (tables, dict(reversed(lists.items()))),
        (tables, ids),
        (grouped, list(ids)),
        (grouped, ids.sort_index()),
        (grouped, ids.groupby(table["group"])),
        (annotated, "id"),
    ]:
        assert (np.concatenate(resampler(as_classes(Y), subjects, Y).units) == expected).all()


@pytest.mark.parametrize(
    ("subjects", "message"),
    [
        (list(range(12)), "single vector"),
        ([range(6), range(5)], "has 6 rows, but subjects gives it 5"),
        ([range(6)], "1 lists for 2 classes"),
        ({"class1": range(6)}, "no labels for class 'class2'"),
        ([range(6), [None, *range(5)]], "no label for 1 of the rows"),
        ("id", "not a column"),
        (True, "one list of labels per class"),
        ([[0, 0, 0, 1, 1, 1], range(6)], "at least 3 subjects per class, but class 'class1' has 2"),
    ],
)
def test_bad_subjects_are_refused(subjects, message):
    Y = noise([6, 6])
    with pytest.raises(InputError, match=message):
        resampler(as_classes(Y), subjects, Y).bootstraps(5, generator(0))


def test_a_series_is_cut_in_runs_and_independent_rows_are_not():
    series = as_classes([scipy.signal.lfilter([1], [1, -0.6], x, axis=0) for x in noise([200, 200], 30)])
    sampler = resampler(series)
    assert sampler.kind == "runs" and "runs of 16" in sampler.notes[0]
    # The autocorrelation at lag 3 is 0.22, so two or three rows may be needed between runs.
    rows = sampler.exchangeable_rows()[0]
    assert rows[:13].tolist() == list(range(13)) and (rows % 16).max() in (12, 13) and 16 in rows
    assert resampler(series, False).kind == "samples"
    shared_factor = [[x + 3 * x[:, :1] for x in noise([20, 30], seed=seed)] for seed in range(60)]
    assert {resampler(as_classes(Y)).kind for Y in shared_factor} == {"samples"}
