"""What every tuner does: run windows that double in length, until what it has learnt settles."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from randcore._model import Floats
from randcore.sampling._chains import Chains, Kernel, Record, Tally, skip
from randcore.sampling._tuning._covariance import GROUPS

_MOST_AXES = 100  # along which the density is checked to fall off


class Tuner(ABC):
    """Learns a kernel for some chains. A subclass holds the parts, each with one `learn` call."""

    def __init__(self, chains: Chains) -> None:
        self.chains = chains
        self.steps = 0
        self.correlation_time = 1.0  # steps to an independent draw
        self.visited, self.visited_values = chains.points, chains.log_densities

    @abstractmethod
    def run(self, steps: int | None) -> None:
        """Take `steps` steps in each chain, or else as many as tuning needs, up to a limit."""

    @abstractmethod
    def kernel(self) -> Kernel:
        """Freeze what has been learnt so far."""

    @abstractmethod
    def thin(self) -> int:
        """Return the steps to take for each draw that is kept."""

    def problems(self) -> list[str]:
        """Say what the warm-up saw that the diagnostics of the draws could miss."""
        target, problems = self.chains.target, []
        if (label := target.crowded_bound(self.visited)) is not None:
            problems.append(f"{label} piles up within rounding error of a bound")
        centre, offsets = self.visited[0], 1e12 * self.axes(_MOST_AXES)
        far = target.explore(centre + np.array([offsets, -offsets]))
        if far.max() > self.chains.log_densities.max() - 20:
            problems.append("the density levels off far from its mode, so it seems improper")
        return problems

    @abstractmethod
    def may_have_necks(self) -> bool:
        """Tell whether a search for a funnel's neck is worth its cost."""

    @abstractmethod
    def axes(self, most: int) -> Floats:
        """Return up to `most` rows of a square root of the covariance that has been learnt."""

    def _record(self, length: int, most_draws: int) -> Record:
        """Return room for about `most_draws` draws of a window, over all chains."""
        count, dimension = self.chains.points.shape
        thin = max(1, math.ceil(length / max(32, most_draws // count)))
        draws = length // thin // GROUPS * GROUPS
        return Record(thin, np.empty((count, draws, dimension)), np.empty((count, draws)))

    def _run_window(self, kernel: Kernel, length: int, record: Record) -> Tally | None:
        """Take `length` steps, of which the last fill `record`, unless they are too few for it."""
        self.steps += length
        skip(kernel, self.chains, length - record.points.shape[1] * record.thin)
        if record.points.size == 0:
            return None
        tally = kernel.run(self.chains, record)
        self.chains.target.require_proper(self.chains.points)
        self.visited = record.points.reshape(-1, record.points.shape[2])
        self.visited_values = record.log_densities.ravel()
        self.correlation_time = record.thin * correlation_time(record.points, record.log_densities)
        return tally


def windows(first: int, total: int) -> Iterator[int]:
    """Cut `total` steps into lengths that double, the last taking what is left."""
    length = first
    while total >= 3 * length:
        yield length
        total -= length
        length *= 2
    yield total


def correlation_time(kept: Floats, log_densities: Floats) -> float:
    """Estimate the slowest coordinate's draws to an independent one, from means of long batches."""
    series = np.concatenate([kept, log_densities[..., None]], axis=2)
    series -= series[0, 0].copy()
    batches = len(series) * (GROUPS if len(series) < 32 else 1)
    series = series.reshape(batches, -1, series.shape[2])
    length = series.shape[1]
    means = np.ones(length) @ series / length
    variances = (
        np.einsum("bij,bij->j", series, series) / (batches * length) - means.mean(axis=0) ** 2
    )
    moving = variances > 0
    if not moving[:-1].all():
        return float(length)
    return max(1.0, length * float((means.var(axis=0, ddof=1)[moving] / variances[moving]).max()))
