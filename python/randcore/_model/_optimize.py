"""The one step-size search, numerical Hessian and climb; `cpp/optimize/` describes the methods.

A function here takes a matrix with a point in each row. It returns a value, or a gradient, for
each. A value that is not finite marks an impossible point. `axes` has a direction in each row, and
near a maximum the function is -|z|^2 / 2 at ``point + z @ axes``.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from randcore import _core

_Floats: TypeAlias = NDArray[np.float64]
Batched: TypeAlias = Callable[[_Floats], Any]
_NO_AXES = np.empty(0)


class Outcome(IntEnum):
    """Why a climb ended."""

    MAXIMUM = 0  # checked to be a smooth peak
    LEVEL = 1  # the gradient vanished, and no check was asked for
    KNOWN = 2  # it was about to reach the `known` value
    STALLED = 3


class Optimum(NamedTuple):
    """The end of a climb. At a maximum, the covariance is ``axes.T @ axes``."""

    point: _Floats
    value: float
    outcome: int
    axes: _Floats
    doubtful: _Floats  # a row for each direction without a peak, a column for each free parameter
    noise: float  # the values' rounding error, if it had to be measured


class NewtonStep(NamedTuple):
    """The normal approximation at a point, and where Newton's method goes from there."""

    axes: _Floats
    curvatures: _Floats  # 1 for an axis that needed no correction; negative on a saddle
    flat: list[bool]  # the given axes along which no step was long enough to bend the function
    next_point: _Floats
    next_value: float


def maximize(
    values: Batched,
    start: _Floats,
    low: _Floats,
    high: _Floats,
    *,
    gradients: Batched | None = None,
    axes: _Floats = _NO_AXES,
    unit: float = 1.0,
    noise: float = 0.0,
    check: bool = True,
    known: float = math.nan,
) -> Optimum:
    """Climb to a local maximum within bounds. A parameter whose bounds are equal is held.

    `axes` is a guess, with a row for each free parameter. `unit` is a change of the value that
    matters, and `noise` its rounding error if known. Without `check`, no Hessian is taken. A
    climb that is only to beat the `known` value of another ends once it will equal or miss that.
    """
    return Optimum(
        *_core.optimize.maximize(
            values, gradients, start, low, high, axes, unit, noise, check, known
        )
    )


def newton_step(
    values: Batched,
    point: _Floats,
    value: float,
    axes: _Floats,
    level: float,
    *,
    gradients: Batched | None = None,
    least_curvature: float = 1e-6,
) -> NewtonStep:
    """Fit `axes` to the function, over steps whose second differences are about `level`, and step.

    No axis grows by more than 1 / sqrt(`least_curvature`) beyond what the step-size search gave.
    """
    return NewtonStep(
        *_core.optimize.newton_step(values, gradients, point, value, axes, level, least_curvature)
    )


def measure_noise(
    values: Batched, point: _Floats, value: float, axes: _Floats, level: float
) -> float:
    """Return the standard deviation of the values' rounding error, along the noisiest of `axes`."""
    return _core.optimize.measure_noise(values, point, value, axes, level)
