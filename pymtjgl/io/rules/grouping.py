"""From measurements to one annotated table per class."""

import numpy as np
import pandas as pd

from ..._base.checks import check_choice
from ..._base.errors import InputError, listing
from ...inputs.annotated import Annotated
from ..cells import typed
from ..table import Request
from .labels import class_labels, find_class_column
from .measurements import Measurements


def one_class_each(
    found: dict[str, Measurements], request: Request, classes: tuple[str, ...], note: str
) -> Annotated:
    """Each table as a class."""
    chosen = {name: found[name] for name in _chosen(list(found), classes)}
    features = pd.concat([_features(data, request) for data in chosen.values()])
    return Annotated(
        {name: data.values for name, data in chosen.items()},
        {name: _samples(data, request) for name, data in chosen.items()},
        features[~features.index.duplicated()] if features.shape[1] else None,
        tuple(dict.fromkeys([note, *(sentence for data in chosen.values() for sentence in data.notes)])),
    )


def split_into_classes(
    name: str,
    data: Measurements,
    request: Request,
    classes: tuple[str, ...],
    label_case: str | None,
    note: str,
) -> Annotated:
    """One table, split by the annotation that holds the classes. With none, it is the class `name`."""
    column = request.class_column
    if column is None:
        offered = data.samples.columns.isin(data.offered) & ~data.samples.columns.isin(request.annotations)
        column = find_class_column(data.samples.loc[:, offered], data.labelled)
    if not column:
        return one_class_each({name: data}, request, classes, note)
    if column not in data.samples:
        choices = listing(filter(None, [*data.samples.columns, *data.values.columns]), 20)
        raise InputError(f"`class_column` names {column!r}, but the choices are {choices}")
    labels = np.array(class_labels(data.samples[column], label_case), object)
    if "" in labels and not classes:
        raise InputError(
            f"the samples {listing(data.values.index[labels == ''])} have no class in {column!r}: "
            "give them one, or list the classes to keep in `classes`"
        )
    names = _chosen([label for label in dict.fromkeys(labels) if label], classes)
    notes = [note, f"The classes are those of {column!r}.", *data.notes]
    if len(others := data.values.index[~np.isin(labels, names)]):
        notes.append(f"Left out {listing(others)}, which are in none of `classes`.")
    samples, features = _samples(data, request).drop(columns=column), _features(data, request)
    return Annotated(
        {label: data.values[labels == label] for label in names},
        {label: samples[labels == label] for label in names},
        features if features.shape[1] else None,
        tuple(notes),
    )


def _chosen(present: list[str], classes: tuple[str, ...]) -> list[str]:
    for name in classes:
        check_choice("each of `classes`", name, present)
    return list(classes or present)


def _samples(data: Measurements, request: Request) -> pd.DataFrame:
    if absent := [name for name in request.annotations if name not in [*data.samples, *data.features]]:
        known = listing(filter(None, data.samples.columns), 20) or "none"
        raise InputError(
            f"no column or row describes the samples as {listing(absent)}; those that do are {known}: "
            "correct the name, or add it to a sample sheet in `samples`"
        )
    return _indexed(data.samples, data.values.index, request)


def _features(data: Measurements, request: Request) -> pd.DataFrame:
    return _indexed(data.features, data.values.columns, request)


def _indexed(annotations: pd.DataFrame, names: pd.Index, request: Request) -> pd.DataFrame:
    return typed(annotations.loc[:, annotations.columns != ""], request.decimal).set_axis(names)
