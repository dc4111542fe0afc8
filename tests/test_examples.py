"""Every example in a docstring or in the manual runs and prints what it says."""

import ast
import doctest
import importlib
import pkgutil
from pathlib import Path

import numpy as np
import pytest

import randcore as rc

ROOT = Path(__file__).parents[1]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(rc.__path__, "randcore.")
    if not module.name.endswith(("__main__", "._core"))
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def failures(text, name, names):
    examples = doctest.DocTestParser().get_doctest(
        text, names | {"rc": rc, "np": np}, name, name, 0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    return runner.run(examples).failed


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["randcore", *MODULES])
def test_docstring_examples(name):
    # Public classes are named for their package, so doctest would not look for them in their file.
    module = importlib.import_module(name)
    kinds = ast.Module, ast.ClassDef, ast.FunctionDef
    for node in ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8"))):
        if isinstance(node, kinds) and (text := ast.get_docstring(node)):
            assert failures(text, name, vars(module)) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_examples(page):
    # A blank line in place of each code fence ends the expected output there.
    assert failures(page.read_text(encoding="utf-8").replace("```", "\n"), page.name, {}) == 0
