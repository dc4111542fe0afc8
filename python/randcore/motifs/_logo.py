"""Sequence logos, drawn as outlines so that they stay sharp in a PDF or SVG file."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from randcore._display import literal, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

# The customary hues, in shades that colour-blind readers can tell apart.
_GREEN, _BLUE, _ORANGE, _RED, _PURPLE = "#009E73", "#0072B2", "#E69F00", "#D0342C", "#A64CA6"
_BLACK = "#222222"
_COLOURS = {
    "ACGT": {"A": _GREEN, "C": _BLUE, "G": _ORANGE, "T": _RED},
    # Polar, amide, basic and acidic; the hydrophobic ones stay black.
    "ACDEFGHIKLMNPQRSTVWY": {"CGSTY": _GREEN, "NQ": _PURPLE, "HKR": _BLUE, "DE": _RED},
}
_LETTER_WIDTH = 0.94
_MOST_LABELS = 30


def draw_logo(heights: NDArray[np.float64], letters: str, title: str, ax: "Axes | None") -> "Axes":
    """Stack each position's letters, whose `heights` are in bits, with the tallest on top."""
    width = len(heights)
    if ax is None:
        (ax,) = new_axes(figsize=(min(1.2 + 0.36 * width, 20), 2.3))
    from matplotlib.patches import PathPatch
    from matplotlib.ticker import MaxNLocator
    from matplotlib.transforms import Affine2D

    top = np.log2(len(letters))
    for position, stack in enumerate(heights, start=1):
        bottom = 0.0
        for index in np.argsort(stack, kind="stable"):
            letter, height = letters[index], stack[index]
            if height > top / 2000:
                # A sliver of white keeps neighbours of one colour apart.
                drawn = height - min(top / 250, height / 10)
                place = Affine2D().scale(_LETTER_WIDTH, drawn).translate(position, bottom)
                outline = _outline(letter).transformed(place)
                colour = _colour(letter, letters)
                ax.add_artist(PathPatch(outline, facecolor=colour, linewidth=0, label=letter))
            bottom += height

    ax.set(xlim=(0.4, width + 0.6), ylim=(0, top), xlabel="position", ylabel="bits")
    ax.set_title(literal(title))
    step = 1 if width <= _MOST_LABELS else 5 * -(-width // (5 * _MOST_LABELS))
    ax.set_xticks(range(step, width + 1, step))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.tick_params(axis="x", length=0)
    ax.grid(visible=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _colour(letter: str, letters: str) -> str:
    if letters not in _COLOURS:
        return f"C{letters.index(letter)}"
    return next((colour for group, colour in _COLOURS[letters].items() if letter in group), _BLACK)


@cache
def _outline(letter: str) -> "Path":
    """Return the letter's shape, 1 high and at most 1 wide, standing centred on the origin."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    font = FontProperties(family="DejaVu Sans", weight="bold")
    path = TextPath((0, 0), letter, size=1, prop=font)
    box = path.get_extents()
    # Stretched as far as the others, an I would be a featureless block.
    scale = Affine2D().translate(-box.x0 - box.width / 2, -box.y0)
    return path.transformed(scale.scale(1 / max(box.width, 0.55), 1 / box.height))
