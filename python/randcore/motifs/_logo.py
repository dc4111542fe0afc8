"""Sequence logos, drawn as outlines: by matplotlib, or as SVG for a web page."""

import html
from collections.abc import Iterator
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
_BASE_COLOURS = {"A": _GREEN, "C": _BLUE, "G": _ORANGE, "TU": _RED}
_COLOURS = {
    **dict.fromkeys(("ACGT", "ACGU"), _BASE_COLOURS),
    # Polar, amide, basic and acidic; the hydrophobic ones stay black.
    "ACDEFGHIKLMNPQRSTVWY": {"CGSTY": _GREEN, "NQ": _PURPLE, "HKR": _BLUE, "DE": _RED},
}
_OTHER_COLOURS = (_GREEN, _BLUE, _ORANGE, _RED, _PURPLE, "#56B4E9", _BLACK, "#8C564B")
# The bases as SVG paths that fill a square of side 100, so that a page needs no font for them.
_PATHS = {
    "A": "M0 100 38 0H62L100 100H77L69 78H31L23 100ZM37 61H63L50 25Z",
    "C": "M100 27A52 50 0 1 0 100 73L81 64A32 32 0 1 1 81 36Z",
    "G": "M98 24A52 50 0 1 0 100 78V46H54V63H80V70A32 32 0 1 1 80 34Z",
    "T": "M0 0H100V19H61V100H39V19H0Z",
    "U": "M2 0H24V58A26 23 0 0 0 76 58V0H98V58A48 42 0 0 1 2 58Z",
}
_SVG_COLUMN, _SVG_HEIGHT = 20, 60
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
    for position, letter, bottom, height in _stacked(heights, letters):
        place = Affine2D().scale(_LETTER_WIDTH, height).translate(position + 1, bottom)
        outline, colour = _outline(letter).transformed(place), _colour(letter, letters)
        ax.add_artist(PathPatch(outline, facecolor=colour, linewidth=0, label=letter))

    ax.set(xlim=(0.4, width + 0.6), ylim=(0, top), xlabel="position", ylabel="bits")
    ax.set_title(literal(title))
    step = 1 if width <= _MOST_LABELS else 5 * -(-width // (5 * _MOST_LABELS))
    ax.set_xticks(range(step, width + 1, step))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.tick_params(axis="x", length=0)
    ax.grid(visible=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def svg_logo(
    heights: NDArray[np.float64], letters: str, before: int = 0, after: int = 0, scale: float = 1
) -> str:
    """Return an <svg> element, with empty positions `before` and `after` to align it by."""
    per_bit = _SVG_HEIGHT / np.log2(max(len(letters), 2))
    shapes = []
    for position, letter, bottom, height in _stacked(heights, letters):
        left, top = (before + position) * _SVG_COLUMN, _SVG_HEIGHT - (bottom + height) * per_bit
        size = f"{_LETTER_WIDTH * _SVG_COLUMN / 100:g} 0 0 {height * per_bit / 100:.4f}"
        style = f'fill="{_colour(letter, letters)}" transform="matrix({size} {left} {top:.2f})"'
        if letters in ("ACGT", "ACGU"):
            shapes.append(f'<path {style} d="{_PATHS[letter]}"/>')
        else:
            font = 'font-family="Arial,sans-serif" font-weight="bold" font-size="138"'
            place = 'x="50" y="100" text-anchor="middle"'
            shapes.append(f"<text {style} {font} {place}>{html.escape(letter)}</text>")
    width, height = (before + len(heights) + after) * _SVG_COLUMN, _SVG_HEIGHT + 1
    base = f"M{before * _SVG_COLUMN} {_SVG_HEIGHT + 0.5}h{len(heights) * _SVG_COLUMN}"
    return (
        f'<svg role="img" aria-label="sequence logo" viewBox="0 0 {width} {height}" '
        f'width="{width * scale:g}" height="{height * scale:g}">'
        f'<path stroke="#bbb" d="{base}"/>{"".join(shapes)}</svg>'
    )


def _stacked(heights: NDArray[np.float64], letters: str) -> Iterator[tuple[int, str, float, float]]:
    """Yield the position, letter, bottom and height of each letter that is tall enough to see."""
    top = float(np.log2(len(letters)))
    for position, stack in enumerate(heights.tolist()):
        bottom = 0.0
        for height, letter in sorted(zip(stack, letters, strict=True)):
            if height > top / 2000:
                # A sliver of white keeps neighbours of one colour apart.
                yield position, letter, bottom, height - min(top / 250, height / 10)
            bottom += height


def _colour(letter: str, letters: str) -> str:
    if letters not in _COLOURS:
        return _OTHER_COLOURS[letters.index(letter) % len(_OTHER_COLOURS)]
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
