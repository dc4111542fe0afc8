"""The Weibull distribution."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from randcore import _core
from randcore.likelihood._base import Fixed, Parameter
from randcore.likelihood._columns import Column, Columns, exp, log, where
from randcore.likelihood._families._iterative import Iterative
from randcore.likelihood._sample import POSITIVE


class Weibull(Iterative):
    """The chance of exceeding x is exp(-(x / scale)^shape)."""

    name = "weibull"
    parameters = (Parameter("shape"), Parameter("scale"))
    support = POSITIVE
    special_cases = MappingProxyType({"exponential": {"shape": 1.0}})

    def prepare(self) -> None:
        """Find the mean and the spread of ln(x / highest value)."""
        sample = self.sample
        sums = _core.likelihood.log_deviations(sample.values, sample.weights, None, sample.high)
        self.depth = -sums[0] / sample.count
        self.spread = abs(sums[1] / sample.count - self.depth * self.depth) ** 0.5

    def starts(self, fixed: Fixed) -> Sequence[Columns]:
        """Match the moments of the logarithms, unless one value would then outweigh all others."""
        room = log(self.sample.count + 1) + 2
        depth = self.depth if 1 not in fixed else abs(log(self.sample.high / fixed[1]))
        width = where(self.spread / 1.28 > depth / room, self.spread / 1.28, depth / room)
        shape = fixed.get(0, 1 / (width + 1e-17))
        below_top = self.depth - 0.577 / shape
        below_top = where(below_top * shape > room, room / shape, below_top)
        return ((shape, self.sample.high * exp(-where(below_top < 0, 0.0, below_top))),)

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the Weibull distribution."""
        from scipy import stats

        return stats.weibull_min(values[0], scale=values[1])
