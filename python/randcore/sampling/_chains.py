"""Chains that can be run on, a stretch at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.random import Generator, engine_of
from randcore.sampling._target import Target


class Kernel(NamedTuple):
    """A fixed rule for stepping: a move, and perhaps jumps that ignore the current point."""

    move: _core.sampling.Proposal
    jumps: _core.sampling.Jumps | None = None


class Tally(NamedTuple):
    """Counts of steps, over all chains."""

    moves: int
    accepted_moves: int
    jumps: int
    accepted_jumps: int

    @property
    def acceptance_rate(self) -> float:
        """The share of all steps that were accepted."""
        return (self.accepted_moves + self.accepted_jumps) / (self.moves + self.jumps)


@dataclass
class Chains:
    """The current point and log density of each chain, on the target's own scale."""

    target: Target
    points: Floats
    log_densities: Floats
    rng: Generator  # No user's function sees this one, so it can stay locked while they run.

    def run(
        self, kernel: Kernel, thin: int, kept: Floats, kept_log_densities: Floats | None = None
    ) -> Tally:
        """Fill `kept`, of shape (chain, draw, parameter), with the state every `thin` steps."""
        if kept_log_densities is None:
            kept_log_densities = np.empty(0)
        with engine_of(self.rng) as engine:
            state = self.points, self.log_densities
            counts = _core.sampling.metropolis(
                engine, self.target.core, *kernel, *state, thin, kept, kept_log_densities
            )
        return Tally(*counts)

    def skip(self, kernel: Kernel, steps: int) -> None:
        """Take steps, and keep nothing."""
        if steps:
            self.run(kernel, steps, np.empty_like(self.points))
