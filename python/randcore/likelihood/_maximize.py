"""Maximising the user's own log-likelihood."""

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks
from randcore.likelihood._custom import CustomModel
from randcore.likelihood._model import Fixed, Solution
from randcore.likelihood._result import Fit
from randcore.likelihood._search import Chart, Surface, Vector, climb
from randcore.likelihood._summit import Summit, examine

if TYPE_CHECKING:
    from randcore.random import RngLike

_AGREEING_CLIMBS = 3


def maximize_likelihood(
    log_likelihood: Callable[..., Any],
    start: Mapping[str, ArrayLike],
    bounds: Mapping[str, Any] | None = None,
    *,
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
        observation. Away from `start`, a NaN, a ValueError or an arithmetic error means that
        the point is impossible.
    start : dict
        A first guess for each parameter: a number or an array. Their scales need not be alike.
    bounds : dict, optional
        (low, high) by name, with None for no bound; an array of parameters may have a pair for
        each. The function is never called outside them.
    fixed : dict, optional
        Parameters to hold at given values, as for the nested fit of a likelihood-ratio test.
    n_observations : int, optional
        The sample size, for `bic`. By default it is the number of terms, or else not known.
    n_restarts : int
        The most further climbs, from random points around `start`. They stop as soon as three
        climbs have reached the same highest maximum.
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
    n_restarts, generator = _checks.integer("n_restarts", n_restarts, 0), as_generator(rng)
    model, point, held = _model(log_likelihood, start, bounds, fixed)
    with np.errstate(all="ignore"):
        _try_start(model, point)
        if n_observations is not None:
            model.count = float(_checks.integer("n_observations", n_observations, 1))
        surface, origin = model.surface(point, held)
        first = examine(surface, climb(surface, origin)[0])
        summit = _highest(surface, origin, first, n_restarts, generator)
        free = [i for i in range(len(point)) if i not in held]
        solution = _solution(summit, point, free)
    if not solution.converged:
        names = ", ".join(model.parameters[free[i]].name for i in summit.doubtful)
        model.reason = (
            f"the log-likelihood has no smooth peak in {names}: it has no maximum, the data "
            "cannot tell the parameters apart, or it has a kink or a cliff there"
        )
        if not first.doubtful:
            model.reason += ". The start leads to a lower peak, which n_restarts=0 returns"
        warnings.warn(f"the fit did not converge: {model.reason}", RuntimeWarning, 2)
    return Fit(model, solution, held)


def _model(function: Any, start: Any, bounds: Any, fixed: Any) -> tuple[CustomModel, Vector, Fixed]:
    bounds, fixed = {} if bounds is None else bounds, {} if fixed is None else fixed
    for argument, given in (("start", start), ("bounds", bounds), ("fixed", fixed)):
        if not isinstance(given, Mapping):
            raise TypeError(f"{argument} is {given!r}, but must be a dict by parameter name")
    shapes, parts = {}, []
    for name, given in {**start, **fixed}.items():
        label = f"{'fixed' if name in fixed else 'start'}[{name!r}]"
        value = _checks.floats(label, given)
        if value.size == 0:
            raise ValueError(f"{label} is empty, but must hold at least one value")
        box = _checks.ranges(f"bounds[{name!r}]", bounds.get(name), value.size)
        low, high = box.T.reshape(2, *value.shape)
        valid = np.isfinite(value) & (value >= low) & (value <= high)
        _checks.require(label, value, valid, "finite and within its bounds")
        shapes[name] = value.shape
        parts.append(np.reshape([value, low, high], (3, -1)))
    if not parts:
        raise ValueError("start is empty, but must have a value for each parameter")
    for name in bounds:
        _checks.one_of("a name in bounds", name, shapes)
    point, low, high = np.hstack(parts)
    model = CustomModel(function, shapes, low, high)
    held = {i: float(point[i]) for name in fixed for i in np.ravel(model.positions(name)).tolist()}
    return model, point, held


def _try_start(model: CustomModel, point: Vector) -> None:
    """Call the function where its errors are the user's to see, and count its terms."""
    assert callable(model.function)
    result = model.function(**model.by_name(point.tolist()))
    terms = _checks.floats("the result of log_likelihood", result)
    if terms.size == 0 or not np.isfinite(terms.sum()):
        shown = result if result is None or terms.size == 0 else terms.sum()
        raise ValueError(
            f"log_likelihood is {shown} at start, but must be finite there: "
            "look for NaN in the data, or start elsewhere"
        )
    if terms.size > 1:
        model.count = float(terms.size)


def _highest(surface: Surface, start: Vector, first: Summit, n_restarts: int, rng: Any) -> Summit:
    """Climb from around the start until enough climbs agree on `first` or a higher summit."""
    best, agreeing, chart = first, 1, Chart(surface, start)
    for attempt in range(n_restarts):
        if agreeing >= _AGREEING_CLIMBS and not best.doubtful:
            break
        point, height = climb(surface, _scattered(chart, attempt, rng))
        margin = 1e-4 + 1e-12 * abs(best.height)
        if height > best.height + margin:
            best, agreeing = examine(surface, point), 1
        elif height > best.height - margin:
            agreeing += 1
            if best.doubtful and agreeing <= _AGREEING_CLIMBS:
                best = min(best, examine(surface, point), key=lambda summit: bool(summit.doubtful))
    return best


def _scattered(chart: Chart, attempt: int, rng: Any) -> Vector:
    """Draw the best of a few points around the start, at a spread that cycles with the attempt.

    Every other time the parameters also shrink or grow together, as when the units were misjudged.
    """
    spread = (1.0, 0.3, 0.3, 1.0, 3.0, 0.1)[attempt % 6]
    noise = rng.normal(0, spread, (5, len(chart.origin)))
    signs = np.where(rng.random(noise.shape) < spread / 8, -1, 1)
    together = rng.uniform(-7, 3, (5, 1)) if attempt % 2 else 0
    candidates = np.where(chart.origin == 0, noise, signs * chart.origin * np.exp(noise + together))
    candidates[:, chart.bounded] = chart.origin[chart.bounded] + noise[:, chart.bounded] / 2
    return chart.point(max(candidates, key=chart.height))


def _solution(summit: Summit, point: Vector, free: list[int]) -> Solution:
    values, covariance = point.copy(), np.zeros((len(point), len(point)))
    values[free] = summit.point
    covariance[np.ix_(free, free)] = np.nan if summit.covariance is None else summit.covariance
    errors = np.sqrt(covariance.diagonal())
    correlations = np.nan_to_num(covariance / errors / errors[:, None])
    return Solution(
        tuple(values.tolist()),
        tuple(errors.tolist()),
        summit.height,
        not summit.doubtful,
        tuple(correlations[np.triu_indices(len(point), 1)].tolist()),
    )
