"""Engines, the generator, weighted tables, R's streams and a check of randomness."""

from randcore.random.generator import Generator, RngLike, as_generator, default_rng, engine_of
from randcore.random.lcg import LCG
from randcore.random.mt19937 import MT19937
from randcore.random.r_stream import RStream
from randcore.random.randomness import RandomnessReport, check_randomness
from randcore.random.tables import AliasTable, InverseTable

__all__ = [
    "LCG",
    "MT19937",
    "AliasTable",
    "Generator",
    "InverseTable",
    "RStream",
    "RandomnessReport",
    "RngLike",
    "as_generator",
    "check_randomness",
    "default_rng",
    "engine_of",
]
