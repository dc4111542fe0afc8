"""Tomtom's comparison of a DNA motif with a database, one alignment at a time."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

# The probabilities of A, C, G and T at each position.
Matrix = Sequence[Sequence[float]]

STEPS_PER_UNIT = 44


class Match(NamedTuple):
    """The best alignment: the query's first position faces `offset` of the target's `strand`."""

    offset: int
    strand: str
    score: int
    p_value: float


def distance(one: Sequence[float], other: Sequence[float]) -> int:
    """Return the Euclidean distance of two columns, in whole steps."""
    return int(STEPS_PER_UNIT * math.dist(one, other) + 0.5)


def reverse_complement(matrix: Matrix) -> Matrix:
    """Return the matrix of the other strand."""
    return [column[::-1] for column in matrix[::-1]]


def chance_of_at_least(score: int, columns: Sequence[dict[int, float]]) -> float:
    """Return the chance that independent scores, with these distributions, sum to so much."""
    chances = {0: 1.0}
    for column in columns:
        longer: dict[int, float] = defaultdict(float)
        for total, chance in chances.items():
            for added, share in column.items():
                longer[total + added] += chance * share
        chances = longer
    return sum(chance for total, chance in chances.items() if total >= score)


def compare(query: Matrix, targets: Sequence[Matrix], both_strands: bool = True) -> list[Match]:
    """Return the query's best alignment with each target.

    Examples
    --------
    >>> a, c, g, t = [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]
    >>> [match[:2] for match in compare([g, a, t], [[c, g, a, t], [a, t, c, c, g]])]
    [(1, '+'), (2, '-')]
    """
    strands = [{"+": t, "-": reverse_complement(t)} if both_strands else {"+": t} for t in targets]
    pool = [column for target in strands for matrix in target.values() for column in matrix]
    medians, nulls = [], []
    for column in query:
        distances = [distance(column, other) for other in pool]
        medians.append(statistics.median_low(distances))
        nulls.append({medians[-1] - d: n / len(pool) for d, n in Counter(distances).items()})

    matches = []
    for target in strands:
        alignments = []
        for strand, matrix in target.items():
            for offset in range(1 - len(query), len(matrix)):
                facing = [i for i in range(len(query)) if 0 <= i + offset < len(matrix)]
                score = sum(medians[i] - distance(query[i], matrix[i + offset]) for i in facing)
                alignments.append((score, offset, strand, facing))
        score, offset, strand, _ = max(alignments, key=lambda alignment: alignment[0])
        p_value = 0.0
        for *_, facing in alignments:
            p_value += (1 - p_value) * chance_of_at_least(score, [nulls[i] for i in facing])
        matches.append(Match(offset, strand, score, p_value))
    return matches
