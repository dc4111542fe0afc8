"""The shared result, from wherever it lives."""

import importlib.util
from dataclasses import replace
from typing import Any

import numpy as np

if importlib.util.find_spec("randcore.segments"):
    from randcore.segments import Segmentation, from_change_points
else:
    from randcore import segmentation
    from randcore.segmentation import Segmentation
    from randcore.segmentation._observations import Intervals

    def from_change_points(data: Any, changes: Any, model: str, name: str, **given: Any) -> Any:
        values = data.values.sum(axis=1) if data.columns else data.values
        places = data.intervals and Intervals(np.arange(len(values) + 1), *data.intervals, 0)
        fields = data.offsets, data.single, data.labels, data.alphabet, places
        old = segmentation.Observations(model, data.names, values, *fields)
        return replace(segmentation.from_change_points(old, changes, **given), model=name)


__all__ = ["Segmentation", "from_change_points"]
