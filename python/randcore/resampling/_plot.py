"""Pictures of null distributions, p-values and bootstrap intervals."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from randcore._display import literal
from randcore.resampling._samples import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS = 20


def distribution(ax: "Axes", resampled: Floats, observed: float, name: str) -> None:
    """Draw the resampled values of a statistic, and mark the observed one."""
    finite = resampled[np.isfinite(resampled)]
    # Bins would show a statistic with few values as a comb of uneven teeth.
    grain = 1e-9 * np.abs(finite).max(initial=1e-290)
    values, counts = np.unique(np.round(finite / grain), return_counts=True)
    if len(values) <= 100:
        ax.vlines(values * grain, 0, counts, color="0.6", linewidth=3)
        ax.set_ylim(bottom=0)
    else:
        ax.hist(finite, 50, color="0.7")
    ax.axvline(observed, color="C3", label="observed")
    ax.set(xlabel=literal(name), ylabel="resamples")


def p_values(ax: "Axes", values: Floats, step: float) -> None:
    """Draw a histogram of p-values, which without any effect are even on the multiples of `step`.

    Each bin ends at one of those, so that none is empty merely because the design is small. A
    statistic with ties, such as a median, skips some of them, so an end then moves up to the next
    p-value, if several genes share that.
    """
    attainable = math.ceil(1 / step - 1e-9)
    ranks = np.linspace(0, attainable, min(attainable, _BINS) + 1).round()
    edges = np.minimum(ranks * step, 1)
    distinct, counts = np.unique(np.append(values, 1), return_counts=True)
    following = distinct.searchsorted(edges[1:] * (1 - 1e-9))
    edges = np.unique([0, *np.where(counts[following] > 1, distinct[following], edges[1:])])
    ax.hist(values * (1 - 1e-9), edges.tolist(), color="0.7", edgecolor="white")
    expected = len(values) * np.diff(edges)
    ax.step(edges, [expected[0], *expected], color="C3", label="expected without any effect")
    ax.margins(y=0.2)  # Room for the legend
    ax.set(xlabel="p-value", ylabel="genes")


def intervals(
    ax: "Axes", estimates: Floats, ends: Sequence[Floats], kind: str, names: Sequence[Any] | None
) -> None:
    """Draw each estimate with its interval: by name, or without `names` from the least up."""
    order = np.argsort(estimates) if names is None else np.arange(len(estimates))
    places = np.arange(len(order))
    ax.vlines(places, ends[0][order], ends[1][order], color="0.6", label=kind)
    size = 3 if names is None else 8
    ax.plot(places, estimates[order], ".", color="C3", markersize=size, label="observed")
    if names is None:
        ax.set_xlabel("genes, in order")
    else:
        ax.set_xticks(places, [literal(str(name)) for name in names])
        ax.set_xlim(-0.5, len(places) - 0.5)
