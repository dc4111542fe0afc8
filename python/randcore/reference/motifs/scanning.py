"""Scanning for a motif by brute force: score every window, and look up its p-value."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# A score for each letter at each position, in hundredths of a bit.
Scores = list[dict[str, int]]

COMPLEMENT = str.maketrans("ACGT", "TGCA")


class Hit(NamedTuple):
    """A match, in forward coordinates, with its score in bits."""

    start: int
    end: int
    strand: str
    score: float
    p_value: float


def symmetric_background(sequences: Sequence[str]) -> dict[str, float]:
    """Return the frequencies of A, C, G and T over both strands."""
    text = "".join(sequences).upper()
    both = text + text.translate(COMPLEMENT)
    counts = {letter: max(both.count(letter), 1) for letter in "ACGT"}
    return {letter: count / sum(counts.values()) for letter, count in counts.items()}


def log_odds(
    counts: Sequence[Sequence[float]], background: Mapping[str, float], pseudocount: float = 0.1
) -> Scores:
    """Score each position's `counts`, whose letters are in the order of `background`."""
    scores = []
    for row in counts:
        position = {}
        for (letter, frequency), count in zip(background.items(), row, strict=True):
            probability = (count + pseudocount * frequency) / (sum(row) + pseudocount)
            position[letter] = round(100 * math.log2(probability / frequency))
        scores.append(position)
    return scores


def p_values(scores: Scores, background: Mapping[str, float]) -> dict[int, float]:
    """Return, for each possible total, the chance that random letters score at least as much."""
    chances = {0: 1.0}
    for position in scores:
        longer: dict[int, float] = defaultdict(float)
        for total, chance in chances.items():
            for letter, score in position.items():
                longer[total + score] += chance * background[letter]
        chances = longer
    tail, at_least = {}, 0.0
    for total in sorted(chances, reverse=True):
        at_least += chances[total]
        tail[total] = at_least
    return tail


def lowest_perfect_score(counts: Sequence[Sequence[float]], scores: Scores) -> int:
    """Score the worst word that has the best letters, or others that the motif has as often."""
    total = 0
    for row, position in zip(counts, scores, strict=True):
        pairs = list(zip(position.values(), row, strict=True))
        total += min(score for score, count in pairs if count == max(pairs)[1])
    return total


def scan(
    counts: Sequence[Sequence[float]],
    sequence: str,
    p_value: float | None = None,
    background: Mapping[str, float] | None = None,
    pseudocount: float = 0.1,
    both_strands: bool = True,
) -> list[Hit]:
    """Return every window of `sequence` whose p-value is at most `p_value`.

    Examples
    --------
    >>> counts = [[0, 0, 9, 0], [9, 0, 0, 0], [0, 0, 0, 9], [9, 0, 0, 0]]  # GATA
    >>> [hit[:3] for hit in scan(counts, "CGATACGTATCG")]
    [(1, 5, '+'), (7, 11, '-')]
    """
    sequence = sequence.upper()
    background = background or symmetric_background([sequence])
    scores = log_odds(counts, background, pseudocount)
    tail = p_values(scores, background)
    if p_value is None:
        p_value = max(1e-4, tail[lowest_perfect_score(counts, scores)])

    hits = []
    width = len(scores)
    for start in range(len(sequence) - width + 1):
        window = sequence[start : start + width]
        if any(letter not in background for letter in window):
            continue
        words = {"+": window}
        if both_strands:
            words["-"] = window.translate(COMPLEMENT)[::-1]
        for strand, word in words.items():
            total = sum(position[letter] for position, letter in zip(scores, word, strict=True))
            # A p-value equal to the threshold passes, whichever way its sum was rounded.
            if tail[total] <= p_value * (1 + 1e-9):
                hits.append(Hit(start, start + width, strand, total / 100, tail[total]))
    return hits
