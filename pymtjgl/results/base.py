"""What every result has in common."""

from typing import Any


class LikeAList:
    """Lets `result["name"]` stand for `result.name`, as with a list in R."""

    def __getitem__(self, name: str) -> Any:
        if not (isinstance(name, str) and hasattr(self, attribute := name.replace(".", "_"))):
            raise KeyError(name)
        return getattr(self, attribute)
