"""The p-value of a search: how often the same search does as well on shuffled sequences."""

import math
import statistics
import sys
from collections.abc import Sequence

# The sequential test of Besag and Clifford (1991) stops at this many shuffles that do as well.
_ENOUGH_AS_GOOD = 4
_FEWEST_SHUFFLES = 3
# The best evidence in shuffles has an exponential tail. Its scale is at least about this.
_SMALLEST_SCALE = 1.5
# A lead, in units of that scale, that more shuffles would not overturn. Few tell the scale poorly.
_CLEAR_LEAD = 6
_CLEAR_LEAD_OF_TWO = 90


def p_value(observed: float, shuffled: Sequence[float], limit: int) -> float | None:
    """Return the p-value from the first shuffles that settle it, or None if it needs more.

    It is exact down to 1 / (limit + 1), and follows the exponential tail below that.

    Examples
    --------
    >>> p_value(0.0, [1.0, -1.0, 2.0, -2.0], limit=19) is None
    True
    >>> p_value(0.0, [1.0, -1.0, 2.0, -2.0, 1.0, -1.0, -3.0, 3.0], limit=19)
    0.5
    """
    as_good = 0
    for count, evidence in enumerate(shuffled[:limit], 1):
        as_good += evidence >= observed
        if as_good == _ENOUGH_AS_GOOD:
            return as_good / count
        if as_good and count == limit:
            return (as_good + 1) / (count + 1)
        if not as_good and count >= min(_FEWEST_SHUFFLES, limit):
            lead = _lead(observed, shuffled[:count])
            if count == limit or lead > max(_CLEAR_LEAD, _CLEAR_LEAD_OF_TWO / (count - 1)):
                return max(math.exp(-lead) / (count + 1), sys.float_info.min)
    return None


def _lead(observed: float, shuffled: Sequence[float]) -> float:
    """Return how far `observed` is ahead of the best shuffle, in units of the tail's scale."""
    found = [evidence for evidence in shuffled if math.isfinite(evidence)]
    # Where no shuffle has a motif at all, exp(-evidence) bounds the p-value.
    lead = observed - max(found, default=0.0)
    return max(lead, 0.0) / max(_SMALLEST_SCALE, statistics.stdev(found) if found[1:] else 0.0)
