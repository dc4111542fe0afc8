"""What every plot has in common."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def new_axes(rows: int = 1, columns: int = 1, **options: Any) -> list["Axes"]:
    """Open a figure and return its panels, row by row; `options` go to `pyplot.subplots`."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib: pip install matplotlib") from error
    _, grid = pyplot.subplots(rows, columns, squeeze=False, layout="constrained", **options)
    for axes in grid.flat:
        axes.spines[["top", "right"]].set_visible(False)
    return list(grid.flat)


def literal(text: str) -> str:
    """Escape a user's text, so that matplotlib does not read it as mathematics."""
    return text.replace("$", r"\$")
