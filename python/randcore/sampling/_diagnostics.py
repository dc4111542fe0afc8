"""R-hat, effective sample sizes and Monte Carlo error, as Vehtari et al. (2021) define them.

Each is computed on the two halves of every chain, which exposes a drift within chains.
"""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from randcore import _core
from randcore._model import Floats

# With more draws of a parameter than this, ranks are read off a subsample and half chains are
# taken one at a time, so that memory stays bounded.
_MOST_RANKED = 2**20
_SUBSAMPLE = 2**16

# Lags are added by these steps until the correlation has died out. Past them, an FFT is quicker.
_DIRECT_LAGS = (16, 48, 192)

# Yields the half chains as the rows of one or more arrays.
_Series: TypeAlias = Callable[[], Iterable[Floats]]


class Diagnostics(NamedTuple):
    """What is known of one parameter's draws."""

    rhat: float
    ess: float
    ess_tail: float
    mcse: float


_UNKNOWN = Diagnostics(math.nan, math.nan, math.nan, math.nan)


def diagnose(draws: Any) -> list[Diagnostics]:
    """Return the diagnostics of each parameter, for draws of shape (chain, draw, parameter)."""
    chains, length, dimension = draws.shape
    if length < 4:
        return [_UNKNOWN] * dimension
    if chains * length > _MOST_RANKED:
        return [_diagnose_long(draws[..., j]) for j in range(dimension)]
    count = chains * (length - length % 2)
    scores = _recent_scores(count) if count <= _SUBSAMPLE else _lower_scores(count)
    return [_diagnose(np.array(draws[..., j], np.float64), scores) for j in range(dimension)]


def _diagnose(values: Floats, scores: Floats) -> Diagnostics:
    halves = _halves(values)
    ordered, bulk, folded = _core.sampling.normal_scores(halves, scores)
    if ordered.size < values.size:  # The halves leave out the middle draws, but quantiles do not.
        ordered = np.sort(values, axis=None)
    return _combine(
        lambda: [halves], lambda: [bulk], lambda: [folded], ordered, float(values.std(ddof=1))
    )


def _diagnose_long(values: Any) -> Diagnostics:
    picked = np.linspace(0, values.size - 1, _SUBSAMPLE).astype(np.intp)
    sample = np.sort(values[np.unravel_index(picked, values.shape)]).astype(np.float64)
    knots = sample[8::16].copy()  # few enough to stay in the cache
    _, bulk, folded = _core.sampling.normal_scores(knots, _lower_scores(len(knots)))
    half = values.shape[1] // 2

    def halves() -> Iterable[Floats]:
        for chain in values:
            yield from (
                np.array(part, np.float64, ndmin=2) for part in (chain[:half], chain[-half:])
            )

    return _combine(
        halves,
        lambda: (_core.sampling.read_off(knots, bulk, part) for part in halves()),
        lambda: (_core.sampling.read_off(knots, folded, part) for part in halves()),
        sample,
        _Moments(halves, lags=1).deviation(),
    )


def _combine(
    halves: _Series, bulk: _Series, folded: _Series, ordered: Floats, deviation: float
) -> Diagnostics:
    def below(level: float) -> _Series:
        quantile = ordered[int(level * (len(ordered) - 1))]
        return lambda: ((part <= quantile).astype(np.float64) for part in halves())

    ranks = _Moments(bulk)
    if math.isnan(ranks.rhat()):  # The parameter never moved.
        return _UNKNOWN
    spread = _Moments(folded, lags=1).rhat()
    return Diagnostics(
        rhat=spread if spread > ranks.rhat() else ranks.rhat(),
        ess=ranks.ess(),
        ess_tail=min(_Moments(below(0.05)).ess(), _Moments(below(0.95)).ess()),
        mcse=deviation / math.sqrt(_Moments(halves).ess()),
    )


def _halves(values: Floats) -> Floats:
    half = values.shape[1] // 2
    even = np.delete(values, half, axis=1) if values.shape[1] % 2 else values
    return even.reshape(-1, half)


def _lower_scores(count: int) -> Floats:
    """Return Blom's normal scores of the ranks 1, 1.5, 2, ... up to the middle one."""
    from scipy.special import ndtri

    scores: Floats = ndtri((np.arange(count) / 2 + 5 / 8) / (count + 1 / 4))
    return scores


# People run one model on many data sets, and so ask for the same scores again.
_recent_scores = lru_cache(maxsize=1)(_lower_scores)


class _Moments:
    """The variances within and between half chains, and the first autocovariances."""

    def __init__(self, series: _Series, lags: int = _DIRECT_LAGS[0]) -> None:
        self._series = series
        self._measure(lags)

    def deviation(self) -> float:
        """Return the standard deviation within and between chains together."""
        return math.sqrt(self._whole)

    def rhat(self) -> float:
        """Return the root of the whole variance over that within chains; NaN if both are zero."""
        if self._within == 0:
            return math.inf if self._whole > 0 else math.nan
        return math.sqrt(self._whole / self._within)

    def ess(self) -> float:
        """Return the effective sample size, by Geyer's (1992) initial monotone sequence."""
        if self._whole == 0:
            return float(self._count)
        for lags in (*_DIRECT_LAGS[1:], None):
            if (time := self._correlation_time()) is not None:
                break
            self._measure(lags)
        else:
            time = self._correlation_time()
        assert time is not None
        return self._count / max(time, 1 / math.log10(self._count))

    def _measure(self, lags: int | None) -> None:
        means: list[Floats] = []
        sums: Any = 0
        for part in self._series():
            self._length = length = part.shape[1]
            if lags is None:
                part_means, part_sums = _all_lagged_products(part)
            else:
                part_means, part_sums = _core.sampling.lagged_products(part, min(lags, length))
            means.append(part_means)
            sums = sums + part_sums
        offsets = np.concatenate(means)
        offsets -= offsets.sum() / len(offsets)
        self._count: int = len(offsets) * length
        self._covariances: list[float] = (sums / self._count).tolist()
        self._within = self._covariances[0] * length / (length - 1)
        self._whole = self._covariances[0] + float(offsets @ offsets) / (len(offsets) - 1)

    def _correlation_time(self) -> float | None:
        """Sum correlations in pairs while those are positive; None if that needs more lags."""
        total, pair = 0.0, math.inf
        for lag in range(0, len(self._covariances) - 1, 2):
            even, odd = (
                1 - (self._within - each) / self._whole for each in self._covariances[lag : lag + 2]
            )
            even = even if lag else 1.0
            if even + odd <= 0 or lag + 4 >= self._length:
                return 2 * total - 1 + (even if even > 0 or even + odd >= 0 else 0)
            pair = min(pair, even + odd)
            total += pair
        return None


def _all_lagged_products(series: Floats) -> tuple[Floats, Floats]:
    from scipy import fft

    length = series.shape[1]
    size = fft.next_fast_len(2 * length, real=True)
    means = series.mean(axis=1)
    power = (np.abs(fft.rfft(series - means[:, None], size)) ** 2).sum(axis=0)
    return means, fft.irfft(power, size)[:length]
