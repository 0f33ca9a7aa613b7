"""Replace a file, or a set of files, whole or not at all. Permissions and symbolic links are kept."""

import json
import os
import shutil
import socket
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError

PREFIX = f".pymtjgl-{socket.gethostname().replace('-', '_')}-"
"""A draft folder's name goes on with its process's number, so that an abandoned one can be told."""


def check_writable(path: Path) -> None:
    """Refuse a file that could not be replaced."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: make the folder {target.parent} first")
    if target.is_dir():
        raise InputError(f"cannot write {path}, which is a folder")
    for place in (target.parent, target):
        if place.exists() and not os.access(place, os.W_OK):
            raise InputError(f"cannot write {path}, as {place} is read-only")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block ends without an error."""
    path = Path(path).expanduser()
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    check_writable(path)
    target = path.resolve()
    # A folder lets the draft keep its name, from which libraries choose the format.
    with _draft_folder(target.parent) as folder:
        yield folder / path.name
        _seal(folder / path.name, target)
        os.replace(folder / path.name, target)


@contextmanager
def replacing_set(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """A folder to write files in. If the block ends without an error, they replace all of `names`.

    The old files all leave before the first new one arrives, so the two sets never mix. An error undoes
    these renames at once. If the process is killed among them, `recover` undoes them.
    """
    with _draft_folder(folder) as draft:
        (new := draft / "new").mkdir()
        (draft / "old").mkdir()
        yield new
        written = sorted(file.name for file in new.iterdir())
        for name in written:
            check_writable(folder / name)
            _seal(new / name, folder / name)
        with replacing(draft / "written.json") as listed:
            listed.write_text(json.dumps(written))
        for name in sorted({*names, *written}):
            if os.path.lexists(target := _target(folder, name, written)):
                _move(target, draft / "old" / name)
        (draft / "cleared").touch()
        for name in written:
            _move(new / name, _target(folder, name, written))


def recover(folder: Path) -> None:
    """Undo what a killed process left unfinished in a folder, and remove its drafts."""
    import psutil

    for draft in folder.glob(f"{PREFIX}*"):
        process = draft.name.removeprefix(PREFIX).partition("-")[0]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            _discard(draft)


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    draft = Path(tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-", dir=parent))
    try:
        yield draft
    finally:
        _discard(draft)


def _discard(draft: Path) -> None:
    """Remove a draft folder. If it holds the old files of an unfinished exchange, they go back first."""
    if (draft / "written.json").exists() and (draft / "new").is_dir() and any((draft / "new").iterdir()):
        written = json.loads((draft / "written.json").read_text())
        if (draft / "cleared").exists():
            for name in {file for file in written if not (draft / "new" / file).exists()}:
                _move(_target(draft.parent, name, written), draft / "new" / name)
            (draft / "cleared").unlink()
        for old in (draft / "old").iterdir():
            _move(old, _target(draft.parent, old.name, written))
    shutil.rmtree(draft, ignore_errors=True)


def _target(folder: Path, name: str, written: list[str]) -> Path:
    """A link is written through. One with no successor is removed itself, and its file is left alone."""
    return (folder / name).resolve() if name in written else folder / name


def _move(source: Path, target: Path) -> None:
    if source.parent.stat().st_dev == target.parent.stat().st_dev:
        os.replace(source, target)
    else:  # A link leads to another file system.
        with replacing(target) as copy:
            shutil.copy2(source, copy)
        source.unlink()


def _seal(draft: Path, target: Path) -> None:
    """Put a draft on disk, with the owner and the permissions of the file that it will replace."""
    with draft.open("rb+") as written:
        os.fsync(written)
    if target.exists():
        with suppress(PermissionError, AttributeError):  # Only some users, and no Windows user, may do so.
            os.chown(draft, -1, target.stat().st_gid)
            os.chown(draft, target.stat().st_uid, -1)
        shutil.copymode(target, draft)
