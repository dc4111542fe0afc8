import numpy as np
from numpy.typing import NDArray

from . import discovery as discovery

MAX_WIDTH: int
MAX_COMPARED_WIDTH: int

class Scanner:
    def __init__(self, background: NDArray[np.float64], /) -> None: ...
    def add(
        self, scores: NDArray[np.int32], p_value: float, granted: int, both_strands: bool, /
    ) -> float: ...
    def scan(
        self, codes: NDArray[np.uint8], bounds: NDArray[np.int64], starts: int, /
    ) -> NDArray[np.uint32]: ...
    def test_enrichment(
        self, codes: NDArray[np.uint8], bounds: NDArray[np.int64], first_control: int, /
    ) -> NDArray[np.float64]: ...

class Tally:
    def __init__(self, scanner: Scanner, /) -> None: ...
    def add(self, matches: NDArray[np.uint32], /) -> None: ...
    def finish(self, tests: NDArray[np.float64], /) -> NDArray[np.int64]: ...
    def to_table(
        self,
        pieces: list[tuple[int, NDArray[np.uint32]]],
        bounds: NDArray[np.int64],
        hit: np.dtype[np.void],
        motif_names: tuple[str, ...],
        sequence_names: tuple[str, ...],
        steps_per_bit: float,
        /,
    ) -> NDArray[np.void]: ...

class Database:
    def __init__(
        self, probabilities: NDArray[np.float64], widths: NDArray[np.int64], letters: int, /
    ) -> None: ...
    def compare(
        self,
        probabilities: NDArray[np.float64],
        widths: NDArray[np.int64],
        both_strands: bool,
        max_q_value: float,
        /,
    ) -> tuple[NDArray[np.int64], NDArray[np.void]]: ...

def blank_table(row: np.dtype[np.void], rows: int, /) -> NDArray[np.void]: ...
def take_census(
    codes: NDArray[np.uint8], bounds: NDArray[np.int64], letters: int, widest: int, /
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]: ...
