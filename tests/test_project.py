"""The layout, and the examples in the docs."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "_base",
    "penalties",
    "inputs",
    "results",
    "solvers",
    "core",
    "selection",
    "inference",
    "estimators",
    "evaluation",
    "rcompat",
    "io",
    "plots",
    "report",
    "cli",
    "__init__ __main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
EXAMPLE = re.compile(r"(?<!<!-- not run -->\n)^```python\n(.*?)^```", re.S | re.M)
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if EXAMPLE.search(page.read_text("utf-8"))
]


def test_imports_point_downwards():
    upwards = set()
    for file in ROOT.glob("pymtjgl/**/*.py"):
        parts = file.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                name = "." * node.level + (node.module or node.names[0].name)
                target = resolve_name(name, ".".join(parts[:-1])).split(".")[1]
                if target != parts[1] and LEVEL[target] >= LEVEL[parts[1]]:
                    upwards.add((parts[1], target))
    # For result.plot() and fit.refit(), which import only when they are called.
    assert upwards == {("results", "plots"), ("results", "core")}


def test_importing_loads_no_extra():
    code = "import sys, pymtjgl; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "pymtjgl.core.fit" in loaded
    assert not loaded & {
        "matplotlib",
        "sklearn",
        "rdata",
        "networkx",
        "joblib",
        "scipy.stats",
        "scipy.optimize",
    }


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for code in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(code, page.name, "exec"), names)
    plt.close("all")
