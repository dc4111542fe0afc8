"""What each release stored still opens, holds the same numbers and works."""

import importlib
import inspect
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import randcore as rc
from randcore._stored import FORMAT, Stored

STORED = Path(__file__).parent / "stored"
RELEASES = sorted(path.parent for path in STORED.glob("*/facts.json"))
PICKLES = [path for release in RELEASES for path in sorted(release.glob("*.pickle"))]
# Undocumented attributes whose layout has changed. What they are used for is still checked.
REARRANGED = {"0.1.0/observations": ".intervals"}
# These hold an open file, or a view for one calculation.
NOT_STORED = {rc.sequences.FastaFile, rc.observations.Present}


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
    rearranged = REARRANGED.get(f"{path.parent.name}/{path.stem}", ())
    for key, values in expected.items():
        if key.startswith(rearranged):
            continue
        rounded = [
            pytest.approx(value, rel=1e-6, nan_ok=True) if type(value) is float else value
            for value in values
        ]
        assert found[key] == rounded, key
    if hasattr(thing, "plot") and path.stem not in ("fit_rows", "fit_custom", "fit_regression"):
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
    assert public - {type(load(path)) for path in PICKLES} == NOT_STORED


def test_the_rows_of_a_track_from_0_1_keep_their_coordinates():
    starts, ends = load(STORED / "0.1.0" / "observations.pickle").intervals
    assert (starts.tolist(), ends.tolist()) == ([*range(0, 160, 10)], [*range(10, 170, 10)])


def test_new_pickles_name_public_packages_and_hold_a_format(specimens):
    class Public(Opener):
        def find_class(self, module, name):
            if module.startswith("randcore"):
                assert name in getattr(rc, module.removeprefix("randcore.")).__all__
            return super().find_class(module, name)

    for name, thing in specimens.make().items():
        copy = Public(io.BytesIO(pickle.dumps(thing, protocol=4))).load()
        np.testing.assert_equal(specimens.facts(name, copy), specimens.facts(name, thing), name)
        if isinstance(thing, Stored):
            assert thing.__getstate__()[0] == FORMAT, name
