"""The `r-install` command."""

import argparse
import sys
from pathlib import Path

from ..rcompat.front.install import install
from .options import Table

R_INSTALL: Table = {
    "library": ("the R library to install into (default: R's own choice)", {"type": Path, "metavar": "DIR"})
}


def r_install_command(arguments: argparse.Namespace) -> int:
    """Install the R package pymtjgl, which calls this Python."""
    library = install(getattr(arguments, "library", None))
    print(f"Installed the R package pymtjgl in {library}, bound to {sys.executable}")
    where = ", once that folder is among .libPaths()" if "library" in arguments else ""
    print(f"In R, library(pymtjgl) can now take the place of library(JGL){where}.")
    return 0
