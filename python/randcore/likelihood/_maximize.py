"""Maximising the user's own log-likelihood."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks
from randcore._model import Bounds, Floats, check_gradient, read_bounds, read_start
from randcore.likelihood._base import Fixed, Solution
from randcore.likelihood._custom import CustomModel, Maximum, highest_maximum
from randcore.likelihood._result import Fit

if TYPE_CHECKING:
    from randcore.random import RngLike


def maximize_likelihood(
    log_likelihood: Callable[..., Any],
    start: Mapping[str, ArrayLike],
    bounds: Mapping[str, Any] | None = None,
    *,
    gradient: Callable[..., Any] | bool | None = None,
    fixed: Mapping[str, ArrayLike] | None = None,
    n_observations: int | None = None,
    n_restarts: int = 20,
    rng: "RngLike" = 0,
) -> Fit:
    """Maximise a log-likelihood, and check that the result is a maximum.

    If it is not, `converged` is False, a warning gives the reason, and `params` holds the highest
    point that was found.

    Parameters
    ----------
    log_likelihood : callable
        Takes the parameters by name, and returns the log-likelihood or one term of it for each
        observation. Away from `start`, a NaN or an exception means that the point is impossible.
    start : dict
        A first guess for each parameter: a number or an array. Their scales need not be alike.
    bounds : dict, optional
        (low, high) by name, with None for no bound; an array of parameters may have a pair for
        each. The function is never called outside them. A range with two ends is searched as a
        whole, so bound a period, a phase or a position.
    gradient : callable or bool, optional
        A function of the parameters that returns the gradient of the whole log-likelihood, as a
        dict by name; or True if `log_likelihood` returns (value, gradient). It is checked against
        differences. It pays from about ten parameters on.
    fixed : dict, optional
        Parameters to hold at given values, as for the nested fit of a likelihood-ratio test.
        A name such as "b[1]" holds one element of an array.
    n_observations : int, optional
        The sample size, for `bic`. By default it is the number of terms, or else not known.
    n_restarts : int
        The most further climbs, from the peaks of scans across bounded ranges and then from random
        points. They stop once three or more, and most of them, have reached the same highest
        maximum. With 0, the result is the peak that `start` leads to.
    rng : optional
        The source of those points. Unlike elsewhere, the default is a fixed seed, so that a fit
        repeats exactly; None takes entropy from the system.

    Returns
    -------
    Fit

    Examples
    --------
    >>> dose, dead = np.array([1, 2, 4, 8]), np.array([2, 5, 11, 17])  # of 20 at each dose
    >>> def log_likelihood(ld50, slope):
    ...     p = 1 / (1 + (ld50 / dose) ** slope)
    ...     return dead * np.log(p) + (20 - dead) * np.log1p(-p)
    >>> fit = rc.maximize_likelihood(log_likelihood, {"ld50": 1, "slope": 1}, {"ld50": (0, None)})
    >>> round(fit.params["ld50"], 2), np.round(fit.interval("ld50"), 2)
    (3.45, array([2.59, 4.73]))
    """
    from randcore.random import as_generator

    _checks.function("log_likelihood", log_likelihood)
    n_restarts = _checks.integer("n_restarts", n_restarts, 0)
    generator = as_generator(rng) if n_restarts else None
    model, box, point, held = _read(log_likelihood, gradient, start, bounds, fixed)
    with np.errstate(all="ignore"):
        start_value = _try_start(model, box, point)
        if n_observations is not None:
            model.count = float(_checks.integer("n_observations", n_observations, 1))
        objective = model.objective().holding(held) if held else model.objective()
        best = first = objective.maximum(point)
        if n_restarts and len(held) < len(point):
            best = highest_maximum(objective, point, first, n_restarts, generator)
        if best.doubtful and best.value < start_value:
            best = best._replace(point=point, value=start_value)
        model.noise, solution = best.noise, _solution(best, held)
    if not solution.converged:
        names = ", ".join(model.layout.labels[i] for i in best.doubtful)
        model.reason = (
            f"the log-likelihood has no smooth peak in {names}: it has no maximum, the data "
            "cannot tell the parameters apart, or it has a kink or a cliff there"
        )
        if not first.doubtful:
            model.reason += ". The start leads to a lower peak, which n_restarts=0 returns"
        warnings.warn(f"the fit did not converge: {model.reason}", RuntimeWarning, 2)
    return Fit(model, solution, held)


def _read(
    function: Any, gradient: Any, start: Any, bounds: Any, fixed: Any
) -> tuple[CustomModel, Bounds, Floats, Fixed]:
    bounds, fixed = {} if bounds is None else bounds, {} if fixed is None else fixed
    for argument, given in (("start", start), ("bounds", bounds), ("fixed", fixed)):
        if not isinstance(given, Mapping):
            raise TypeError(f"{argument} is {given!r}, but must be a dict by parameter name")
    values = {name: read_start("fixed", {name: value})[1][0] for name, value in fixed.items()}
    whole = {name: value for name, value in fixed.items() if not name.endswith("]")}
    layout, (point,) = read_start("start", {**start, **whole})
    box = read_bounds(bounds, layout)
    for name, kind in box.vectors.items():
        raise ValueError(
            f"bounds[{name!r}] is {kind!r}, but must be a pair (low, high) here: write the "
            "log-likelihood in free shares, or in the steps between ordered values"
        )
    model = CustomModel(function, layout.shapes, box.low, box.high, gradient=gradient)
    model.layout = layout
    held: Fixed = {}
    for name, value in values.items():
        positions = np.ravel(model.positions(name))
        if len(positions) != len(value):
            raise ValueError(f"fixed[{name!r}] has {len(value)} values, but must be one number")
        point[positions] = value
        held |= dict(zip(positions.tolist(), value.tolist(), strict=True))
    for i in np.flatnonzero((point < box.low) | (point > box.high)).tolist():
        raise ValueError(
            f"{'fixed' if i in held else 'start'} has {layout.labels[i]}={point[i]}, but it must "
            f"be within its bounds ({box.low[i]}, {box.high[i]})"
        )
    return model, box, point, held


def _try_start(model: CustomModel, bounds: Bounds, point: Floats) -> float:
    """Call the function where its errors are the user's to see, and learn its size and scale."""
    function = model.user_function
    value = function.value(point)
    if not math.isfinite(value):
        silent = callable(model.function) and model.function(**model.layout.by_name(point)) is None
        raise ValueError(
            f"log_likelihood is {None if silent else value} at start, but must be finite there: "
            "look for NaN in the data, or start elsewhere"
        )
    if function.term_count > 1:
        model.count = float(function.term_count)
    if function.has_gradient:
        check_gradient(function, bounds, point)
    if abs(value) < 1:
        # A sum of squares can be of any size, so see what a large change does to it.
        moves = np.diag(np.where(point, point / 2, 1))
        probes = np.clip(np.vstack([point + moves, point - moves]), model.low, model.high)
        changes = abs(np.asarray(model.objective().values(probes)) - value)
        model.unit = min(float(changes[np.isfinite(changes)].max(initial=abs(value))), 1) or 1
    return value


def _solution(best: Maximum, held: Fixed) -> Solution:
    size = len(best.point)
    covariance = np.full((size, size), np.nan) if best.covariance is None else best.covariance
    errors = np.sqrt(covariance.diagonal())
    rows = (covariance / errors / errors[:, None]).tolist()
    return Solution(
        tuple(best.point.tolist()),
        tuple([0.0 if i in held else error for i, error in enumerate(errors.tolist())]),
        best.value,
        not best.doubtful,
        tuple([r if r == r else 0.0 for i, row in enumerate(rows) for r in row[i + 1 :]]),
    )
