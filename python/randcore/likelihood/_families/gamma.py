"""The gamma distribution."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from randcore import _core
from randcore.likelihood._base import Fixed, Parameter
from randcore.likelihood._columns import Column, Columns, log, where
from randcore.likelihood._families._iterative import Iterative
from randcore.likelihood._sample import POSITIVE

_gamma_remainder, _log_gap = _core.likelihood.gamma_remainder, _core.likelihood.log_gap


class Gamma(Iterative):
    """A density proportional to x^(shape - 1) exp(-x / scale)."""

    name = "gamma"
    parameters = (Parameter("shape"), Parameter("scale"))
    support = POSITIVE
    special_cases = MappingProxyType({"exponential": {"shape": 1.0}})

    def prepare(self) -> None:
        """Find the mean, and the gap between its logarithm and the mean logarithm."""
        sample = self.sample
        self.centre = centre = sample.total / sample.count
        self.gap = _log_gap(sample.values, sample.weights, None, centre, 0.0)[0] / sample.count
        self.mean_log = log(centre) - self.gap

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Approximate the root of ln(shape) - digamma(shape) = gap."""
        if fixed:
            shape = fixed[0] if 0 in fixed else self.centre / fixed[1] + 0.5
        else:
            shape = approximate_shape(self.gap)
        return ((shape, self.centre / shape),)

    def derivatives(self, shape: Column, scale: Column) -> Columns:
        """Work with the ratio of the two means, so that nothing cancels at a large shape."""
        n = self.sample.count
        ratio = self.centre / shape / scale
        excess = log(ratio) - self.gap
        remainder, first, second = _gamma_remainder(shape)
        pull = n * shape / scale
        return (
            n * (shape * (excess - (ratio - 1)) - remainder - self.mean_log),
            n * (excess - first),
            pull * (ratio - 1),
            -n * (1 / shape + second),
            -n / scale,
            pull * (1 - 2 * ratio) / scale,
        )

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the gamma distribution."""
        from scipy import stats

        return stats.gamma(values[0], scale=values[1])


def approximate_shape(gap: Column) -> Column:
    """Solve ln(shape) - digamma(shape) = gap by a rational fit, to 1e-5 for shapes over 0.1."""
    s = where(gap < 1e-33, 1e-33, gap)
    top = 0.5 + s * (1.56045075 + s * (1.53297898 + s * (0.382862013 + s * 0.0147132683)))
    bottom = 1 + s * (2.78793414 + s * (2.2398801 + s * (0.440882609 + s * 0.014833794)))
    return top / bottom / s
