"""The likelihood of a generalised linear model, for one response or for each row of a matrix."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from randcore import jobs
from randcore.likelihood._base import Fixed, Parameter, Solution
from randcore.likelihood._columns import Column, plain, take
from randcore.likelihood._regression._basis import Basis, Fits
from randcore.likelihood._regression._degeneracy import aliasing, beyond, diagnoses
from randcore.likelihood._regression._design import Design
from randcore.likelihood._regression._new_values import NewValues
from randcore.likelihood._regression._responses import Finished
from randcore.likelihood._sample import Floats, Sample

_STATE = ("problems", "coefficients", "aliased", "aliasing", "singular", "lost")


class Regression(NewValues):
    """The parameters are the design's coefficients, and then the response's own if it has one."""

    def __init__(self, name: str, sample: Sample, design: Design) -> None:
        super().__init__(name, sample, design)
        self.parameters = [Parameter(label, -math.inf) for label in design.names]
        self.size = len(self.parameters)
        self.parameters += [self.response.extra] if self.response.extra else []
        self.aliased, self.aliasing = np.zeros(self.size, bool), ""
        self.singular: Column = False  # where some coefficient is infinite or undetermined
        self.lost: Column = 0  # the directions that a row's missing values leave undetermined
        self._bases: dict[tuple[int, ...], tuple[Basis, Any]] = {}

    def basis(self, fixed: Fixed) -> Basis:
        """Return the basis of the coefficients that are neither fixed nor aliased."""
        return self._basis(fixed)[0]

    def held_predictor(self, fixed: Fixed) -> Any:
        """Return the fixed coefficients' part of the predictor."""
        matrix = self.design.matrix
        return sum(np.multiply.outer(v, matrix[:, i]) for i, v in fixed.items() if i < self.size)

    def solve(self, fixed: Fixed, workers: jobs.Workers = 1) -> Solution:
        """Fit every row, and note what is aliased or separated."""
        basis, free = self._basis(fixed)
        fits, finished = self._fit(fixed, None, True, workers)
        rank, rows = len(basis.padded), len(fits.value)
        # The kernel's last coordinate is the dispersion.
        transform = np.zeros((self.size + 1, rank + 1))
        transform[free, :rank], transform[-1, -1] = basis.to_coefficients, 1
        values = (transform @ fits.estimates.T).T
        half = (fits.covariances.reshape(-1, rank + 1) @ transform.T).reshape(rows, rank + 1, -1)
        covariances = np.tensordot(transform, half.transpose(1, 2, 0), 1)
        covariances[:-1, :-1] *= finished.scale
        values[:, -1], covariances[-1, -1] = finished.extra, finished.extra_variance
        errors = np.sqrt(covariances.diagonal(), order="F")
        for position, value in fixed.items():
            values[:, position], errors[:, position] = value, 0
        self.coefficients = values[:, :-1].copy()
        converged = np.isfinite(finished.log_likelihood)
        self._note_failures(~converged, np.isfinite(fits.value))
        # Rounding can leave a trace of information in a direction that has none.
        vague = np.einsum("rii->r", fits.covariances[:, :-1, :-1]) > 1e8
        if len(singular := np.flatnonzero((fits.rank < rank) | vague)):
            self._note_singular(singular, fixed, fits, values, errors)
        if basis.aliased.any():
            self.aliased[free] = basis.aliased
            names = np.array(self.design.names, object)[free]
            self.aliasing = aliasing(basis, self.design.matrix[:, free], names)
            values[:, :-1][:, self.aliased] = errors[:, :-1][:, self.aliased] = np.nan
        errors[~converged] = np.nan
        size = len(self.parameters)
        first, second = np.nonzero(np.arange(size)[:, None] < np.arange(size))
        correlations = covariances[first, second] / errors.T[first] / errors.T[second]
        correlations[~np.isfinite(correlations)] = 0
        parts = values.T[:size], errors.T[:size], correlations
        found = [tuple(p if self.sample.values.ndim == 2 else p[:, 0].tolist()) for p in parts]
        top, converged = self._like_sample(finished.log_likelihood), self._like_sample(converged)
        return Solution(found[0], found[1], top, converged, found[2])

    def profile(self, solution: Solution, fixed: Fixed) -> Column:
        """Start from the predictor that is nearest to the estimate's."""
        moved = np.column_stack([self.coefficients, np.zeros(len(self.coefficients))])
        for position, value in fixed.items():
            moved[:, position] -= value
        basis = self.basis(fixed)
        starts = np.full((len(moved), len(basis.padded) + 1), 0.0)
        starts[:, :-1] = moved[:, :-1] @ (basis.directions @ self.design.matrix).T
        starts[:, -1] = solution.values[-1] if self.name == "negative_binomial" else 0
        return self._like_sample(self._fit(fixed, starts)[1].log_likelihood)

    def log_likelihoods(self, points: Floats) -> Any:
        """Hold every parameter, with a row for each point."""
        fixed = {
            i: column for i, column in enumerate(points.T) if i >= self.size or not self.aliased[i]
        }
        return self._fit(fixed, None, rows=len(points))[1].log_likelihood

    def profile_guess(self, solution: Solution, fixed: Fixed, position: int, root: float) -> Column:
        """Allow for a spread that grows as a coefficient moves, which is exact for the normal."""
        if position == self.size or self.response.extra is None or self.size in fixed:
            return math.nan
        count = self.sample.count
        reach = np.copysign(np.sqrt(count * np.expm1(root * root / count)), root)
        return plain(solution.values[position] + reach * solution.errors[position])

    def profile_start(self, solution: Solution, position: int) -> Column:
        """Return where the search stopped on its way to infinity."""
        return self._like_sample(self.coefficients[:, min(position, self.size - 1)])

    def undetermined(self, matrix: Floats, fixed: Fixed) -> Any:
        """Mark the new rows whose predictor the data cannot give, as in a group without values."""
        free = [i for i in range(self.size) if i not in fixed]
        own, new = self.design.matrix[:, free], matrix[:, free]
        marks = np.zeros((len(self.coefficients), len(new)), bool)
        if self.aliased.any():
            marks[:] = beyond(own, new)
        for row in np.flatnonzero(self.lost).tolist():
            jobs.checkpoint()
            seen = np.ones(len(own), bool)
            for part in (self.sample.weights, self._trials()):
                seen &= part is None or (part if part.ndim == 1 else part[row]) > 0
            marks[row] = beyond(own[seen], new)
        return marks if self.sample.values.ndim == 2 else marks[0]

    @cached_property
    def constant(self) -> Column:
        """The part of the log-likelihood that depends on the responses alone."""
        return self.response.constant(self.sample)

    def converged(self, solution: Solution) -> Column:
        """Deny it where a coefficient is infinite or undetermined, though tests still hold."""
        return plain(np.logical_and(solution.converged, np.logical_not(self.singular)))

    def message(self, converged: Column) -> Any:
        """Also name the aliased columns."""
        messages = np.asarray(super().message(converged), object)
        return plain(
            np.asarray(messages + f"; {self.aliasing}" if self.aliasing else messages, object)
        )

    def by_name(self, columns: Sequence[Column]) -> dict[str, Any]:
        """Gather a matrix design's coefficients along the last axis."""
        if self.design.from_table:
            return super().by_name(columns)
        named = {"coefficients": np.array(columns[: self.size]).T}
        return named | {each.name: columns[-1] for each in self.parameters[self.size :]}

    def free_count(self, fixed: Fixed) -> Column:
        """Leave out the coefficients that cannot be estimated."""
        return super().free_count(fixed) - int(self.aliased.sum()) - self.lost

    def rows(self, rows: Any) -> "Regression":
        """Return the model of some rows or, given a number, of one."""
        model = Regression(self.name, self.sample.rows(rows), self.design)
        model.coefficients, model.singular = (
            np.atleast_2d(self.coefficients[rows]),
            take(self.singular, rows),
        )
        model.aliased, model._bases = self.aliased, self._bases
        return model

    def state(self) -> dict[str, Any]:
        """Return the data and the notes of the fit; `restore` is the inverse."""
        data = {"family": self.name, "sample": self.sample.state(), "design": self.design.state()}
        return data | {name: getattr(self, name) for name in _STATE}

    @staticmethod
    def restore(state: dict[str, Any]) -> "Regression":
        """Rebuild a model from its `state`."""
        model = Regression(
            state["family"], Sample(**state["sample"]), Design.restore(state["design"])
        )
        vars(model).update({name: state[name] for name in _STATE})
        return model

    def _basis(self, fixed: Fixed) -> tuple[Basis, Any]:
        free = [i for i in np.flatnonzero(~self.aliased).tolist() if i not in fixed]
        if (key := tuple(free)) not in self._bases:
            if len(self._bases) > 1:
                self._bases.popitem()  # Each is as large as the design.
            matrix = self.design.matrix
            self._bases[key] = Basis.of(matrix if len(free) == self.size else matrix[:, free]), free
        return self._bases[key]

    def _offsets(self, fixed: Fixed) -> Any:
        sizes = None if self.response.kernel == "binomial" else self.sample.sizes
        offsets = self.held_predictor(fixed) + (0 if sizes is None else np.log(sizes))
        return offsets if np.ndim(offsets) else None

    def _trials(self) -> Any:
        sizes = self.sample.sizes if self.response.kernel == "binomial" else None
        return sizes if sizes is None or sizes.size > 1 else np.full(len(self.design.matrix), sizes)

    def _fit(
        self,
        fixed: Fixed,
        starts: Any,
        covariances: bool = False,
        workers: jobs.Workers = 1,
        rows: int = 1,
    ) -> tuple[Fits, Finished]:
        sample, extra = self.sample, fixed.get(self.size)
        y = np.atleast_2d(sample.values) if rows == 1 else np.tile(sample.values, (rows, 1))
        if (skipped := np.isnan(sum(fixed.values(), start=sample.count))).any():
            y = y.copy()
            y[skipped, 0] = np.nan
        dispersion = (
            (math.nan if extra is None else extra) if self.name == "negative_binomial" else 0
        )
        fits = self.basis(fixed).fit(
            self.response.kernel,
            y,
            weights=sample.weights,
            offsets=self._offsets(fixed),
            trials=self._trials(),
            starts=starts,
            dispersions=dispersion,
            covariances=covariances,
            workers=workers,
        )
        return fits, self.response.finish(fits, sample, extra)

    def _like_sample(self, column: Floats) -> Column:
        return column if self.sample.values.ndim == 2 else column.item()

    def _note_failures(self, failed: Any, fitted: Any) -> None:
        exact = "the design fits the values exactly, which leaves nothing to estimate their spread"
        self.problems = dict.fromkeys(np.flatnonzero(failed & fitted).tolist(), exact) | dict(
            self.problems
        )

    def _note_singular(
        self, rows: Any, fixed: Fixed, fits: Fits, values: Floats, errors: Floats
    ) -> None:
        """Make infinite or NaN the estimates that some rows' information does not determine."""
        basis, free = self._basis(fixed)
        parts = self.sample.values, self.sample.weights, self._trials(), self._offsets(fixed)
        y, weights, trials, offsets = (
            np.broadcast_to(default if part is None else part, (len(values), basis.length))[rows]
            for part, default in zip(parts, (0, 1, 1, 0), strict=True)
        )
        predictor = fits.estimates[rows, :-1] @ basis.directions + offsets
        # Beside large counts, the information is lost in rounding sooner.
        least = np.maximum(2e-6, 1e-10 * (y * weights).sum(axis=1, keepdims=True) / weights.max())
        sides = self.response.separated(y, trials, predictor, least) * self.support.whole
        singular, lost = np.zeros(len(values), bool), np.zeros(len(values), int)
        names, problems = np.array(self.design.names, object)[free], dict(self.problems)
        for alike, found in diagnoses(basis, (weights > 0) & (trials > 0), sides, predictor):
            cells = np.ix_(rows[alike], np.array(free)[found.undetermined])
            values[cells], errors[cells] = found.signs[found.undetermined] * np.inf, np.nan
            singular[rows[alike]], lost[rows[alike]] = True, found.lost
            problems |= dict.fromkeys(rows[alike].tolist(), found.reason(names))
        self.singular, self.problems = self._like_sample(singular), problems
        self.lost = self._like_sample(lost) if lost.any() else 0
