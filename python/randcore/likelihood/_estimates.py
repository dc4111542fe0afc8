"""The numbers in a fit: estimates, their uncertainty, and the scores that compare models."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.likelihood import _derived, _profile
from randcore.likelihood._base import Fixed, Model, SampleModel, Solution
from randcore.likelihood._columns import Column, log, plain


class Estimates:
    """The part of `Fit` that tests, predictions and reports build on."""

    __slots__ = ("_fixed", "_model", "_solution")

    def __init__(self, model: Model, solution: Solution, fixed: Fixed) -> None:
        self._model, self._solution, self._fixed = model, solution, fixed

    @property
    def params(self) -> dict[str, Any]:
        """The estimates, by name."""
        return self._model.by_name(self._solution.values)

    @property
    def stderr(self) -> dict[str, Any]:
        """Standard errors from the observed information: 0 if fixed, and NaN on a boundary."""
        return self._model.by_name(self._solution.errors)

    @property
    def covariance(self) -> NDArray[np.float64]:
        """The inverse of the observed information, whose last two axes follow `names`."""
        return self._model.covariance(self._solution)

    @property
    def names(self) -> list[str]:
        """The name of each single number, such as "shape" or "p[A]"."""
        return [parameter.name for parameter in self._model.parameters]

    @property
    def family(self) -> str:
        """The name of the family, or "custom" for the user's own likelihood."""
        return self._model.name

    @property
    def categories(self) -> list[Any] | None:
        """The labels that go with a categorical fit's probabilities."""
        labels = self._model.sample.categories if isinstance(self._model, SampleModel) else None
        return None if labels is None else list(labels)

    @property
    def log_likelihood(self) -> Column:
        """The natural logarithm of the likelihood at the estimates, constants included."""
        with np.errstate(all="ignore"):
            return self._solution.log_likelihood + self._model.constant

    @property
    def converged(self) -> Column:
        """Whether the estimates are at a maximum, which may be on a boundary."""
        return self._model.converged(self._solution)

    @property
    def message(self) -> Any:
        """Either "converged", or the reason why not."""
        return self._model.message(self.converged)

    @property
    def at_boundary(self) -> dict[str, Any]:
        """Whether each estimate is at an end of its range, by name."""
        values, errors, _, found, _ = self._solution
        ends = [found & (e != e) & (v == v) for v, e in zip(values, errors, strict=True)]
        return self._model.by_name(ends)

    @property
    def n_observations(self) -> Column:
        """The number of values, or the sum of their weights; NaN if it is not known."""
        return self._model.observations

    @property
    def n_params(self) -> Column:
        """The number of free parameters."""
        return self._model.free_count(self._fixed)

    @property
    def aic(self) -> Column:
        """Akaike's information criterion: the lower, the better."""
        return 2 * self.n_params - 2 * self.log_likelihood

    @property
    def bic(self) -> Column:
        """The Bayesian information criterion: the lower, the better."""
        return self.n_params * log(self.n_observations) - 2 * self.log_likelihood

    def interval(self, name: str | Callable[..., Any], level: float = 0.95) -> tuple[Any, Any]:
        """Return the two ends of a parameter's profile-likelihood confidence interval.

        It follows a skewed likelihood, keeps to the parameter's range, and stays useful for an
        estimate on a boundary. For an array of parameters, each end is an array.

        In place of a name, give a function that returns one number, such as a ratio. It takes
        the parameters that it needs by name, or one argument for a dict like `params`.

        Examples
        --------
        >>> np.round(rc.fit([2, 0, 1, 0], "poisson").interval("rate"), 3)
        array([0.187, 1.945])
        >>> waits = rc.fit([3.1, 0.4, 7.7, 2.5, 1.9], "exponential")
        >>> np.round(waits.interval(lambda rate: np.log(2) / rate), 2)  # the half-life
        array([1.01, 6.03])
        """
        root = -NormalDist().inv_cdf((1 - _checks.probability("level", level)) / 2)
        with np.errstate(all="ignore"):
            self._model.prepare_profile(self._solution)
        if callable(name):
            return _derived.interval(self._model, self._solution, self._fixed, name, root)
        positions = np.asarray(self._model.positions(name))

        def ends(signed_root: float) -> Any:
            found = [
                _profile.limit(self._model, self._solution, self._fixed, position, signed_root)
                for position in positions.ravel().tolist()
            ]
            return plain(np.array(found).T.reshape(np.shape(self.converged) + positions.shape))

        return ends(-root), ends(root)
