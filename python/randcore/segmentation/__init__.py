"""Finding where the composition of a sequence, or the level of a track, changes."""

from randcore.segmentation._observations import Observations, as_observations
from randcore.segmentation._segment import change_profile, segment
from randcore.segments import MODELS, Segmentation, from_change_points

__all__ = [
    "MODELS",
    "Observations",
    "Segmentation",
    "as_observations",
    "change_profile",
    "from_change_points",
    "segment",
]
