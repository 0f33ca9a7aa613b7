"""The one bridge to R. Conversion is explicit, since rpy2's default drops R's class attribute."""

import numpy as np
import pandas as pd
from rpy2 import rinterface, robjects

r = robjects.r


def has_package(name):
    """Whether R finds the package on its library path."""
    return bool(r["requireNamespace"](name, quietly=True)[0])


def version(package="base"):
    return r["as.character"](r["packageVersion"](package))[0]


def to_r(value):
    """Lists and dicts become R lists, 2-d arrays and DataFrames matrices, and 1-d arrays vectors."""
    if isinstance(value, dict):
        return robjects.ListVector({key: to_r(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return r["list"](*map(to_r, value))
    if isinstance(value, pd.DataFrame):
        return r["colnames<-"](to_r(value.to_numpy()), robjects.StrVector(value.columns))
    if isinstance(value, np.ndarray):
        vector = robjects.FloatVector(value.astype(float).ravel(order="F"))
        return r["matrix"](vector, nrow=len(value)) if value.ndim == 2 else vector
    return robjects.NULL if value is None else value.item() if isinstance(value, np.generic) else value


def from_r(value):
    """Named lists become dicts, other lists lists, text a list of str, and numbers arrays."""
    if value is robjects.NULL or value.typeof == rinterface.RTYPES.NILSXP:
        return None
    if value.typeof == rinterface.RTYPES.VECSXP:
        items = [from_r(item) for item in value]
        return dict(zip(value.names, items)) if hasattr(value.names, "__iter__") else items
    return list(value) if value.typeof == rinterface.RTYPES.STRSXP else np.array(value)


def call(function, *args, **kwargs):
    """Call R code that evaluates to a function, such as "JGL:::dsgl". Underscores in keywords become dots."""
    named = {name.replace("_", "."): to_r(value) for name, value in kwargs.items()}
    return from_r(r(function)(*map(to_r, args), **named))
