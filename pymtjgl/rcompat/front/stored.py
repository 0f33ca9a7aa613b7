"""What R must hand back later travels as a raw vector, in the format of `save`. It holds no code."""

import tempfile
from pathlib import Path
from typing import Any

from ..._base.archive import DamagedError, decode, open_archive, write_archive
from ..._base.errors import InputError


def to_bytes(value: Any) -> bytearray:
    """The content of the value's archive."""
    with tempfile.TemporaryDirectory() as folder:
        write_archive(value, path := Path(folder, "value.npz"))
        return bytearray(path.read_bytes())


def from_bytes(content: bytearray) -> Any:
    """The value in an archive's content."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "value.npz")).write_bytes(content)
        try:
            with open_archive(path) as (header, arrays):
                return decode(header["value"], arrays)
        except DamagedError:
            raise InputError("this result's attribute 'stored' is damaged: make the result again") from None
