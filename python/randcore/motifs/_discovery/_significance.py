"""The p-value of a small set's motif: how often the same search does as well by chance.

Chance is a shuffle of each sequence or, given a control, a new deal of the two sets' sequences.
"""

import math
from collections.abc import Iterable
from functools import partial
from itertools import chain

import numpy as np

from randcore import jobs
from randcore.motifs._discovery._letters import Letters
from randcore.motifs._discovery._multistart import Multistart
from randcore.motifs._discovery._objective import Objective
from randcore.motifs._discovery._setting import Options, Setting

# The sequential test of Besag and Clifford (1991) stops at this many trials that do as well.
_ENOUGH_AS_GOOD = 4
# The best evidence by chance has an exponential tail. Its scale is at least about this.
_SMALLEST_SCALE = 1.5
# A few trials tell that tail down to this p-value. Below it, only the evidence's own bound counts.
_END_OF_TAIL = 1e-3
# What more trials would not overturn: a lead over two, in units of the scale, which so few tell
# poorly; strong evidence, with the trials some units below zero; or decisive, with them below it.
_CLEAR_LEAD_OF_TWO, _WELL_BELOW, _STRONG, _DECISIVE = 90, 3, 13, 35
_LETTERS_AT_ONCE = 400_000_000


def search_p_value(
    objective: Objective, evidence: float, limit: int, streams: jobs.Streams, workers: jobs.Workers
) -> float:
    """Return the p-value of `evidence`, from at most `limit` searches."""
    letters = (objective.pieces if objective.control else objective.setting).letters
    control = objective.control.letters if objective.control else None
    task = partial(_trial, letters, control, objective.setting.options, streams)
    size = min(jobs.thread_count(workers), max(1, _LETTERS_AT_ONCE // letters.codes.size))
    # Lazy, so a batch runs only if the p-value needs it.
    by_chance = chain.from_iterable(
        jobs.run(task, batch, workers=workers, unit="searches") for batch in jobs.split(limit, size)
    )
    with jobs.progress(limit, label="testing a motif", unit="searches"):
        return sequential_p_value(evidence, by_chance, limit, control is not None)


def _trial(
    letters: Letters, control: Letters | None, options: Options, streams: jobs.Streams, index: int
) -> float:
    rng = streams[index]
    if control is None:
        objective = Objective(Setting.of(letters.shuffled(rng), options))
    else:
        pooled = Letters.pool([letters, control])
        dealt = rng.permutation(len(pooled)) < len(letters)
        setting = Setting.of(pooled.select(dealt), options)
        objective = Objective(setting, setting.alike(pooled.select(~dealt)))
    fits = Multistart(objective, rng).run()
    return fits[0].evidence if fits else -math.inf


def sequential_p_value(
    observed: float, by_chance: Iterable[float], limit: int, is_contrast: bool = False
) -> float:
    """Return the p-value, reading only as many of the `limit` trials as settle it.

    It is exact down to 1 / (limit + 1), and follows an exponential tail down to 0.001. Below that
    it is the bound exp(-evidence), less whatever evidence chance itself gave. The tail's scale
    is estimated, but for a contrast, which is the logarithm of a p-value already.

    Examples
    --------
    >>> sequential_p_value(0.0, [1.0, -1.0, 2.0, -2.0, 1.0, -1.0, -3.0, 3.0], limit=19)
    0.5
    """
    as_good = 0
    found = []
    for count, evidence in enumerate(by_chance, 1):
        as_good += evidence >= observed
        if math.isfinite(evidence):
            found.append(evidence)
        if as_good == _ENOUGH_AS_GOOD:
            return as_good / count
        if as_good or count < min(2, limit):
            continue
        best = max(found, default=0.0)
        spread = float(np.std(found, ddof=1)) if found[1:] and not is_contrast else 0.0
        scale = max(_SMALLEST_SCALE, spread)
        lead = max(observed - best, 0.0) / scale
        tail = math.exp(-lead) / (count + 1)
        # The bound holds if the background fits, which keeps the trials below zero.
        fits_well = count > 2 and best < -_WELL_BELOW * scale
        is_bounded = best < 0 and observed > (_STRONG if fits_well else _DECISIVE)
        is_clear = is_bounded or lead * (count - 1) > _CLEAR_LEAD_OF_TWO
        if count == limit or (tail < _END_OF_TAIL and is_clear):
            bound = math.exp(-max(observed - max(best, 0.0), 0.0))
            return tail if tail > _END_OF_TAIL else min(_END_OF_TAIL, bound)
    return (as_good + 1) / (limit + 1)
