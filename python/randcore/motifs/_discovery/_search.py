"""One search for the best motif: many starts, of which fewer and fewer are refined further."""

from operator import attrgetter

from randcore._core.motifs.discovery import Ball, Candidate, Problem
from randcore._core.random import Engine
from randcore.motifs._discovery._corpus import Setting
from randcore.random import Generator, engine_of
from randcore.sequences import DNA

# The share of a first guess that goes to its letters: of any word, an enriched one, an exact one.
TRUST, _WORD_TRUST, _EXACT_TRUST = 0.6, 0.95, 0.999
_WORDS, _EXACT_WORDS = 24, 3
_WINDOWS = {True: 12, False: 160}  # By whether it is DNA: words say less in a larger alphabet.
_WINDOW_WIDTH = 12
_WIDEST_GAP = 16
_LONGEST_WORD = 11
# How many candidates enter each round, its steps of EM or sampling, and its turns of reframing.
_ROUNDS = [(None, 2, 1), (10, 6, 2), (3, 30, 6)]

_NEIGHBOUR_WIDTHS = range(11, 33)
_NEIGHBOUR_WIDTH = 15  # Where a range of widths allows it.
_NEIGHBOUR_STARTS = 12_000
# With no motif, the chance that any word has evidence x is below exp(-x).
_CONVINCING = 3.0
_DECISIVE = 10.0

_evidence = attrgetter("evidence")


def search(setting: Setting, method: str, rng: Generator) -> Candidate | None:
    """Return the motif with the most evidence, or None if nothing occurs twice."""
    problem = setting.problem
    words = _words(setting)
    starts = [problem.start(word, _WORD_TRUST) for word in words]
    starts += [problem.start(word, TRUST) for word in _windows(setting, rng)]
    # A word in a small share of many sequences is swamped by its near matches unless it starts
    # exact. Such starts lead early whatever their promise, so they run apart from the others.
    exact = [problem.start(word, _EXACT_TRUST) for word in words[:_EXACT_WORDS]]
    with engine_of(rng) as engine:
        sampler = engine if method == "gibbs" else None
        found = _compete(problem, starts, _ROUNDS, sampler)[:1]
        rivals = _compete(problem, exact, _ROUNDS[1:2], sampler)[:1]
        if rivals and (not found or rivals[0].evidence > found[0].evidence):
            found = _compete(problem, rivals, _ROUNDS[2:], sampler)
    return found[0] if found else None


def _compete(
    problem: Problem,
    candidates: list[Candidate],
    rounds: list[tuple[int | None, int, int]],
    sampler: Engine | None,
) -> list[Candidate]:
    """Refine the best candidates in each round, and return the last round's, best first."""
    for count, steps, turns in rounds:
        # A sampler can wander off, so a candidate is kept unless it is bettered.
        refined = [
            max(problem.refine(start, steps, turns, sampler), start, key=_evidence)
            for start in candidates[:count]
        ]
        candidates = sorted(filter(attrgetter("has_sites"), refined), key=_evidence)[::-1]
    return candidates


def search_neighbours(setting: Setting, best: Candidate | None) -> Candidate | Ball | None:
    """Look for a long, heavily changed word that beats `best` and is convincing by itself."""
    low, high = setting.widths
    width = min(max(low, _NEIGHBOUR_WIDTH), high)
    to_beat = max(_CONVINCING, best.evidence) if best else _CONVINCING
    if setting.letters.alphabet != DNA or width not in _NEIGHBOUR_WIDTHS or to_beat > _DECISIVE:
        return best
    ball = setting.problem.search_neighbours(width, _NEIGHBOUR_STARTS, _DECISIVE)
    if ball.evidence <= to_beat:
        return best
    matrix = setting.problem.refine(setting.problem.start(ball.word, TRUST), *_ROUNDS[-1][1:], None)
    return matrix if matrix.evidence > ball.evidence else ball


def _words(setting: Setting) -> list[list[int]]:
    """Return the most enriched words, whole or in two spaced halves."""
    widest = setting.widths[1]
    length = min(widest, 6, 15 // (setting.letters.alphabet.size - 1).bit_length())
    gaps = range(min(widest - length, _WIDEST_GAP) + 1)
    shapes = [(length - length // 2, gap, length // 2) for gap in gaps]
    if setting.letters.alphabet == DNA:
        # A motif with few sites stands out only in words that chance gives about once.
        rare = min(max(setting.letters.codes.size.bit_length() // 2 + 1, 8), _LONGEST_WORD)
        longer = sorted({min(widest, 8), min(widest, rare)} - {length})
        shapes += [(total - 4, 0, 4) for total in longer]
    words = [word for shape in shapes for word in setting.problem.enriched_words(*shape, _WORDS)]
    words.sort(key=attrgetter("enrichment"), reverse=True)
    return [word.codes for word in words[:_WORDS]]


def _windows(setting: Setting, rng: Generator) -> list[list[int]]:
    low, high = setting.widths
    width = max(low, min(_WINDOW_WIDTH, high, int(setting.letters.runs[1].max())))
    count = _WINDOWS[setting.letters.alphabet == DNA]
    windows: list[list[int]] = setting.letters.random_windows(width, count, rng).tolist()
    return windows
