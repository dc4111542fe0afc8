"""Climbing from many starting points, and choosing among the summits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import attrgetter

import numpy as np

from randcore import jobs
from randcore.hmm import _starts
from randcore.hmm._baum_welch import LONG_STAY, BaumWelch, Climb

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

    def compare(self, choices: list[int], long_lived: bool) -> tuple[Climb, dict[int, float]]:
        """Return the climb with the lowest BIC, and the BIC for each number of states.

        If `long_lived` and some fit has regions, a fit that flips is out of the race, with an
        infinite BIC: it would win by modelling neighbouring letters, which is another question.
        """
        climbs = {count: self._best(count, long_lived) for count in choices}
        regions = long_lived and any(map(self._has_regions, climbs.values()))
        bics = {
            count: np.inf if regions and climb.flips else climb.bic(self.observed)
            for count, climb in climbs.items()
        }
        return climbs[min(bics, key=bics.__getitem__)], bics

    def _has_regions(self, climb: Climb) -> bool:
        return climb.long_lived and climb.bic(self.observed) < self._one_state.bic(self.observed)

    def _best(self, n_states: int, long_lived: bool) -> Climb:
        """Return the highest climb; if `long_lived`, the highest such, where there are regions."""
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
            if best and self._has_regions(best):
                return best
            if n_states > 2 and trials[0].flips and self._two_have_regions:
                best = best or self._best_pause(rough, begun, work)
                if best:
                    return best
            trials = [climb._replace(converged=False) for climb in trials]
        finish = partial(self.em.climb, iterations=self.max_iterations)
        return max(self._run(finish, trials[:finalists], work), key=_HEIGHT)

    @cached_property
    def _one_state(self) -> Climb:
        return self.em.climb(self._begin(1, 1)[0], self.max_iterations)

    @cached_property
    def _two_have_regions(self) -> bool:
        """Tell whether there are regions, even if too few to pay for the states asked for."""
        return self._has_regions(self._best(2, long_lived=True))

    def _begin(self, n_states: int, count: int) -> list[Climb]:
        data = _starts.without_gaps(self.em.data, self.observed)
        return [
            Climb(_starts.propose(data, n_states, width, self.em.min_sigma, self.streams[index]))
            for index, width in enumerate(_starts.widths(data, self.observed, n_states, count))
        ]

    def _best_long_lived(
        self, rough: BaumWelch, trials: list[Climb], finalists: int, work: int
    ) -> Climb | None:
        """Finish the trials in order, passing over those that slide straight into short stays."""
        finish = partial(_finish_long_lived, rough, self.em, self.max_iterations)
        waiting = [climb for climb in trials if climb.long_lived]
        for first in range(0, len(waiting), finalists):
            finished = self._run(finish, waiting[first : first + finalists], work)
            if best := _highest_long_lived(finished):
                return best
        return None

    def _best_pause(self, rough: BaumWelch, begun: list[Climb], work: int) -> Climb | None:
        """Climb again from the starts, for when all of them slide into short stays."""
        pause = partial(_pause_before_sliding, rough, self.max_iterations)
        return _highest_long_lived(self._run(pause, begun, work))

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
    if summit.long_lived:
        return summit
    return plateau._replace(converged=False, plateau=plateau.converged)


def _pause_before_sliding(rough: BaumWelch, iterations: int, begun: Climb) -> Climb:
    """Return the climb as it was at its slowest, before the stays turned short."""
    slid = rough.climb(begun, iterations, while_long_lived=True)
    gains = np.diff(slid.history[:-1])
    if not gains.size:
        return slid
    return rough.climb(begun, int(gains.argmin()) + 1)._replace(converged=False, plateau=True)


def _highest_long_lived(climbs: list[Climb]) -> Climb | None:
    """Pass over a plateau on which some state has already begun to slide."""
    kept = (
        climb
        for climb in climbs
        if climb.long_lived and not (climb.plateau and climb.model.mean_lengths.min() < LONG_STAY)
    )
    return max(kept, key=_HEIGHT, default=None)
