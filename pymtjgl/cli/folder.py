"""The folder that a command writes to. It holds the old set of results or the new one, never a mix."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .._base.atomic import check_writable, recover, replacing_set
from .._base.errors import InputError, listing
from .messages import tell

Writer = Callable[[Path], object]


@contextmanager
def claimed(out: Path, names: Sequence[str], overwrite: bool, inputs: Iterable[Any] = ()) -> Iterator[None]:
    """Make sure, before any long work, that the results have somewhere to go."""
    if out.exists() and not out.is_dir():
        raise InputError(f"--out must be a folder, but {out} is a file")
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    recover(out)
    earlier = [name for name in names if (out / name).exists()]
    for given in (Path(path).expanduser() for path in inputs):
        if given.exists() and any(given.samefile(out / name) for name in earlier):
            raise InputError(f"the results would replace the input {str(given)!r}: choose another --out")
    if earlier and not overwrite:
        raise InputError(f"{out} already holds {listing(earlier)}: choose another --out, or add --overwrite")
    for name in names:
        check_writable(out / name)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):  # It stays if anything was written.
                out.rmdir()


def write_set(out: Path, names: Sequence[str], writers: Mapping[str, Writer]) -> None:
    """Replace all of `names` by what the writers make. A file that needs a missing extra is left out."""
    written = []
    with replacing_set(out, names) as draft:
        for name, write in writers.items():
            try:
                write(draft / name)
                written.append(name)
            except ImportError as error:
                tell("warning", f"{name} was not written; {error}")
            except OSError as error:
                cause = error.strerror or error
                raise OSError(f"cannot write {out / name} ({cause}), so the folder is as it was") from error
    print(f"Wrote {', '.join(written)} in {out}")
