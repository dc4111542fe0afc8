"""Climbing from many starting points, and choosing among the summits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from randcore import jobs
from randcore.hmm import starts
from randcore.hmm.baum_welch import BaumWelch, Climb

# The positions times states that each start may visit before the starts are compared.
_TRIAL_WORK = 1e8
_SHORTEST_TRIAL, _LONGEST_TRIAL = 6, 50
_FINALISTS = 3
# Below this work an iteration's time goes to Python, which threads would only fight over.
_WORK_FOR_THREADS = 200_000

_HEIGHT = attrgetter("height")


@dataclass(frozen=True)
class Search:
    """Every start gets a short trial, and the most promising go on to converge."""

    em: BaumWelch
    observed: int
    n_starts: int
    max_iterations: int
    streams: jobs.Streams
    workers: jobs.Workers

    def best(self, n_states: int, long_lived: bool) -> Climb:
        """Return the highest climb; if `long_lived`, the highest such that beats one state."""
        if n_states == 1:
            return self._one_state
        work = self.em.data.values.size * n_states
        iterations = int(np.clip(_TRIAL_WORK / work, _SHORTEST_TRIAL, _LONGEST_TRIAL))
        finalists = _FINALISTS if iterations == _LONGEST_TRIAL else 1
        rough = replace(self.em, baseline=self._one_state.height) if long_lived else self.em
        trial = partial(rough.climb, iterations=min(iterations, self.max_iterations))
        begun = self._begin(n_states, self.n_starts)
        trials = sorted(self._run(trial, begun, work), key=_HEIGHT, reverse=True)

        if long_lived:
            best = self._best_long_lived(rough, trials, finalists, work)
            if best and best.bic(self.observed) < self._one_state.bic(self.observed):
                return best
            trials = [climb._replace(converged=False) for climb in trials]
        finish = partial(self.em.climb, iterations=self.max_iterations)
        return max(self._run(finish, trials[:finalists], work), key=_HEIGHT)

    @cached_property
    def _one_state(self) -> Climb:
        return self.em.climb(self._begin(1, 1)[0], self.max_iterations)

    def _begin(self, n_states: int, count: int) -> list[Climb]:
        data = starts.without_gaps(self.em.data, self.observed)
        return [
            Climb(starts.propose(data, n_states, width, self.em.min_sigma, self.streams[index]))
            for index, width in enumerate(starts.widths(data, self.observed, n_states, count))
        ]

    def _best_long_lived(
        self, rough: BaumWelch, trials: list[Climb], finalists: int, work: int
    ) -> Climb | None:
        """Finish the trials in order, passing over those that slide straight into short stays."""
        finish = partial(_finish_long_lived, rough, self.em, self.max_iterations)
        waiting = [climb for climb in trials if climb.long_lived]
        for first in range(0, len(waiting), finalists):
            finished = self._run(finish, waiting[first : first + finalists], work)
            if kept := [climb for climb in finished if climb.long_lived]:
                return max(kept, key=_HEIGHT)
        return None

    def _run(self, task: Callable[[Climb], Climb], pieces: list[Climb], work: int) -> list[Climb]:
        return jobs.run(
            task,
            pieces,
            workers=self.workers,
            seconds=np.inf if work >= _WORK_FOR_THREADS else 0,
            sizes=[self.max_iterations] * len(pieces),
            unit="iterations",
        )


def _finish_long_lived(rough: BaumWelch, exact: BaumWelch, iterations: int, trial: Climb) -> Climb:
    """Climb to a long-lived summit, or else to the plateau before the stays turn short.

    In a real genome there may be no such summit: given long enough, two of three or more states
    leave their regions to follow neighbouring letters.
    """
    plateau = rough.climb(trial, iterations, while_long_lived=True)
    if not plateau.long_lived:
        return plateau
    summit = exact.climb(plateau._replace(converged=False), iterations, while_long_lived=True)
    return summit if summit.long_lived else plateau
