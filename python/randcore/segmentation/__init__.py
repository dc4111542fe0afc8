"""Finding where the composition of a sequence, or the level of a track, changes."""

from randcore.segmentation._building import from_change_points
from randcore.segmentation._inputs import as_observations
from randcore.segmentation._observations import Observations
from randcore.segmentation._result import Segmentation
from randcore.segmentation._segment import change_profile, segment

__all__ = [
    "Observations",
    "Segmentation",
    "as_observations",
    "change_profile",
    "from_change_points",
    "segment",
]
