"""Lifetimes of which some are right-censored, and add the logarithm of the survival function."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from randcore.likelihood._base import Fixed
from randcore.likelihood._columns import Column, Columns, exp, log, plain, positive, where
from randcore.likelihood._families._family import Family
from randcore.likelihood._families._iterative import Iterative
from randcore.likelihood._families.exponential import Exponential
from randcore.likelihood._families.gamma import Gamma
from randcore.likelihood._families.normal import Lognormal, Normal
from randcore.likelihood._families.weibull import Weibull
from randcore.likelihood._sample import Sample


class _Censored(Family):
    """Splits the sample into the events that were seen and the values that were censored."""

    def split(self) -> None:
        """Set `events`, `times` and `weights`; the last two cover only the censored columns."""
        sample = self.sample
        assert sample.censored is not None
        weights = 1.0 if sample.weights is None else sample.weights
        self.events = Sample.of(sample.values, weights * (1 - sample.censored), None)
        self.events.count = positive(self.events.count + 0 * sample.count)
        columns = np.atleast_2d(sample.censored).any(axis=0)
        self.times = sample.values[..., columns]
        self.weights = (weights * sample.censored)[..., columns]

    def total(self, terms: Any) -> Column:
        """Add up one term for each censored value."""
        return plain(np.where(self.weights > 0, terms * self.weights, 0).sum(axis=-1))

    def failure(self, row: int) -> str:
        """Name the case of no events."""
        if row not in self.problems and np.isnan(np.atleast_1d(self.events.count)[row]):
            return "every value is censored, so the lifetimes could be any length"
        return super().failure(row)


class CensoredExponential(_Censored, Exponential, censored=True):
    """The rate is the number of events over the whole time at risk."""

    def prepare(self) -> None:
        """Count the events."""
        self.split()
        self.event_count = self.events.count


class CensoredWeibull(_Censored, Weibull, censored=True):
    """The density is the hazard times the survival function, so censoring takes the hazard out."""

    def prepare(self) -> None:
        """Add up the logarithms of the censored times."""
        super().prepare()
        self.split()
        self.lost = self.sample.count - self.events.count
        self.lost_logs = self.total(np.log(self.times / np.expand_dims(self.sample.high, -1)))

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Start from the exponential, with the best scale for the shape."""
        shape = fixed.get(0, 1.0) + 0 * self.events.count
        high = self.sample.high
        if not fixed:  # If every event is at the latest time, the shape grows without end.
            earlier = self.events.sum(np.expand_dims(high, -1) - self.sample.values)
            shape = where(earlier > 0, shape, math.nan)
        powers = (self.sample.values / np.expand_dims(high, -1)) ** np.expand_dims(shape, -1)
        return ((shape, high * exp(log(self.sample.sum(powers) / self.events.count) / shape)),)

    def derivatives(self, shape: Column, scale: Column) -> Columns:
        """Subtract ln(shape / scale) + (shape - 1) ln(x / scale) for each censored x."""
        n, logs = self.lost, self.lost_logs + self.lost * log(self.sample.high / scale)
        hazards = (
            n * log(shape / scale) + (shape - 1) * logs,
            n / shape + logs,
            -n * shape / scale,
            -n / shape / shape,
            -n / scale,
            n * shape / scale / scale,
        )
        return tuple(a - b for a, b in zip(super().derivatives(shape, scale), hazards, strict=True))


class CensoredGamma(_Censored, Gamma, censored=True):
    """The incomplete gamma function's derivatives in the shape are taken by differences."""

    def prepare(self) -> None:
        """Summarise the events."""
        super().prepare()
        self.split()
        self.seen = Gamma(self.events)
        self.seen.prepare()

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Start from the exponential."""
        shape = fixed.get(0, 1.0) + 0 * self.events.count
        return ((shape, self.sample.total / self.events.count / shape),)

    @np.errstate(all="ignore")
    def derivatives(self, shape: Column, scale: Column) -> Columns:
        """Add ln Q(shape, z), at z = x / scale, whose derivative in ln z is minus `hazard`."""
        from scipy.special import digamma, gammaincc, gammaln

        k, z = np.expand_dims(shape, -1), self.times / np.expand_dims(scale, -1)
        step = 2e-3 * np.minimum(k, np.sqrt(k))
        value, *sides = (np.log(gammaincc(k + i * step, z)) for i in (0, 1, -1, 2, -2))
        first = (8 * (sides[0] - sides[1]) - (sides[2] - sides[3])) / (12 * step)
        second = (16 * (sides[0] + sides[1]) - (sides[2] + sides[3]) - 30 * value) / (12 * step**2)
        hazard = np.exp(k * np.log(z) - z - gammaln(k) - value)
        tails = (
            self.total(value),
            self.total(first),
            self.total(hazard) / scale,
            self.total(second),
            self.total(hazard * (np.log(z) - digamma(k) - first)) / scale,
            -self.total(hazard * (1 + k - z + hazard)) / scale / scale,
        )
        return tuple(a + b for a, b in zip(self.seen.derivatives(shape, scale), tails, strict=True))


class CensoredNormal(_Censored, Iterative, Normal, censored=True):
    """Tobin's model, without covariates."""

    offsets = (math.nan, 0.0)
    shape_position = 1
    uncensored: type[Normal] = Normal

    def prepare(self) -> None:
        """Summarise the events, and all the values as if they were events."""
        self.split()
        self.seen, self.all = self.uncensored(self.events), self.uncensored(self.sample)
        self.seen.prepare()
        self.all.prepare()
        self.limits = self.times if self.uncensored is Normal else np.log(self.times)

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Start from the fit that ignores the censoring."""
        mu, sigma = self.all.solve(fixed).values
        return ((mu + 0 * self.events.count, where(sigma > 0, sigma, math.nan)),)

    @np.errstate(all="ignore")
    def derivatives(self, mu: Column, sigma: Column) -> Columns:
        """Add ln(1 - Phi(z)), whose derivative in z is minus `hazard`."""
        from scipy.special import erfcx, log_ndtr

        n, shift = self.events.count, (self.seen.centre - mu) / sigma
        square = self.seen.variance / sigma / sigma + shift * shift
        z = (self.limits - np.expand_dims(mu, -1)) / np.expand_dims(sigma, -1)
        hazard = (2 / math.pi) ** 0.5 / erfcx(z / 2**0.5)
        bend = hazard * (hazard - z)
        by_mu, by_sigma = n * shift + self.total(hazard), n * square + self.total(hazard * z)
        return (
            n * (self.seen.level - log(sigma) - square / 2) + self.total(log_ndtr(-z)),
            by_mu / sigma,
            (by_sigma - n) / sigma,
            -(n + self.total(bend)) / sigma / sigma,
            -(n * shift + by_mu + self.total(bend * z)) / sigma / sigma,
            (n - n * square - 2 * by_sigma - self.total(bend * z * z)) / sigma / sigma,
        )


class CensoredLognormal(CensoredNormal, Lognormal, censored=True):
    """The same, in the logarithms."""

    uncensored = Lognormal
