"""A battery of classical tests of whether numbers look independent and uniform."""

import math
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _display
from randcore._stored import Stored
from randcore._table import Displayed, Parts, Table, columns_of, counted
from randcore.random._r_stream import RStream

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_Uniforms = NDArray[np.float64]
_FEWEST_VALUES = 1000
_MOST_VALUES = 10**8
_LAGS = 8
_PLOTTED_PAIRS = 10_000
_TEST_FIELDS = [("name", "U20"), ("statistic", "f8"), ("expected", "f8"), ("p_value", "f8")]


@dataclass(frozen=True, repr=False, eq=False)
class RandomnessReport(Stored, Displayed):
    """The outcome of `check_randomness`.

    Attributes
    ----------
    passed : bool
        Whether every test passed.
    tests : structured array
        A row for each test: `name`, `statistic`, its `expected` value, the two-sided `p_value`,
        and `passed`.
    n : int
        The number of values tested.
    alpha : float
        The share of truly random streams that fail, over all the tests together.
    histogram, pairs : ndarray
        What `plot` shows: counts in 25 equal bins, and the first pairs of successive values.
    """

    passed: bool
    tests: NDArray[Any]
    n: int
    alpha: float
    histogram: NDArray[np.intp] = field(repr=False)
    pairs: _Uniforms = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def to_frame(self) -> "pandas.DataFrame":
        """Return `tests` as a DataFrame, indexed by the tests' names."""
        return Table(columns_of(self.tests)).to_frame("name")

    def _parts(self) -> Parts:
        verdict = "PASSED" if self.passed else "FAILED"
        yield f"{verdict}: {counted(self.n, 'value')}, at a false-alarm rate of {self.alpha:g}"
        tests = self.tests
        columns = {
            "test": tests["name"],
            "statistic": tests["statistic"],
            "expected": tests["expected"],
            "p": tests["p_value"],
            "": np.where(tests["passed"], "pass", "FAIL"),
        }
        yield Table(columns, {"statistic": ",.1f", "expected": ",.1f", "p": ".2g"})

    def plot(self, ax: "Sequence[Axes] | None" = None) -> "Sequence[Axes]":
        """Draw the histogram, and each value against the next, on two axes that are returned."""
        axes = _display.new_axes(1, 2, figsize=(9, 4.2)) if ax is None else ax
        if not isinstance(axes, Sized) or len(axes) != 2:
            raise ValueError("ax must be a pair of axes, as from pyplot.subplots(1, 2)")
        bars, scatter = axes
        edges = np.linspace(0, 1, len(self.histogram) + 1)
        bars.bar(edges[:-1], self.histogram, edges[1], align="edge", edgecolor="white")
        bars.axhline(self.n / len(self.histogram), color="black", linestyle="--", linewidth=1)
        verdict = "passed" if self.passed else "failed"
        bars.set(xlim=(0, 1), xlabel="value", ylabel="count", title=f"{self.n:,} values: {verdict}")
        points = np.unique(self.pairs, axis=0)
        area = np.clip(1e4 / len(points), 1, 30)
        scatter.scatter(points[:, 0], points[:, 1], s=area, linewidths=0)
        scatter.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="value", ylabel="next value")
        scatter.set_title(f"first {len(self.pairs):,} pairs ({len(points):,} distinct)")
        return axes


def check_randomness(source: Any, n: int | None = None, alpha: float = 0.001) -> RandomnessReport:
    """Test uniformity, serial correlation, pairs, triples, gaps, runs and repeats.

    Each test is two-sided, so numbers that are too even fail as well. Passing shows only that
    these tests found no fault; it says nothing about cryptographic use.

    Parameters
    ----------
    source
        A generator or engine (randcore's or NumPy's) or an `RStream`, which is advanced; or a
        row of uniforms with at least 24 random bits each.
    n : int, optional
        How many values to test, from 1,000 to 10**8. By default a million, or the whole row.
    alpha : float
        The overall false-alarm rate, shared equally among the tests.

    Examples
    --------
    >>> rc.check_randomness(rc.default_rng(1)).passed
    True
    >>> randu = rc.check_randomness(rc.LCG(a=65539, c=0, m=2**31, seed=1))
    >>> randu.tests["name"][~randu.tests["passed"]].tolist()
    ['triples']
    """
    level = _checks.floats("alpha", alpha)
    _checks.require("alpha", level, (level > 0) & (level < 1), "between 0 and 1")
    values = _uniforms(source, n)
    rows = []
    for name, test in _TESTS.items():
        statistic, null = test(values)
        p_value = min(1.0, 2 * min(null.cdf(statistic), null.sf(statistic)))
        rows.append((name, statistic, null.mean(), p_value, p_value >= alpha / len(_TESTS)))
    tests = np.array(rows, dtype=[*_TEST_FIELDS, ("passed", "?")])
    pairs = _tuples(values, 2)[:_PLOTTED_PAIRS].copy()
    histogram = np.bincount(_cells(values, 25), minlength=25)
    return RandomnessReport(
        bool(tests["passed"].all()), tests, len(values), alpha, histogram, pairs
    )


def _uniforms(source: Any, n: int | None) -> _Uniforms:
    count = 10**6 if n is None else _checks.integer("n", n, _FEWEST_VALUES, _MOST_VALUES)
    if isinstance(source, RStream):
        return source.runif(count)
    if isinstance(source, np.random.BitGenerator):
        source = np.random.Generator(source)
    if isinstance(source, np.random.Generator | np.random.RandomState):
        return source.random(count)
    if np.ndim(source) != 1:
        raise TypeError(f"source is {source!r:.60}, but must be a generator or a row of uniforms")
    fewest = _FEWEST_VALUES if n is None else n
    length = len(source) if n is None else min(len(source), n)
    _checks.integer("the length of source", length, fewest, _MOST_VALUES)
    values = _checks.floats("source", np.asanyarray(source)[:n])
    _checks.require("source", values, (values >= 0) & (values <= 1), "from 0 to 1")
    return values


def _cells(values: _Uniforms, count: int) -> NDArray[np.intp]:
    """Return which of `count` equal parts of [0, 1] each value is in."""
    cells = (values * count).astype(np.intp)
    return np.minimum(cells, count - 1, out=cells)


def _tuples(values: NDArray[Any], length: int) -> NDArray[Any]:
    return values[: len(values) // length * length].reshape(-1, length)


def _chi_square(observed: NDArray[np.intp], expected: Any) -> tuple[float, Any]:
    from scipy import stats

    return float(np.sum((observed - expected) ** 2 / expected)), stats.chi2(len(observed) - 1)


def _grid_test(dimensions: int, finest: int) -> Callable[[_Uniforms], tuple[float, Any]]:
    """Return a test that counts tuples, without overlap, in a grid with 10 or more to a cell."""

    def test(values: _Uniforms) -> tuple[float, Any]:
        count = len(values) // dimensions
        side = min(finest, int((count / 10) ** (1 / dimensions)))
        places = _tuples(_cells(values, side), dimensions) @ side ** np.arange(dimensions)
        return _chi_square(
            np.bincount(places, minlength=side**dimensions), count / side**dimensions
        )

    return test


def _serial_correlation(values: _Uniforms) -> tuple[float, Any]:
    """Add up the squared, standardised autocorrelations at the first few lags."""
    from scipy import stats

    centred = values - 0.5
    total = sum(
        (12 * np.dot(centred[:-lag], centred[lag:])) ** 2 / (len(values) - lag)
        for lag in range(1, _LAGS + 1)
    )
    return float(total), stats.chi2(_LAGS)


def _gaps(values: _Uniforms) -> tuple[float, Any]:
    """Compare the waits between values below 1/4 with the geometric distribution."""
    chance = 0.25
    gaps = np.diff(np.flatnonzero(values < chance), prepend=-1, append=len(values)) - 1
    longest = int(math.log(10 / (len(values) * chance**2), 1 - chance))
    shares = (1 - chance) ** np.arange(longest + 1)
    shares[:-1] *= chance
    observed = np.bincount(np.minimum(gaps, longest), minlength=longest + 1)
    return _chi_square(observed, len(gaps) * shares)


def _runs(values: _Uniforms) -> tuple[float, Any]:
    """Count the stretches that go steadily up or steadily down."""
    from scipy import stats

    n = len(values)
    rising = values[1:] > values[:-1]
    runs = 1 + np.count_nonzero(rising[1:] != rising[:-1])
    return float(runs), stats.norm((2 * n - 1) / 3, math.sqrt((16 * n - 29) / 90))


def _repeats(values: _Uniforms) -> tuple[float, Any]:
    """Count the values whose leading bits came before: too many or none betray a short period."""
    from scipy import stats

    n = min(len(values), 2**24)
    cells = min(2**24, 2 ** (4 * n).bit_length())
    seen = np.zeros(cells, dtype=bool)
    seen[_cells(values[:n], cells)] = True
    # The exact mean and variance of the number of empty cells, written to avoid cancellation.
    empty = cells * math.exp(n * math.log1p(-1 / cells))
    both_empty = math.expm1(n * math.log1p(-1 / (cells - 1) ** 2))
    variance = empty * (1 - empty / cells) + empty**2 * (1 - 1 / cells) * both_empty
    return float(n - np.count_nonzero(seen)), stats.norm(n - cells + empty, math.sqrt(variance))


_TESTS = {
    "uniformity": _grid_test(1, finest=1024),
    "serial correlation": _serial_correlation,
    "pairs": _grid_test(2, finest=256),
    "triples": _grid_test(3, finest=64),
    "gaps": _gaps,
    "runs": _runs,
    "repeats": _repeats,
}
