"""The p-value of a search: how often the same search does as well on shuffled sequences."""

import math
import sys
from collections.abc import Iterable
from itertools import islice

import numpy as np

# The sequential test of Besag and Clifford (1991) stops at this many shuffles that do as well.
_ENOUGH_AS_GOOD = 4
FEWEST_SHUFFLES = 3
# The best evidence in shuffles has an exponential tail. Its scale is at least about this.
_SMALLEST_SCALE = 1.5
# A lead, in units of that scale, that more shuffles would not overturn. Few tell the scale poorly.
_CLEAR_LEAD = 6
_CLEAR_LEAD_OF_TWO = 90
_WELL_BELOW = 3


def p_value(observed: float, shuffled: Iterable[float], limit: int) -> float | None:
    """Return the p-value, reading only as many shuffles as settle it; None if there are none.

    It is exact down to 1 / (limit + 1), and follows the exponential tail below that.

    Examples
    --------
    >>> p_value(0.0, [1.0, -1.0, 2.0, -2.0, 1.0, -1.0, -3.0, 3.0], limit=19)
    0.5
    """
    as_good = 0
    found = []
    for count, evidence in enumerate(islice(shuffled, limit), 1):
        as_good += evidence >= observed
        if math.isfinite(evidence):
            found.append(evidence)
        if as_good == _ENOUGH_AS_GOOD:
            return as_good / count
        if as_good and count == limit:
            return (as_good + 1) / (count + 1)
        if not as_good and count >= min(FEWEST_SHUFFLES, limit):
            # Where no shuffle has a motif at all, exp(-evidence) bounds the p-value.
            best = max(found, default=0.0)
            scale = max(_SMALLEST_SCALE, float(np.std(found, ddof=1)) if found[1:] else 0.0)
            lead = max(observed - best, 0.0) / scale
            log_p = -lead - math.log(count + 1)
            # That bound holds if the background fits, which puts the shuffles well below zero. A
            # p-value above the bound cannot be too small, however poorly the scale is known.
            is_bounded = best < -_WELL_BELOW * scale and log_p >= -observed
            is_safe = is_bounded or lead * (count - 1) > _CLEAR_LEAD_OF_TWO
            if count == limit or (lead > _CLEAR_LEAD and is_safe):
                return max(math.exp(log_p), sys.float_info.min)
    return None
