"""The one result of `fit` and `maximize_likelihood`."""

import math
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks
from randcore.likelihood import _comparison as comparison
from randcore.likelihood import _profile, _report, _sample
from randcore.likelihood._columns import Column, log, plain
from randcore.likelihood._custom import CustomModel
from randcore.likelihood._families import Family
from randcore.likelihood._model import Fixed, Model, Solution
from randcore.likelihood._prediction import Prediction

if TYPE_CHECKING:
    import pandas as pd

    from randcore.random import RngLike


class Fit:
    """Maximum-likelihood estimates and their uncertainty.

    After a fit with `axis`, each number is an array with an entry for each row.

    Examples
    --------
    >>> print(rc.fit([0] * 20, "bernoulli"))
    bernoulli fit to 20 values
    parameter  estimate    stderr  95% interval
    p                 0  boundary  0 to 0.09157
    log-likelihood 0.00, AIC 2.00, BIC 3.00
    """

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
        errors = np.array(self._solution.errors).T
        size = errors.shape[-1]
        matrix = np.full((*errors.shape, size), np.eye(size))
        if correlations := self._model.correlations(self._solution):
            first, second = np.triu_indices(size, 1)
            matrix[..., first, second] = matrix[..., second, first] = np.array(correlations).T
        return np.asarray(matrix * errors[..., None] * errors[..., None, :])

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
        labels = self._model.sample.categories if isinstance(self._model, Family) else None
        return None if labels is None else list(labels)

    @property
    def log_likelihood(self) -> Column:
        """The natural logarithm of the likelihood at the estimates, constants included."""
        with np.errstate(all="ignore"):
            return self._solution.log_likelihood + self._model.constant

    @property
    def converged(self) -> Column:
        """Whether the estimates are at a maximum, which may be on a boundary."""
        return self._solution.converged

    @property
    def message(self) -> Any:
        """Either "converged", or the reason why not."""
        messages = np.full(np.shape(self.converged), "converged", object)
        for row in np.flatnonzero(np.logical_not(self.converged)).tolist():
            messages.flat[row] = self._model.failure(row)
        return plain(messages)

    @property
    def at_boundary(self) -> dict[str, Any]:
        """Whether each estimate is at an end of its range, by name."""
        errors = self._solution.errors
        return self._model.by_name([self.converged & (error != error) for error in errors])

    @property
    def n_observations(self) -> Column:
        """The number of values, or the sum of their weights; NaN if it is not known."""
        return self._model.observations

    @property
    def n_params(self) -> int:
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

    def interval(self, name: str, level: float = 0.95) -> tuple[Any, Any]:
        """Return the two ends of a parameter's profile-likelihood confidence interval.

        It follows a skewed likelihood, keeps to the parameter's range, and stays useful for an
        estimate on a boundary. For an array of parameters, each end is an array.

        Examples
        --------
        >>> np.round(rc.fit([2, 0, 1, 0], "poisson").interval("rate"), 3)
        array([0.187, 1.945])
        """
        root = -NormalDist().inv_cdf((1 - _checks.probability("level", level)) / 2)
        positions = np.asarray(self._model.positions(name))

        def ends(signed_root: float) -> Any:
            found = [
                _profile.limit(self._model, self._solution, self._fixed, position, signed_root)
                for position in positions.ravel().tolist()
            ]
            return plain(np.array(found).T.reshape(np.shape(self.converged) + positions.shape))

        return ends(-root), ends(root)

    def likelihood_ratio_test(
        self, nested: "Fit", *, boundary: bool | None = None
    ) -> comparison.LikelihoodRatioTest:
        """Test whether this fit is better than a special case of it, fitted to the same data.

        `boundary` says whether `nested` holds a parameter at the end of its range, which halves
        the p-value on one degree of freedom. It is worked out for families and from `fixed=`.

        Examples
        --------
        >>> counts = [0, 3, 1, 9, 0, 2, 14, 1]
        >>> rc.fit(counts, "negative_binomial").likelihood_ratio_test(rc.fit(counts, "poisson"))
        Likelihood-ratio test: statistic 22.98 on 1 df, p = 8.19e-07 (allowing for the boundary)
        """
        if not isinstance(nested, Fit):
            raise TypeError(f"nested is {nested!r:.60}, but must be another fit")
        return comparison.compare(self, nested, boundary)

    def sample(
        self,
        size: _checks.Size = None,
        rng: "RngLike" = None,
        *,
        exposure: ArrayLike | None = None,
        trials: ArrayLike | None = None,
    ) -> Any:
        """Draw new values from the family at the estimates.

        A matrix gives a first axis for its rows, with NaN in those that did not converge.
        `exposure` or `trials` is needed if the fit had several, and broadcasts against the result.
        """
        from randcore.random import as_generator

        family, sizes = self._family(), self._new_sizes(exposure, trials)
        shape = _checks.shape_of(size)
        values, good, rng = self._solution.values, self.converged, as_generator(rng)
        if np.ndim(good) == 0:
            return plain(np.asarray(family.draw(values, sizes, shape or sizes.shape, rng)))
        _checks.fits_in_memory("size", len(good) * math.prod(shape))
        try:
            sizes = np.moveaxis(np.broadcast_to(sizes, (len(good), *shape))[good], 0, -1)
        except ValueError:
            raise ValueError(
                f"{family.size_name} has shape {sizes.shape}, but must suit {len(good)} rows "
                f"with size={size}: for one draw at each, give their number as size"
            ) from None
        drawn = family.draw(tuple(value[good] for value in values), sizes, sizes.shape, rng)
        if good.all():
            return np.moveaxis(drawn, -1, 0)
        result = np.full((len(good), *shape), np.nan, object if self.categories else float)
        result[good] = np.moveaxis(drawn, -1, 0)
        return result

    def predict(
        self, *, trials: ArrayLike | None = None, exposure: ArrayLike | None = None
    ) -> Prediction:
        """Predict one new value: the successes in `trials`, a count at `exposure`, and so on.

        The prediction's interval includes the uncertainty of the estimates.
        """
        sizes = plain(self._new_sizes(exposure, trials))
        if np.ndim(sizes) and np.shape(sizes) != np.shape(self.converged) != ():
            raise ValueError(f"{self._family().size_name} must be one number, or one for each row")
        with np.errstate(all="ignore"):
            return Prediction(self._family().mean(self._solution.values, sizes), self, sizes)

    def plot(self, ax: Any = None, *, row: Any = None) -> Any:
        """Draw the data's histogram under the fitted density, and a Q-Q plot; return the axes.

        `ax` is a pair of axes, or one for the histogram alone. For a matrix, `row` picks a sample
        by its number or its label.
        """
        from randcore.likelihood import _plot

        return _plot.plot(self, ax, row)

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame with a row for each sample, under the data's own labels."""
        return _report.frame(self)

    def __repr__(self) -> str:
        return _report.summary(self)

    def __getstate__(self) -> dict[str, Any]:
        solution = self._solution._asdict()
        return {"model": self._model.state(), "solution": solution, "fixed": self._fixed}

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore = Family.restore if "family" in state["model"] else CustomModel.restore
        self._model, self._fixed = restore(state["model"]), state["fixed"]
        self._solution = Solution(**state["solution"])

    @property
    def _row_names(self) -> Any:
        return self._model.sample.row_names if isinstance(self._model, Family) else None

    def _family(self) -> Family:
        if not isinstance(self._model, Family):
            raise TypeError("only the result of fit can sample, predict and plot")
        if self.converged is False:
            raise ValueError(f"the fit did not converge: {self.message}")
        return self._model

    def _new_sizes(self, exposure: Any, trials: Any) -> NDArray[np.float64]:
        """Return the exposure or trials of new values: as given, or else as in the whole fit."""
        family = self._family()
        given = family.choose_sizes(exposure, trials)
        if given is None:
            used = np.unique(1.0 if family.sample.sizes is None else family.sample.sizes)
            if len(used) > 1:
                raise ValueError(f"give {family.size_name}=, because the data had more than one")
            given = used[0]
        sizes = _checks.floats(family.size_name, given)
        _sample.check_sizes(family.size_name, sizes)
        return sizes
