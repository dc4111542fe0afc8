from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .model import Function, Transform
from .random import Engine

_Doubles: TypeAlias = NDArray[np.float64]

class BadValue(Exception): ...  # its one argument is the point
class Proposal: ...

class Target:
    def __init__(
        self,
        function: Function,
        transform: Transform,
        low: list[float],
        high: list[float],
        strict: bool,
        /,
    ) -> None: ...
    def evaluate(self, points: _Doubles, gradients: _Doubles, /) -> _Doubles: ...
    def constrain(self, rows: _Doubles, count: int, /) -> None: ...

class Leapfrog:
    def __init__(
        self,
        scales: _Doubles,
        directions: _Doubles,
        stretches: _Doubles,
        step_size: float,
        fewest_steps: int,
        most_steps: int,
        approaching: bool,
        /,
    ) -> None: ...

class PythonProposal(Proposal):
    def __init__(self, call: Callable[[_Doubles], tuple[_Doubles, _Doubles]], /) -> None: ...

class RandomWalk(Proposal):
    def __init__(self, factors: _Doubles, size: float, guide: StudentMixture | None, /) -> None: ...

class StudentMixture:
    def __init__(
        self,
        weights: _Doubles,
        log_volumes: _Doubles,
        centres: _Doubles,
        factors: _Doubles,
        inverses: _Doubles,
        degrees: int,
        inflation: float,
        /,
    ) -> None: ...
    def log_density(self, points: _Doubles, /) -> _Doubles: ...

class Jumps:
    def __init__(
        self,
        proposal: StudentMixture,
        per_move: float,
        log_floor: float,
        /,
    ) -> None: ...

class QuantileTable:
    def __init__(self, pieces: _Doubles, low: float, high: float, /) -> None: ...
    def quantiles(self, levels: _Doubles, /) -> _Doubles: ...
    def sample(self, engine: Engine, out: _Doubles, /) -> None: ...

def metropolis(
    engine: Engine,
    target: Target,
    move: Proposal,
    jumps: Jumps | None,
    points: _Doubles,
    log_densities: _Doubles,
    thin: int,
    kept: _Doubles,
    kept_log_densities: _Doubles,
    /,
) -> tuple[int, int, int, int]: ...
def hamiltonian(
    engine: Engine,
    target: Target,
    leapfrog: Leapfrog,
    points: _Doubles,
    log_densities: _Doubles,
    thin: int,
    kept: _Doubles,
    kept_log_densities: _Doubles,
    kept_gradients: _Doubles,
    stride: int,
    squares: _Doubles,
    counts: _Doubles,
    /,
) -> tuple[int, int, int, float]: ...
def normal_scores(
    values: _Doubles, lower_scores: _Doubles, /
) -> tuple[_Doubles, _Doubles, _Doubles]: ...
def read_off(knots: _Doubles, scores: _Doubles, values: _Doubles, /) -> _Doubles: ...
def lagged_products(series: _Doubles, lags: int, /) -> tuple[_Doubles, _Doubles]: ...
def accept(engine: Engine, log_ratios: _Doubles, log_bound: float, /) -> NDArray[np.int64]: ...
def invert_cdf(cdf: Function, edges: _Doubles, /) -> _Doubles: ...
def invert_pdf(
    pdf: Function, points: _Doubles, values: _Doubles, anchors: _Doubles, mass: float, /
) -> _Doubles: ...
