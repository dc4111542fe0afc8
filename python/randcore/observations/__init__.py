"""Series, labels, sequences and tracks in one form, with their positions, weights and gaps."""

from randcore.observations._bins import binned, expanded
from randcore.observations._labels import MOST_LABELS, relabel
from randcore.observations._observations import Intervals, Observations, Present, check_length
from randcore.observations._reading import read

__all__ = [
    "MOST_LABELS",
    "Intervals",
    "Observations",
    "Present",
    "binned",
    "check_length",
    "expanded",
    "read",
    "relabel",
]
