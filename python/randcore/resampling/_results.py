"""What the tests and the bootstrap return."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from randcore._display import literal, new_axes
from randcore._fdr import q_values
from randcore._stored import Stored, public
from randcore._table import Displayed, Parts, Table, counted
from randcore.resampling import _plot
from randcore.resampling._samples import Floats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@public
class Interval(NamedTuple):
    """A confidence interval's ends: numbers, or arrays with an entry for each gene."""

    low: Any
    high: Any


@dataclass(frozen=True, eq=False, repr=False)
class ResamplingTest(Stored, Displayed):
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
    unsigned : bool
        Whether a two-sided test took one tail, because its statistic ignores direction.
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
    unsigned: bool = False

    @cached_property
    def q_value(self) -> Any:
        """Benjamini and Hochberg's adjustment, which bounds the share of false calls."""
        return q_values(self.p_value) if self.null_distribution is None else self.p_value

    @property
    def tested(self) -> Any:
        """False for a gene that does not vary, or whose statistic is NaN."""
        return ~np.isnan(self.p_value)

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each gene."""
        names = ("statistic", "p_value", "adjusted_p_value", "tested", "q_value")
        return _frame({name: getattr(self, name) for name in names}, self.index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution and the observed statistic; for a matrix, the p-values."""
        ax = ax or new_axes()[0]
        if self.null_distribution is None:
            _plot.p_values(ax, self.p_value[self.tested], self.smallest_p_value)
            ax.set_title(self.test)
        else:
            _plot.distribution(ax, self.null_distribution, self.statistic, self.statistic_name)
            ax.set_title(f"{self.test}: p = {self.p_value:.3g}")
        ax.legend(frameon=False)
        return ax

    def _parts(self) -> Parts:
        count = f"{self.n_resamples:,}"
        resamples = f"all {count} rearrangements" if self.exact else f"{count} resamples"
        tail = "upper" if self.alternative == "greater" else "lower"
        sides = f"{tail} tail of an unsigned statistic" if self.unsigned else self.alternative
        yield f"{self.test} ({sides}, {resamples})"
        limit = f"the smallest attainable is {self.smallest_p_value:.4g}"
        if self.null_distribution is not None:
            yield f"{self.statistic_name}: {self.statistic:.6g}"
            yield f"p-value: {self.p_value:.4g} ({limit})"
            return
        significant = np.count_nonzero(self.adjusted_p_value <= 0.05)
        untested = np.count_nonzero(~self.tested)
        yield (
            f"{counted(len(self.p_value), 'gene')}, {significant:,} with "
            f"an adjusted p-value of at most 0.05 ({limit})"
            + (f"; {untested:,} could not be tested" if untested else "")
        )
        columns = {
            "gene": _names(self.index, len(self.p_value)),
            self.statistic_name: self.statistic,
            "p-value": self.p_value,
            "q-value": self.q_value,
            "adjusted": self.adjusted_p_value,
        }
        order = np.lexsort((self.p_value, self.adjusted_p_value))
        yield Table(
            {name: cells[order] for name, cells in columns.items()}, {"gene": str}, noun="gene"
        )


@dataclass(frozen=True, eq=False, repr=False)
class BootstrapResult(Stored, Displayed):
    """The result of a bootstrap.

    For a matrix, or a statistic that returns several values, the numbers are arrays.

    Attributes
    ----------
    statistic : float
        That of the data.
    interval : Interval
        A pair, ``(low, high)``.
    stderr, bias : float
        The resampled statistics' standard deviation, and their mean less `statistic`.
    distribution : ndarray or None
        The statistic of each resample, a row for each. It is not kept for a matrix of genes.
    n_resamples : int
    n_undefined : int
        The resamples left out because they are constant, and so have no t or correlation.
    level : float
    method, statistic_name : str
    index : pandas.Index, list or None
        The names of the genes, or of the statistic's values, if they came with any.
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
        if np.ndim(self.statistic):
            names = None if self.distribution is None else list(_names(self.index, len(self.bias)))
            _plot.intervals(ax, self.statistic, self.interval, self._kind(), names)
            ax.set_ylabel(literal(self.statistic_name))
        elif self.distribution is not None:
            ax.axvspan(*self.interval, color="C0", alpha=0.15, label=self._kind())
            _plot.distribution(ax, self.distribution, self.statistic, self.statistic_name)
        ax.legend(frameon=False)
        return ax

    def _parts(self) -> Parts:
        yield f"Bootstrap ({self.n_resamples:,} resamples)"
        if not np.ndim(self.statistic):
            yield f"{self.statistic_name}: {self.statistic:.6g} (standard error {self.stderr:.3g})"
            yield f"{self._kind()}: {self.interval.low:.6g} to {self.interval.high:.6g}"
            if self.n_undefined:
                left_out = "constant resample was", "constant resamples were"
                yield f"{counted(self.n_undefined, *left_out)} left out"
            return
        noun, count = "gene" if self.distribution is None else "value", len(self.statistic)
        missing = np.count_nonzero(np.isnan(self.interval.low))
        undefined = f", which is undefined for {missing:,}" if missing else ""
        yield f"{counted(count, noun)}, each with a {self._kind()}{undefined}"
        columns = {noun: _names(self.index, count), self.statistic_name: self.statistic}
        yield Table(columns | self._errors(), {noun: str}, noun=noun)

    def _errors(self) -> dict[str, Any]:
        return {**self.interval._asdict(), "stderr": self.stderr, "bias": self.bias}

    def _kind(self) -> str:
        return f"{100 * self.level:g}% {self.method.replace('bca', 'BCa')} interval"


def _frame(columns: dict[str, Any], index: Any) -> "pd.DataFrame":
    return Table({name: np.atleast_1d(cells) for name, cells in columns.items()}).to_frame(index)


def _names(index: Any, count: int) -> Any:
    return np.arange(count) if index is None else np.fromiter(index, object, count)
