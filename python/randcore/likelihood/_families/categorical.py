"""Letters or labels, each with its own probability."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore.likelihood import _sample
from randcore.likelihood._base import Cdf, Fixed, Solution
from randcore.likelihood._columns import Column, Columns, plain
from randcore.likelihood._families._family import Family
from randcore.likelihood._families._proportion import PROBABILITY, beta_binomial
from randcore.likelihood._sample import COUNTS, Sample


class Categorical(Family):
    """The sample is kept as a table: the values are 0, 1, 2, ... and the weights their counts."""

    name = "categorical"
    support = COUNTS
    size_name = "trials"

    def __init__(self, sample: Sample) -> None:
        super().__init__(sample)
        self.categories = sample.categories or []
        self.parameters = [PROBABILITY._replace(name=f"p[{label}]") for label in self.categories]
        self.counts = np.transpose(np.asarray(sample.weights))

    @classmethod
    def read(cls, data: Any, weights: Any, sizes: Any, axis: int | None, alphabet: Any) -> Sample:
        """Count the letters of a sequence, or the labels in an array."""
        if sizes is not None:
            raise ValueError("trials is for the family 'binomial'; give counts as weights=")
        if not _is_text(data, alphabet):
            codes, categories = _encode_labels(data, axis, alphabet)
        else:
            codes, categories, weights = _encode_letters(data, weights, axis, alphabet)
        given = _sample.weighted(codes, data, weights, None, "", axis)
        if given.values.ndim == 1 and np.isnan(given.total):
            _checks.require("data", np.asarray(data), codes == codes, "labels, with none missing")
        rows, width = codes.size // codes.shape[-1], len(categories) + 1
        cells = np.nan_to_num(given.values, nan=width - 1).astype(np.intp).reshape(rows, -1)
        cells += width * np.arange(rows)[:, None]
        each = None if given.weights is None else np.full(codes.shape, given.weights).ravel()
        table = np.bincount(cells.ravel(), each, rows * width).reshape(*codes.shape[:-1], width)
        counts = table[..., :-1].astype(np.float64)
        counts[np.isnan(given.total)] = np.nan
        sample = Sample.of(np.full(counts.shape, np.arange(width - 1.0)), counts, None)
        sample.categories, sample.row_names = categories, given.row_names
        return sample

    def refuse(self, sample: Sample, name: str) -> None:
        """Also name a missing label."""
        if np.isnan(sample.count):
            raise ValueError(f"{name} has a missing label (NaN or None): give it a weight of 0")
        super().refuse(sample, name)

    def read_fixed(self, given: Any) -> Fixed:
        """Take all the probabilities, in order or as a dict by category."""
        if not isinstance(given, Mapping) or not given:
            return super().read_fixed(given)
        p = given.get("p")
        if isinstance(p, Mapping):
            p = [p[label] for label in self.categories] if set(p) == set(self.categories) else None
        if len(given) > 1 or p is None or np.shape(p) != (len(self.categories),):
            raise ValueError(f"fixed must be {{'p': ...}}, with one for each of {self.categories}")
        p = _checks.floats("fixed['p']", p)
        _checks.require("fixed['p']", p, (p >= 0) & (abs(p.sum() - 1) < 1e-6), "shares of 1")
        return {
            i: share / float(p.sum()) + 0 * self.sample.count for i, share in enumerate(p.tolist())
        }

    def solve(self, fixed: Fixed) -> Solution:
        """Return the shares; those that are not fixed divide what is left."""
        from scipy.special import xlogy

        counts = self.counts
        p = counts / self.sample.count
        with np.errstate(all="ignore"):
            errors = np.sqrt(np.where((p > 0) & (p < 1), p * (1 - p), np.nan) / self.sample.count)
            if fixed:
                rest = self.sample.count - sum(counts[i] for i in fixed)
                p = counts * np.where(rest > 0, np.divide(1 - sum(fixed.values()), rest), 0)
                p[list(fixed)], errors = list(fixed.values()), 0 * counts
        log_likelihood = plain(xlogy(counts, p).sum(axis=0))
        values, errors = (tuple(a.tolist() if a.ndim == 1 else a) for a in (p, errors))
        return Solution(values, errors, log_likelihood, log_likelihood > -np.inf)

    def log_likelihoods(self, points: NDArray[np.float64]) -> Any:
        """Let the shares move freely, as Poisson rates, which gives the same profiles."""
        from scipy.special import xlogy

        return xlogy(self.counts, points).sum(axis=1) - self.sample.count * (points.sum(axis=1) - 1)

    def arguments(self, point: NDArray[np.float64]) -> dict[str, Any]:
        """Make the shares add up to 1."""
        return {"p": point / point.sum()}

    def by_name(self, columns: Sequence[Column]) -> dict[str, Any]:
        """Gather the probabilities along the last axis."""
        return {"p": np.array(columns).T}

    def free_count(self, fixed: Fixed) -> int:
        """Allow for the probabilities' adding up to 1."""
        return 0 if fixed else len(self.parameters) - 1

    def correlations(self, solution: Solution) -> Columns:
        """Return those of the multinomial distribution."""
        p = np.array(solution.values)
        odds = np.sqrt(p / np.where(p < 1, 1 - p, 1))
        first, second = np.triu_indices(len(p), 1)
        return tuple(-odds[first] * odds[second])

    def distribution(self, values: Columns, size: Column) -> Any:
        """Return the binomial distribution of each category's count."""
        from scipy import stats

        return stats.binom(np.asarray(size).astype(np.int64), np.array(values).T)

    def predictive(self, solution: Solution, fixed: Fixed, size: Column) -> Cdf:
        """Return the beta-binomial distribution function of each category's count."""
        return beta_binomial(self.counts.T, np.expand_dims(self.sample.count, -1), size)

    def draw(self, values: Columns, size: Column, shape: tuple[int, ...], rng: Any) -> Any:
        """Draw labels."""
        if np.any(size != 1):
            raise ValueError("a categorical draw is one label: give their number as size")
        p, labels = np.array(values).T, np.array(self.categories)
        if p.ndim == 1:
            return rng.choice(labels, shape, p=p)
        return np.stack([rng.choice(labels, shape[:-1], p=row) for row in p], axis=-1)


def _is_text(data: Any, alphabet: Any) -> bool:
    """Tell sequences from labels. A list of strings is labels, unless an alphabet is named."""
    from randcore import sequences

    if isinstance(data, list | tuple) and data and isinstance(data[0], str):
        return isinstance(alphabet, str)
    return isinstance(data, sequences.EncodedSequences) or sequences.is_sequences(data)


def _encode_letters(
    data: Any, weights: Any, axis: int | None, alphabet: Any
) -> tuple[NDArray[np.float64], list[Any], Any]:
    """Return codes, the letters that they stand for, and how often each code counts."""
    from randcore import sequences

    encoded = sequences.encode(data, alphabet, argument="data")
    if axis is not None:
        raise ValueError("the letters of all sequences are pooled, so leave out axis")
    codes, letters = encoded.codes, list(encoded.alphabet.letters)
    if weights is None:
        counts = [np.count_nonzero(codes == code) for code in range(len(letters))]
        return np.arange(float(len(letters))), letters, counts
    given = _sample.weighted(codes.astype(np.float64), None, weights, None, "", None)
    return given.values, letters, (given.values < len(letters)) * np.asarray(given.weights)


def _encode_labels(
    data: Any, axis: int | None, alphabet: Any
) -> tuple[NDArray[np.float64], list[Any]]:
    """Return each label's number, or NaN for a missing one, and the categories in order."""
    labels = np.atleast_1d(np.asarray(data, object if isinstance(data, list | tuple) else None))
    labels = labels.T if _sample.runs_down(labels, axis) else labels
    if labels.dtype.kind in "iubf":
        distinct = np.unique(labels)
        seen, places = distinct.tolist(), np.searchsorted(distinct, labels)
    else:
        order: dict[Any, int] = {}
        try:
            numbers = [order.setdefault(label, len(order)) for label in labels.ravel().tolist()]
        except TypeError as error:
            raise TypeError(f"data must be labels, in rows of one length: {error}") from None
        seen, places = list(order), np.reshape(numbers, labels.shape)
    present = [
        plain(label) for label in seen if label is not None and plain(label == label) is True
    ]
    if not present:
        raise ValueError("data is empty: all its labels are missing")
    categories = _categories(present, alphabet)
    number = {label: i for i, label in enumerate(categories)}
    return np.array([number.get(label, np.nan) for label in seen], float)[places], categories


def _categories(present: list[Any], alphabet: Any) -> list[Any]:
    from randcore import sequences

    if alphabet is None:
        return sorted(present, key=lambda label: (isinstance(label, str), label))
    if not np.iterable(alphabet):
        raise TypeError(f"alphabet is {alphabet!r}, but must be letters or a list of labels")
    listed = list(
        sequences.as_alphabet(alphabet).letters if isinstance(alphabet, str) else alphabet
    )
    if len(set(listed)) < len(listed):
        raise ValueError(f"alphabet is {alphabet!r}, but must name each category once")
    if strays := set(present) - set(listed):
        raise ValueError(f"data has {min(strays, key=str)!r}, which is not in the alphabet")
    return listed
