"""Installing the R package, bound to this Python.

R builds the package in a temporary folder, and Python moves it into the library. The path of this Python
is written to a file of its own. So no path of the user's ever becomes part of R code or of a shell command.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from ..._base.errors import InputError
from ..._base.version import __version__

SOURCE = Path(__file__).parents[1] / "r_package"

SURVEY = """
libraries <- .libPaths()
own <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]]
default <- c(libraries[file.access(libraries, 2) == 0], path.expand(own))[1]
writeLines(c(as.character(nzchar(system.file(package = "reticulate"))), R.home("bin"), default), "survey")
"""
TRIAL = 'invisible(loadNamespace("pymtjgl", "built")$soft(1, 0, TRUE))'


def write_source(folder: Path) -> Path:
    """Copy the R package's source into a folder, with this release's number and this Python's path."""
    source = folder / "pymtjgl"
    for file in filter(Path.is_file, SOURCE.rglob("*")):
        (copy := source / file.relative_to(SOURCE)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    with (source / "DESCRIPTION").open("a", encoding="utf-8") as description:
        description.write(f"Version: {__version__}\n")
    (source / "inst").mkdir()
    # A virtual environment's python is a link, and would be lost by resolving it.
    (source / "inst" / "python-path").write_bytes(os.fsencode(sys.executable))
    return source


def install(library: Path | None = None) -> Path:
    """Install the R package, and return the library that holds it. An earlier one stays if this fails."""
    if not (rscript := shutil.which("Rscript")):
        raise InputError("R was not found: install it, and put the folder that holds Rscript on the PATH")
    environment = dict(os.environ)
    if library is not None:
        library = library.expanduser().absolute()
        environment["R_LIBS"] = os.pathsep.join(filter(None, [str(library), environment.get("R_LIBS")]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(failure: str, *command: str | Path) -> None:
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
            if done.returncode:
                raise InputError(f"{failure}: {done.stderr.decode(errors='replace')}")

        (folder / "survey.R").write_text(SURVEY)
        (folder / "trial.R").write_text(TRIAL)
        run("R does not start", rscript, "survey.R")
        has_reticulate, programs, default = map(os.fsdecode, (folder / "survey").read_bytes().splitlines())
        if has_reticulate != "TRUE":
            raise InputError('R lacks the package reticulate: run install.packages("reticulate") in R first')
        library = library or Path(default)
        write_source(folder)
        (folder / "built").mkdir()
        command = "CMD", "INSTALL", "--no-test-load", "--library=built", "pymtjgl"
        run("R could not build the package", Path(programs, "R"), *command)
        run("R could not use this Python", rscript, "trial.R")
        _move_in(folder / "built" / "pymtjgl", library / "pymtjgl")
    return library


def _move_in(built: Path, target: Path) -> None:
    if target.exists() and not (target / "Meta" / "package.rds").exists():
        raise InputError(f"{target} exists, and is not an installed R package: choose another library")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as beside:
        new = shutil.copytree(built, Path(beside, "new"))
        if target.exists():
            target.rename(Path(beside, "old"))
        new.rename(target)
