"""The picture of a fitted family: a histogram under the density, and a Q-Q plot."""

from typing import TYPE_CHECKING, Any

import numpy as np

from randcore import _checks
from randcore._display import literal, new_axes
from randcore.likelihood._sample import Sample

if TYPE_CHECKING:
    from randcore.likelihood._result import Fit

_DATA, _MODEL = "#9db8d2", "#b3402a"
_MOST_POINTS, _MOST_BINS, _MOST_SIZES = 400, 60, 100


@np.errstate(all="ignore")
def plot(fit: "Fit", ax: Any, row: Any) -> Any:
    """Draw one sample of a fit, on new axes unless `ax` gives one or two."""
    family = fit._family()
    sample, values, title = _chosen(fit, row)
    columns = 1 if fit.categories else 2
    panels = (
        new_axes(1, columns, figsize=(4.5 * columns, 3.6)) if ax is None else list(np.ravel(ax))
    )
    panels[0].set_title(literal(title))
    weights = np.ones(sample.values.shape) if sample.weights is None else sample.weights
    if fit.categories:
        places = sample.values
        panels[0].bar(places, weights / sample.count, color=_DATA, label="data")
        panels[0].plot(places, values, "o", color=_MODEL, label="fit")
        panels[0].set_xticks(places, [literal(str(label)) for label in fit.categories])
        panels[0].set_ylabel("probability")
    else:

        def quantiles(data: Any, count: int) -> Any:
            levels = (np.arange(count) + 0.5) / count
            return np.quantile(
                np.full(weights.shape, data, float), levels, weights=weights, method="inverted_cdf"
            )

        # Counts with different exposures or trials follow a mixture of distributions.
        sizes = np.ones(1) if sample.sizes is None else quantiles(sample.sizes, _MOST_SIZES)
        model = family.distribution(values, sizes[:, None])
        observed = quantiles(sample.values, int(np.clip(sample.count, 2, _MOST_POINTS)))
        _histogram(panels[0], sample, observed, family.support.whole, model)
        if len(panels) > 1:
            _quantile_plot(panels[1], observed, model)
    panels[0].legend(frameon=False)
    return panels[0] if len(panels) == 1 else panels


def _chosen(fit: "Fit", row: Any) -> tuple[Sample, tuple[float, ...], str]:
    sample, values = fit._family().sample, fit._solution.values
    if sample.values.ndim == 1:
        return sample, values, fit.family
    if row is None:
        raise ValueError("give row=, the number or label of the sample to plot")
    names = [] if fit._row_names is None else list(fit._row_names)
    count = len(sample.values)
    number = names.index(row) if row in names else _checks.integer("row", row, -count, count - 1)
    if not fit.converged[number]:
        raise ValueError(f"row {row!r} did not converge: {fit.message[number]}")
    return sample.row(number), tuple(v[number] for v in values), f"{fit.family}: {row}"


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


def _quantile_plot(axes: Any, observed: Any, model: Any) -> None:
    levels = (np.arange(len(observed)) + 0.5) / len(observed)
    pooled = model.ppf(levels)
    expected = np.quantile(pooled, levels, method="inverted_cdf")
    axes.axline((expected[0], expected[0]), slope=1, color=_MODEL, linewidth=1)
    axes.plot(expected, observed, ".", color="#35618c")
    axes.set(xlabel="fitted quantile", ylabel="observed quantile", title="Q-Q plot")
