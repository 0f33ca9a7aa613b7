"""The one place where data and arguments are checked."""

from .classes import Classes, Covariances, as_classes, by_class
from .settings import Settings, checked_labels, checked_lambda, checked_settings
from .single import varying_classes
from .tables import as_table, square_matrix

__all__ = [
    "Classes",
    "Covariances",
    "Settings",
    "as_classes",
    "as_table",
    "by_class",
    "checked_labels",
    "checked_lambda",
    "checked_settings",
    "square_matrix",
    "varying_classes",
]
