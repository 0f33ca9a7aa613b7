"""Which way a table lies, and which samples form each class."""

import re
from unicodedata import normalize

import pandas as pd

from .._base.errors import InputError, listing
from .numbers import MISSING
from .sheets import CLASS_HEADER, Sheet

SAMPLE_NAME = re.compile(r"(?i)GSM\d+.*|TCGA[-.].*|.*\.CEL(\.gz)?|(s|sample|subject|patient|obs)[\W_]?\d+")


def orientation(sheets: list[Sheet], fallback: str | None) -> str:
    """Whether the features are in "rows" or in "columns"."""
    rows, columns = [sheet.values.index for sheet in sheets], [sheet.values.columns for sheet in sheets]
    headed = {sheet.features_in for sheet in sheets} - {None}
    if len(headed) == 1:
        return str(headed.pop())
    if all(_counts(names) and names[0].isdigit() for names in rows):
        return "columns"
    for features, samples, meaning in [(columns, rows, "columns"), (rows, columns, "rows")]:
        # Classes share their features, and have samples of their own.
        if len(sheets) > 1 and all(set(names) == set(features[0]) for names in features):
            if set(samples[0]).isdisjoint(samples[1]):
                return meaning
            if all(map(_counts, samples)) and len(set(map(len, samples))) > 1:
                return meaning
    named = [
        way
        for names, way in [(rows[0], "columns"), (columns[0], "rows")]
        if all(map(SAMPLE_NAME.fullmatch, names))
    ]
    if found := (named[0] if len(named) == 1 else fallback):
        return found
    raise InputError(
        f"the features may be the rows ({listing(rows[0], 2)}) or the columns ({listing(columns[0], 2)}): "
        "set `features_in` to rows or columns"
    )


def _counts(names: pd.Index) -> bool:
    """Whether the names only count, as 0, 1, 2 or V1, V2, V3 do."""
    stem = names[0][:-1] if len(names) else ""
    return any(list(names) == [f"{stem}{first + n}" for n in range(len(names))] for first in (0, 1))


def annotated(sheet: Sheet, samples: pd.DataFrame, features_in: str | None) -> Sheet:
    """The table with the rows of a sample sheet, matched by name, as its annotations."""
    axes = {"columns": sheet.values.index, "rows": sheet.values.columns}
    _, _, at, features_in = max(
        (axes[way].isin(column).mean(), way == "rows", -at, way)
        for way in ([features_in] if features_in else axes)
        for at, (_, column) in enumerate(samples.items())
    )
    names, key = axes[features_in], samples.iloc[:, -at]
    if len(absent := names[~names.isin(key)]):
        raise InputError(f"the sample sheet lacks {listing(absent)}: add them, or leave them out with `drop`")
    if len(repeated := key[key.duplicated() & key.isin(names)]):
        raise InputError(f"the sample sheet repeats {listing(repeated)}: keep one row for each sample")
    return Sheet(sheet.values, features_in, samples.drop(columns=key.name).set_axis(list(key)).loc[names])


def class_labels(annotations: pd.DataFrame, class_column: str | None, label_case: str | None) -> list[str]:
    """Each sample's class, or "" if it has none."""
    if class_column is None:
        class_column = _only_grouping(annotations)
    if list(annotations.columns).count(class_column) != 1:
        raise InputError(
            f"`class_column` must be one of {listing(annotations.columns, 20)}, not {class_column!r}"
        )
    labels = [" ".join(label.split()) for label in annotations[class_column]]
    labels = ["" if label.lower() in MISSING - {"none", "null"} else label for label in labels]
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


def _only_grouping(annotations: pd.DataFrame) -> str:
    """The one column that splits the samples into groups; columns that split them alike count as one."""
    named = [name for name in annotations.columns if CLASS_HEADER.fullmatch(name)]
    if len(named) == 1 or annotations.shape[1] == 1:
        return (named or annotations.columns)[0]
    splits = {
        tuple(pd.factorize(column)[0]): name
        for name, column in sorted(annotations.items(), key=lambda item: -item[1].map(len).max())
        if 1 < column.nunique() <= len(column) / 2 or column.nunique() == 2
    }
    if annotations.columns.empty:
        raise InputError(
            "nothing says which class each sample is in: give a sample sheet with a class column in `samples`"
        )
    if len(splits) != 1:
        raise InputError(
            f"set `class_column` to the one of {listing(annotations.columns, 20)} that holds the classes"
        )
    return next(iter(splits.values()))
