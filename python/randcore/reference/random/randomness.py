"""The statistics of `check_randomness`."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise


def randomness_statistics(u: Sequence[float]) -> dict[str, float]:
    """Return each test's statistic, by name, for up to 2**24 uniforms in [0, 1)."""
    n = len(u)
    cells = min(2**24, 2 ** (4 * n).bit_length())
    lagged = [sum((x - 0.5) * (y - 0.5) for x, y in zip(u, u[k:], strict=False)) for k in range(9)]
    return {
        "uniformity": _grid(u, 1, finest=1024),
        "serial correlation": sum((12 * lagged[k]) ** 2 / (n - k) for k in range(1, 9)),
        "pairs": _grid(u, 2, finest=256),
        "triples": _grid(u, 3, finest=64),
        "gaps": _gaps(u),
        "runs": sum(1 for _ in groupby(y > x for x, y in pairwise(u))),
        "repeats": n - len({int(x * cells) for x in u}),
    }


def _grid(u: Sequence[float], length: int, finest: int) -> float:
    """Return chi-square for tuples in a grid. An empty cell adds what was expected in it."""
    count = len(u) // length
    side = min(finest, int((count / 10) ** (1 / length)))
    seen = Counter(
        tuple(int(x * side) for x in u[i * length : (i + 1) * length]) for i in range(count)
    )
    expected: float = count / side**length
    return sum(observed**2 for observed in seen.values()) / expected - count


def _gaps(u: Sequence[float]) -> float:
    """Return chi-square for the waits between values below 1/4, with the long ones pooled."""
    hits = [-1, *(i for i, x in enumerate(u) if x < 0.25), len(u)]
    longest = int(math.log(160 / len(u), 0.75))
    seen = Counter(min(end - start - 1, longest) for start, end in pairwise(hits))
    expected = [seen.total() * 0.75**k * (0.25 if k < longest else 1) for k in range(longest + 1)]
    return sum((seen[k] - mean) ** 2 / mean for k, mean in enumerate(expected))
