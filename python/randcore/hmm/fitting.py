"""Fitting a hidden Markov model: many starting points, and the choice among them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from randcore import _checks, jobs
from randcore.hmm import inputs, starts
from randcore.hmm.baum_welch import BaumWelch, Climb
from randcore.hmm.model import HMM
from randcore.hmm.parameters import MOST_STATES, Floats
from randcore.segmentation import Observations, likelihoods
from randcore.sequences import Alphabet

KINDS = ("categorical", "normal", "poisson")
# A fit is long-lived if it changes state less often than once in this many positions.
_LONG_STAY = 30
# Positions times states that each start may visit before the starts are compared.
_TRIAL_WORK = 2e8
_TRIAL_ITERATIONS = 6, 50
_SECONDS_A_CELL = 2e-9
_VALUES_FOR_SCALE = 1_000_000


def fit_hmm(
    sequences: Any,
    n_states: int | Iterable[int] | None = None,
    emission: str | None = None,
    rng: Any = None,
    *,
    initial: HMM | None = None,
    n_starts: int = 10,
    max_iterations: int = 1000,
    tolerance: float | None = None,
    long_lived: bool | None = None,
    min_sigma: float | None = None,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    workers: jobs.Workers = None,
) -> HMM:
    """Fit a hidden Markov model by maximum likelihood, with the Baum-Welch algorithm.

    States are sorted by GC content, by mean, or else by the probability of the first letter.

    Parameters
    ----------
    sequences
        Whatever `rc.segment` takes: one sequence of letters, labels or numbers, a list or dict of
        them, or a track. All share one model.
    n_states : int or iterable of int, default 2
        Given several, such as ``range(1, 6)``, it returns the fit with the lowest BIC.
    emission : {"categorical", "normal", "poisson"}, optional
        The default is "categorical", or "normal" if some numbers are not whole.
    rng : optional
        A seed or generator for the starting points.
    initial : HMM, optional
        Start from this model alone. Its states keep their order, and its zeros stay zero.
    n_starts : int
        The number of starting points. Each has a short trial, and the best go on to converge.
    max_iterations : int
        If a fit stops here, its `converged` is false.
    tolerance : float, optional
        Stop when an iteration gains less log-likelihood than this. The default is 1e-4, or 1e-9
        for each observation if that is more.
    long_lived : bool, optional
        Prefer the best fit whose stays average 30 positions or more, if it has a lower BIC than a
        single state. This is the default for DNA and protein, where states that follow codons or
        neighbouring letters can have a higher likelihood. False keeps the highest likelihood.
    min_sigma : float, optional
        The least standard deviation of a normal state. The default is a thousandth of the usual
        step between neighbouring values, or the rounding error of rounded data if that is more.
    alphabet : str, optional
        "dna", "protein" or the letters. By default it is inferred.
    mask_lowercase : bool
        Treat lower-case letters as missing.
    workers : int or concurrent.futures.Executor, optional
        Shares out the starting points. The result does not depend on it.

    Returns
    -------
    HMM
        With `history`, `converged`, `bic` and `bic_by_states`.

    Examples
    --------
    >>> truth = rc.HMM([0.5, 0.5], [[0.99, 0.01], [0.02, 0.98]], rc.hmm.Poisson([2, 9]))
    >>> counts, _ = truth.sample(20_000, rng=1)
    >>> hmm = rc.fit_hmm(counts, range(1, 4), "poisson", rng=1)
    >>> hmm.n_states, hmm.converged, hmm.emissions.rate.round().tolist()
    (2, True, [2.0, 9.0])
    """
    if emission is not None:
        _checks.one_of("emission", emission, KINDS)
    n_starts = _checks.integer("n_starts", n_starts, low=1)
    max_iterations = _checks.integer("max_iterations", max_iterations, low=0)
    if initial is None:
        choices = _state_counts(2 if n_states is None else n_states)
        data = _read(sequences, emission, alphabet, mask_lowercase)
    else:
        choices = _agree(initial, n_states, emission, alphabet)
        data = initial.emissions._read(sequences, mask_lowercase)
    totals = likelihoods.tally(data, data.offsets[[0, -1]])[0]
    observed = int(totals.sum() if data.labels else totals[0])
    if max(choices) > observed:
        raise ValueError(
            f"n_states is {max(choices)}, but sequences has only {observed} observations that are "
            "not missing; use fewer states or more data"
        )
    if min_sigma is None:
        min_sigma = _default_min_sigma(data, max(choices))
    if tolerance is None:
        tolerance = max(1e-4, 1e-9 * observed)
    em = BaumWelch(
        data, _number("tolerance", tolerance, 0), _number("min_sigma", min_sigma, 1e-150)
    )
    if long_lived is None:
        long_lived = data.alphabet is not None and data.alphabet.name in ("dna", "protein")

    with jobs.progress(label="fitting", unit="iterations"):
        if initial is not None:
            climbs = [em.climb(Climb(initial), max_iterations)]
        else:
            search = _Search(em, observed, n_starts, max_iterations, jobs.Streams(rng), workers)
            climbs = [search.best(count, long_lived) for count in choices]
    bics = {climb.model.n_states: _bic(climb, observed) for climb in climbs}
    best = min(climbs, key=lambda climb: bics[climb.model.n_states])
    model = _ordered(best.model) if initial is None else _copy(best.model)
    vars(model).update(
        history=np.array(best.history),
        converged=best.converged,
        bic=bics[model.n_states],
        bic_by_states=bics,
    )
    return model


@dataclass(frozen=True)
class _Search:
    em: BaumWelch
    observed: int
    n_starts: int
    max_iterations: int
    streams: jobs.Streams
    workers: jobs.Workers

    def best(self, n_states: int, long_lived: bool) -> Climb:
        """Give every start a trial, and take the most promising to convergence."""
        work = self.em.data.values.size * n_states
        trial = min(int(np.clip(_TRIAL_WORK / work, *_TRIAL_ITERATIONS)), self.max_iterations)
        count = self.n_starts if n_states > 1 else 1
        widths = starts.widths(self.em.data, self.observed, n_states, count)
        task = partial(_try_start, self.em, self.streams, n_states, trial)
        trials = sorted(self._run(task, list(enumerate(widths)), work), key=_height, reverse=True)
        finalists = 3 if trial == _TRIAL_ITERATIONS[1] else 1
        finish = partial(self.em.climb, iterations=self.max_iterations)

        finished: list[Climb] = []
        if long_lived and n_states > 1:
            chosen = [climb for climb in trials if _is_long_lived(climb)][:finalists]
            finished = self._run(finish, chosen, work)
            best = max(filter(_is_long_lived, finished), key=_height, default=None)
            if best and _bic(best, self.observed) < _bic(self.best(1, False), self.observed):
                return best
            trials = [climb for climb in trials if not any(climb is done for done in chosen)]
        return max(finished + self._run(finish, trials[:finalists], work), key=_height)

    def _run(self, task: Any, pieces: list[Any], work: int) -> list[Climb]:
        return jobs.run(
            task,
            pieces,
            workers=self.workers,
            # On short data the time goes to Python, which threads would only fight over.
            seconds=work * _SECONDS_A_CELL * 5,
            sizes=[self.max_iterations] * len(pieces),
            unit="iterations",
        )


def _try_start(
    em: BaumWelch, streams: jobs.Streams, n_states: int, iterations: int, piece: tuple[int, int]
) -> Climb:
    index, width = piece
    model = starts.propose(em.data, n_states, width, em.min_sigma, streams[index])
    return em.climb(Climb(model), iterations)


def _height(climb: Climb) -> float:
    return climb.history[-1]


def _is_long_lived(climb: Climb) -> bool:
    return climb.switch_rate * _LONG_STAY <= 1


def _bic(climb: Climb, observed: int) -> float:
    return climb.model.n_parameters * math.log(observed) - 2 * _height(climb)


def _copy(model: HMM) -> HMM:
    return HMM(model.start, model.transitions, model.emissions)


def _ordered(model: HMM) -> HMM:
    order = np.lexsort(list(model.emissions._columns().values())[::-1])
    transitions = model.transitions[np.ix_(order, order)]
    return HMM(model.start[order], transitions, model.emissions._select(order))


def _state_counts(n_states: int | Iterable[int]) -> list[int]:
    given = n_states if np.iterable(n_states) and not isinstance(n_states, str) else [n_states]
    counts = sorted({_checks.integer("n_states", count, 1, MOST_STATES) for count in given})
    if not counts:
        raise ValueError(f"n_states is {n_states!r}, but must hold at least one number")
    return counts


def _number(name: str, value: Any, low: float) -> float:
    number = _checks.floats(name, value)
    if number.ndim or not low <= number < math.inf:
        raise ValueError(f"{name} is {value!r}, but must be a finite number of at least {low}")
    return float(number)


def _agree(initial: HMM, n_states: Any, emission: str | None, alphabet: Any) -> list[int]:
    if not isinstance(initial, HMM):
        raise TypeError(f"initial is of type {type(initial).__name__}, but must be an rc.HMM")
    if n_states is not None and _state_counts(n_states) != [initial.n_states]:
        raise ValueError(f"n_states is {n_states}, but initial has {initial.n_states} states")
    if emission not in (None, initial.emissions.kind):
        raise ValueError(f"emission is {emission!r}, but initial's is {initial.emissions.kind!r}")
    if alphabet is not None:
        raise ValueError("alphabet cannot be given with initial, whose emissions have their own")
    return [initial.n_states]


def _read(sequences: Any, emission: str | None, alphabet: Any, mask: bool) -> Observations:
    if isinstance(sequences, Iterator):
        sequences = list(sequences)
    if emission is None and not isinstance(sequences, Observations):
        emission = inputs.default_kind(sequences)
    data = inputs.read(sequences, emission, alphabet, mask)
    if alphabet is not None and data.alphabet is None:
        raise ValueError("alphabet is for text, but sequences is numbers or labels")
    if not data.labels or data.alphabet is not None:
        return data
    counts = likelihoods.tally(data, data.offsets[[0, -1]])[0]
    seen = [label for label, count in zip(data.labels, counts, strict=True) if count]
    return inputs.relabel(data, seen, seen)


def _default_min_sigma(data: Observations, n_states: int) -> float:
    """Return a floor that scales with the data, and that outliers and far-apart states ignore."""
    if data.labels or data.model == "poisson":
        return 1
    values: Floats = data.values[:: -(-data.values.size // _VALUES_FOR_SCALE)]
    values = values[~np.isnan(values)]
    steps = np.abs(np.diff(values))
    if not steps.any():
        return max(1e-3 * float(np.abs(values).max(initial=0)) or 1e-3, 1e-150)
    floor = 1e-3 * np.quantile(steps[steps > 0], 0.25)
    gaps = np.diff(np.unique(values))
    if len(gaps) >= 2 * n_states:  # With fewer, the values are levels and not a grid.
        floor = max(floor, gaps.min() / math.sqrt(12))
    return max(float(floor), 1e-150)
