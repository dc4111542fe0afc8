"""Trace and density plots of Markov chains."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _display

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CHAINS_SHOWN = 4
_POINTS_SHOWN = 2000


def plot_chains(parameters: Sequence[tuple[str, NDArray[Any]]], ax: Any) -> list["Axes"]:
    """Draw a row for each name and its (chain, draw) values, in new panels unless given some."""
    rows = len(parameters)
    if ax is None:
        panels = _display.new_axes(rows, 2, figsize=(9, 0.6 + 1.5 * rows), width_ratios=(2, 1))
    else:
        panels = list(np.ravel(ax))
        if len(panels) not in {1, 2 * rows}:
            raise ValueError(f"ax has {len(panels)} panels, but must have one or {2 * rows}")
    for row, (name, values) in enumerate(parameters[: (len(panels) + 1) // 2]):
        # The chains that differ most are the ones that would show a fault.
        ranks = np.linspace(0, len(values) - 1, min(len(values), _CHAINS_SHOWN)).round().astype(int)
        shown = values[np.argsort(values.mean(axis=1))[ranks]]
        _trace(panels[2 * row], shown, _display.literal(name))
        if len(panels) > 1:
            _density(panels[2 * row + 1], values, shown, _display.literal(name))
    if len(shown) < len(values):
        title = f"{len(shown)} of {len(values)} chains, from the lowest mean to the highest"
        panels[0].set_title(title, fontsize="medium")
    return panels


def _trace(ax: "Axes", chains: NDArray[Any], name: str) -> None:
    positions = np.arange(0, chains.shape[1], -(-chains.shape[1] // _POINTS_SHOWN))
    ax.plot(positions, chains[:, positions].T, linewidth=0.5, alpha=0.7)
    ax.set(xlabel="draw", ylabel=name)
    ax.margins(x=0)


def _density(ax: "Axes", values: NDArray[Any], chains: NDArray[Any], name: str) -> None:
    low, high = np.quantile(values, [0.001, 0.999], method="nearest")
    if high - low < 60 and not (values % 1).any():
        edges = np.arange(low - 0.5, high + 1)
    else:
        edges = np.histogram_bin_edges(values, 40, (low, high))
    ax.stairs(
        np.histogram(values, edges)[0] / values.size / np.diff(edges),
        edges,
        fill=True,
        color="0.82",
    )
    for index, chain in enumerate(chains):
        heights = np.histogram(chain, edges)[0] / chain.size / np.diff(edges)
        ax.stairs(heights, edges, linewidth=0.7, color=f"C{index}")
    ax.set(xlabel=name, ylabel="density")
