from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .random import Engine

_Floats: TypeAlias = NDArray[np.float64]

class Emissions: ...

def letters(codes: NDArray[np.uint8], probabilities: _Floats, /) -> Emissions: ...
def numbers(family: str, values: _Floats, parameters: _Floats, /) -> Emissions: ...
def sample_path(
    start: _Floats, transitions: _Floats, engine: Engine, length: int, /
) -> NDArray[np.int16]: ...
def sample_letters(
    probabilities: _Floats, path: NDArray[np.int16], engine: Engine, /
) -> NDArray[np.uint8]: ...

# An `int | None` is the first impossible position, if there is one.
class Problem:
    def __init__(
        self,
        start: _Floats,
        transitions: _Floats,
        emissions: Emissions,
        bounds: NDArray[np.int64],
        known: NDArray[np.int16],
        /,
    ) -> None: ...
    def log_likelihoods(self) -> _Floats: ...
    def posterior(self, window: int, probabilities: _Floats) -> int | None: ...
    def expect(
        self, starts: _Floats, transitions: _Floats, emissions: _Floats
    ) -> tuple[int | None, float]: ...
    def viterbi(self, path: NDArray[np.int8 | np.int16]) -> int | None: ...
