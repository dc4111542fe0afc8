"""Expectation-maximisation from one starting point.

Where states overlap, EM creeps along a ridge for hundreds of iterations. A climb can therefore
leap: from two steps in a row it extrapolates along the curve that they lie on (SQUAREM; Varadhan
and Roland 2008), and it keeps the leap only if the likelihood has risen.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from randcore import jobs
from randcore.hmm import _parameters
from randcore.hmm._model import HMM, require_possible
from randcore.hmm._parameters import Floats
from randcore.segmentation import Observations

# A fit is long-lived if it changes state at most once in this many positions,
LONG_STAY = 30
# and if states with shorter stays than this hold at most this share of the positions.
_FLIPPING_STAY, _FLIPPING_SHARE = 5, 0.1
_REACH_GROWTH = 3
# A climb is on a plateau when a step adds less than this share of its lead over a baseline.
_PLATEAU = 2e-5


class Climb(NamedTuple):
    """Where EM has got to. `history` ends with the log-likelihood of `model`."""

    model: HMM
    history: tuple[float, ...] = ()
    converged: bool = False
    long_lived: bool = False
    plateau: bool = False

    @property
    def height(self) -> float:
        """The log-likelihood reached."""
        return self.history[-1]

    @property
    def flips(self) -> bool:
        """Whether its states follow neighbouring letters, and not regions."""
        return not self.long_lived and bool(self.model.mean_lengths.min() < _FLIPPING_STAY)

    def bic(self, observed: int) -> float:
        """Return the Bayesian information criterion, for that many observations."""
        return self.model.n_params * math.log(observed) - 2 * self.height


class Step(NamedTuple):
    """What one pass over the data says about `model`."""

    model: HMM
    log_likelihood: float
    long_lived: bool
    better: HMM


@dataclass(frozen=True)
class BaumWelch:
    """The data and the settings that all climbs share.

    Given a `baseline` log-likelihood, a climb also counts as converged on a plateau above it.
    """

    data: Observations
    tolerance: float
    min_sigma: float
    leaps: bool = False
    baseline: float = math.inf

    def climb(self, begun: Climb, iterations: int, *, while_long_lived: bool = False) -> Climb:
        """Carry on until it converges, or has made `iterations` in all."""
        if begun.converged or len(begun.history) > iterations:
            return begun
        history, steps = list(begun.history[:-1]), self._steps(begun.model)
        while True:
            step, plain = next(steps)
            enough = max(self.tolerance, _PLATEAU * (step.log_likelihood - self.baseline))
            converged = plain and step.log_likelihood - history[-1] < enough
            history.append(step.log_likelihood)
            drifted = while_long_lived and not step.long_lived
            if converged or drifted or len(history) > iterations:
                return Climb(step.model, tuple(history), converged, step.long_lived)
            jobs.checkpoint(1)

    def _steps(self, model: HMM) -> Iterator[tuple[Step, bool]]:
        """Yield ever better models, and whether each is one plain step on from the last."""
        reach, first = 1.0, self._step(model)
        yield first, False
        while True:
            second = self._step(first.better)
            yield second, True
            if self.leaps:
                leap, length = self._leap(first.model, second.model, second.better, reach)
                landed = self._step(leap)
                if landed.log_likelihood >= second.log_likelihood:
                    reach = max(reach, length * _REACH_GROWTH)
                    yield landed, False
                    # A plain step settles what the leap overshot.
                    second = self._step(landed.better)
                    yield second, True
                else:
                    reach = max(1, length / _REACH_GROWTH)
            first = second

    def _step(self, model: HMM) -> Step:
        starts, moves = np.zeros(model.start.shape), np.zeros(model.transitions.shape)
        emitted = model.emissions._blank_statistics()
        impossible, log_likelihood = model._problem(self.data).expect(starts, moves, emitted)
        require_possible(self.data, impossible)
        better = HMM(
            _parameters.frequencies(starts, model.start),
            _parameters.frequencies(moves, model.transitions),
            model.emissions._refit(emitted, self.min_sigma),
        )
        return Step(model, log_likelihood, _is_long_lived(moves), better)

    def _leap(self, origin: HMM, once: HMM, twice: HMM, reach: float) -> tuple[HMM, float]:
        """Return the model `length` double steps along the curve, and that length.

        With few sequences `start` swings widely and hardly matters, so it takes no part.
        """
        speeds = _offsets(origin, once)
        bends = [far - 2 * near for far, near in zip(_offsets(origin, twice), speeds, strict=True)]
        speed, bend = (np.hypot.reduce(np.concatenate(parts, None)) for parts in (speeds, bends))
        length = max(1.0, float(speed / bend)) if speed < reach * bend else reach
        chain, emitted = (
            2 * length * near + length**2 * curve for near, curve in zip(speeds, bends, strict=True)
        )
        transitions = _parameters.distributions_moved(origin.transitions, chain)
        emissions = origin.emissions._moved(emitted, self.min_sigma)
        return HMM(twice.start, transitions, emissions), length


def _is_long_lived(moves: Floats) -> bool:
    """Judge each state too, or one long state could hide two that flip between each other."""
    visits = moves.sum(axis=1)
    exits = visits - moves.diagonal()
    flipping = visits[exits * _FLIPPING_STAY > visits].sum()
    total = visits.sum()
    return bool(exits.sum() * LONG_STAY <= total and flipping <= _FLIPPING_SHARE * total)


def _offsets(origin: HMM, other: HMM) -> list[Floats]:
    chain = _parameters.root_offset(origin.transitions, other.transitions)
    return [chain, origin.emissions._offset(other.emissions)]
