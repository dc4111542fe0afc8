"""Successes in one trial, or in a known number of them."""

from functools import cached_property
from typing import Any

import numpy as np

from randcore import _checks, _core
from randcore.likelihood._base import Cdf, Fixed, Solution
from randcore.likelihood._columns import Column, Columns, plain
from randcore.likelihood._families._family import Family
from randcore.likelihood._families._proportion import PROBABILITY, beta_binomial, solve_proportion
from randcore.likelihood._sample import COUNTS, Sample, Support


def _all_letters(data: Any) -> bool:
    return np.iterable(data) and all(isinstance(toss, str) and len(toss) == 1 for toss in data)


class Bernoulli(Family):
    """1 with probability p, and otherwise 0."""

    name = "bernoulli"
    parameters = (PROBABILITY,)
    support = Support("0 or 1", 0.0, 1.0, whole=True)
    size_name = "trials"
    needs_only_total = True

    @classmethod
    def read(cls, data: Any, weights: Any, sizes: Any, axis: int | None, alphabet: Any) -> Sample:
        """Take tosses as numbers, or as letters with H for 1."""
        if sizes is not None:
            raise ValueError("trials is for the family 'binomial': a Bernoulli value is one trial")
        listed = isinstance(data, list | tuple) or np.asarray(data).dtype.kind in "OU"
        if listed and not hasattr(data, "columns") and _all_letters(data):
            data = "".join(data)
        if isinstance(data, str):
            letters = np.frombuffer(data.upper().encode("utf-32-le"), "<U1")
            data = (letters == "H") | (letters == "1")
            valid = data | (letters == "T") | (letters == "0")
            _checks.require("data", letters, valid, "tosses, written as H and T or as 1 and 0")
        return super().read(data, weights, None, axis, alphabet)

    def prepare(self) -> None:
        """Count the trials."""
        self.trials = self.sample.total_size()

    def solve(self, fixed: Fixed) -> Solution:
        """Return the share of successes."""
        return solve_proportion(self.sample.total, self.trials, fixed)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the binomial distribution."""
        from scipy import stats

        return stats.binom(np.asarray(size).astype(np.int64), *values)

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the beta-binomial distribution function."""
        return beta_binomial(self.sample.total, self.trials, size)


class Binomial(Bernoulli):
    """The number of successes in `trials`, each with probability p."""

    name = "binomial"
    support = COUNTS

    @classmethod
    def read(cls, data: Any, weights: Any, sizes: Any, axis: int | None, alphabet: Any) -> Sample:
        """Require the numbers of trials."""
        if sizes is None:
            raise ValueError("the family 'binomial' needs trials=, the number behind each count")
        return super(Bernoulli, cls).read(data, weights, sizes, axis, alphabet)

    @property
    def sizes(self) -> Any:
        """The number of trials behind each count."""
        return self.sample.sizes

    def usable(self, fixed: Fixed) -> Column:
        """Also require some trials, and no more successes than trials."""
        if self.sizes.size == 1:
            possible = self.sample.high <= self.sizes.item()
        else:
            possible = plain((self.sample.values <= self.sizes).all(axis=-1))
        return super().usable(fixed) & possible & (self.sample.total_size() > 0)

    def refuse(self, sample: Sample, name: str) -> None:
        """Also name an impossible count."""
        super().refuse(sample, name)
        assert sample.sizes is not None
        _checks.require(name, sample.values, sample.values <= sample.sizes, "at most trials")
        raise ValueError(f"{name} is empty: it has no trials")

    @cached_property
    def constant(self) -> Column:
        """The sum of the logarithms of the binomial coefficients."""
        return log_binomial_coefficients(self.sample)


def log_binomial_coefficients(sample: Sample) -> Column:
    """Add up the logarithms of the numbers of orders in which the successes can fall."""
    from scipy.special import xlogy

    def log_factorials(counts: Any) -> Column:
        (saturated,) = _core.likelihood.saturated_poisson(counts, sample.weights, None)
        return sample.sum(xlogy(counts, counts) - counts) - saturated

    successes = np.asarray(sample.values, np.float64)
    failures = np.asarray(sample.sizes) - successes
    return (
        log_factorials(successes + failures) - log_factorials(successes) - log_factorials(failures)
    )
