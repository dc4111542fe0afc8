"""The pictures of a fit to one sample."""

from collections.abc import Callable
from typing import Any

import numpy as np

from randcore._display import literal, new_axes
from randcore.likelihood._sample import Sample

_DATA, _POINTS, _MODEL = "#9db8d2", "#35618c", "#b3402a"
_MOST_POINTS, _MOST_BINS, _MOST_SIZES = 400, 60, 100


def shares(sample: Sample, probabilities: Any, ax: Any, title: str) -> Any:
    """Draw each category's share of the data, and its fitted probability."""
    axes = _panels(ax, 1, title)[0]
    axes.bar(sample.values, sample.weights / sample.count, color=_DATA, label="data")
    axes.plot(sample.values, probabilities, "o", color=_MODEL, label="fit")
    axes.set_xticks(sample.values, [literal(str(label)) for label in sample.categories or ()])
    axes.set_ylabel("probability")
    axes.legend(frameon=False)
    return axes


@np.errstate(all="ignore")
def histogram(
    sample: Sample, at_size: Callable[[Any], Any], whole: bool, ax: Any, title: str
) -> Any:
    """Draw a histogram under the density, and a Q-Q plot. `at_size` gives SciPy's distribution."""
    panels = _panels(ax, 2, title)
    # Counts with different exposures or trials follow a mixture of distributions.
    sizes = np.ones(1) if sample.sizes is None else _quantiles(sample, sample.sizes, _MOST_SIZES)
    model, observed = at_size(sizes[:, None]), _quantiles(sample, sample.values)
    _histogram(panels[0], sample, observed, whole, model)
    panels[0].legend(frameon=False)
    if len(panels) == 1:
        return panels[0]
    levels = _levels(len(observed))
    expected = np.quantile(model.ppf(levels), levels, method="inverted_cdf")
    _against(panels[1], expected, observed, "fitted quantile", "observed quantile", "Q-Q plot")
    return panels


def survival(sample: Sample, fitted: Callable[[Any], Any], ax: Any, title: str) -> Any:
    """Draw the fitted survival function over Kaplan and Meier's, with ticks for censored values."""
    assert sample.censored is not None
    axes, weights = _panels(ax, 1, title)[0], _weights(sample)
    times, places = np.unique(sample.values, return_inverse=True)
    leaving, lost = np.bincount(places, weights), np.bincount(places, weights * sample.censored)
    alive = np.cumprod(1 - (leaving - lost) / np.cumsum(leaving[::-1])[::-1])
    origin = min(times[0], 0)
    axes.step([origin, *times], [1, *alive], where="post", color=_POINTS, label="Kaplan-Meier")
    axes.plot(times[lost > 0], alive[lost > 0], "|", color=_POINTS, label="censored")
    grid = np.linspace(origin, times[-1], 300)
    axes.plot(grid, fitted(grid), color=_MODEL, label="fit")
    axes.set(xlabel="time", ylabel="share surviving", ylim=(0, 1.02))
    axes.legend(frameon=False)
    return axes


def residuals(sample: Sample, means: Any, normal_scores: Any, ax: Any, title: str) -> Any:
    """Draw a regression's values against their fitted means, and a Q-Q plot of its residuals."""
    from scipy.special import ndtri

    panels, shown = _panels(ax, 2, title), _weights(sample) > 0
    _against(
        panels[0], means[shown], sample.values[shown], "fitted mean", "observed", literal(title)
    )
    if len(panels) == 1:
        return panels[0]
    observed = _quantiles(sample, normal_scores)
    expected = ndtri(_levels(len(observed)))
    _against(panels[1], expected, observed, "normal quantile", "quantile residual", "Q-Q plot")
    return panels


def _panels(ax: Any, count: int, title: str) -> list[Any]:
    panels = new_axes(1, count, figsize=(4.5 * count, 3.6)) if ax is None else list(np.ravel(ax))
    panels[0].set_title(literal(title))
    return panels


def _weights(sample: Sample) -> Any:
    return np.ones(sample.values.shape) if sample.weights is None else sample.weights


def _levels(count: int) -> Any:
    return (np.arange(count) + 0.5) / count


def _quantiles(sample: Sample, data: Any, count: int = 0) -> Any:
    levels = _levels(count or int(np.clip(sample.count, 2, _MOST_POINTS)))
    data = np.full(sample.values.shape, data, float)
    return np.quantile(data, levels, weights=_weights(sample), method="inverted_cdf")


def _against(axes: Any, x: Any, y: Any, xlabel: str, ylabel: str, title: str) -> None:
    axes.axline((x[0], x[0]), slope=1, color=_MODEL, linewidth=1)
    axes.plot(x, y, ".", color=_POINTS, rasterized=len(x) > 5000)
    axes.set(xlabel=xlabel, ylabel=ylabel, title=title)


def _histogram(axes: Any, sample: Sample, observed: Any, whole: bool, model: Any) -> None:
    # Far outliers would squeeze all else into one bar. The Q-Q plot shows them.
    lower, upper = np.quantile(observed, [0.1, 0.9])
    reach = 3 * (upper - lower) or np.inf
    low, high = max(sample.low, lower - reach), min(sample.high, upper + reach)
    bins = int(np.clip(2.5 * sample.count ** (1 / 3), 8, _MOST_BINS))
    if whole:
        width = 1 if high - low < 25 else np.ceil((high - low + 1) / bins)
        edges = np.arange(np.floor(low) - 0.5, high + width, width)
    else:
        edges = np.histogram_bin_edges([low, high], bins)
    heights = np.histogram(sample.values, edges, weights=sample.weights)[0]
    heights = heights / sample.count / np.diff(edges)
    axes.bar(edges[:-1], heights, np.diff(edges), align="edge", color=_DATA, ec="w", label="data")
    grid = edges if whole else np.linspace(edges[0], edges[-1], 400)
    density = np.diff(model.cdf(grid[None]).mean(axis=0)) / np.diff(grid)
    axes.plot((grid[1:] + grid[:-1]) / 2, density, "o-" if whole else "-", c=_MODEL, label="fit")
    axes.set(xlabel="value", ylabel="probability" if whole else "density")
    axes.set_ylim(0, 1.1 * min(max(heights.max(), density.max()), 2 * heights.max()))
    axes.locator_params(axis="x", integer=whole)
