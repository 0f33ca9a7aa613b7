"""The one entry through which the R package calls this one."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from tqdm import tqdm

from ..._base.errors import InputError, listing
from ..._base.version import __version__ as version
from .from_r import from_r
from .functions import FUNCTIONS, PARALLEL
from .messages import respelled
from .to_r import to_r

__all__ = ["call", "version"]

# R forks without telling Python. A thread that held Python's lock at that moment would hang the child,
# so none may outlive a call.
tqdm.monitor_interval = 0


def call(name: str, arguments: dict[str, Any]) -> tuple[Any, list[Any], Any]:
    """Run a function, and return its value, its warnings and its error, for R to signal as its own."""
    value = failure = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            given = {key.replace(".", "_"): from_r(item) for key, item in (arguments or {}).items()}
            value = to_r(_run(name, given))
        except Exception as error:
            failure = _condition(error)
    doubts = dict.fromkeys(_condition(warning.message) for warning in caught)
    return value and tuple(value), list(doubts), failure


def _run(name: str, arguments: dict[str, Any]) -> Any:
    function, convert = FUNCTIONS[name]
    try:
        with _own_workers(arguments.get("n_jobs")) if name in PARALLEL else nullcontext():
            return convert(function(**arguments))
    except TypeError:
        _check_names(inspect.signature(function), arguments)
        raise


@contextmanager
def _own_workers(n_jobs: Any) -> Iterator[None]:
    """R may itself be one worker among several, so Python starts workers only if asked, and ends them."""
    import joblib
    from joblib.externals.loky import get_reusable_executor

    try:
        with joblib.parallel_config(n_jobs=1):
            yield
    finally:
        if n_jobs not in (None, 1):
            get_reusable_executor(reuse=True).shutdown(wait=True)


def _check_names(signature: inspect.Signature, arguments: dict[str, Any]) -> None:
    named = {name: one for name, one in signature.parameters.items() if one.kind is not one.VAR_KEYWORD}
    lacking = [name for name, one in named.items() if one.default is one.empty and name not in arguments]
    if lacking:
        raise InputError(f"the argument {lacking[0]} is missing, and has no default")
    if len(named) == len(signature.parameters) and (unknown := arguments.keys() - named.keys()):
        dotted = sorted(name.replace("_", ".") for name in unknown)
        raise InputError(f"there is no argument {listing(dotted)}: the help page lists the arguments")


def _condition(error: Any) -> tuple[str, tuple[str, ...]]:
    """The message, and the R classes: an `InputError` gets `pymtjgl_InputError`."""
    kinds = [kind.__name__ for kind in type(error).__mro__ if kind.__module__.startswith("pymtjgl.")]
    message = str(error) if kinds or isinstance(error, Warning) else f"{type(error).__name__}: {error}"
    return respelled(message), (*(f"pymtjgl_{kind}" for kind in kinds), "pymtjgl_condition")
