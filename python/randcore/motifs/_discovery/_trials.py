"""Finding one motif: the search of the real sequences and those of their shuffles, as one job."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from randcore import jobs
from randcore.motifs._discovery._alignment import Alignment, align
from randcore.motifs._discovery._corpus import Corpus, Setting
from randcore.motifs._discovery._search import search, search_neighbours
from randcore.motifs._discovery._significance import FEWEST_SHUFFLES, p_value

# After the searches that every p-value needs, a batch has one for each thread, memory permitting.
_LETTERS_AT_ONCE = 400_000_000


@dataclass(frozen=True)
class _Outcome:
    evidence: float = -math.inf
    alignment: Alignment | None = None
    smallest_p_value: float = 0.0


def find_one(
    searched: Corpus,
    whole: Corpus,
    method: str,
    n_shuffles: int,
    streams: jobs.Streams,
    workers: jobs.Workers,
) -> tuple[Alignment, float | None] | None:
    """Return the best motif's sites and p-value, or None if no pattern occurs twice.

    The search reads `searched`, which is `whole` without its long copies.
    """
    task = partial(_trial, searched, whole, method, streams)
    size = min(jobs.thread_count(workers), max(1, _LETTERS_AT_ONCE // whole.letters.codes.size))
    trials, first = range(n_shuffles + 1), max(size, 1 + FEWEST_SHUFFLES)
    batches = [trials[:first], *(trials[at : at + size] for at in trials[first::size])]
    # Lazy, so a batch runs only if the p-value needs it.
    outcomes = chain.from_iterable(
        jobs.run(task, batch, workers=workers, unit="searches") for batch in batches
    )
    with jobs.progress(n_shuffles + 1, label="finding a motif", unit="searches"):
        real = next(outcomes)
        if real.alignment is None:
            return None
        p = p_value(real.evidence, (shuffle.evidence for shuffle in outcomes), n_shuffles)
    return real.alignment, None if p is None else max(p, real.smallest_p_value)


def _trial(
    searched: Corpus, whole: Corpus, method: str, streams: jobs.Streams, index: int
) -> _Outcome:
    """Search the real sequences if `index` is 0, and otherwise a shuffle of them."""
    rng = streams[index]
    if index:
        shuffled = search(
            Setting(replace(searched, letters=searched.letters.shuffled(rng))), method, rng
        )
        return _Outcome(shuffled.evidence) if shuffled else _Outcome()
    setting = Setting(searched)
    first = search(setting, method, rng)
    best = search_neighbours(setting, first) if method == "auto" else first
    if best is None:
        return _Outcome()
    # The shuffles are spared the slow search for neighbours, so its result answers to a bound too.
    bound = 0.0 if best is first else math.exp(-best.evidence)
    alignment = align(setting, setting if whole is searched else Setting(whole), best)
    return _Outcome(best.evidence, alignment, bound)
