import os
import signal
from pathlib import Path

import hypothesis
import pytest

from randcore import _core

os.environ["MPLBACKEND"] = "Agg"
# A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(params=_core.simd.supported_targets())
def simd_target(request):
    """Runs a test once on each instruction set that this CPU has."""
    before = _core.simd.active_target()
    _core.simd.use_target(request.param)
    yield request.param
    _core.simd.use_target(before)


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's data sets, which is not part of this repository."""
    folder = Path(os.environ.get("RANDCORE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the public data sets: set RANDCORE_DATA to their folder")
    return folder


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
