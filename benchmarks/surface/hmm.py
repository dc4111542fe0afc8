"""Hidden Markov models."""

import importlib.util
from functools import partial

import numpy as np

import randcore as rc
from benchmarks.hmm import make_model, make_peer, peer_calls, peer_input, pomegranate_calls
from benchmarks.surface.case import OURS, PLAIN, Cases
from randcore.reference import hmm as plain_hmm

cases = Cases()


def left_to_right(states):
    moves = 0.9999 * np.eye(states) + 0.0001 * np.eye(states, k=1)
    moves[-1, -1] = 1
    return rc.HMM(np.eye(states)[0], moves, make_model("DNA", states).emissions)


def hmm_method(name, title, model):
    @cases.add(f"`{'fit_hmm' if name == 'fit' else 'HMM.' + name}`, {title}", 200, 200_000)
    def contenders(n):
        data = model.sample(n, rng=1).sequence
        if name == "fit":  # Both make one pass of Baum-Welch, and we also score the result.
            yield OURS, partial(rc.fit_hmm, data, initial=model, max_iterations=1, workers=1)
        else:
            yield OURS, partial(getattr(model, name), data)
        text = isinstance(data, str)
        column, kind = peer_input(model, data), model.emissions.kind
        task = {"log_likelihood": 0, "viterbi": 1, "segment": 1, "posterior": 2, "fit": 3}[name]
        if kind in ("bernoulli", "student_t") and importlib.util.find_spec("pomegranate"):
            yield "pomegranate", pomegranate_calls(model, data)[task]
        for implementation in ("scaling", "log") * (kind in ("categorical", "normal", "poisson")):
            yield (
                f"hmmlearn, {implementation}",
                peer_calls(model, implementation, column, None)[task],
            )
        if text and not model.emissions.order and hasattr(plain_hmm, name):
            emissions = model.emissions
            evidence = plain_hmm.categorical(data[:200], emissions.labels, emissions.probabilities)
            chain = model.start.tolist(), model.transitions.tolist()
            yield PLAIN, partial(getattr(plain_hmm, name), *chain, evidence)


hmm_method("log_likelihood", "protein, 5 states", make_model("protein", 5))
hmm_method("viterbi", "DNA, 13 states", make_model("DNA", 13))
hmm_method("posterior", "numbers, 6 states", make_model("normal", 6))
hmm_method("posterior", "left to right, 7 states", left_to_right(7))
hmm_method("segment", "counts, 3 states", make_model("Poisson", 3))
hmm_method("fit", "one step, counts, 5 states", make_model("Poisson", 5))
hmm_method("viterbi", "DNA of order 1, 2 states", make_model("DNA, order 1", 2))
hmm_method("posterior", "5 normal columns, 4 states", make_model("normal, 5 columns", 4))
hmm_method("posterior", "Student t, 3 states", make_model("Student t", 3))
hmm_method("viterbi", "negative binomial, 3 states", make_model("negative binomial", 3))
hmm_method("fit", "one step, 10 marks, 8 states", make_model("Bernoulli, 10 columns", 8))


@cases.add("`fit_hmm`, known states, DNA of order 1", 200, 200_000)
def hmm_known_states(n):
    sequence = make_model("DNA, order 1", 2).sample(n, rng=1).sequence
    yield OURS, partial(rc.fit_hmm, sequence, order=1, known_states=np.arange(n) // 50 % 2)


@cases.add("`HMM.sample`, DNA, 3 states", 200, 20_000)
def hmm_sample(n):
    model = make_model("DNA", 3)
    yield OURS, partial(model.sample, n, rc.default_rng(1))
    yield "hmmlearn", partial(make_peer(model, "scaling").sample, n)
