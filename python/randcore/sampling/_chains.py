"""Chains, and the two kinds of kernel that run them on, a stretch at a time."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from randcore import _core
from randcore._model import Floats
from randcore.random import Generator, engine_of
from randcore.sampling._target import Target

_nothing = partial(np.empty, 0)


@dataclass
class Chains:
    """The current point and log density of each chain, in free coordinates."""

    target: Target
    points: Floats
    log_densities: Floats
    rng: Generator  # No user's function sees this one, so it can stay locked while they run.


@dataclass
class Record:
    """Room for the state after every `thin` steps, as (chain, draw, ...). Empty is unwanted."""

    thin: int
    points: Floats
    log_densities: Floats = field(default_factory=_nothing)
    gradients: Floats = field(default_factory=_nothing)
    # Row k sums squared displacements over the counts[k] paths of (k + 1) * stride leapfrog steps.
    stride: int = 1
    squares: Floats = field(default_factory=_nothing)
    counts: Floats = field(default_factory=_nothing)


class Tally(NamedTuple):
    """What became of the steps of all chains."""

    acceptance_rate: float
    move_rate: float  # of the moves whose size is tuned
    jump_rate: float = 0.0
    divergences: int = 0


class Kernel(Protocol):
    """A fixed rule for stepping."""

    def run(self, chains: Chains, record: Record) -> Tally:
        """Step until `record` is full."""


class Metropolis(NamedTuple):
    """A move, and perhaps jumps that ignore the current point."""

    move: _core.sampling.Proposal
    jumps: _core.sampling.Jumps | None = None

    def run(self, chains: Chains, record: Record) -> Tally:
        """Step until `record` is full."""
        run = chains.points, chains.log_densities, record.thin, record.points, record.log_densities
        with engine_of(chains.rng) as engine:
            moves, moved, jumps, jumped = _core.sampling.metropolis(
                engine, chains.target.core, self.move, self.jumps, *run
            )
        return Tally((moved + jumped) / (moves + jumps), _rate(moved, moves), _rate(jumped, jumps))


class Hamiltonian(NamedTuple):
    """Paths of leapfrog steps."""

    leapfrog: _core.sampling.Leapfrog

    def run(self, chains: Chains, record: Record) -> Tally:
        """Step until `record` is full."""
        run = (
            *(chains.points, chains.log_densities),
            *(record.thin, record.points, record.log_densities, record.gradients),
            *(record.stride, record.squares, record.counts),
        )
        with engine_of(chains.rng) as engine:
            accepted, divergences, tries, chances = _core.sampling.hamiltonian(
                engine, chains.target.core, self.leapfrog, *run
            )
        steps = record.thin * len(chains.points) * record.points.size // chains.points.size
        return Tally(accepted / steps, _rate(chances, tries), divergences=divergences)


def skip(kernel: Kernel, chains: Chains, steps: int) -> None:
    """Take steps, and keep nothing."""
    if steps:
        kernel.run(chains, Record(steps, np.empty_like(chains.points)))


def _rate(successes: float, trials: int) -> float:
    return (successes + 0.5) / (trials + 1)
