"""Tuning without a gradient: jumps from a fitted mixture, between steps of a random walk."""

import math

from randcore import _core
from randcore._model import Floats
from randcore.sampling._chains import Chains, Metropolis
from randcore.sampling._modes import MOST_MODES, Mode
from randcore.sampling._tuning._frontier import extended
from randcore.sampling._tuning._mixture import Mixture
from randcore.sampling._tuning._mixture_fit import FEW_PARAMETERS, MixtureFit
from randcore.sampling._tuning._step_size import StepSize
from randcore.sampling._tuning._tuner import Tuner, windows
from randcore.sampling._verdict import NECK, TOO_SLOW

MOST_WALKED = 100  # parameters, unless jumps do the work
_LEAST_JUMP_RATE = 0.02
_MOST_JUMPS = 15  # for each step of the walk
_MOST_DRAWS = 15  # to an independent one, with which R-hat could still come out near 1


class WalkTuner(Tuner):
    """Refits the mixture and resizes the walk after each window, or gives up if that is in vain."""

    def __init__(self, chains: Chains, modes: list[Mode]) -> None:
        super().__init__(chains)
        dimension: int = chains.points.shape[1]
        self._dimension = dimension
        self._modes = len(modes)
        self._fit = MixtureFit(Mixture.at(modes))
        self._step = StepSize(2.4 / math.sqrt(dimension), 0.32 + 0.15 / dimension, order=1)
        self._jump_rate = 0.15
        self._most_thin = 30 + 2 * dimension
        self._covered, self._given_up = True, False

    def run(self, steps: int | None) -> None:
        """Take `steps` steps in each chain, or else as many as the fit needs, up to a limit."""
        count, dimension = self.chains.points.shape
        first = max(32, max(512, 16 * dimension) // count)
        for length in windows(first, 16_000 + 500 * dimension if steps is None else steps):
            independent = self._window(length)
            if steps is None and length > first:
                self._given_up = self._is_in_vain()
                if self._given_up or independent > self._independent_needed():
                    break
        if self._fit.irregular and dimension <= FEW_PARAMETERS:
            self._fit.mixture, self._covered = extended(
                self._fit.mixture,
                self.chains.target,
                self.visited,
                self.visited_values,
                self.chains.rng,
            )

    def kernel(self) -> Metropolis:
        """Freeze what has been learnt so far."""
        mixture = self._fit.mixture
        walk = _core.sampling.RandomWalk(mixture.factors, self._step.size, mixture.proposal)
        # A jump that is accepted goes about as far as d steps of the walk.
        per_move = min(self._jump_rate * (20 + 2 * self._dimension), 1 + 30 * self._jump_rate)
        per_move = min(max(per_move, 1 / 8), _MOST_JUMPS)
        floor = self._fit.floor(self.visited)
        return Metropolis(walk, _core.sampling.Jumps(mixture.proposal, per_move, floor))

    def thin(self) -> int:
        """Return the thinning that leaves two or three draws to each independent one."""
        wanted = round(self.correlation_time / (1.5 if self._fit.irregular else 3))
        return 1 if self._given_up else max(1, min(wanted, self._most_thin))

    def problems(self) -> list[str]:
        """Say what the warm-up saw that the diagnostics of the draws could miss."""
        problems = super().problems()
        if self._given_up:
            problems.append(TOO_SLOW)
        if not self._covered:
            problems.append(f"{NECK} or a thin ridge")
        if self._modes == MOST_MODES:
            problems.append(f"the search stopped at {MOST_MODES} modes, and there may be more")
        return problems

    def may_have_necks(self) -> bool:
        """Tell whether a search for a funnel's neck is worth its cost."""
        return self._fit.irregular

    def axes(self, most: int) -> Floats:
        """Return up to `most` axes of the widest component."""
        return max(self._fit.mixture.components, key=lambda each: each.log_volume).axes[:most]

    def _window(self, length: int) -> float:
        """Run one window and learn from it. Return how many independent draws it was worth."""
        record = self._record(length, max(4096, 64 * self._dimension))
        if (tally := self._run_window(self.kernel(), length, record)) is None:
            return 0
        independent = len(self.chains.points) * length / self.correlation_time
        self._step.learn(tally.move_rate)
        self._jump_rate = tally.jump_rate
        self._fit.learn(self.visited, self.visited_values, independent)
        return independent

    def _independent_needed(self) -> int:
        """Return what a window must be worth: more if chains may stick in unfitted tails."""
        uncovered = self._fit.irregular and self._dimension > FEW_PARAMETERS
        return (300 + 10 * self._dimension) * (4 if uncovered else 1)

    def _is_in_vain(self) -> bool:
        """Tell whether the chains are too slow, and the mixture is past refining."""
        if self._dimension > MOST_WALKED and self._jump_rate < _LEAST_JUMP_RATE:
            return True
        too_slow = self.correlation_time > _MOST_DRAWS * self._most_thin
        return too_slow and self._dimension > FEW_PARAMETERS
