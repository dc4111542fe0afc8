"""Engines, the generator, weighted tables, R's streams and a check of randomness."""

from randcore.random._choices import shuffle_array
from randcore.random._generator import Generator, RngLike, as_generator, default_rng, engine_of
from randcore.random._lcg import LCG
from randcore.random._mt19937 import MT19937
from randcore.random._r_engine import MRG32k3a
from randcore.random._r_stream import RStream
from randcore.random._randomness import RandomnessReport, check_randomness
from randcore.random._tables import AliasTable, InverseTable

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
