"""Motif discovery by expectation-maximisation and by Gibbs sampling, as the textbooks give them.

The background is the sequences' letter frequencies, sites lie on the given strand, and a sequence
holds at most one. `rc.find_motifs` has the same likelihood, and adds a Markov background, both
strands, a prior for columns, better starts, and moves that shift and resize the motif.
"""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# The probability of each letter, in each column.
Matrix = list[dict[str, float]]
Background = Mapping[str, float]


class Fit(NamedTuple):
    """A motif, the likeliest start of its site in each sequence, and its evidence."""

    matrix: Matrix
    starts: list[int]
    log_likelihood_ratio: float

    @property
    def consensus(self) -> str:
        """The likeliest letter of each column."""
        return "".join(max(column, key=column.__getitem__) for column in self.matrix)


def letter_frequencies(sequences: Sequence[str]) -> dict[str, float]:
    """Return each letter's share of the sequences."""
    counts = Counter("".join(sequences))
    return {letter: count / counts.total() for letter, count in sorted(counts.items())}


def window_ratios(sequence: str, matrix: Matrix, background: Background) -> list[float]:
    """Return, for each window, how much likelier the motif makes it than the background does."""
    return [
        math.prod(
            column[letter] / background[letter]
            for column, letter in zip(matrix, sequence[start:], strict=False)
        )
        for start in range(len(sequence) - len(matrix) + 1)
    ]


def expect(
    sequences: Sequence[str], matrix: Matrix, background: Background, rate: float = 1.0
) -> tuple[list[list[float]], float]:
    """Return each window's chance of being a site, and the sequences' log likelihood ratio.

    A sequence has a site with probability `rate`, equally likely in each of its windows.
    """
    weights, log_likelihood_ratio = [], 0.0
    for sequence in sequences:
        ratios = window_ratios(sequence, matrix, background)
        terms = [rate * ratio / len(ratios) for ratio in ratios]
        total = 1 - rate + sum(terms)
        weights.append([term / total for term in terms])
        log_likelihood_ratio += math.log(total)
    return weights, log_likelihood_ratio


def estimate(sites: Sequence[tuple[str, float]], background: Background) -> Matrix:
    """Return the letter frequencies of weighted sites, with one pseudocount in each column."""
    counts = [dict(background) for _ in sites[0][0]]
    for letters, weight in sites:
        for column, letter in zip(counts, letters, strict=True):
            column[letter] += weight
    total = 1 + sum(weight for _, weight in sites)
    return [{letter: count / total for letter, count in column.items()} for column in counts]


def em(sequences: Sequence[str], word: str, model: str = "oops", steps: int = 20) -> Fit:
    """Climb from a guess `word` to the nearest maximum of the likelihood, under oops or zoops.

    Examples
    --------
    >>> fit = em(["TTGCACGTGA", "CACGTGTTAA", "ATATCACGTG"], "CACGAA")
    >>> fit.consensus, fit.starts
    ('CACGTG', [3, 0, 4])
    """
    background = letter_frequencies(sequences)
    matrix = estimate([(word, 1.0)], background)
    rate = {"oops": 1.0, "zoops": 0.5}[model]
    for _ in range(steps):
        weights, _ = expect(sequences, matrix, background, rate)
        sites = [
            (sequence[start : start + len(word)], weight)
            for sequence, row in zip(sequences, weights, strict=True)
            for start, weight in enumerate(row)
        ]
        matrix = estimate(sites, background)
        if model == "zoops":
            rate = sum(map(sum, weights)) / len(sequences)
    return _fit(sequences, matrix, background, rate)


def gibbs(sequences: Sequence[str], width: int, sweeps: int = 50, seed: int | None = None) -> Fit:
    """Sample one site in each sequence, from random starts, and return the best motif visited.

    Each step takes out a sequence, estimates the motif from the sites of the others, and draws that
    sequence's site in proportion to the likelihood. A chain can stick beside the best alignment, so
    run several.

    Examples
    --------
    >>> sequences = ["TTGCACGTGA", "CACGTGTTAA", "ATATCACGTG"]
    >>> fits = [gibbs(sequences, 6, seed=seed) for seed in range(5)]
    >>> max(fits, key=lambda fit: fit.log_likelihood_ratio).consensus
    'CACGTG'
    """
    rng = random.Random(seed)
    background = letter_frequencies(sequences)
    starts = [rng.randrange(len(sequence) - width + 1) for sequence in sequences]
    sites = [(text[at : at + width], 1.0) for text, at in zip(sequences, starts, strict=True)]
    visited = []
    for _ in range(sweeps):
        for index, sequence in enumerate(sequences):
            others = estimate(sites[:index] + sites[index + 1 :], background)
            ratios = window_ratios(sequence, others, background)
            [start] = rng.choices(range(len(ratios)), ratios)
            sites[index] = sequence[start : start + width], 1.0
        visited.append(_fit(sequences, estimate(sites, background), background, 1.0))
    return max(visited, key=lambda fit: fit.log_likelihood_ratio)


def _fit(sequences: Sequence[str], matrix: Matrix, background: Background, rate: float) -> Fit:
    weights, log_likelihood_ratio = expect(sequences, matrix, background, rate)
    return Fit(matrix, [row.index(max(row)) for row in weights], log_likelihood_ratio)
