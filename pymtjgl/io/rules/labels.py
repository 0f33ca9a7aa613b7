"""Which samples form each class."""

from unicodedata import normalize

import pandas as pd

from ..._base.errors import InputError, listing
from ..cells import NO_LABEL, texts
from ..names import CLASS_HEADER


def groupings(annotations: pd.DataFrame) -> list[str]:
    """The columns that split the samples into groups. Of those that split them alike, the shortest counts."""
    columns = {name: _labels(column) for name, column in annotations.items()}
    splits = {}
    for name, labels in sorted(columns.items(), key=lambda item: -max(map(len, item[1]))):
        count = len(set(labels) - {""})
        if 1 < count <= len(labels) / 2:
            splits[tuple(pd.factorize(pd.Index(labels))[0])] = name
    return [name for name in columns if name in splits.values()]


def find_class_column(annotations: pd.DataFrame, describe_samples: bool) -> str:
    """The annotation that holds the classes, or "" if there is one class.

    Where the annotations exist to `describe_samples`, as a sample sheet does, their only grouping is meant.
    In a table of data it may as well be a covariate, unless its header says otherwise.
    """
    named = [name for name in annotations.columns if CLASS_HEADER.fullmatch(name)]
    groups = groupings(annotations)
    if len(named) == 1 and (len(set(_labels(annotations[named[0]]))) > 1 or not groups):
        return named[0]
    if describe_samples and len(groups) == 1:
        return groups[0]
    if not groups and not (describe_samples and annotations.shape[1]):
        return ""
    names = dict.fromkeys([*named, *groups] or annotations.columns)
    choices = f"the one of {listing(names, 20)} that" if len(names) > 1 else f"{listing(names)} if it"
    raise InputError(f"set `class_column` to {choices} holds the classes, or to '' for one class")


def class_labels(column: pd.Series, label_case: str | None) -> list[str]:
    """Each sample's class, or "" if it has none."""
    labels = _labels(column)
    spelling: dict[str, str] = {}
    merged = [
        spelling.setdefault(normalize("NFKC", label).casefold().replace(" ", "").rstrip("."), label)
        for label in labels
    ]
    for first, label in zip(merged, labels):
        if first != label and label_case is None:
            raise InputError(
                f"the classes {first!r} and {label!r} differ only in case or spacing: "
                "set `label_case` to ignore if they are one class, or to keep if they are two"
            )
    return labels if label_case == "keep" else merged


def _labels(column: pd.Series) -> list[str]:
    return ["" if label.lower() in NO_LABEL else " ".join(label.split()) for label in texts(column)]
