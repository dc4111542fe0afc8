"""What each release stored still opens, holds the same numbers and works."""

import importlib
import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import randcore as rc

STORED = Path(__file__).parent / "stored"
RELEASES = sorted(path.parent for path in STORED.glob("*/facts.json"))
PICKLES = [path for release in RELEASES for path in sorted(release.glob("*.pickle"))]


@pytest.fixture(autouse=True)
def specimens(monkeypatch):
    monkeypatch.syspath_prepend(STORED)
    return importlib.import_module("specimens")


class Opener(pickle.Unpickler):
    """Opens a pickle that needs no optional library, and no module that we are free to rename."""

    def find_class(self, module, name):
        assert module.split(".")[0] in ("builtins", "copyreg", "numpy", "randcore", "specimens")
        if module.startswith("randcore"):
            assert "._" not in f"{module}.{name}"
        return super().find_class(module, name)


def load(path):
    with path.open("rb") as file:
        return Opener(file).load()


@pytest.mark.parametrize("path", PICKLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_object_is_whole_and_works(path, specimens):
    thing = load(path)
    assert " object at 0x" not in repr(thing)
    found = specimens.facts(path.stem, thing)
    expected = json.loads((path.parent / "facts.json").read_text())[path.stem]
    assert expected
    for key, values in expected.items():
        rounded = [
            pytest.approx(value, rel=1e-6, nan_ok=True) if type(value) is float else value
            for value in values
        ]
        assert found[key] == rounded, key
    if hasattr(thing, "plot") and path.stem not in ("fit_rows", "fit_custom"):
        assert np.ravel(thing.plot())[0].has_data()


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@pytest.mark.parametrize("format", ["meme", "jaspar"])
def test_a_written_motif_is_read_back(release, format):
    (motif,), original = rc.read_motifs(release / f"motif.{format}"), load(release / "motif.pickle")
    assert (motif.name, motif.n_sites) == (original.name, original.n_sites)
    np.testing.assert_allclose(motif.probabilities, original.probabilities, atol=1e-5)


def test_every_public_type_has_a_stored_specimen():
    names = set(dir(rc)) - {"jobs", "reference", "__version__"}
    areas = [area for name in names if inspect.ismodule(area := getattr(rc, name))]
    public = {
        kind
        for area in areas
        for name in area.__all__
        if inspect.isclass(kind := getattr(area, name))
        and kind.__module__.startswith("randcore")
        and not issubclass(kind, Warning)
    }
    assert rc.HMM in public
    assert public - {type(load(path)) for path in PICKLES} == set()
