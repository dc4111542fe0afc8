"""A DNA motif's enrichment in sequences against controls of the same length."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from randcore.reference.motifs import scanning


class Enrichment(NamedTuple):
    """The share of each set with a site, at the threshold that tells them apart best."""

    share: float
    control_share: float
    p_value: float


def fisher(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Return Fisher's one-sided p-value, or 1 if the first share is not the larger."""
    if hits * other_size <= other_hits * size:
        return 1.0
    pooled = hits + other_hits
    ways = (math.comb(size, k) * math.comb(other_size, pooled - k) for k in range(hits, pooled + 1))
    return sum(ways) / math.comb(size + other_size, pooled)


def enrichment(
    counts: Sequence[Sequence[float]], sequences: Sequence[str], controls: Sequence[str]
) -> Enrichment:
    """Test at a ladder of thresholds on each sequence's best match, and correct for their number.

    Examples
    --------
    >>> gata = [[0, 0, 9, 0], [9, 0, 0, 0], [0, 0, 0, 9], [9, 0, 0, 0]]
    >>> enrichment(gata, ["CGATACGT"] * 3, ["CCGGCCGG"] * 3)
    Enrichment(share=1.0, control_share=0.0, p_value=0.05)
    """
    background = scanning.symmetric_background([*sequences, *controls])
    scores = scanning.log_odds(counts, background)
    tail = scanning.p_values(scores, background)
    perfect = tail[scanning.lowest_perfect_score(counts, scores)]
    loosest = max(1 / (2 * statistics.median(map(len, sequences))), perfect)

    # One scan of all the sequences, with an N between them, finds each one's best score.
    texts = [*sequences, *controls]
    owners = [index for index, text in enumerate(texts) for _ in range(len(text) + 1)]
    best: dict[int, float] = {}
    for hit in scanning.scan(counts, "N".join(texts), loosest, background):
        best[owners[hit.start]] = max(hit.score, best.get(owners[hit.start], -math.inf))

    rungs, most = [], math.inf
    for threshold in sorted(set(best.values())):
        if tail[round(100 * threshold)] <= most:
            most = tail[round(100 * threshold)] / math.sqrt(2)
            passing = [index for index, score in best.items() if score >= threshold]
            hits = sum(index < len(sequences) for index in passing)
            others = len(passing) - hits
            p_value = fisher(hits, len(sequences), others, len(controls))
            rungs.append(Enrichment(hits / len(sequences), others / len(controls), p_value))
    chosen = min(rungs, key=lambda rung: rung.p_value, default=Enrichment(0, 0, 1))
    return chosen._replace(p_value=min(chosen.p_value * max(len(rungs), 1), 1))
