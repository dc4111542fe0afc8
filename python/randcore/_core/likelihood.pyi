from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A float, or an array with an entry for each row.
_Column: TypeAlias = Any
_Columns: TypeAlias = tuple[_Column, ...]
_Rows: TypeAlias = NDArray[np.float64]
_Extra: TypeAlias = _Rows | None
# A family's name, with the values, weights and exposures.
_Kernel: TypeAlias = tuple[str, _Rows, _Extra, _Extra]

GLM_PADDING: int

def survey(values: _Rows, weights: _Extra, exposures: _Extra, /) -> _Columns: ...
def pack_counts(counts: NDArray[np.int64], /) -> _Columns: ...
def deviations(
    values: _Rows, weights: _Extra, exposures: _Extra, centre: _Column, /
) -> _Columns: ...
def log_deviations(
    values: _Rows, weights: _Extra, exposures: _Extra, centre: _Column, /
) -> _Columns: ...
def log_gap(
    values: _Rows, weights: _Extra, exposures: _Extra, mean: _Column, origin: float, /
) -> _Columns: ...
def excess_variance(
    values: _Rows, weights: _Extra, exposures: _Extra, mean: _Column, /
) -> _Columns: ...
def saturated_poisson(values: _Rows, weights: _Extra, exposures: _Extra, /) -> _Columns: ...
def derivatives(family: _Kernel, parameters: _Columns, /) -> _Columns: ...
def gamma_remainder(z: _Column, /) -> _Columns: ...
def newton(
    source: _Kernel | Callable[..., _Columns],
    start: _Columns,
    offsets: _Columns,
    fixed_bits: int,
    observations: _Column,
    /,
) -> tuple[_Columns, _Columns, _Column, _Column, _Columns]: ...
def profile_end(
    source: _Kernel | Callable[..., _Columns],
    start: _Columns,
    offsets: _Columns,
    fixed_bits: int,
    observations: _Column,
    position: int,
    root: float,
    /,
) -> _Column: ...
def glm(
    response: str,
    design: _Rows,
    y: _Rows,
    weights: _Extra,
    offsets: _Extra,
    trials: _Extra,
    starts: _Extra,
    dispersions: _Column,
    deviance_only: bool,
    with_covariances: bool,
    /,
) -> tuple[_Rows, _Rows, _Rows]: ...
