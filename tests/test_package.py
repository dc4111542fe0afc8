import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import randcore as rc

PACKAGE = Path(rc.__file__).parent


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_type_checkers_see_every_public_name():
    tree = ast.parse((PACKAGE / "__init__.py").read_text())
    declared = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias)} - {None}
    assert declared == set(dir(rc)) - {"simd_target", "__version__"}
    assert all(hasattr(rc, name) for name in declared)
    assert (PACKAGE / "py.typed").exists()


def test_no_area_imports_a_heavy_library_until_it_is_used():
    code = "import sys; from randcore import *; print(*sys.modules)"
    loaded = set(python(code).stdout.split())
    assert "randcore.motifs" in loaded
    assert not loaded & {"scipy", "matplotlib", "pandas", "tqdm"}


def test_the_reference_imports_only_the_standard_library():
    imported = set()
    for path in (PACKAGE / "reference").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                imported.add(node.module)
    outside = {name for name in imported if not name.startswith("randcore.reference")}
    assert {name.split(".")[0] for name in outside} <= sys.stdlib_module_names


@pytest.mark.parametrize("target", rc._core.simd.supported_targets())
def test_the_environment_chooses_the_instruction_set(target):
    code = "import randcore; print(randcore.simd_target())"
    assert python(code, RANDCORE_SIMD=target).stdout.strip() == target


def test_an_unknown_instruction_set_stops_the_import():
    assert "RANDCORE_SIMD is 'mmx'" in python("import randcore", RANDCORE_SIMD="mmx").stderr


def test_the_tour_runs_and_saves_its_plots(tmp_path):
    tour = Path(__file__).parents[1] / "examples" / "tour.py"
    output = subprocess.check_output([sys.executable, tour, "-o", tmp_path], text=True)
    assert "[5 3 9 1 5 3 9 1]: period 4" in output
    assert output.count("[saved ") == len(list(tmp_path.glob("*.png"))) > 10
