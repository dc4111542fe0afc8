"""The one result of `fit`, `regress` and `maximize_likelihood`."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from randcore import _checks
from randcore._stored import State, Stored
from randcore._table import Displayed, Parts
from randcore.likelihood import _comparison as comparison
from randcore.likelihood import _report
from randcore.likelihood._base import SampleModel, Solution
from randcore.likelihood._columns import plain
from randcore.likelihood._custom import CustomModel
from randcore.likelihood._estimates import Estimates
from randcore.likelihood._families import Family
from randcore.likelihood._prediction import Prediction
from randcore.likelihood._regression import Regression

if TYPE_CHECKING:
    import pandas as pd

    from randcore.random import RngLike


class Fit(Estimates, Displayed, Stored):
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

    __slots__ = ()

    def likelihood_ratio_test(
        self, nested: "Fit", *, boundary: bool | None = None
    ) -> comparison.LikelihoodRatioTest:
        """Test whether this fit is better than a special case of it, fitted to the same data.

        `boundary` says whether `nested` holds a parameter at the end of its range, which halves
        the p-value on one degree of freedom. It is worked out for families and from `fixed=`.
        A regression is compared with one on fewer columns, or with a coefficient fixed.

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
        design: Any = None,
    ) -> Any:
        """Draw new values from the family at the estimates.

        A matrix gives a first axis for its rows, with NaN in those that did not converge.
        `exposure` or `trials` is needed if the fit had several, and broadcasts against the result.
        A regression adds a last axis, for the rows of `design` or else of its own design.
        """
        from randcore.random import as_generator

        model = self._with_sample()
        new = model.new_values(design, exposure, trials)
        return model.simulate(self._solution, new, _checks.shape_of(size), as_generator(rng))

    def predict(
        self,
        design: Any = None,
        *,
        trials: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
    ) -> Prediction:
        """Predict one new value: the successes in `trials`, a count at `exposure`, and so on.

        A regression predicts one for each row of `design`, or else of its own design. The
        prediction's interval includes the uncertainty of the estimates.
        """
        model = self._with_sample()
        new = plain(model.new_values(design, exposure, trials))
        if (
            isinstance(model, Family)
            and np.ndim(new)
            and np.shape(new) != np.shape(self.converged) != ()
        ):
            raise ValueError(f"{model.size_name} must be one number, or one for each row")
        with np.errstate(all="ignore"):
            mean = model.mean(self._solution.values, new)
        if isinstance(model, Regression):
            mean[model.undetermined(new[0], self._fixed)] = np.nan
        return Prediction(mean, self, new)

    def plot(self, ax: Any = None, *, row: Any = None) -> Any:
        """Draw the data against the fit, and return the axes.

        A family gets a histogram under its density and a Q-Q plot, or with censoring its survival
        curve over Kaplan and Meier's. A regression gets the observed values against the fitted,
        and a Q-Q plot of quantile residuals. `ax` is a pair of axes, or one for the first picture
        alone. For a matrix, `row` picks a sample by its number or its label.
        """
        model, solution = self._with_sample(), self._solution
        if np.ndim(solution.converged) == 0:
            return model.plot(solution, ax, self.family)
        if row is None:
            raise ValueError("give row=, the number or label of the sample to plot")
        names, count = list(() if model.row_names is None else model.row_names), len(self.converged)
        number = (
            names.index(row) if row in names else _checks.integer("row", row, -count, count - 1)
        )
        if not solution.converged[number]:
            raise ValueError(f"row {row!r} did not converge: {self.message[number]}")
        with np.errstate(all="ignore"):
            one: Any = model.rows(number)
        return one.plot(solution.rows(number), ax, f"{self.family}: {row}")

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame with a row for each sample, under the data's own labels."""
        return _report.table(self).to_frame(self._model.row_names)

    def _parts(self) -> Parts:
        return _report.parts(self)

    def _state(self) -> State:
        solution = self._solution._asdict()
        return {"model": self._model.state(), "solution": solution, "fixed": self._fixed}

    def _restore(self, state: State) -> None:
        model = state["model"]
        kind = Regression if "design" in model else Family if "family" in model else CustomModel
        self._model, self._fixed = kind.restore(model), state["fixed"]
        self._solution = Solution(**state["solution"])

    def _with_sample(self) -> SampleModel:
        if not isinstance(self._model, SampleModel):
            raise TypeError("only the results of fit and regress can sample, predict and plot")
        if self._solution.converged is False:
            raise ValueError(f"the fit did not converge: {self.message}")
        return self._model
