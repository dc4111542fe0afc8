from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

STRAY: int

class FastaParser:
    def feed(
        self, text: str, /
    ) -> tuple[list[str], list[str], list[str], list[tuple[int, str, int]]] | None: ...

def parse_track(
    text: str, separator: str, roles: str, /
) -> tuple[NDArray[np.float64], list[str], list[int]]: ...
def count_bytes(texts: Sequence[str], /) -> NDArray[np.int64]: ...
def translate(
    texts: Sequence[str], table: NDArray[np.uint8], /
) -> tuple[NDArray[np.uint8], int]: ...
def sum_by_text(texts: Sequence[str], table: NDArray[np.uint8], /) -> NDArray[np.int64]: ...
def format_rows(
    columns: list[NDArray[np.int64] | NDArray[np.float64] | tuple[NDArray[np.int64], list[str]]],
    digits: int,
    /,
) -> str: ...
