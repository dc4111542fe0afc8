"""The segmentations of release 0.1, which never cut a segment at a gap."""

import numpy as np

from randcore._stored import State


def _segmentation(fields: State) -> State:
    state = dict(fields)
    names = state["segments"]["sequence"]
    state["change_rows"] = np.flatnonzero(names[1:] == names[:-1]) + 1
    state["plotted"] = state.pop("overview")
    return state | {"sensitivity": None, "dropped": 0, "baseline": None}


UPGRADES = {"Segmentation": _segmentation}
