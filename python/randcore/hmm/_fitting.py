"""Fitting a hidden Markov model: the arguments, their defaults and the result."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from randcore import _checks, jobs
from randcore.hmm import _inputs
from randcore.hmm._baum_welch import BaumWelch, Climb
from randcore.hmm._model import HMM
from randcore.hmm._parameters import MOST_STATES, Floats
from randcore.hmm._search import Search
from randcore.random import RngLike
from randcore.segmentation import Observations, as_observations
from randcore.segmentation import _likelihoods as likelihoods
from randcore.segmentation._inputs import check_length
from randcore.sequences import Alphabet, is_sequences

KINDS = ("categorical", "normal", "poisson")
_VALUES_FOR_SCALE = 20_000
# Up to here a probability for each value is a sound model, even if the values are counts.
_HIGHEST_DEFAULT_LABEL = 6
_FEW_LABELS = 20
_MOST_STARTS = 100_000


def fit_hmm(
    sequences: Any,
    n_states: int | Iterable[int] | None = None,
    emission: str | None = None,
    rng: RngLike = None,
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
        The default is "categorical" for text, labels and whole numbers from 0 to 6 (a coin, coded
        DNA, a die), and "normal" if some numbers are not whole. Other whole numbers need it.
    rng : optional
        A seed or generator for the starting points.
    initial : HMM, optional
        Start from this model alone, and take plain Baum-Welch steps.
        Its states keep their order, and its zeros stay zero.
    n_starts : int
        The number of starting points. Each has a short trial, and the best go on to converge.
    max_iterations : int
        If a fit stops here, its `converged` is false.
    tolerance : float, optional
        Stop when an iteration gains less log-likelihood than this. The default is 1e-4, or 1e-9
        for each observation if that is more.
    long_lived : bool, optional
        Prefer the best fit that changes state at most once in 30 positions, if such regions
        have a lower BIC than a single state. This is the default for DNA and protein, where states
        that follow codons or neighbouring letters can have a higher likelihood. If the climb to a
        maximum would shorten the stays, it stops before that, with `plateau` true and `converged`
        false. False keeps the highest likelihood.
    min_sigma : float, optional
        The least standard deviation of a normal state. The default is a thousandth of the usual
        step between neighbouring values, or half the grid of rounded data if that is more.
    alphabet : str, optional
        "dna", "protein" or the letters. By default it is inferred.
    mask_lowercase : bool
        Treat lower-case letters as missing.
    workers : int or concurrent.futures.Executor, optional
        Shares out the starting points. The result does not depend on it.

    Returns
    -------
    HMM
        With `history`, `converged`, `plateau`, `bic` and `bic_by_states`.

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
    n_starts = _checks.integer("n_starts", n_starts, 1, _MOST_STARTS)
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
        min_sigma = _default_min_sigma(data, observed, max(choices))
    if tolerance is None:
        tolerance = max(1e-4, 1e-9 * observed)
    tolerance = _checks.number("tolerance", tolerance, low=0)
    em = BaumWelch(data, tolerance, _checks.number("min_sigma", min_sigma, low=1e-150))
    if long_lived is None:
        long_lived = data.alphabet is not None and data.alphabet.name in ("dna", "protein")
    long_lived = _checks.flag("long_lived", long_lived)

    with jobs.progress(label="fitting", unit="iterations"):
        if initial is not None:
            best = em.climb(Climb(initial), max_iterations)
            bics = {initial.n_states: best.bic(observed)}
        else:
            search = Search(
                replace(em, leaps=True),
                observed,
                n_starts,
                max_iterations,
                jobs.Streams(rng),
                workers,
            )
            best, bics = search.compare(choices, long_lived)
    model = _ordered(best.model) if initial is None else _copy(best.model)
    vars(model).update(
        history=np.array(best.history),
        converged=best.converged,
        plateau=best.plateau,
        bic=bics[model.n_states],
        bic_by_states=bics,
    )
    return model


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
        emission = _default_kind(sequences)
    data = _inputs.read(sequences, emission, alphabet, mask)
    if alphabet is not None and data.alphabet is None:
        raise ValueError("alphabet is for text, but sequences is numbers or labels")
    if not data.labels or data.alphabet is not None:
        return data
    counts = likelihoods.tally(data, data.offsets[[0, -1]])[0]
    seen = [label for label, count in zip(data.labels, counts, strict=True) if count]
    if len(seen) > _FEW_LABELS and 2 * len(seen) > counts.sum():
        raise ValueError(
            f"sequences has {len(seen)} different values in {counts.sum():.0f}, too many to be "
            "labels; for measurements pass emission='normal', and for counts 'poisson'"
        )
    return _inputs.relabel(data, seen, seen)


def _default_kind(given: Any) -> str:
    """Choose the emissions where the data leaves no doubt."""
    if is_sequences(given):
        return "categorical"
    if type(given) is np.ndarray and given.dtype.kind in "iu" and given.size:
        check_length("sequences", given.size)
        values = given
    else:
        data = as_observations(given)
        if data.labels:
            return "categorical"
        values = data.values
        # Past 2^53 every float is whole.
        if ((np.floor(values) < values) | (np.abs(values) > 2**53)).any():
            return "normal"
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if lowest >= 0 and highest <= _HIGHEST_DEFAULT_LABEL:
        return "categorical"
    raise ValueError(
        f"sequences holds whole numbers from {lowest:g} to {highest:g}; say what they are, with "
        "emission='poisson' for counts, 'normal' for measurements or 'categorical' for labels"
    )


def _default_min_sigma(data: Observations, observed: int, n_states: int) -> float:
    """Return a floor that scales with the data, and that outliers and far-apart states ignore."""
    if data.labels or data.model == "poisson":
        return 1
    values: Floats = (
        data.values[~np.isnan(data.values)] if observed < data.values.size else data.values
    )
    values = values[:: -(-values.size // _VALUES_FOR_SCALE)]
    steps = np.abs(np.diff(values))
    if not steps.any():
        return max(1e-3 * float(np.abs(values).max(initial=0)) or 1e-3, 1e-150)
    floor = 1e-3 * np.quantile(steps[steps > 0], 0.25)
    gaps = np.diff(np.unique(values))
    if len(gaps) >= 2 * n_states:  # With fewer, the values are levels and not a grid.
        # Any narrower, and a state on one grid point would have far more than probability 1.
        floor = max(floor, gaps.min() / 2)
    return max(float(floor), 1e-150)
