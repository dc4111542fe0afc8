"""Write the installed release's folder: python tests/stored/save.py.

Run it once for each release. The folder of a published release never changes.
"""

import json
import pickle
from pathlib import Path

import specimens

import randcore as rc

folder = Path(__file__).parent / rc.__version__
folder.mkdir(exist_ok=True)
things, facts = specimens.make(), {}
for format in ("meme", "jaspar"):
    rc.write_motifs([things["motif"]], folder / f"motif.{format}", format)
# All are written before any is used, since use advances a generator.
for name, thing in things.items():
    # Under protocol 5, arrays from a recent NumPy may not open in NumPy 2.0.
    (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=4))
for name, thing in things.items():
    facts[name] = specimens.facts(name, thing)
lines = [f"{json.dumps(name)}: {json.dumps(found)}" for name, found in facts.items()]
(folder / "facts.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", newline="\n")
