"""Drawing the posterior, in memory that hardly grows with the sequence."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from randcore import _checks, _display
from randcore.hmm._model import HMM, require_possible
from randcore.segmentation import Observations

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WINDOWS = 2000
_MOST_IN_LEGEND = 10
_MOST_NAMES = 30


def draw(hmm: HMM, data: Observations, ax: "Axes | None", sequence: str | None) -> "Axes":
    """Draw the posterior of one sequence on `ax`, or on a new figure."""
    if sequence not in data.names and (sequence is not None or len(data) > 1):
        _checks.one_of("sequence", sequence, data.names[:_MOST_NAMES])
    name = data.names[0] if sequence is None else sequence
    index = data.names.index(name)
    origin, length = int(data.offsets[index]), len(data[index])
    if length == 0:
        raise ValueError(f"sequence {name!r} is empty, so there is nothing to draw")
    window = -(-length // _WINDOWS)
    bounds = np.append(np.arange(0, length, window), length)
    sums = np.zeros((len(bounds) - 1, hmm.n_states))
    alone = replace(data, values=data[index], offsets=np.array([0, length], np.int64))
    impossible = hmm._problem(alone).posterior(window, sums)
    require_possible(data, None if impossible is None else origin + impossible)
    means = sums / np.diff(bounds)[:, None]
    _, starts, ends = data.locate(origin + bounds[:-1], origin + bounds[1:])

    ax = ax or _display.new_axes(figsize=(10, 2.8))[0]
    from matplotlib.ticker import EngFormatter

    ax.stackplot(
        np.append(starts, ends[-1]),
        np.vstack([means, means[-1]]).T,
        step="post",
        linewidth=0,
        colors=[f"C{state % 10}" for state in range(hmm.n_states)],
        labels=[f"state {state}" for state in range(hmm.n_states)],
    )
    ax.set(xlim=(starts[0], ends[-1]), ylim=(0, 1), ylabel="posterior probability")
    ax.set_xlabel("position" if name == "sequence" else f"position in {_display.literal(name)}")
    if ends[-1] >= 10_000:
        ax.xaxis.set_major_formatter(EngFormatter())
    if hmm.n_states <= _MOST_IN_LEGEND:
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=10, frameon=False, fontsize=8)
    return ax
