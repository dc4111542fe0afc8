"""Tuning Hamiltonian paths: their metric, step size and length."""

import math

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.sampling._chains import Chains, Hamiltonian
from randcore.sampling._tuning._metric import Metric
from randcore.sampling._tuning._path_length import MOST_STEPS, PathLength
from randcore.sampling._tuning._step_size import StepSize
from randcore.sampling._tuning._tuner import Tuner, windows

_ACCEPTANCE = 0.85
_MOST_WARMUP = 1500
_MOST_THIN = 10
_LEAST_INDEPENDENT = 200  # draws in a window, for tuning to end
_MOST_FOR_NECKS = 4000  # parameters
_RECORDED = 2048  # draws of a window, over all chains
_MEASURED = 32  # places along a path at which its displacement is measured
_APPROACH_STEPS = 4  # of a path, until the chains have reached the mass
_REACH = 1.5  # Paths are this much longer in warm-up, to see whether longer would be better.


class HamiltonianTuner(Tuner):
    """Brings the chains to the mass in short windows, and then tunes in windows that double.

    If `one_start`, the chains are not meant to lie in different modes, so stragglers are moved.
    """

    def __init__(self, chains: Chains, one_start: bool) -> None:
        super().__init__(chains)
        self._one_start = one_start
        self._short = 4 * math.ceil(32 / len(chains.points))  # the shortest window
        gradients = chains.target.gradients(chains.points)
        self._metric = Metric.diagonal(1 / np.sqrt(1 + np.abs(gradients).max(axis=0)))
        self._metric.learn(chains.points, gradients)
        self._step = StepSize(gradients.shape[1] ** -0.25, _ACCEPTANCE, order=2)
        self._path = PathLength()

    def run(self, steps: int | None) -> None:
        """Take `steps` steps in each chain, or else as many as tuning needs, up to a limit."""
        count, short = len(self.chains.points), self._short
        total = _MOST_WARMUP if steps is None else steps
        self.approach(total // 3)
        while self.steps + short <= total // 2:  # Lengthen the paths for as long as that pays.
            before = self._path.duration
            self._window(short)
            if self._path.duration < 1.3 * before:
                break
        closing = min(2 * short, total // 8)
        for length in windows(2 * short, total - self.steps - 2 * closing):
            self._window(length)
            independent = count * length / self.correlation_time
            if steps is None and independent > _LEAST_INDEPENDENT:
                break
        measured = self.correlation_time
        for _ in range(2):
            self._window(closing, closing=True)
        self.correlation_time = measured  # Those windows were too short to show it.

    def kernel(self, reach: float = 1.0, approaching: bool = False) -> Hamiltonian:
        """Freeze what has been learnt so far."""
        metric, size = self._metric, self._step.size
        lengths = self._path.steps(size, reach)
        parts = metric.scales, metric.directions, metric.stretches
        return Hamiltonian(_core.sampling.Leapfrog(*parts, size, *lengths, approaching))

    def thin(self) -> int:
        """Return the thinning that leaves at most about four draws to an independent one."""
        affordable = 2 * MOST_STEPS // sum(self._path.steps(self._step.size))
        return max(1, min(math.ceil(self.correlation_time / 4), _MOST_THIN, affordable))

    def axes(self, most: int) -> Floats:
        """Return up to `most` rows of a square root of the metric's covariance."""
        return self._metric.axes(most)

    def may_have_necks(self) -> bool:
        """Tell whether a search for a funnel's neck is worth its cost, which is cubic."""
        return len(self._metric.scales) <= _MOST_FOR_NECKS

    def glance(self, steps: int) -> None:
        """Run one more window, whose draws need only be about right."""
        self._window(steps, approaching=True)

    def approach(self, most: int) -> None:
        """Run short windows until two in a row have not raised the typical log density."""
        length = self._short
        values, highest, level = self.chains.log_densities, -np.inf, 0
        spread = math.sqrt(self.chains.points.shape[1] / 2)  # of the log of a normal density
        while level < 2 and self.steps + length <= most:
            self._path.duration = _APPROACH_STEPS * self._step.size
            self._window(length, approaching=True)
            typical = float(np.median(values))
            level = 0 if typical > highest + spread else level + 1
            highest = max(highest, typical)
            behind = values < typical - 10 - 6 * spread
            if self._one_start and behind.any():
                others = self.chains.rng.choice(np.flatnonzero(~behind), behind.sum())
                self.chains.points[behind] = self.chains.points[others]
                values[behind] = values[others]
        self._path = PathLength()

    def _window(self, length: int, approaching: bool = False, closing: bool = False) -> None:
        """Run one window and learn from it: if `closing`, only the step size."""
        size, record = self._step.size, self._record(length, _RECORDED)
        record.gradients = np.empty_like(record.points)
        most = self._path.steps(size, _REACH)[1]
        record.stride = math.ceil(most / _MEASURED)
        record.counts = np.zeros(most // record.stride)
        record.squares = np.zeros((len(record.counts), record.points.shape[2]))
        tally = self._run_window(self.kernel(1 if closing else _REACH, approaching), length, record)
        if tally is None:
            return
        self._step.learn(tally.move_rate)
        if closing:
            return
        enough = record.counts >= max(1, record.counts[0] / 16)
        variances = self.visited.var(axis=0)
        if enough.any() and variances.all():
            squares = record.squares[enough] / record.counts[enough, None]
            self._path.learn(record.stride * size, squares, variances, cost=size)
        self._metric.learn(self.visited, record.gradients.reshape(self.visited.shape))
