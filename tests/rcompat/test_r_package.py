"""The R package, installed by the command as a user would install it. It needs R with reticulate."""

import os
import re
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

from pymtjgl import InputError
from pymtjgl.rcompat.front.calls import call
from pymtjgl.rcompat.front.install import install, write_source
from pymtjgl.rcompat.front.messages import respelled

ROOT = Path(__file__).parents[2]
AWKWARD = 'it\'s a "name" with $HOME; `and` é'


def run(*command, cwd, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def r():
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    if subprocess.run(["Rscript", "-e", "library(reticulate)"], capture_output=True).returncode:
        pytest.skip("R has no reticulate")


@pytest.fixture(scope="module")
def library(r, tmp_path_factory):
    """Installed from a virtual environment of its own. The command runs away from the clone."""
    folder = tmp_path_factory.mktemp("r")
    venv.create(environment := folder / "my env's", symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    run(environment / "bin" / "python", "-m", "pymtjgl", "r-install", "--library", AWKWARD, cwd=folder)
    return folder / AWKWARD


def run_r(code, library, folder, **variables):
    (folder / "script.R").write_text(code, "utf-8")
    libraries = os.pathsep.join([str(library), os.environ.get("R_LIBS", "")])
    return run("Rscript", "script.R", cwd=folder, R_LIBS=libraries, **variables)


def test_it_is_bound_to_the_python_that_installed_it(library, tmp_path):
    code = (
        'library(pymtjgl); writeLines(c(reticulate::import("sys")$prefix, Sys.getenv("RETICULATE_PYTHON")))'
    )
    prefix, variable = run_r(code, library, tmp_path, RETICULATE_PYTHON=sys.executable).splitlines()
    assert (Path(prefix), variable) == (library.parent / "my env's", sys.executable)


def test_the_r_examples_in_the_docs(library, tmp_path):
    pages = [ROOT / "README.md", ROOT / "docs" / "r-exchange.md"]
    found = [
        re.findall(r"^```r\n(library\(pymtjgl\).*?)^```", page.read_text("utf-8"), re.S | re.M)
        for page in pages
    ]
    assert all(found)
    assert "Number of edges" in run_r("options(warn = 2)\n" + "".join(sum(found, [])), library, tmp_path)


def test_r_cmd_check(r, tmp_path):
    """This also runs the package's own tests, and the examples of its help pages."""
    run("R", "CMD", "build", write_source(tmp_path).name, cwd=tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    # With a local repository that is empty, the check asks no server which packages exist.
    (index := tmp_path / "src" / "contrib" / "PACKAGES").parent.mkdir(parents=True)
    index.touch()
    (tmp_path / "profile.R").write_text('options(repos = c(CRAN = Sys.getenv("EMPTY_REPOSITORY")))\n')
    offline = {"R_PROFILE_USER": str(tmp_path / "profile.R"), "EMPTY_REPOSITORY": tmp_path.as_uri()}
    report = run("R", "CMD", "check", "--no-manual", archive.name, cwd=tmp_path, **offline)
    assert "Status: OK" in report, report


def test_no_reticulate(r, tmp_path, monkeypatch):
    (tmp_path / "profile.R").write_text('system.file <- function(...) ""\n')
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / "profile.R"))
    with pytest.raises(InputError, match=r'install.packages\("reticulate"\)'):
        install(tmp_path / "library")
    assert not (tmp_path / "library").exists()


def test_no_r(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="R was not found"):
        install()


def test_messages_use_r_spelling_but_keep_the_users_names():
    message = "column 'n_jobs' is nan: use prepare(Y, allow_missing=True)"
    assert respelled(message) == "column 'n_jobs' is NA: use prepare(Y, allow.missing=TRUE)"


def test_an_error_is_returned_for_r_to_signal():
    value, _, (message, classes) = call("soft", {"a": ["number", 1.0], "lam": ["number", 1.0]})
    assert value is None and "penalize.diagonal is missing" in message and "pymtjgl_InputError" in classes


def test_rs_na_raises_no_arithmetic_warning():
    x = np.random.default_rng(0).standard_normal((10, 2))
    x.view(np.uint64)[0, 0] = 0x7FF00000000007A2  # R's NA_real_
    value, doubts, error = call("prepare", {"Y": ["matrix", x, None, None, None], "allow.missing": True})
    assert value and not doubts and error is None
