"""What all families share: judging a sample, and reading `fixed=`."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from randcore import _checks
from randcore.likelihood import _sample
from randcore.likelihood._base import Fixed, SampleModel, Solution
from randcore.likelihood._columns import Column, Columns, plain
from randcore.likelihood._sample import LARGEST, LEAST_SPREAD, Sample

FAMILIES: dict[str, type["Family"]] = {}
# By the same names, the families that can take right-censored values.
CENSORED: dict[str, type["Family"]] = {}


class Family(SampleModel):
    """A family of distributions, holding the sample that it is fitted to.

    Formulas work on columns (see `_columns`). A row that cannot be fitted has a count of NaN.
    """

    size_name: ClassVar[str] = ""  # "exposure" or "trials", for a family that takes one
    needs_only_total: ClassVar[bool] = False
    has_spread: ClassVar[bool] = False
    # Other families that this one becomes, and the parameters' values at which it does.
    special_cases: ClassVar[Mapping[str, Mapping[str, float]]] = {}

    def __init_subclass__(cls, censored: bool = False) -> None:
        if censored:
            CENSORED[cls.name] = cls
        elif "name" in vars(cls):
            FAMILIES[cls.name] = cls

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    @abstractmethod
    def distribution(self, values: Columns, size: Column) -> Any:
        """Return SciPy's distribution of one value with `size` as its exposure or trials."""

    def prepare(self) -> None:
        """Compute the sums that `solve` needs, once the sample has been judged."""

    @classmethod
    def read(cls, data: Any, weights: Any, sizes: Any, axis: int | None, alphabet: Any) -> Sample:
        """Turn the arguments of `fit` into a sample."""
        if alphabet is not None:
            raise ValueError(f"alphabet is {alphabet!r}, but only 'categorical' takes one")
        return _sample.read(data, weights, sizes, cls.size_name, axis, cls.needs_only_total)

    @classmethod
    def choose_sizes(cls, exposure: Any, trials: Any) -> Any:
        """Return whichever was given, if it is the one that this family takes."""
        if exposure is not None and cls.size_name != "exposure":
            raise ValueError(f"exposure is for 'poisson' and 'negative_binomial', not {cls.name!r}")
        if trials is not None and cls.size_name != "trials":
            raise ValueError(f"trials is for 'binomial', not {cls.name!r}")
        return trials if exposure is None else exposure

    def needs_spread(self, fixed: Fixed) -> bool:
        """Tell whether constant data leaves the likelihood without a maximum."""
        return self.has_spread and not fixed

    def usable(self, fixed: Fixed) -> Column:
        """Tell from the survey whether `refuse` would pass the sample."""
        sample, (_, least, most, whole) = self.sample, self.support
        low, high = sample.low, sample.high
        usable = (low >= least) & (high <= most) & (sample.total == sample.total)
        if whole:
            usable &= sample.fractions == 0
        if self.needs_spread(fixed):
            usable &= high - low >= LEAST_SPREAD
        return usable & (sample.count > 0)

    def refuse(self, sample: Sample, name: str) -> None:
        """Raise a ValueError that names what is wrong with one sample that is not usable."""
        values, (rule, least, most, whole) = np.asarray(sample.values, np.float64), self.support
        if sample.count == 0:
            raise ValueError(f"{name} is empty: all its values are missing or have a weight of 0")
        if sample.weights is not None:
            values = np.where(sample.weights > 0, values, max(least, 0))
        finite = "finite: drop missing values, or give them a weight of 0"
        _checks.require(name, values, np.isfinite(values), finite)
        _checks.require(name, values, abs(values) <= LARGEST, f"within {LARGEST:g}: rescale it")
        inside = (values >= least) & (values <= most)
        _checks.require(name, values, inside, f"{rule} for the family {self.name!r}")
        if whole:
            counts = f"whole numbers for the family {self.name!r}"
            if self.size_name == "exposure":
                counts += ": give raw counts, with the library sizes as exposure="
            _checks.require(name, values, values == np.rint(values), counts)
        if self.has_spread:
            spread = "is constant" if sample.low == sample.high else "varies by under 1e-100"
            raise ValueError(
                f"{name} {spread} (at {sample.low:g}), but must vary for the family "
                f"{self.name!r} to have a scale or shape"
            )

    def mark(self, rows: Any) -> None:
        """Note what is wrong with some rows of a matrix, and leave them out of the fit."""
        self.problems = problems = {}
        for row in rows.tolist():
            try:
                self.refuse(self.sample.rows(row), "sample")
            except ValueError as error:
                problems[row] = str(error)
        self.sample.count[rows] = self.sample.total[rows] = np.nan

    def mean(self, values: Columns, size: Column) -> Column:
        """Return the expectation of one value."""
        return plain(self.distribution(values, size).mean())

    def draw(self, values: Columns, size: Column, shape: tuple[int, ...], rng: Any) -> Any:
        """Draw an array of new values, whose last axis runs over the rows of a matrix."""
        return self.distribution(values, size).rvs(shape, random_state=rng)

    def new_values(self, design: Any, exposure: Any, trials: Any) -> Any:
        """Return the exposure or trials of new values: as given, or else as in the whole fit."""
        if design is not None:
            raise ValueError("design is for the result of regress")
        given = self.choose_sizes(exposure, trials)
        if given is None:
            used = np.unique(1.0 if self.sample.sizes is None else self.sample.sizes)
            if len(used) > 1:
                raise ValueError(f"give {self.size_name}=, because the data had more than one")
            given = used[0]
        sizes = _checks.floats(self.size_name, given)
        _sample.check_sizes(self.size_name, sizes)
        return sizes

    def simulate(self, solution: Solution, size: Any, shape: tuple[int, ...], rng: Any) -> Any:
        """Give a matrix a first axis for its rows, with NaN in those that did not converge."""
        values, good = solution.values, solution.converged
        if np.ndim(good) == 0:
            return plain(np.asarray(self.draw(values, size, shape or size.shape, rng)))
        _checks.fits_in_memory("size", len(good) * math.prod(shape))
        try:
            size = np.moveaxis(np.broadcast_to(size, (len(good), *shape))[good], 0, -1)
        except ValueError:
            raise ValueError(
                f"{self.size_name} has shape {size.shape}, but must suit {len(good)} rows "
                f"with size={shape}: for one draw at each, give their number as size"
            ) from None
        drawn = self.draw(tuple(value[good] for value in values), size, size.shape, rng)
        if good.all():
            return np.moveaxis(drawn, -1, 0)
        result = np.full((len(good), *shape), np.nan, object if self.sample.categories else float)
        result[good] = np.moveaxis(drawn, -1, 0)
        return result

    def plot(self, solution: Solution, ax: Any, title: str) -> Any:
        """Draw the histogram under the density, and a Q-Q plot."""
        from randcore.likelihood import _plot

        if self.sample.categories:
            return _plot.shares(self.sample, solution.values, ax, title)
        at_size = partial(self.distribution, solution.values)
        if self.sample.censored is not None:
            return _plot.survival(self.sample, at_size(1.0).sf, ax, title)
        return _plot.histogram(self.sample, at_size, self.support.whole, ax, title)

    def rows(self, rows: Any) -> "Family":
        """Return the family with some rows of its matrix or, given a number, with one."""
        family = type(self)(self.sample.rows(rows))
        family.prepare()
        return family

    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Return the highest log-likelihood at `fixed`."""
        return self.solve(fixed).log_likelihood

    def state(self) -> dict[str, Any]:
        """Return the sample as a dict; `restore` is the inverse."""
        return {"family": self.name, "sample": self.sample.state(), "problems": dict(self.problems)}

    @staticmethod
    def restore(state: dict[str, Any]) -> "Family":
        """Rebuild a family from its `state`."""
        sample = Sample(**state["sample"])
        family = (FAMILIES if sample.censored is None else CENSORED)[state["family"]](sample)
        family.problems = state["problems"]
        with np.errstate(all="ignore"):
            family.prepare()
        return family
