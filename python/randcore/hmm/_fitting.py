"""Fitting a hidden Markov model: the arguments, their defaults and the result."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from randcore import _checks, jobs
from randcore.hmm import _known_states, _parameters, _reading
from randcore.hmm._baum_welch import BaumWelch
from randcore.hmm._emissions.base import EMISSIONS, Constraints
from randcore.hmm._model import HMM, NOT_KNOWN
from randcore.hmm._parameters import MOST_STATES, Floats
from randcore.hmm._restarts import best_run
from randcore.hmm._starts import Starts
from randcore.observations import Observations
from randcore.random import RngLike
from randcore.sequences import Alphabet

_LONG_STAY = 100
_MOST_STARTS = 100_000


def fit_hmm(
    sequences: Any,
    n_states: int | Iterable[int] | None = None,
    emission: str | None = None,
    rng: RngLike = None,
    *,
    order: int | None = None,
    axis: int | None = None,
    bin_size: int | None = None,
    known_states: Any = None,
    initial: HMM | None = None,
    fixed: str | Iterable[str] = (),
    n_starts: int = 10,
    max_iterations: int = 1000,
    tolerance: float | None = None,
    long_lived: bool | None = None,
    min_mean_length: float | None = None,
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
    emission : str, optional
        "categorical" for letters and labels; "negative_binomial" or "poisson" for counts;
        "student_t" or "normal" for measurements; "bernoulli" for columns of 0 and 1. The default is
        "categorical" for text, labels and one series of 0 and 1, "bernoulli" for several, and
        "normal" if some numbers are not whole. Other whole numbers need it.
    rng : optional
        A seed or generator for the starting points.
    order : {0, 1}, default 0
        With 1, each letter depends on the one before, as in a finder of CpG islands.
    axis : {0, 1}, optional
        Read a matrix or table of several columns, with the positions along this axis. The columns
        are independent, given the state.
    bin_size : int, optional
        Average the values into bins of this many bases, and round the means if they must be counts.
        The model bins all later data in the same way.
    known_states : optional
        Each position's state from 0, in the form that `HMM.viterbi` returns, with -1 or NaN where
        it is not known. The states keep these numbers, and the likelihood is that of the data and
        the known states together. Without `initial`, `start` counts the sequences' first states,
        and one more sequence that begins in each state as often as that state occurs.
    initial : HMM, optional
        Start from this model alone, and take plain Baum-Welch steps.
        Its states keep their order, and its zeros stay zero.
    fixed : list of str, optional
        What to hold at its value in `initial`: "start", "transitions", "emissions", or one of the
        emissions' parameters, such as "mu" or "sigma".
    n_starts : int
        The number of starting points. Each has a short trial, and the best go on to converge.
    max_iterations : int
        If a fit stops here, its `converged` is false.
    tolerance : float, optional
        Stop when an iteration gains less log-likelihood than this. The default is 1e-4, or 1e-9
        for each observation if that is more.
    long_lived : bool, optional
        True is short for ``min_mean_length=100``, and False is plain maximum likelihood. It is the
        default for DNA and protein, where states that follow codons or neighbouring letters have a
        higher likelihood than regions do, unless `initial` or `known_states` is given.
    min_mean_length : float, optional
        Maximise the likelihood over the models in which every state's stays last at least this many
        positions on average.
    min_sigma : float, optional
        The least standard deviation or scale of a state. The default is a thousandth of the usual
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
        _checks.one_of("emission", emission, EMISSIONS)
    n_starts = _checks.integer("n_starts", n_starts, 1, _MOST_STARTS)
    max_iterations = _checks.integer("max_iterations", max_iterations, low=0)
    order = None if order is None else _checks.integer("order", order, 0, 1)
    held = _held(fixed, initial)
    sequences = list(sequences) if isinstance(sequences, Iterator) else sequences
    if initial is None:
        options = {"alphabet": alphabet, "mask_lowercase": mask_lowercase, "axis": axis}
        data, family = _reading.read(sequences, emission, bin_size, **options)
        if order and family:
            raise ValueError(f"order is 1, which is for letters, but emission is {family.kind!r}")
    else:
        _agree(initial, n_states, emission, order, alphabet)
        n_states, emission = initial.n_states, initial.emissions.kind
        bin_size = initial.bin_size if bin_size is None else bin_size
        data = initial._read(sequences, mask_lowercase, bin_size, axis)
    known = NOT_KNOWN
    if known_states is not None:
        known = _known_states.read_path(known_states, data, sequences, axis)
    observed = _reading.count_observed(data)
    choices = _state_counts(n_states, int(known.max(initial=-1)), observed)

    free = initial is None and known_states is None
    kind = EMISSIONS[emission] if emission else family
    constraints = Constraints(
        _min_sigma(min_sigma, data, max(choices), bool(kind and "sigma" in kind.parameters)),
        _min_mean_length(min_mean_length, long_lived, data if free else None),
        held,
    )
    if tolerance is None:
        tolerance = max(1e-4, 1e-9 * observed)
    tolerance = _checks.number("tolerance", tolerance, low=0)
    em = BaumWelch(data, known, tolerance, constraints, accelerated=initial is None)

    with jobs.progress(label="fitting", unit="iterations"):
        if initial is not None:
            runs = [em.carry_on(em.begin(initial), max_iterations)]
        elif free:
            starts = Starts(data, family, order or 0, constraints.min_sigma)
            streams = jobs.Streams(rng)
            proposals = (starts.propose(k, n_starts if k > 1 else 1, streams) for k in choices)
            runs = [best_run(em, models, max_iterations, workers) for models in proposals]
        else:
            starts = Starts(data, family, order or 0, constraints.min_sigma)
            runs = [_known_states.fit(em, starts, choices[0], max_iterations)]
    best = min(runs, key=lambda run: run.bic(observed))
    return _parameters.unchecked(
        _ordered(best.model) if free else best.model,
        {},
        history=np.array(best.history),
        converged=best.converged,
        plateau=False,
        bic=best.bic(observed),
        bic_by_states={run.model.n_states: run.bic(observed) for run in runs},
        min_mean_length=constraints.min_mean_length,
        bin_size=None if bin_size is None else int(bin_size),
    )


def _ordered(model: HMM) -> HMM:
    order = np.lexsort(model.emissions._sort_keys()[::-1])
    transitions = model.transitions[np.ix_(order, order)]
    return HMM(model.start[order], transitions, model.emissions._select(order))


def _state_counts(n_states: Any, highest_known: int, observed: float) -> list[int]:
    if n_states is None:
        n_states = 2 if highest_known < 0 else highest_known + 1
    given = n_states if np.iterable(n_states) and not isinstance(n_states, str) else [n_states]
    counts = sorted({_checks.integer("n_states", count, 1, MOST_STATES) for count in given})
    if not counts:
        raise ValueError(f"n_states is {n_states!r}, but must hold at least one number")
    if highest_known >= 0 and (len(counts) > 1 or counts[0] <= highest_known):
        raise ValueError(
            f"n_states is {n_states!r}, but must be one number above {highest_known}, the highest "
            "of known_states"
        )
    if counts[-1] > observed:
        raise ValueError(
            f"n_states is {counts[-1]}, but sequences has only {observed} observations that are "
            "not missing; use fewer states or more data"
        )
    return counts


def _held(fixed: str | Iterable[str], initial: HMM | None) -> frozenset[str]:
    """Check `initial`, and return the names of the arrays that keep their values from it."""
    if not isinstance(initial, HMM | None):
        raise TypeError(f"initial is of type {type(initial).__name__}, but must be an rc.HMM")
    if isinstance(fixed, Mapping):
        raise TypeError(
            f"fixed is a dict, but must be a list of names, such as {list(fixed)}; put the values "
            "to hold in the model that you give as initial"
        )
    names = list(fixed) if np.iterable(fixed) and not isinstance(fixed, str) else [fixed]
    if fixed is None or not names:
        return frozenset()
    if initial is None:
        raise ValueError(f"fixed is {fixed!r}, but there are no values to hold; give initial too")
    emitted = initial.emissions.parameters
    options = ("start", "transitions", "emissions", *emitted)
    held = frozenset(_checks.one_of("fixed", name, options) for name in names)
    return (held - {"emissions"}).union(emitted) if "emissions" in held else held


def _agree(
    initial: HMM, n_states: Any, emission: str | None, order: int | None, alphabet: Any
) -> None:
    if n_states is not None and _state_counts(n_states, -1, np.inf) != [initial.n_states]:
        raise ValueError(f"n_states is {n_states}, but initial has {initial.n_states} states")
    if emission not in (None, initial.emissions.kind):
        raise ValueError(f"emission is {emission!r}, but initial's is {initial.emissions.kind!r}")
    if order not in (None, own := getattr(initial.emissions, "order", 0)):
        raise ValueError(f"order is {order}, but initial's is {own}")
    if alphabet is not None:
        raise ValueError("alphabet cannot be given with initial, whose emissions have their own")


def _min_sigma(given: Any, data: Observations, n_states: int, needed: bool) -> Floats | float:
    if given is not None:
        return _checks.number("min_sigma", given, low=1e-150)
    return _reading.default_min_sigma(data, n_states) if needed else 0


def _min_mean_length(given: Any, long_lived: bool | None, data: Observations | None) -> float:
    """Return the bound on stays. `data` is None if the user has said what the states are."""
    if long_lived is not None and not _checks.flag("long_lived", long_lived):
        if given is not None:
            raise ValueError("min_mean_length cannot go with long_lived=False; drop one of them")
        return 1
    if given is not None:
        return _checks.number("min_mean_length", given, low=1)
    alphabet = None if data is None else data.alphabet
    return _LONG_STAY if long_lived or (alphabet and alphabet.name in ("dna", "protein")) else 1
