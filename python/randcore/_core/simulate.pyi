from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore._core.random import Engine

_Doubles: TypeAlias = NDArray[np.float64]
_Bytes: TypeAlias = NDArray[np.uint8]
_Offsets: TypeAlias = NDArray[np.int64]

LOG_ODDS: float
ORIGIN: np.dtype[np.void]

class Pores:
    def __init__(self, centres: _Doubles, angle: float, reach: float, /) -> None: ...

# Molecules are rows of x, y, z and time.
def escape(
    engine: Engine, pores: Pores, exit_times: _Doubles, contact: float, starts: _Doubles, /
) -> _Doubles: ...
def trace(
    engine: Engine,
    pores: Pores,
    exit_times: _Doubles,
    contact: float,
    start: _Doubles,
    longest: float,
    most: int,
    /,
) -> _Doubles: ...
def sequence_reads(
    engine: Engine,
    codes: _Bytes,
    offsets: _Offsets,
    error_rates: _Doubles,
    both_strands: bool,
    chosen: NDArray[np.int64],
    origins: NDArray[np.void],
    letters: _Bytes,
    /,
) -> None: ...
def fastq(
    origins: NDArray[np.void],
    letters: _Bytes,
    names: _Bytes,
    offsets: _Offsets,
    qualities: str,
    first: int,
    /,
) -> _Bytes: ...
