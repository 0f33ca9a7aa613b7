"""Imports of the modules that only an extra installs."""

import importlib
from types import ModuleType


def optional(module: str, extra: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f'this needs {module}: run pip install ".[{extra}]" in the pymtjgl folder, '
            f"or pip install {module.split('.')[0].replace('sklearn', 'scikit-learn')}"
        ) from error
