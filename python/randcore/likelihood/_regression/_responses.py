"""The responses that `regress` knows.

To add one, write a subclass here, and a type in `cpp/likelihood/responses.hpp` for its `kernel`. It
shares its name, and so its checks of the data, with a family of `fit`.
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from randcore import _core
from randcore.likelihood._base import Parameter
from randcore.likelihood._columns import Column, Columns
from randcore.likelihood._families.binomial import log_binomial_coefficients
from randcore.likelihood._families.gamma import approximate_shape
from randcore.likelihood._regression._basis import Fits
from randcore.likelihood._sample import Floats, Sample

RESPONSES: dict[str, "Response"] = {}


class Finished(NamedTuple):
    """What a response makes of the kernel's fits, for each row."""

    log_likelihood: Floats
    extra: Column = math.nan  # its own parameter
    extra_variance: Column = 0.0
    scale: Column = 1.0  # of the coefficients' covariance


class Response:
    """A family with its link, and perhaps a parameter of its own. The default link is the log."""

    name: ClassVar[str]
    kernel: ClassVar[str]
    extra: ClassVar[Parameter | None] = None

    def __init_subclass__(cls) -> None:
        RESPONSES[cls.name] = cls()

    def mean(self, predictor: Floats) -> Floats:
        """Invert the link."""
        return np.exp(predictor)

    def parameters(self, mean: Floats, extra: Column) -> Columns:
        """Return the parameters of the family of the same name."""
        return (mean,) if self.extra is None else (mean, extra)

    def finish(self, fits: Fits, sample: Sample, held: Column | None) -> Finished:
        """Estimate the response's own parameter, unless it is `held`."""
        return Finished(fits.value)

    def constant(self, sample: Sample) -> Column:
        """Return the part of the log-likelihood that has no parameter in it."""
        return _core.likelihood.saturated_poisson(sample.values, sample.weights, None)[0]

    def separated(self, y: Floats, trials: Any, predictor: Floats, least: Floats) -> Any:
        """Return -1 or 1 where a value at an end of its range is predicted to within `least`."""
        return -1 * ((y == 0) & (predictor < np.log(least)))


class Poisson(Response):
    """Counts, as the negative binomial without dispersion."""

    name, kernel = "poisson", "negative_binomial"


class NegativeBinomial(Response):
    """Counts with variance m + dispersion * m^2, whose dispersion the kernel finds."""

    name = kernel = "negative_binomial"
    extra = Parameter("dispersion", closed=True)

    def finish(self, fits: Fits, sample: Sample, held: Column | None) -> Finished:
        """Give a dispersion of 0 no standard error."""
        dispersion = fits.estimates[:, -1]
        variance = fits.covariances[:, -1, -1] if len(fits.covariances) else 0
        return Finished(fits.value, dispersion, np.where(dispersion > 0, variance, np.nan))


class Binomial(Response):
    """Successes in a number of trials, with the logit link."""

    name = kernel = "binomial"

    def mean(self, predictor: Floats) -> Floats:
        """Return the probability of a success."""
        mean: Floats = np.exp(-np.logaddexp(0, -predictor))
        return mean

    def constant(self, sample: Sample) -> Column:
        """Count the orders of the successes."""
        return 0.0 if sample.sizes is None else log_binomial_coefficients(sample)

    def separated(self, y: Floats, trials: Any, predictor: Floats, least: Floats) -> Any:
        """Look at both ends."""
        return ((y == trials) & (-predictor < np.log(least))) + super().separated(
            y, 1, predictor, least
        )


class Bernoulli(Binomial):
    """One trial each."""

    name = "bernoulli"


class Normal(Response):
    """Least squares."""

    name = kernel = "normal"
    extra = Parameter("sigma")

    def mean(self, predictor: Floats) -> Floats:
        """Return the predictor itself."""
        return predictor

    def finish(self, fits: Fits, sample: Sample, held: Column | None) -> Finished:
        """Divide the sum of squares by the number of values. Rounding error alone is no sigma."""
        square = -2 * fits.value / sample.count
        rounding = 1e-14 * np.maximum(abs(sample.low), abs(sample.high))
        sigma = np.where(square > rounding**2, np.sqrt(square), np.nan) if held is None else held
        value = -sample.count * (np.log(sigma) + square / sigma**2 / 2)
        return Finished(value, sigma, sigma**2 / (2 * sample.count), sigma**2)

    def constant(self, sample: Sample) -> Column:
        """Return the normalising constant."""
        return -sample.count * math.log(2 * math.pi) / 2


class Gamma(Response):
    """Positive values with a constant coefficient of variation, 1 / sqrt(shape)."""

    name = kernel = "gamma"
    extra = Parameter("shape")

    def parameters(self, mean: Floats, extra: Column) -> Columns:
        """Return the shape and the scale."""
        return extra, mean / extra

    def finish(self, fits: Fits, sample: Sample, held: Column | None) -> Finished:
        """Find the shape by Newton's method, as the coefficients do not depend on it."""
        count = np.full(len(fits.value), sample.count)

        def derivatives(shape: Floats) -> Columns:
            remainder, first, second = _core.likelihood.gamma_remainder(shape)
            return (
                shape * fits.value - count * remainder,
                fits.value - count * first,
                -count * second,
            )

        if held is None:
            gap = -fits.value / count
            start = np.where(gap > 1e-26, approximate_shape(gap), np.nan)
            (held,), *_ = _core.likelihood.newton(derivatives, (start,), (0.0,), 0, count)
        shape = np.full(len(count), held)
        value, _, second = derivatives(shape)
        return Finished(value, shape, -1 / second, 1 / shape)

    def constant(self, sample: Sample) -> Column:
        """Return minus the sum of the logarithms."""
        return -sample.sum(np.log(sample.values))
