"""Running EM from many starting points: each has a short trial, and the best go on to converge."""

from functools import partial
from operator import attrgetter

import numpy as np

from randcore import jobs
from randcore.hmm._baum_welch import BaumWelch, Run
from randcore.hmm._model import HMM

# The values times states that each start may visit before the starts are compared.
_TRIAL_WORK = 1e8
_SHORTEST_TRIAL, _LONGEST_TRIAL = 6, 50
_FINALISTS = 3
# Below this work an iteration's time goes to Python, which threads would only fight over.
_WORK_FOR_THREADS = 200_000


def best_run(em: BaumWelch, starts: list[HMM], max_iterations: int, workers: jobs.Workers) -> Run:
    """Return the run with the highest likelihood."""
    work = em.data.values.size * starts[0].n_states

    def ranked(runs: list[Run], iterations: int) -> list[Run]:
        finished = jobs.run(
            partial(em.carry_on, iterations=min(iterations, max_iterations)),
            runs,
            workers=workers,
            seconds=np.inf if work >= _WORK_FOR_THREADS else 0,
            sizes=[max_iterations] * len(runs),
            unit="iterations",
        )
        return sorted(finished, key=attrgetter("log_likelihood"), reverse=True)

    trial = int(np.clip(_TRIAL_WORK / work, _SHORTEST_TRIAL, _LONGEST_TRIAL))
    finalists = ranked(list(map(em.begin, starts)), trial)[
        : _FINALISTS if trial == _LONGEST_TRIAL else 1
    ]
    return ranked(finalists, max_iterations)[0]
