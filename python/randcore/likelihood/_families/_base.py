"""What all families share: judging a sample, and reading `fixed=`."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from randcore import _checks
from randcore.likelihood import _sample
from randcore.likelihood._columns import Column, Columns, plain
from randcore.likelihood._model import Fixed, Model, Solution
from randcore.likelihood._sample import Sample

FAMILIES: dict[str, type["Family"]] = {}
Cdf: TypeAlias = Callable[[Any], Any]

# Squares of the data, and their reciprocals, stay far from overflow.
LARGEST, LEAST_SPREAD = 1e100, 1e-100


class Support(NamedTuple):
    """The values that a family can produce, both ends included."""

    rule: str
    low: float
    high: float = LARGEST
    whole: bool = False


REAL = Support("finite", -LARGEST)
POSITIVE = Support("positive", math.ulp(0))
COUNTS = Support("counts, which are not negative", 0.0, whole=True)


class Family(Model):
    """A family of distributions, holding the sample that it is fitted to.

    Formulas work on columns (see `_columns`). A row that cannot be fitted has a count of NaN.
    """

    support: ClassVar[Support]
    size_name: ClassVar[str] = ""  # "exposure" or "trials", for a family that takes one
    needs_only_total: ClassVar[bool] = False
    has_spread: ClassVar[bool] = False
    # Other families that this one becomes, and the parameters' values at which it does.
    special_cases: ClassVar[Mapping[str, Mapping[str, float]]] = {}
    problems: Mapping[int, str] = {}

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            FAMILIES[cls.name] = cls

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    @abstractmethod
    def solve(self, fixed: Fixed) -> Solution:
        """Maximise the likelihood over the parameters that are not fixed."""

    @abstractmethod
    def distribution(self, values: Columns, size: Column) -> Any:
        """Return SciPy's distribution of one value with `size` as its exposure or trials."""

    @abstractmethod
    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the distribution function of a new value, the estimates' error included."""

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

    def read_fixed(self, given: Mapping[str, Any]) -> Fixed:
        """Check `fixed=`, whose values are numbers, or have one for each row of a matrix."""
        fixed = {}
        for name, value in given.items():
            position, label = self.positions(name), f"fixed[{name!r}]"
            _, low, high, closed, reciprocal = self.parameters[position]
            if hasattr(value, "loc") and self.sample.row_names is not None:
                value = _sample.aligned(label, value, [self.sample.row_names])
            column, rows = _checks.floats(label, value), self.sample.values.shape[:-1]
            if column.shape not in ((), rows):
                raise ValueError(f"{label} has shape {column.shape}, but must be one for each fit")
            valid = (column > low) & (column < high) | (reciprocal & (column == high))
            valid |= closed & np.isfinite(column) & ((column == low) | (column == high))
            # In a matrix, NaN comes from a row that an earlier fit has marked.
            valid |= np.isnan(column) & (column.ndim > 0)
            _checks.require(label, column, valid, f"between {low:g} and {high:g}")
            fixed[position] = plain(np.full(rows, column))
        return fixed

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
                self.refuse(self.sample.row(row), "sample")
            except ValueError as error:
                problems[row] = str(error)
        self.sample.count[rows] = self.sample.total[rows] = np.nan

    def mean(self, values: Columns, size: Column) -> Column:
        """Return the expectation of one value."""
        return plain(self.distribution(values, size).mean())

    def draw(self, values: Columns, size: Column, shape: tuple[int, ...], rng: Any) -> Any:
        """Draw an array of new values, whose last axis runs over the rows of a matrix."""
        return self.distribution(values, size).rvs(shape, random_state=rng)

    @property
    def observations(self) -> Column:
        """The sum of the weights."""
        return self.sample.count

    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Return the highest log-likelihood at `fixed`."""
        return self.solve(fixed).log_likelihood

    def failure(self, row: int) -> str:
        """Say why a row did not converge."""
        return self.problems.get(row, "the likelihood has no maximum for these data")

    def state(self) -> dict[str, Any]:
        """Return the sample as a dict; `restore` is the inverse."""
        sample = {field.name: getattr(self.sample, field.name) for field in fields(Sample)}
        if self.sample.row_names is not None:
            sample["row_names"] = list(self.sample.row_names)
        return {"family": self.name, "sample": sample, "problems": dict(self.problems)}

    @staticmethod
    def restore(state: dict[str, Any]) -> "Family":
        """Rebuild a family from its `state`."""
        family = FAMILIES[state["family"]](Sample(**state["sample"]))
        family.problems = state["problems"]
        with np.errstate(all="ignore"):
            family.prepare()
        return family
