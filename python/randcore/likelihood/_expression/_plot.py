"""The MA plot and the dispersion plot."""

from typing import Any

import numpy as np

from randcore._display import literal, new_axes
from randcore.likelihood._sample import Floats

_GREY, _BLUE, _RED = "#b4b9bf", "#35618c", "#b3402a"
_DOTS = {"linestyle": "", "marker": ".", "markersize": 3, "markeredgewidth": 0, "rasterized": True}


def ma(ax: Any, means: Floats, changes: Floats, called: Any, fdr: float, title: str) -> Any:
    """Draw fold changes against means."""
    axes = _axes(ax)
    axes.plot(means[~called], changes[~called], color=_GREY, **_DOTS)
    axes.plot(means[called], changes[called], color=_RED, label=f"q < {fdr:g}", **_DOTS)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set(ylabel="log2 fold change", title=literal(title))
    axes.legend(frameon=False, markerscale=3, loc="upper right")
    return axes


def dispersion(ax: Any, means: Floats, own: Floats, shared: Floats, trend: Floats) -> Any:
    """Draw coefficients of variation against means."""
    axes, tested = _axes(ax), np.flatnonzero(~np.isnan(trend))
    order = tested[np.argsort(means[tested])]
    axes.plot(means, own, color=_GREY, label="each gene alone", **_DOTS)
    axes.plot(means, shared, color=_BLUE, label="shared", **_DOTS)
    axes.plot(means[order], trend[order], color=_RED, label="trend")
    axes.plot(means[order], means[order] ** -0.5, "k:", linewidth=1, label="Poisson")
    axes.set(yscale="log", ylabel="coefficient of variation", title="dispersion")
    axes.set_ylim(bottom=trend[order].min() / 8)
    axes.legend(frameon=False, markerscale=3, loc="upper right", ncols=2)
    return axes


def _axes(ax: Any) -> Any:
    axes = new_axes(figsize=(4.8, 3.8))[0] if ax is None else ax
    axes.set(xscale="log", xlabel="mean count")
    return axes
