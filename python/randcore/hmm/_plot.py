"""Drawing posterior probabilities as stacked bands."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _display

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WINDOWS = 2000
_MOST_IN_LEGEND = 10
_MOST_NAMES = 30


def choose(names: tuple[str, ...], lengths: NDArray[Any], sequence: str | None) -> int:
    """Return the index of the sequence to draw, which must be named if there are several."""
    if sequence not in names and (sequence is not None or len(names) > 1):
        _checks.one_of("sequence", sequence, names[:_MOST_NAMES])
    index = 0 if sequence is None else names.index(sequence)
    if lengths[index] == 0:
        raise ValueError(f"sequence {names[index]!r} is empty, so there is nothing to draw")
    return index


def draw(edges: NDArray[Any], means: NDArray[Any], name: str, ax: "Axes | None") -> "Axes":
    """Draw a row of probabilities between each two edges, on `ax` or on a new figure."""
    states = range(means.shape[1])
    ax = ax or _display.new_axes(figsize=(10, 2.8))[0]
    from matplotlib.ticker import EngFormatter

    ax.stackplot(
        edges,
        np.vstack([means, means[-1]]).T,
        step="post",
        linewidth=0,
        colors=[f"C{state % 10}" for state in states],
        labels=[f"state {state}" for state in states],
    )
    ax.set(xlim=(edges[0], edges[-1]), ylim=(0, 1), ylabel="posterior probability")
    ax.set_xlabel("position" if name == "sequence" else f"position in {_display.literal(name)}")
    if edges[-1] >= 10_000:
        ax.xaxis.set_major_formatter(EngFormatter())
    if len(states) <= _MOST_IN_LEGEND:
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=10, frameon=False, fontsize=8)
    return ax
