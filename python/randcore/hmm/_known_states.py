"""Fitting from positions whose states are known."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from randcore import jobs, observations
from randcore.hmm import _parameters
from randcore.hmm._baum_welch import BaumWelch, Run
from randcore.hmm._emissions.base import Path
from randcore.hmm._model import HMM
from randcore.hmm._parameters import MOST_STATES
from randcore.hmm._starts import Starts
from randcore.observations import Observations

_FIRST_STAY = 100
_FIRST_ITERATIONS = 20


def read_path(known_states: Any, data: Observations, given: Any, axis: int | None) -> Path:
    """Return each position's state, or -1. `data` is what became of the sequences as `given`."""
    path = observations.read(known_states, categorical=False, argument="known_states")
    rule = f"numbers of states from 0 to {MOST_STATES - 1}, or -1 or NaN where none is known"
    if path.labels:
        raise ValueError(f"known_states is text or labels, but must be {rule}")
    states = path.values
    wrong = (states < -1) | (states >= MOST_STATES) | (np.floor(states) < states)
    path.require(~wrong, rule, "known_states")
    states = np.fmax(states, -1)
    if states.max() < 0:
        raise ValueError("known_states has no known state, only -1; leave it out")
    if isinstance(known_states, Mapping):
        if set(path.names) != set(data.names):
            raise ValueError("known_states must have the names of the sequences as its keys")
        parts = [states[path.span(path.names.index(name))] for name in data.names]
        states, lengths = np.concatenate(parts), np.array(list(map(len, parts)))
    else:
        lengths = data.lengths if path.single else path.lengths
    if len(states) != len(data.values) or not np.array_equal(lengths, data.lengths):
        raise ValueError(
            f"known_states has {len(states):,} states, but must have one for each of the "
            f"{len(data.values):,} positions or bins, sequence by sequence, as `viterbi` gives them"
        )
    if path.single and data.intervals is not None:
        # A column of the table follows its rows into the order of their positions, as weights do.
        options: dict[str, Any] = {"categorical": bool(data.labels)}
        options["axis"] = (axis or 0) if data.columns else None
        rows = observations.read(given, **options)
        if rows.repeats is None and np.array_equal(rows.lengths, data.lengths):
            carried = observations.read(given, weights=states + 2, **options).weights
            states = states if carried is None else carried - 2
    return states.astype(np.int16)


def fit(em: BaumWelch, starts: Starts, n_states: int, iterations: int) -> Run:
    """Fit all but `start` by EM.

    A few sequences say little about `start`, and its maximum would force their first states on
    every new sequence, which would then begin with a false stay of one position.
    """
    held = replace(em, constraints=em.constraints._replace(fixed=frozenset({"start"})))
    run = held.carry_on(held.begin(_first_guess(em, starts, n_states)), iterations)
    return run._replace(model=_parameters.unchecked(run.model, {}, fixed=()))


def _first_guess(em: BaumWelch, starts: Starts, n_states: int) -> HMM:
    """Return a model with long stays, whose emissions are those of the known positions."""
    known = em.known >= 0
    seen = np.bincount(em.known[known], minlength=n_states)
    if not seen.all():
        raise ValueError(
            f"known_states never has state {seen.argmin()} of {n_states}; number the states from "
            "0 without gaps, or give an initial model"
        )
    (pooled,) = starts.propose(1, 1, jobs.Streams(0))
    uniform = np.full(n_states, 1 / n_states)
    transitions = (1 - 1 / _FIRST_STAY) * np.eye(n_states) + uniform / _FIRST_STAY
    emissions = pooled.emissions._select(np.zeros(n_states, np.intp))
    if not known.all():
        ends = np.array([0, np.count_nonzero(known)], np.int64)
        data = replace(em.data, values=em.data.values[known], offsets=ends)
        alone = replace(em, data=data, known=em.known[known])
        begun = alone.begin(HMM(uniform, transitions, emissions))
        emissions = alone.carry_on(begun, _FIRST_ITERATIONS).model.emissions
    firsts = em.known[em.data.offsets[:-1][em.data.lengths > 0]]
    start = np.bincount(firsts[firsts >= 0], minlength=n_states) + seen / seen.sum()
    return HMM(start / start.sum(), transitions, emissions)
