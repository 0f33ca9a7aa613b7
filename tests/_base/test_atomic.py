"""Files are replaced whole, and sets of files never mix."""

import os
import subprocess
import sys

import pytest

from pymtjgl import InputError
from pymtjgl._base import atomic
from pymtjgl._base.atomic import recover, replacing, replacing_set

OLD = {"a": "old", "b": "old", "stale": "old", "notes": "mine"}
NEW = {"a": "new", "b": "new", "c": "new", "notes": "mine"}
RENAMES = 7  # The list of files, three old ones out, and three new ones in.


def content(folder):
    return {file.name: file.is_file() and file.read_text() for file in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    for name, text in OLD.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def write_new(folder):
    with replacing_set(folder, ["a", "b", "c", "stale"]) as draft:
        for name in "abc":
            (draft / name).write_text("new")


def test_a_set_replaces_the_old_one_and_nothing_else(folder):
    write_new(folder)
    assert content(folder) == NEW


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("failing", range(RENAMES))
def test_a_failed_rename_leaves_the_old_set(folder, monkeypatch, failing, error):
    calls, replace = iter(range(99)), os.replace

    def flaky(source, target):
        if next(calls) == failing:
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", flaky)
    with pytest.raises(error):
        write_new(folder)
    assert content(folder) == OLD


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_among_the_renames_is_undone(tmp_path):
    code = f"""
import os, pathlib, sys
from pymtjgl._base.atomic import replacing_set
for dying in range({RENAMES}):
    if os.fork():
        os.wait()
        continue
    calls, replace = iter(range(99)), os.replace
    os.replace = lambda *paths: os._exit(9) if next(calls) == dying else replace(*paths)
    with replacing_set(pathlib.Path(sys.argv[1], str(dying)), ["a", "b", "c", "stale"]) as draft:
        for name in "abc":
            (draft / name).write_text("new")
    os._exit(0)
"""
    folders = [tmp_path / str(at) for at in range(RENAMES)]
    for folder in folders:
        folder.mkdir()
        for name, text in OLD.items():
            (folder / name).write_text(text)
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    for folder in folders:
        assert not {"old", "new"} <= set(content(folder).values())
        recover(folder)
        assert content(folder) == OLD


@pytest.mark.parametrize("as_set", [False, True])
def test_permissions_and_links_are_kept(folder, tmp_path_factory, as_set):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "linked"
    (folder / "a").rename(elsewhere)
    (folder / "a").symlink_to(elsewhere)
    for file in (elsewhere, folder / "b"):
        file.chmod(0o600)
    if as_set:
        write_new(folder)
    for name in "" if as_set else "ab":
        with replacing(folder / name) as draft:
            draft.write_text("new")
    assert (folder / "a").is_symlink() and content(elsewhere.parent) == {"linked": "new"}
    assert [(folder / name).stat().st_mode & 0o777 for name in "ab"] == [0o600, 0o600]


def test_a_read_only_file_is_refused(folder, monkeypatch):
    monkeypatch.setattr(atomic.os, "access", lambda path, _: path.name != "b")
    with pytest.raises(InputError, match="read-only"):
        write_new(folder)
    assert content(folder) == OLD
