"""Engines, draws, tables and R's streams, one value at a time.

Each gives the same integers as its namesake in `randcore`, and the same floats to rounding error.

Examples
--------
>>> from randcore.reference import random as plain
>>> slow, fast = plain.Generator(plain.MT19937(1, like="r")), rc.Generator(rc.MT19937(1, like="r"))
>>> np.allclose([slow.normal() for _ in range(1000)], fast.normal(size=1000), rtol=0, atol=1e-14)
True
"""

from .engines import LCG, MT19937
from .generator import Generator
from .r_stream import RStream
from .randomness import randomness_statistics
from .tables import AliasTable, InverseTable

__all__ = [
    "LCG",
    "MT19937",
    "AliasTable",
    "Generator",
    "InverseTable",
    "RStream",
    "randomness_statistics",
]
