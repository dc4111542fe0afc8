"""The time that a diffusing molecule takes to find a pore. The kernel's nucleus has R = D = 1."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core, jobs
from randcore.random import Generator, RngLike, engine_of
from randcore.simulate._results import EscapeTimes

_Floats: TypeAlias = NDArray[np.float64]
_kernels = _core.simulate

_MOST_MOLECULES = 10**8
_MOST_PORES = 100_000
_SMALLEST_PORE = 1e-5
_REACH = 0.2  # The longest step that may cross the wall.
_CONTACT = 1e-5  # In pore radii. A molecule this close has escaped.
_PATH_VISITS = 4000
_STEPS_A_PIECE = 250_000


def escape_times(
    n: int,
    radius: float = 1.0,
    pore_radius: float | None = 0.1,
    diffusion: float = 1.0,
    rng: RngLike = None,
    *,
    n_pores: int = 1,
    start: ArrayLike | str = 0.0,
    workers: jobs.Workers = None,
) -> EscapeTimes:
    """Simulate molecules that diffuse in a spherical nucleus until each reaches a pore.

    The rest of the wall reflects them. Any consistent units will do: with lengths in µm and
    `diffusion` in µm²/s, the times are in seconds.

    Parameters
    ----------
    n : int
        The number of molecules.
    radius : float
        That of the nucleus.
    pore_radius : float or None
        That of a pore's rim. With None, the whole wall absorbs.
    diffusion : float
        The coefficient D: free motion has a mean squared displacement of 6 D t.
    rng : seed or generator, optional
    n_pores : int
        One pore lies at (0, 0, radius). More are spread evenly over the wall.
    start : float, point or "uniform"
        A distance from the centre, in a random direction; a point (x, y, z); or anywhere inside.
    workers : int or concurrent.futures.Executor, optional

    Examples
    --------
    >>> escape = rc.simulate.escape_times(20_000, pore_radius=None, rng=1)
    >>> round(1 / escape.mean())  # The mean is R^2 / (6 D).
    6
    """
    n = _checks.integer("n", n, 1, _MOST_MOLECULES)
    radius, diffusion = _positive("radius", radius), _positive("diffusion", diffusion)
    time_unit = radius * radius / diffusion
    if not 1e-150 < time_unit < 1e150:
        raise ValueError(
            f"radius**2 / diffusion is {time_unit:g}; choose units that bring it nearer 1"
        )
    pore_radius = None if pore_radius is None else _positive("pore_radius", pore_radius)
    n_pores = _checks.integer("n_pores", n_pores, 1, _MOST_PORES)
    angle = _pore_angle(pore_radius, radius, n_pores)
    walk = _Walk(n_pores, angle, _checked_start(start, radius), jobs.Streams(rng))

    path = walk.trace()
    pieces = jobs.split(n - 1, max(1, int(_STEPS_A_PIECE / walk.steps), n // 10_000))
    ends = jobs.run(
        walk.escape,
        enumerate(map(len, pieces), start=1),
        workers=workers,
        seconds=n * walk.steps * 1e-8,
        sizes=map(len, pieces),
        label="diffusing",
        unit="molecules",
    )
    visits = np.concatenate([path[-1:], *ends])
    return EscapeTimes(
        times=time_unit * visits[:, 3],
        exits=radius * visits[:, :3],
        path=radius * path[:, :3],
        path_times=time_unit * path[:, 3],
        pores=radius * _pore_centres(n_pores)[: 0 if pore_radius is None else None],
        radius=radius,
        pore_radius=pore_radius,
        diffusion=diffusion,
    )


def _positive(name: str, value: Any) -> float:
    number = _checks.floats(name, value)
    if number.ndim or not 0 < number < math.inf:
        raise ValueError(f"{name} is {value!r:.60}, but must be one positive, finite number")
    return float(number)


def _pore_angle(pore_radius: float | None, radius: float, n_pores: int) -> float:
    """Return the angle between a pore's centre and its rim."""
    if pore_radius is None:
        if n_pores > 1:
            raise ValueError(f"n_pores is {n_pores}, but pore_radius=None opens the whole wall")
        return math.pi
    if pore_radius > radius:
        raise ValueError(
            f"pore_radius is {pore_radius:g}, but a pore cannot be larger than the nucleus, whose "
            f"radius is {radius:g}; pore_radius=None makes the whole wall absorb"
        )
    if pore_radius < _SMALLEST_PORE * radius:
        raise ValueError(
            f"pore_radius is {pore_radius:g}, but must be at least {_SMALLEST_PORE:g} of the "
            f"radius, {radius:g}; are both in the same unit?"
        )
    # The closest pores of the spiral are those at its ends.
    ends = _pore_centres(n_pores)[:8]
    cosine = (ends @ ends.T - 2 * np.eye(len(ends))).max()
    if pore_radius > (largest := radius * math.sqrt((1 - cosine) / 2)):
        raise ValueError(
            f"{n_pores} pores of radius {pore_radius:g} would overlap; use fewer, or a pore_radius "
            f"below {largest:.3g}"
        )
    return math.asin(pore_radius / radius)


def _pore_centres(count: int) -> _Floats:
    """Return points on a Fibonacci spiral, which gives each an equal share of the wall."""
    if count <= 2:
        return np.array([[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]])[:count]
    height = 1 - (2 * np.arange(count) + 1) / count
    angle = np.arange(count) * (math.pi * (3 - math.sqrt(5)))
    across = np.sqrt(1 - height**2)
    return np.column_stack([across * np.cos(angle), across * np.sin(angle), height])


def _checked_start(start: Any, radius: float) -> _Floats | None:
    """Return a distance or a point in the unit ball, or None for anywhere in it."""
    if isinstance(start, str):
        _checks.one_of("start", start, ("uniform",))
        return None
    place = _checks.floats("start", start)
    if place.shape not in ((), (3,)) or np.isnan(place).any() or (not place.ndim and place < 0):
        raise ValueError(
            f"start is {start!r:.60}, but must be a distance from the centre, a point (x, y, z) "
            "or 'uniform'"
        )
    distance = math.hypot(*place.flat)
    if distance > radius * (1 + 1e-12):
        raise ValueError(
            f"start is {distance:g} from the centre, outside the nucleus of radius {radius:g}"
        )
    return place / max(radius, distance)


@cache
def _exit_times() -> _Floats:
    """Tabulate the time to leave the unit ball from its centre, by the log odds of its quantile."""
    time = np.geomspace(0.005, 4.2, 6000)
    k = np.arange(1, 6)[:, None]
    # Two series for one distribution: one converges at once for short times, the other for long.
    left = 2 / np.sqrt(np.pi * time) * np.exp(-((k - 0.5) ** 2) / time).sum(axis=0)
    inside = -2 * ((-1.0) ** k * np.exp(-((k * np.pi) ** 2) * time)).sum(axis=0)
    odds = np.where(time < 0.2, left, 1 - inside) / np.where(time < 0.2, 1 - left, inside)
    return np.interp(np.linspace(-1, 1, 4096) * _kernels.LOG_ODDS, np.log(odds), time)


@dataclass(frozen=True)
class _Walk:
    """What a worker needs to simulate its molecules."""

    n_pores: int
    angle: float
    start: _Floats | None
    streams: jobs.Streams

    def __reduce__(self) -> tuple[Any, ...]:
        return _Walk, (self.n_pores, self.angle, self.start, self.streams)  # without `pores`

    @property
    def reach(self) -> float:
        # With many pores, a short reach keeps few of them in each cell of the grid.
        return min(_REACH, 2 / math.sqrt(self.n_pores))

    @property
    def rough_mean(self) -> float:
        return 1 / 6 + (0 if self.angle == math.pi else math.pi / (3 * self.angle * self.n_pores))

    @property
    def steps(self) -> float:
        """Roughly how many steps a molecule takes."""
        return 40 + 20 * self.rough_mean / self.reach

    @cached_property
    def pores(self) -> _core.simulate.Pores:
        return _kernels.Pores(_pore_centres(self.n_pores), self.angle, self.reach)

    def trace(self) -> _Floats:
        """Return the first molecule's path, in steps short enough to look at."""
        longest = math.sqrt(6 * self.rough_mean / _PATH_VISITS)
        return self._call(_kernels.trace, 0, 1, longest, 4 * _PATH_VISITS)

    def escape(self, piece: tuple[int, int]) -> _Floats:
        """Return where and when each molecule of a piece escapes."""
        return self._call(_kernels.escape, *piece)

    def _call(self, kernel: Any, stream: int, count: int, *options: float) -> _Floats:
        generator = self.streams[stream]
        starts = self._starts(generator, count)
        with engine_of(generator) as engine:
            visits: _Floats = kernel(
                engine, self.pores, _exit_times(), _CONTACT * self.angle, starts, *options
            )
        return visits

    def _starts(self, generator: Generator, count: int) -> _Floats:
        starts = np.zeros((count, 4))
        if self.start is not None and (self.start.ndim or self.start == 0):
            starts[:, :3] = self.start
            return starts
        directions = generator.normal(size=(count, 3))
        distance = np.cbrt(generator.random(count)) if self.start is None else self.start
        starts[:, :3] = directions * (distance / np.linalg.norm(directions, axis=1))[:, None]
        return starts
