"""Expectation-maximisation from one starting point."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from randcore import jobs
from randcore.hmm import parameters
from randcore.hmm.model import HMM, require_possible
from randcore.segmentation import Observations


class Climb(NamedTuple):
    """Where EM has got to. `history` ends with the log-likelihood of `model`."""

    model: HMM
    history: tuple[float, ...] = ()
    converged: bool = False
    switch_rate: float = 0  # the expected share of steps that change state


@dataclass(frozen=True)
class BaumWelch:
    """The data and the settings that all climbs share."""

    data: Observations
    tolerance: float
    min_sigma: float

    def step(self, model: HMM) -> tuple[float, float, HMM]:
        """Return the model's log-likelihood and switch rate, and the model one iteration on."""
        starts, moves = np.zeros(model.start.shape), np.zeros(model.transitions.shape)
        emitted = model.emissions._blank_statistics()
        impossible, log_likelihood = model._problem(self.data).expect(starts, moves, emitted)
        require_possible(self.data, impossible)
        better = HMM(
            parameters.frequencies(starts, model.start),
            parameters.frequencies(moves, model.transitions),
            model.emissions._refit(emitted, self.min_sigma),
        )
        return log_likelihood, 1 - moves.trace() / max(moves.sum(), 1), better

    def climb(self, begun: Climb, iterations: int) -> Climb:
        """Carry on until it converges, or has made `iterations` in all."""
        if begun.converged or len(begun.history) > iterations:
            return begun
        model, history = begun.model, list(begun.history[:-1])
        while True:
            log_likelihood, switch_rate, better = self.step(model)
            converged = bool(history) and log_likelihood - history[-1] < self.tolerance
            history.append(log_likelihood)
            if converged or len(history) > iterations:
                return Climb(model, tuple(history), converged, switch_rate)
            model = better
            jobs.checkpoint(1)
