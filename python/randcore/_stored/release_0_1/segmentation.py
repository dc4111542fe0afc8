"""The observations and segmentations of release 0.1."""

from randcore.segmentation._observations import Intervals

__all__ = ["Intervals"]
