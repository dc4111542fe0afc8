"""What a fitted regression says about new values: their means, predictions, draws and residuals."""

import math
from typing import Any

import numpy as np

from randcore import _checks
from randcore.likelihood._base import Cdf, Fixed, SampleModel, Solution
from randcore.likelihood._columns import Column, Columns
from randcore.likelihood._families import FAMILIES
from randcore.likelihood._regression._design import Design
from randcore.likelihood._regression._responses import RESPONSES
from randcore.likelihood._sample import Floats, Sample, aligned, check_sizes


class NewValues(SampleModel):
    """The half of `Regression` that looks forward. New values are a design matrix and sizes."""

    coefficients: Floats  # a row for each sample, finite even where they run off to infinity

    def __init__(self, name: str, sample: Sample, design: Design) -> None:
        self.name, self.sample, self.design, self.response = name, sample, design, RESPONSES[name]
        self.family = FAMILIES[name](sample)
        self.support = self.family.support

    def new_values(self, design: Any, exposure: Any, trials: Any) -> tuple[Floats, Floats]:
        """Return a matrix, and the exposure or trials of its rows."""
        matrix = self.design.matrix if design is None else self.design.like(design)
        name, sizes = self.family.size_name, self.family.choose_sizes(exposure, trials)
        if sizes is None:
            own = design is None and self.sample.sizes is not None
            sizes = self.sample.sizes if own else self.family.new_values(None, None, None)
        elif hasattr(design, "loc") and hasattr(sizes, "loc") and sizes.ndim == 1:
            sizes = aligned(name, sizes, [design.index])
        sizes = _checks.floats(name, sizes)
        if sizes.shape not in ((), (1,), (len(matrix),), (len(self.coefficients), len(matrix))):
            raise ValueError(f"{name} has shape {sizes.shape}, but must suit {len(matrix)} rows")
        check_sizes(name, sizes)
        return matrix, sizes

    def mean(self, values: Columns, size: Any) -> Column:
        """Return the mean of each new value, after a first axis for a matrix's samples."""
        return self.response.mean(self._predictor(size[0])) * size[1]

    def predictive(self, solution: Solution, fixed: Fixed, size: Any) -> Cdf:
        """Average over the predictor's error. For the normal that is exact, by Student's t."""
        from scipy.special import stdtr

        matrix, sizes = size
        predictor, extra = self._predictor(matrix), np.expand_dims(solution.values[-1], -1)
        covariance = self.covariance(solution)[..., : matrix.shape[1], : matrix.shape[1]]
        variance = (matrix @ np.nan_to_num(covariance) * matrix).sum(axis=-1)
        variance[np.logical_not(self.converged(solution))] = np.nan
        if self.name == "normal" and matrix.shape[1] not in fixed:
            count = np.expand_dims(self.sample.count, -1)
            df = count - np.expand_dims(self.free_count(fixed), -1) + 1
            return lambda x: stdtr(
                df, (x - predictor) / np.sqrt((extra**2 + variance) * count / df)
            )
        points, weights = np.polynomial.hermite_e.hermegauss(21)
        nodes = predictor + np.multiply.outer(points, np.sqrt(variance))
        mixture = self._distribution(nodes, extra, sizes)
        return lambda x: np.tensordot(weights / weights.sum(), mixture.cdf(x), 1)

    def simulate(self, solution: Solution, size: Any, shape: tuple[int, ...], rng: Any) -> Any:
        """Give a matrix a first axis for its samples, with NaN in those that were not fitted."""
        predictor, good = np.atleast_2d(self._predictor(size[0])), np.ravel(solution.converged)
        _checks.fits_in_memory("size", predictor.size * math.prod(shape))
        extra, sizes = (
            np.reshape(solution.values[-1], (-1, 1)),
            np.broadcast_to(size[1], predictor.shape),
        )
        model = self._distribution(predictor[good], extra[good], sizes[good])
        drawn = model.rvs((*shape, *predictor[good].shape), random_state=rng)
        if not good.all():
            drawn, some = np.full((*shape, *predictor.shape), np.nan), drawn
            drawn[..., good, :] = some
        drawn = np.moveaxis(drawn, -2, 0)
        return drawn if self.sample.values.ndim == 2 else drawn[0]

    def plot(self, solution: Solution, ax: Any, title: str) -> Any:
        """Draw Dunn and Smyth's quantile residuals, with a count's spread evenly over its step."""
        from scipy.special import ndtri

        from randcore.likelihood import _plot

        y, (matrix, sizes) = self.sample.values, self.new_values(None, None, None)
        model = self._distribution(self._predictor(matrix), solution.values[-1], sizes)
        levels = model.cdf(y)
        if self.support.whole:
            levels -= (np.arange(1, len(y) + 1) * (5**0.5 - 1) / 2 % 1) * model.pmf(y)
        scores = ndtri(np.clip(levels, 1e-16, 1 - 1e-16))
        return _plot.residuals(self.sample, self.mean((), (matrix, sizes)), scores, ax, title)

    def _predictor(self, matrix: Floats) -> Floats:
        predictor: Floats = self.coefficients @ matrix.T
        return predictor if self.sample.values.ndim == 2 else predictor[0]

    def _distribution(self, predictor: Floats, extra: Any, sizes: Any) -> Any:
        parameters = self.response.parameters(self.response.mean(predictor), extra)
        return self.family.distribution(parameters, sizes)
