"""Checking a user's gradient against central differences."""

import numpy as np

from randcore._model._bounds import Bounds
from randcore._model._function import UserFunction
from randcore._model._parameters import Floats

_TOLERANCE = 1e-3
# The steps, as shares of a coordinate's size, and the order in which they are tried.
_STEPS = 10.0 ** np.arange(-9, 0)
_ORDER = (4, 6, 5, 3, 7, 2, 8, 1, 0)
_VALUES_AT_ONCE = 2**19


def check_gradient(function: UserFunction, bounds: Bounds, row: Floats) -> None:
    """Raise a ValueError that names a parameter whose gradient is wrong near `row`.

    The check is made a little way off, as a start is often a point where a wrong factor or a kink
    would mislead. A coordinate is wrong if the differences at two neighbouring steps agree with
    each other, and none agrees with the gradient. So noise in the function raises no alarm.
    """
    with function.forgiven(), np.errstate(all="ignore"):
        free = _beside(function, bounds, row)
    if free is None:
        return
    point = bounds.transform.constrain(free)
    value, gradient = require_finite_gradient(function, point)
    claimed = bounds.transform.pull_back(free, gradient)
    single = value == float(np.float32(value))  # as from JAX, by default
    rounding = 4 * np.finfo(np.float32 if single else np.float64).eps * abs(value)
    steps = _STEPS[:, None] * np.maximum(abs(free), 0.1)
    slopes, doubtful = np.full(steps.shape, np.nan), np.arange(len(free))
    with function.forgiven(), np.errstate(all="ignore"):
        for k in _ORDER:
            slopes[k, doubtful] = _slopes(function, bounds, free, doubtful, steps[k])
            agree = abs(slopes[k] - claimed) <= _TOLERANCE * abs(claimed)
            doubtful = doubtful[~agree[doubtful]]
            if doubtful.size == 0:
                return
        # A step too short to change the value says nothing, unless no step does.
        slopes[(slopes == 0) & (slopes != 0).any(axis=0)] = np.nan
        errors = np.nan_to_num(abs(np.diff(slopes, axis=0)) + rounding / steps[:-1], nan=np.inf)
    for j in doubtful.tolist():
        k = errors[:, j].argmin()
        if abs(slopes[k, j] - claimed[j]) > 10 * errors[k, j] + _TOLERANCE * abs(claimed[j]):
            raise _disagreement(function, bounds, free, j, claimed[j], slopes[k, j])


def require_finite_gradient(function: UserFunction, row: Floats) -> tuple[float, Floats]:
    """Return the value and the gradient at a point where the function is finite, or else raise."""
    with function.forgiven(False):
        (value,), (gradient,) = function.differentiate(row[None])
    if not np.isfinite(gradient).all():
        column = np.isfinite(gradient).argmin()
        raise ValueError(
            f"the gradient is {gradient[column]} for {function.layout.labels[column]} at "
            f"{function.layout.describe(row)}, but must be finite where {function.name} is"
        )
    return float(value), gradient


def _beside(function: UserFunction, bounds: Bounds, row: Floats) -> Floats | None:
    """Return free coordinates near a row, at which the function is finite."""
    free = np.nan_to_num(bounds.transform.unconstrain(row), posinf=5, neginf=-5)
    offsets = (2 + np.cos(np.arange(len(free)))) * np.where(free, np.minimum(abs(free), 1), 1)
    for share in (3e-2, -3e-2, 1e-4, -1e-4, 1e-8):
        moved: Floats = free + share * offsets
        if np.isfinite(function.value(bounds.transform.constrain(moved))):
            return moved
    return None


def _slopes(
    function: UserFunction, bounds: Bounds, free: Floats, columns: np.ndarray, steps: Floats
) -> Floats:
    slopes = []
    for part in np.array_split(columns, 1 + len(columns) * len(free) // _VALUES_AT_ONCE):
        moved = np.tile(free, (2, len(part), 1))
        moved[:, np.arange(len(part)), part] += [steps[part], -steps[part]]
        values = function.values(bounds.transform.constrain(moved.reshape(-1, len(free))))
        slopes.append((values[: len(part)] - values[len(part) :]) / (2 * steps[part]))
    return np.concatenate(slopes)


def _disagreement(
    function: UserFunction, bounds: Bounds, free: Floats, j: int, claimed: float, found: float
) -> ValueError:
    layout, column = function.layout, bounds.free_columns[j]
    stretch = bounds.transform.pull_back(free, np.eye(1, layout.dimension, column)[0])[j]
    name = next(each.name for each in layout.parameters if column < each.columns.stop)
    # In a simplex or an ordered vector, one entry cannot move alone.
    label = f"a direction in {name}" if name in bounds.vectors else layout.labels[column]
    return ValueError(
        f"the gradient is {claimed / stretch:.6g} for {label}, but differences of {function.name} "
        f"give {found / stretch:.6g}, at {layout.describe(bounds.transform.constrain(free))}. It "
        f"must be the gradient of {function.name} as written, with no regard to bounds="
    )
