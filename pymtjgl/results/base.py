"""What every result has in common."""

from typing import Any

from .._base.archive import stored


class Result:
    """A frozen dataclass that prints, has a `table`, plots, and can be saved whole.

    `result["name"]` stands for `result.name`, as with a list in R.
    """

    def __init_subclass__(cls) -> None:
        stored(cls)

    def __getitem__(self, name: str) -> Any:
        if not (isinstance(name, str) and hasattr(self, attribute := name.replace(".", "_"))):
            raise KeyError(name)
        return getattr(self, attribute)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the usual picture of this kind of result; `pymtjgl.plots` has the options."""
        from ..plots.defaults import draw

        return draw(self, ax=ax, **options)
