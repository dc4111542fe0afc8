"""A bar for each motif, with a mark for what it is compared with."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore._display import literal, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_LABEL = 32


def draw_bars(
    labels: Sequence[str] | NDArray[Any],
    bars: tuple[str, NDArray[Any]],
    marks: tuple[str, NDArray[Any]],
    unit: str,
    ax: "Axes | None",
) -> "Axes":
    """Draw from the top down. `bars` and `marks` each have a word for the legend, and values."""
    if ax is None:
        (ax,) = new_axes(figsize=(6.4, 1.4 + 0.24 * len(labels)))
    rows = np.arange(len(labels))
    ax.barh(rows, bars[1], height=0.7, label=bars[0])
    ax.plot(marks[1], rows, "k|", ms=12, mew=2, label=marks[0])
    ax.set_yticks(rows, [literal(label.strip()[:_LONGEST_LABEL]) for label in labels])
    ax.set(xlabel=unit, xlim=(0, None), ylim=(len(labels) - 0.4, -0.6))
    ax.locator_params(axis="x", integer=True)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    return ax
