from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Function: TypeAlias = Callable[[_Floats], Any]

def maximize(
    values: _Function,
    gradients: _Function | None,
    start: _Floats,
    low: _Floats,
    high: _Floats,
    axes: _Floats,
    unit: float,
    noise: float,
    check: bool,
    known: float,
    /,
) -> tuple[_Floats, float, int, _Floats, _Floats, float]: ...
def newton_step(
    values: _Function,
    gradients: _Function | None,
    point: _Floats,
    value: float,
    axes: _Floats,
    level: float,
    least_curvature: float,
    /,
) -> tuple[_Floats, _Floats, list[bool], _Floats, float]: ...
def measure_noise(
    values: _Function, point: _Floats, value: float, axes: _Floats, level: float, /
) -> float: ...
