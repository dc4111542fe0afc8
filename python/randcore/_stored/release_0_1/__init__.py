"""What opens the pickles of release 0.1.

They name the modules below, and hold each object's raw fields. A class is looked up in its area's
package. Where that is not enough, a module here with the area's name gives stand-ins for what is
no longer public (its `__all__`), and `UPGRADES`: by class name, a function from the old fields to
the current state.
"""

import importlib
import importlib.util
from typing import Any

from randcore._stored import State

_FILES = {
    "hmm": "emissions model",
    "likelihood": "comparison prediction result",
    "motifs": "hits motif",
    "random": "generator lcg mt19937 r_stream randomness tables",
    "resampling": "results",
    "sampling": "inverse posterior rejection",
    "segmentation": "observations result",
    "sequences": "alphabets encoding records",
    "simulate": "results",
}
MODULES = {f"randcore.{area}.{file}" for area, files in _FILES.items() for file in files.split()}


def contents(module: str) -> dict[str, Any]:
    """Return what a pickle may look for in one of `MODULES`."""
    area = module.split(".")[1]
    sources = importlib.import_module(f"randcore.{area}"), _changes(area)
    return {name: getattr(at, name) for at in sources for name in getattr(at, "__all__", ())}


def upgrade(kind: type, fields: State) -> State:
    """Return the current state of an object of this class that 0.1 stored with these fields."""
    area = kind.__module__.rpartition(".")[2]
    change = getattr(_changes(area), "UPGRADES", {}).get(kind.__name__, dict)
    return dict(change(fields))


def _changes(area: str) -> Any:
    name = f"{__name__}.{area}"
    return importlib.import_module(name) if importlib.util.find_spec(name) else None
