import numpy as np
from numpy.typing import NDArray

from . import discovery as discovery

MAX_WIDTH: int

class Scanner:
    def __init__(self, background: NDArray[np.float64], both_strands: bool, /) -> None: ...
    def add(self, scores: NDArray[np.int32], p_value: float, /) -> float: ...
    def scan(
        self, codes: NDArray[np.uint8], bounds: NDArray[np.int64], starts: int, /
    ) -> NDArray[np.void]: ...

def take_census(
    codes: NDArray[np.uint8], bounds: NDArray[np.int64], letters: int, widest: int, /
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]: ...
def to_table(
    pieces: list[NDArray[np.void]],
    hit: np.dtype[np.void],
    motif_names: tuple[str, ...],
    sequence_names: tuple[str, ...],
    steps_per_bit: float,
    /,
) -> NDArray[np.void]: ...
