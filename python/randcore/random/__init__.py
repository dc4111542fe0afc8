"""Engines, the generator, weighted tables, R's streams and a check of randomness."""

import importlib
from typing import TYPE_CHECKING

from randcore.random._choices import shuffle_array
from randcore.random._generator import Generator, RngLike, as_generator, default_rng, engine_of
from randcore.random._lcg import LCG
from randcore.random._mt19937 import MT19937
from randcore.random._r_engine import MRG32k3a
from randcore.random._r_stream import RStream
from randcore.random._tables import AliasTable, InverseTable

if TYPE_CHECKING:
    from randcore.random._randomness import RandomnessReport, check_randomness
else:
    # The report's tables and plots would add a third to the time until a program's first draw.
    def __getattr__(name: str) -> object:
        if name in ("RandomnessReport", "check_randomness"):
            return getattr(importlib.import_module("randcore.random._randomness"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "LCG",
    "MT19937",
    "AliasTable",
    "Generator",
    "InverseTable",
    "MRG32k3a",
    "RStream",
    "RandomnessReport",
    "RngLike",
    "as_generator",
    "check_randomness",
    "default_rng",
    "engine_of",
    "shuffle_array",
]
