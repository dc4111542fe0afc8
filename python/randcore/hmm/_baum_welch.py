"""Expectation-maximisation from one starting point.

Where states overlap, EM creeps along a ridge for hundreds of iterations. It can therefore be
accelerated: from two steps in a row it extrapolates along the curve that they lie on (SQUAREM;
Varadhan and Roland 2008), and it keeps the result only if the likelihood has risen.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from randcore import jobs
from randcore.hmm import _parameters
from randcore.hmm._emissions.base import Constraints, Emissions, Path
from randcore.hmm._model import HMM, require_possible
from randcore.hmm._parameters import Floats
from randcore.observations import Observations

_STEP_GROWTH = 3


class Run(NamedTuple):
    """Where EM has got to. `history` ends with the log-likelihood of `model`."""

    model: HMM
    history: tuple[float, ...] = ()
    converged: bool = False

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood reached."""
        return self.history[-1]

    def bic(self, observed: int) -> float:
        """Return the Bayesian information criterion, for that many observations."""
        return self.model.n_params * math.log(observed) - 2 * self.log_likelihood


class Step(NamedTuple):
    """What one pass over the data says about `model`."""

    model: HMM
    log_likelihood: float
    better: HMM


@dataclass(frozen=True)
class BaumWelch:
    """The data and the settings that all runs share."""

    data: Observations
    known: Path
    tolerance: float
    constraints: Constraints
    accelerated: bool

    def begin(self, model: HMM) -> Run:
        """Return a run from `model`, with its stays lengthened to meet the constraint."""
        fixed = tuple(sorted(self.constraints.fixed))
        plain = _parameters.unchecked(model, {}, fixed=fixed)
        return Run(self._constrained(plain, model.start, model.transitions, model.emissions))

    def carry_on(self, run: Run, iterations: int) -> Run:
        """Iterate until the run converges, or has made `iterations` in all."""
        if run.converged or len(run.history) > iterations:
            return run
        history, steps = list(run.history[:-1]), self._steps(run.model)
        while True:
            step, plain = next(steps)
            converged = plain and step.log_likelihood - history[-1] < self.tolerance
            history.append(step.log_likelihood)
            if converged or len(history) > iterations:
                return Run(step.model, tuple(history), converged)
            jobs.checkpoint(1)

    def _steps(self, model: HMM) -> Iterator[tuple[Step, bool]]:
        """Yield ever better models, and whether each is one plain step on from the last."""
        longest, first = 1.0, self._step(model)
        yield first, False
        while True:
            second = self._step(first.better)
            yield second, True
            if self.accelerated:
                ahead, length = self._extrapolate(first.model, second.model, second.better, longest)
                tried = self._step(ahead)
                if tried.log_likelihood >= second.log_likelihood:
                    longest = max(longest, length * _STEP_GROWTH)
                    yield tried, False
                    # A plain step settles what the extrapolation overshot.
                    second = self._step(tried.better)
                    yield second, True
                else:
                    longest = max(1, length / _STEP_GROWTH)
            first = second

    def _step(self, model: HMM) -> Step:
        starts, moves = np.zeros(model.start.shape), np.zeros(model.transitions.shape)
        emitted = model.emissions._blank_statistics()
        problem = model._problem(self.data, self.known)
        impossible, log_likelihood = problem.expect(starts, moves, emitted)
        require_possible(self.data, impossible)
        better = self._constrained(
            model,
            _parameters.frequencies(starts, model.start),
            _parameters.frequencies(moves, model.transitions),
            model.emissions._refit(emitted, self.constraints),
        )
        return Step(model, log_likelihood, better)

    def _extrapolate(self, origin: HMM, once: HMM, twice: HMM, longest: float) -> tuple[HMM, float]:
        """Return the model `length` double steps along the curve, and that length.

        With few sequences `start` swings widely and hardly matters, so it takes no part.
        """
        speeds = _offsets(origin, once)
        bends = [far - 2 * near for far, near in zip(_offsets(origin, twice), speeds, strict=True)]
        speed, bend = (np.hypot.reduce(np.concatenate(parts, None)) for parts in (speeds, bends))
        length = max(1.0, float(speed / bend)) if speed < longest * bend else longest
        chain, emitted = (
            2 * length * near + length**2 * curve for near, curve in zip(speeds, bends, strict=True)
        )
        transitions = _parameters.distributions_moved(origin.transitions, chain)
        emissions = origin.emissions._moved(emitted, self.constraints)
        return self._constrained(origin, twice.start, transitions, emissions), length

    def _constrained(
        self, model: HMM, start: Floats, transitions: Floats, emissions: Emissions
    ) -> HMM:
        """Return `model` with new parameters, apart from those that are fixed."""
        _, min_mean_length, fixed = self.constraints
        if held := fixed.intersection(emissions.parameters):
            emissions = emissions._with(**{name: getattr(model.emissions, name) for name in held})
        chain = {
            "start": start,
            "transitions": _parameters.with_stays(transitions, min_mean_length),
        }
        free = {name: array for name, array in chain.items() if name not in fixed}
        return _parameters.unchecked(model, free, emissions=emissions)


def _offsets(origin: HMM, other: HMM) -> list[Floats]:
    chain = _parameters.root_offset(origin.transitions, other.transitions)
    return [chain, origin.emissions._offset(other.emissions)]
