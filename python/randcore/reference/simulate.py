"""The two simulators, in the plainest way."""

import math
import random
from collections.abc import Sequence


def escape_time(
    rng: random.Random,
    radius: float = 1.0,
    pore_radius: float | None = 0.1,
    diffusion: float = 1.0,
    time_step: float = 1e-4,
) -> float:
    """Walk from the centre in fixed time steps, until a step leaves through the pore on top.

    A walk misses the contacts that happen between its steps, so it escapes late. The error shrinks
    only as the square root of `time_step`.
    """
    step = math.sqrt(2 * diffusion * time_step)
    rim_cosine = -1 if pore_radius is None else math.sqrt(1 - (pore_radius / radius) ** 2)
    place, steps = [0.0, 0.0, 0.0], 0
    while True:
        place = [coordinate + rng.gauss(0, step) for coordinate in place]
        steps += 1
        distance = math.hypot(*place)
        if distance >= radius:
            if place[2] >= rim_cosine * distance:
                return steps * time_step
            place = [coordinate * (2 * radius / distance - 1) for coordinate in place]


def read(
    rng: random.Random,
    transcripts: Sequence[str],
    expression: Sequence[float],
    read_length: int = 100,
    error_rate: float = 0.01,
) -> tuple[int, int, str]:
    """Return one read's transcript, start and letters.

    Examples
    --------
    >>> read(random.Random(1), ["GATTACA", "CC"], [1, 1], read_length=7, error_rate=0)
    (0, 0, 'GATTACA')
    """
    places = [max(0, len(transcript) - read_length + 1) for transcript in transcripts]
    weights = [level * count for level, count in zip(expression, places, strict=True)]
    (source,) = rng.choices(range(len(transcripts)), weights)
    start = rng.randrange(places[source])
    letters = [
        rng.choice("ACGT".replace(base, "")) if rng.random() < error_rate else base
        for base in transcripts[source][start : start + read_length]
    ]
    return source, start, "".join(letters)
