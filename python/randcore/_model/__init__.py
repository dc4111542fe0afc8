"""A user's function: its named parameters, their bounds, its calls and its derivatives."""

from randcore._model._bounds import Bounds, read_bounds
from randcore._model._function import UserFunction
from randcore._model._gradient_check import check_gradient, require_finite_gradient
from randcore._model._optimize import (
    Batched,
    NewtonStep,
    Optimum,
    Outcome,
    maximize,
    measure_noise,
    newton_step,
)
from randcore._model._parameters import Floats, Layout, Parameter, read_start, show
from randcore._model._results import AnyFunction

__all__ = [
    "AnyFunction",
    "Batched",
    "Bounds",
    "Floats",
    "Layout",
    "NewtonStep",
    "Optimum",
    "Outcome",
    "Parameter",
    "UserFunction",
    "check_gradient",
    "maximize",
    "measure_noise",
    "newton_step",
    "read_bounds",
    "read_start",
    "require_finite_gradient",
    "show",
]
