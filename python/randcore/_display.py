"""What every result's printed summary and plot have in common."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out cells in columns, the first aligned left and the others right."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    )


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
