"""What the tests and the bootstrap return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from randcore._display import literal, new_axes, text_table
from randcore.resampling._samples import Floats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_ROWS_SHOWN = 10


class Interval(NamedTuple):
    """A confidence interval's ends: numbers, or arrays with an entry for each gene."""

    low: Any
    high: Any


@dataclass(frozen=True, eq=False, repr=False)
class ResamplingTest:
    """The result of a permutation or Monte Carlo test.

    For a matrix, the first three attributes are arrays with an entry for each gene, and the
    p-values are NaN where a gene could not be tested.

    Attributes
    ----------
    statistic : float
    p_value : float
    adjusted_p_value : float
        By step-down max-T. Calling the genes with at most alpha significant gives any false
        positive with a probability of at most alpha.
    smallest_p_value : float
        No data of this size could have given less. For a single exact test, no rearrangement of
        these values could.
    null_distribution : ndarray or None
        The statistic of each resample. It is not kept for a matrix.
    n_resamples : int
        How many were used: all that exist, if the test is `exact`.
    exact : bool
    alternative, test, statistic_name : str
    index : pandas.Index or None
        The genes' names, if they came in a DataFrame.
    """

    statistic: Any
    p_value: Any
    adjusted_p_value: Any
    smallest_p_value: float
    null_distribution: Floats | None
    n_resamples: int
    exact: bool
    alternative: str
    test: str
    statistic_name: str
    index: Any = None

    @property
    def tested(self) -> Any:
        """False for a gene that does not vary, or whose statistic is NaN."""
        return ~np.isnan(self.p_value)

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each gene."""
        names = ("statistic", "p_value", "adjusted_p_value", "tested")
        return _frame({name: getattr(self, name) for name in names}, self.index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution and the observed statistic; for a matrix, the p-values."""
        ax = ax or new_axes()[0]
        if self.null_distribution is None:
            p_values = self.p_value[self.tested]
            ax.hist(p_values, 20, range=(0, 1), color="0.7")
            ax.axhline(len(p_values) / 20, color="C3", label="expected without any effect")
            ax.set(xlabel="p-value", ylabel="genes", title=self.test)
        else:
            _histogram(ax, self.null_distribution, self.statistic, self.statistic_name)
            ax.set_title(f"{self.test}: p = {self.p_value:.3g}")
        ax.legend(frameon=False)
        return ax

    def __repr__(self) -> str:
        resamples = (
            f"all {self.n_resamples:,} rearrangements"
            if self.exact
            else f"{self.n_resamples:,} resamples"
        )
        lines = [f"{self.test} ({self.alternative}, {resamples})"]
        limit = f"the smallest attainable is {self.smallest_p_value:.4g}"
        if self.null_distribution is not None:
            lines += [
                f"{self.statistic_name}: {self.statistic:.6g}",
                f"p-value: {self.p_value:.4g} ({limit})",
            ]
            return "\n".join(lines)
        significant = np.count_nonzero(self.adjusted_p_value <= 0.05)
        untested = np.count_nonzero(~self.tested)
        lines += [
            f"{len(self.p_value):,} genes, {significant:,} with "
            f"an adjusted p-value of at most 0.05 ({limit})"
            + (f"; {untested:,} could not be tested" if untested else ""),
            _rows(
                {
                    self.statistic_name: self.statistic,
                    "p-value": self.p_value,
                    "adjusted": self.adjusted_p_value,
                },
                np.lexsort((self.p_value, self.adjusted_p_value)),
                self.index,
            ),
        ]
        return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult:
    """The result of a bootstrap. For a matrix, the numbers are arrays with an entry for each gene.

    Attributes
    ----------
    statistic : float
        That of the data.
    interval : Interval
        A pair, ``(low, high)``.
    stderr, bias : float
        The resampled statistics' standard deviation, and their mean less `statistic`.
    distribution : ndarray or None
        The statistic of each resample. It is not kept for a matrix.
    n_resamples : int
    n_undefined : int
        The resamples left out because they are constant, and so have no t or correlation.
    level : float
    method, statistic_name : str
    index : pandas.Index or None
        The genes' names, if they came in a DataFrame.
    """

    statistic: Any
    interval: Interval
    stderr: Any
    bias: Any
    distribution: Floats | None
    n_resamples: int
    n_undefined: Any
    level: float
    method: str
    statistic_name: str
    index: Any = None

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each gene."""
        return _frame({"statistic": self.statistic, **self._errors()}, self.index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the resampled statistics and the interval; for a matrix, each gene's interval."""
        ax = ax or new_axes()[0]
        if self.distribution is None:
            order = np.argsort(self.statistic)
            ranks = np.arange(len(order))
            ax.vlines(
                ranks,
                self.interval.low[order],
                self.interval.high[order],
                color="0.7",
                label=self._kind(),
            )
            ax.plot(ranks, self.statistic[order], ".", color="C3", markersize=3, label="observed")
            ax.set(xlabel="genes, in order", ylabel=literal(self.statistic_name))
        else:
            ax.axvspan(*self.interval, color="C0", alpha=0.15, label=self._kind())
            _histogram(ax, self.distribution, self.statistic, self.statistic_name)
        ax.legend(frameon=False)
        return ax

    def __repr__(self) -> str:
        lines = [f"Bootstrap ({self.n_resamples:,} resamples)"]
        if self.distribution is None:
            missing = np.count_nonzero(np.isnan(self.interval.low))
            columns = {self.statistic_name: self.statistic, **self._errors()}
            lines += [
                f"{len(self.statistic):,} genes, each with a {self._kind()}"
                + (f", which is undefined for {missing:,}" if missing else ""),
                _rows(columns, range(len(self.statistic)), self.index),
            ]
        else:
            lines += [
                f"{self.statistic_name}: {self.statistic:.6g} (standard error {self.stderr:.3g})",
                f"{self._kind()}: {self.interval.low:.6g} to {self.interval.high:.6g}",
            ]
            if self.n_undefined:
                lines.append(f"{self.n_undefined:,} constant resamples were left out")
        return "\n".join(lines)

    def _errors(self) -> dict[str, Any]:
        return {**self.interval._asdict(), "stderr": self.stderr, "bias": self.bias}

    def _kind(self) -> str:
        return f"{100 * self.level:g}% {self.method.replace('bca', 'BCa')} interval"


def _frame(columns: dict[str, Any], index: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: np.atleast_1d(column) for name, column in columns.items()}, index)


def _rows(columns: dict[str, Any], order: Any, index: Any) -> str:
    rows = [
        [
            str(row if index is None else index[row]),
            *(f"{column[row]:.4g}" for column in columns.values()),
        ]
        for row in order[:_ROWS_SHOWN]
    ]
    return text_table(["gene", *columns], rows) + ("\n..." if len(order) > _ROWS_SHOWN else "")


def _histogram(ax: "Axes", resampled: Floats, observed: float, name: str) -> None:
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
