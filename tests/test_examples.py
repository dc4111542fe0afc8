"""Every example in a docstring or in the manual runs and prints what it says."""

import doctest
import importlib
import pkgutil
from pathlib import Path

import numpy as np
import pytest

import randcore as rc

ROOT = Path(__file__).parents[1]
OPTIONS = {
    "extraglobs": {"rc": rc, "np": np},
    "optionflags": doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
}
MODULES = [
    module.name
    for module in pkgutil.walk_packages(rc.__path__, "randcore.")
    if not module.name.endswith("__main__")
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["randcore", *MODULES])
def test_docstring_examples(name):
    assert doctest.testmod(importlib.import_module(name), **OPTIONS).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_examples(page):
    # A blank line in place of each code fence ends the expected output there.
    text = page.read_text(encoding="utf-8").replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(
        text, dict(OPTIONS["extraglobs"]), page.name, str(page), 0
    )
    assert doctest.DocTestRunner(optionflags=OPTIONS["optionflags"]).run(examples).failed == 0
