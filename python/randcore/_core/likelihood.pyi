from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A float, or an array with an entry for each row.
_Column: TypeAlias = Any
_Columns: TypeAlias = tuple[_Column, ...]
_Rows: TypeAlias = NDArray[np.float64]
_Extra: TypeAlias = _Rows | None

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
def negative_binomial(
    values: _Rows, weights: _Extra, exposures: _Extra, mean: _Column, dispersion: _Column, /
) -> _Columns: ...
def weibull(
    values: _Rows, weights: _Extra, exposures: _Extra, shape: _Column, scale: _Column, /
) -> _Columns: ...
def student_t(
    values: _Rows,
    weights: _Extra,
    exposures: _Extra,
    inverse_df: _Column,
    mu: _Column,
    sigma: _Column,
    /,
) -> _Columns: ...
def gamma_remainder(z: _Column, /) -> _Columns: ...
def newton(
    derivatives: Callable[..., _Columns],
    start: _Columns,
    offsets: _Columns,
    fixed_bits: int,
    observations: _Column,
    /,
) -> tuple[_Columns, _Columns, _Column, _Column, _Columns]: ...
