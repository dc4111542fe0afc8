"""Draws by inversion, from a quantile function, a distribution function or a density."""

from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks, _core
from randcore._model import AnyFunction, Floats
from randcore._stored import State, Stored
from randcore.random import RngLike, as_generator, engine_of
from randcore.sampling._poles import with_poles_mended
from randcore.sampling._survey import Survey, bad_density, ladder

_PART = 2**16


class InverseSampler(Stored):
    """Draws x with F(x) = U, from a distribution of one variable.

    Give one of `pdf`, `cdf` and `ppf`, as a function of an array or of a single number. The first
    two are inverted once, into a table whose u-error ``|F(quantile(u)) - u|`` is under 1e-10.
    Drawing from that never calls the function.

    Parameters
    ----------
    pdf : callable, optional
        The density, which need not be normalised.
    cdf : callable, optional
        The distribution function.
    ppf : callable, optional
        The quantile function.
    support : (low, high), optional
        Draws are restricted to this range. By default, the whole line.
    points : array_like, optional
        Places near which `pdf` has a mode so narrow, or a pole so weak, that it could be missed.

    Examples
    --------
    >>> gamma = rc.InverseSampler(pdf=lambda x: x**2 * np.exp(-x), support=(0, np.inf))
    >>> print(gamma.quantile(0.5).round(6))
    2.67406
    >>> gamma.sample(1000, rng=1).shape
    (1000,)
    """

    def __init__(
        self,
        pdf: Callable[[Any], Any] | None = None,
        *,
        cdf: Callable[[Any], Any] | None = None,
        ppf: Callable[[Any], Any] | None = None,
        support: tuple[float | None, float | None] | None = None,
        points: ArrayLike = (),
    ) -> None:
        functions = {"pdf": pdf, "cdf": cdf, "ppf": ppf}
        given = [AnyFunction(name, f, None) for name, f in functions.items() if f is not None]
        if len(given) != 1:
            raise TypeError(f"give exactly one of pdf=, cdf= and ppf=, not {len(given)}")
        if ppf is not None and support is not None:
            raise TypeError("ppf fixes its own support: leave out support=, or give cdf= instead")
        low, high = _checks.ranges("support", support, 1).ravel().tolist()
        if high - low < 1e-10 * max(abs(low), abs(high)):
            raise ValueError(
                f"support is {support!r}, which holds too few doubles: shift x to near 0"
            )
        hints = _checks.floats("points", points).ravel()
        _checks.require("points", hints, (hints >= low) & (hints <= high), "within the support")
        anchors = np.unique([0, low, high, *hints])
        anchors = anchors[np.isfinite(anchors)]
        with np.errstate(all="ignore"):
            if ppf is not None:
                _require_rising(given[0])
                self._restore({"support": (low, high), "ppf": ppf})
            else:
                invert = _invert_cdf if pdf is None else _invert_pdf
                pieces = invert(given[0], low, high, anchors)
                self._restore({"support": (low, high), "pieces": pieces})

    @overload
    def sample(self, size: None = None, rng: RngLike = None) -> float: ...

    @overload
    def sample(self, size: int | tuple[int, ...], rng: RngLike = None) -> Floats: ...

    def sample(self, size: _checks.Size = None, rng: RngLike = None) -> Any:
        """Draw an array of shape `size`, or a single value, using one uniform for each."""
        generator = as_generator(rng)
        out = np.empty(_checks.shape_of(size))
        if isinstance(self._inverse, AnyFunction):
            flat = out.reshape(-1)
            for start in range(0, out.size, _PART):
                part = flat[start : start + _PART]
                levels = np.maximum(generator.random(len(part)), 2.0**-54)  # ppf(0) may be -inf.
                part[:] = _quantiles(self._inverse, levels)
        else:
            with engine_of(generator) as engine:
                self._inverse.sample(engine, out)
        return float(out) if size is None else out

    def quantile(self, u: ArrayLike) -> Any:
        """Return the x with F(x) = u, for each `u` from 0 to 1."""
        levels = _checks.floats("u", u)
        lowest, highest = levels.min(initial=0.5), levels.max(initial=0.5)
        if not 0 <= lowest <= highest <= 1:
            _checks.require("u", levels, (levels >= 0) & (levels <= 1), "from 0 to 1")
        if isinstance(self._inverse, AnyFunction):
            return _quantiles(self._inverse, levels.ravel()).reshape(levels.shape)[()]
        values = self._inverse.quantiles(levels)
        if lowest == 0 or highest == 1:
            values[levels == 0], values[levels == 1] = self._fields["support"]
        return values[()]

    def _state(self) -> State:
        return self._fields

    def _restore(self, state: State) -> None:
        self._fields = state
        self._inverse: AnyFunction | _core.sampling.QuantileTable
        if "ppf" in state:
            self._inverse = AnyFunction("ppf", state["ppf"], None)
        else:
            # Draws stay strictly inside, since an end is often a pole or has no logarithm.
            low, high = state["support"]
            inside = np.nextafter([low, high], [high, low])
            self._inverse = _core.sampling.QuantileTable(state["pieces"], *inside)

    def __repr__(self) -> str:
        quartiles = ", ".join(f"{x:.7g}" for x in self.quantile([0.25, 0.5, 0.75]))
        return f"<InverseSampler with quartiles {quartiles}>"


def _quantiles(ppf: AnyFunction, levels: Floats) -> Floats:
    if levels.size == 0:
        return levels
    values = ppf(levels)
    if np.isnan(values).any():
        raise ValueError(f"ppf returned nan at u={levels[np.isnan(values)][0]}, but must not")
    return values


def _require_rising(ppf: AnyFunction) -> None:
    values = _quantiles(ppf, np.arange(1, 64) / 64)
    if (values[1:] < values[:-1]).any():
        raise ValueError("ppf falls, but must rise from u=0 to u=1: write 1 - u in place of u")


def _invert_pdf(pdf: AnyFunction, low: float, high: float, anchors: Floats) -> Floats:
    pdf.takes_arrays(ladder(anchors, low, high, 1))
    pdf = with_poles_mended(pdf, low, high, anchors)
    survey = Survey.of(pdf, low, high, anchors)
    points, values, mass = survey.trimmed()
    rounding = -1e-14 * values.max()

    def density(rows: Floats) -> Floats:
        found = pdf(rows.ravel())
        if not rounding <= found.min() <= found.max() < np.inf:
            index = np.argmin((found >= rounding) & (found < np.inf))
            raise bad_density(rows[index, 0], found[index])
        return np.maximum(found, 0) / mass

    function = _core.model.PythonFunction(density)
    return _core.sampling.invert_pdf(function, points, values / mass, survey.anchors, 1.0)


def _invert_cdf(cdf: AnyFunction, low: float, high: float, anchors: Floats) -> Floats:
    ends = [end for end in (low, high) if abs(end) < np.inf]
    points = np.sort(np.append(ladder(anchors, low, high, 1), ends))
    levels = cdf(points, forgiving=True)
    if np.isnan(levels).all():
        cdf(points[np.abs(points).argmin(), None])  # A function that always fails says why.
    _require_levels(points, np.where(np.isnan(levels), 0, levels))
    points, levels = points[~np.isnan(levels)], levels[~np.isnan(levels)]
    bottom, top = levels[[0, -1]] if len(levels) else (0, 0)
    falls = np.flatnonzero(np.diff(levels) < -1e-11)
    if falls.size:
        raise ValueError(f"cdf falls after x={points[falls[0]]}, but must rise from 0 to 1")
    if (
        (low == -np.inf and bottom > 1e-11)
        or (high == np.inf and top < 1 - 1e-11)
        or top - bottom < 1e-5
    ):
        raise ValueError(
            f"cdf goes from {bottom} to {top} on the support, but must go from 0 to 1, or by at "
            "least 1e-5 between the ends of support=. A pdf= need not be normalised"
        )

    def shares(rows: Floats) -> Floats:
        found = cdf(rows.ravel())
        _require_levels(rows.ravel(), found)
        result: Floats = (found - bottom) / (top - bottom)
        return result

    # Of a run of points that hardly differ in level, only the two ends are needed.
    steps = np.diff(np.round((levels - bottom) / (top - bottom), 12)) != 0
    edges = points[np.append(steps, False) | np.append(False, steps)]
    return _core.sampling.invert_cdf(_core.model.PythonFunction(shares), edges)


def _require_levels(points: Floats, levels: Floats) -> None:
    wrong = np.flatnonzero(~(np.abs(levels - 0.5) <= 0.5 + 1e-11))
    if wrong.size:
        index = wrong[np.abs(np.log(np.abs(points[wrong]))).argmin()]
        raise ValueError(
            f"cdf returned {levels[index]} at x={points[index]}, but must be from 0 to 1: if the "
            "distribution ends before there, give support="
        )
