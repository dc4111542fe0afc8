"""What the states emit: letters, normal values or counts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core, jobs
from randcore.hmm import _inputs, _parameters
from randcore.hmm._parameters import Floats
from randcore.random import Generator, engine_of
from randcore.segmentation import Observations
from randcore.segmentation._inputs import MOST_LABELS
from randcore.sequences import Alphabet, as_alphabet

Path = NDArray[np.int16]

_DRAWS_AT_ONCE = 1 << 20
# Within these, no square overflows.
_LARGEST, _LEAST_SIGMA = 1e150, 1e-150
_LARGEST_RATE = 1e18


class Emissions(ABC):
    """One distribution for each state. The hidden methods are all that `HMM` and EM need."""

    kind: ClassVar[str]

    if TYPE_CHECKING:  # Each kind has its own, but which kind a fit returns is not known ahead.
        probabilities: Floats
        mu: Floats
        sigma: Floats
        rate: Floats

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of states."""

    def _read(self, data: Any, mask_lowercase: bool) -> Observations:
        return _inputs.read(data, self.kind, mask_lowercase=mask_lowercase)

    @abstractmethod
    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions: ...

    def _blank_statistics(self) -> Floats:
        """Return room for the weighted sums of 1, d and d^2, for d a value less the mean."""
        return np.zeros((len(self), 3))

    @abstractmethod
    def _refit(self, statistics: Floats, min_sigma: float) -> Self: ...

    @abstractmethod
    def _offset(self, other: Self) -> Floats:
        """Return the step to `other`, on a scale where all parameters matter about equally."""

    @abstractmethod
    def _moved(self, offset: Floats, min_sigma: float) -> Self: ...

    @abstractmethod
    def _select(self, states: NDArray[np.intp]) -> Self: ...

    @abstractmethod
    def _sample(self, path: Path, generator: Generator) -> Any: ...

    @abstractmethod
    def _columns(self) -> dict[str, Floats]:
        """Return the columns of a summary. Fitted states are sorted by these, in order."""

    def _count_parameters(self) -> int:
        return len(self) * len(self._columns())


@dataclass(frozen=True, eq=False, init=False)
class Categorical(Emissions):
    """Each state emits letters, or other labels, with its own probabilities.

    Parameters
    ----------
    probabilities : array of shape (states, letters)
        Each row sums to 1.
    alphabet : str, optional
        "dna", "protein", or the letters in the order of the columns. Data may then be text, or
        column numbers if no letter is a digit.
    labels : list, optional
        In place of an alphabet, a word or number for each column. The default is 0, 1, 2, ...

    Examples
    --------
    >>> rc.hmm.Categorical([[0.5, 0.5], [0.9, 0.1]], alphabet="HT").labels
    ('H', 'T')
    """

    kind: ClassVar[str] = "categorical"
    probabilities: Floats
    alphabet: Alphabet | None
    labels: tuple[str, ...]

    def __init__(
        self,
        probabilities: ArrayLike,
        alphabet: str | Alphabet | None = None,
        *,
        labels: Iterable[object] | None = None,
    ) -> None:
        table = _parameters.distributions("probabilities", probabilities, 2)
        letters = None if alphabet is None else as_alphabet(alphabet)
        if labels is None:
            labels = letters.letters if letters else range(table.shape[1])
        if not np.iterable(labels):
            raise TypeError(f"labels is {labels!r}, but must be a list with one for each column")
        names = tuple(map(str, labels))
        if letters and names != tuple(letters.letters):
            raise ValueError("alphabet and labels disagree; give only one of them")
        if len(names) != table.shape[1]:
            raise ValueError(
                f"probabilities has {table.shape[1]} columns, but must have one for each of the "
                f"{len(names)} letters or labels"
            )
        if len(set(names)) < len(names) or len(names) > MOST_LABELS:
            raise ValueError(f"labels must all differ, and number at most {MOST_LABELS}")
        vars(self).update(probabilities=table, alphabet=letters, labels=names)

    def __len__(self) -> int:
        return len(self.probabilities)

    def _read(self, data: Any, mask_lowercase: bool) -> Observations:
        given = _inputs.read(data, self.kind, self.alphabet, mask_lowercase)
        names = self.labels
        numbered = given.alphabet is None and all(map(_is_integer, given.labels))
        if numbered and self.alphabet and not any(map(_is_integer, names)):
            names = tuple(map(str, range(len(names))))
        return replace(_inputs.relabel(given, self.labels, names), alphabet=self.alphabet)

    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions:
        return _core.hmm.categorical(values, self.probabilities)

    def _blank_statistics(self) -> Floats:
        return np.zeros(self.probabilities.shape)

    def _refit(self, statistics: Floats, min_sigma: float) -> Self:
        return replace(self, probabilities=_parameters.frequencies(statistics, self.probabilities))

    def _offset(self, other: Self) -> Floats:
        return _parameters.root_offset(self.probabilities, other.probabilities)

    def _moved(self, offset: Floats, min_sigma: float) -> Self:
        moved = _parameters.distributions_moved(self.probabilities, offset)
        return replace(self, probabilities=moved)

    def _select(self, states: NDArray[np.intp]) -> Self:
        return replace(self, probabilities=self.probabilities[states])

    def _sample(self, path: Path, generator: Generator) -> Any:
        with engine_of(generator) as engine:
            codes = _core.hmm.sample_letters(self.probabilities, path, engine)
        if self.alphabet:
            return self.alphabet.decode(codes)
        whole = all(map(_is_integer, self.labels))
        return np.array(self.labels).astype(np.int64 if whole else np.str_)[codes]

    def _columns(self) -> dict[str, Floats]:
        columns = dict(zip(self.labels, self.probabilities.T, strict=True))
        if self.alphabet and self.alphabet.name == "dna":
            return {"gc": columns["G"] + columns["C"]} | columns
        return columns

    def _count_parameters(self) -> int:
        return _parameters.free_count(self.probabilities)


@dataclass(frozen=True, eq=False, init=False)
class Normal(Emissions):
    """Each state emits normal values.

    Parameters
    ----------
    mu : array
        Each state's mean.
    sigma : float or array
        The standard deviation: one for all states, or one for each.

    Examples
    --------
    >>> rc.hmm.Normal([0, 3], 0.5).sigma
    array([0.5, 0.5])
    """

    kind: ClassVar[str] = "normal"
    mu: Floats
    sigma: Floats

    def __init__(self, mu: ArrayLike, sigma: ArrayLike) -> None:
        means, sigmas = _parameters.by_state("mu", mu), _checks.floats("sigma", sigma)
        if sigmas.shape not in ((), means.shape):
            raise ValueError(
                f"sigma has shape {sigmas.shape}, but must be one number or {len(means)}, as mu is"
            )
        _checks.require("mu", means, np.abs(means) <= _LARGEST, f"of size at most {_LARGEST}")
        in_range = (sigmas >= _LEAST_SIGMA) & (sigmas <= _LARGEST)
        _checks.require("sigma", sigmas, in_range, f"positive, from {_LEAST_SIGMA} to {_LARGEST}")
        sigmas = np.broadcast_to(sigmas, means.shape)
        vars(self).update(mu=_parameters.frozen(means), sigma=_parameters.frozen(sigmas))

    def __len__(self) -> int:
        return len(self.mu)

    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions:
        return _core.hmm.normal(values, self.mu, self.sigma)

    def _refit(self, statistics: Floats, min_sigma: float) -> Self:
        weights, deviations, squares = statistics.T
        shifts = _parameters.ratios(deviations, weights, 0)
        variances = _parameters.ratios(squares, weights, self.sigma**2) - shifts**2
        return self._bounded(self.mu + shifts, np.sqrt(variances.clip(0)), min_sigma)

    def _offset(self, other: Self) -> Floats:
        return np.array([other.mu - self.mu, other.sigma - self.sigma]) / (2 * self.sigma)

    def _moved(self, offset: Floats, min_sigma: float) -> Self:
        mu, sigma = [self.mu, self.sigma] + offset * (2 * self.sigma)
        return self._bounded(mu, sigma, min_sigma)

    def _bounded(self, mu: Floats, sigma: Floats, min_sigma: float) -> Self:
        # Raising a sigma that starts below the floor could lower the likelihood.
        least = np.minimum(min_sigma, self.sigma)
        return type(self)(mu.clip(-_LARGEST, _LARGEST), sigma.clip(least, _LARGEST))

    def _select(self, states: NDArray[np.intp]) -> Self:
        return type(self)(self.mu[states], self.sigma[states])

    def _sample(self, path: Path, generator: Generator) -> Floats:
        values = generator.standard_normal(len(path))
        for part in _stretches(path):
            values[part] = self.mu[path[part]] + self.sigma[path[part]] * values[part]
        return values

    def _columns(self) -> dict[str, Floats]:
        return {"mu": self.mu, "sigma": self.sigma}


@dataclass(frozen=True, eq=False, init=False)
class Poisson(Emissions):
    """Each state emits Poisson counts.

    Parameters
    ----------
    rate : array
        Each state's mean count. A state of rate 0 emits only zeros.

    Examples
    --------
    >>> len(rc.hmm.Poisson([0.1, 4, 20]))
    3
    """

    kind: ClassVar[str] = "poisson"
    rate: Floats

    def __init__(self, rate: ArrayLike) -> None:
        rates = _parameters.by_state("rate", rate)
        in_range = (rates >= 0) & (rates <= _LARGEST_RATE)
        _checks.require("rate", rates, in_range, f"from 0 to {_LARGEST_RATE}")
        vars(self).update(rate=_parameters.frozen(rates))

    def __len__(self) -> int:
        return len(self.rate)

    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions:
        return _core.hmm.poisson(values, self.rate)

    def _refit(self, statistics: Floats, min_sigma: float) -> Self:
        shifts = _parameters.ratios(statistics[:, 1], statistics[:, 0], 0)
        return type(self)(_parameters.floored(self.rate + shifts, self.rate))

    def _offset(self, other: Self) -> Floats:
        return _parameters.root_offset(self.rate, other.rate)

    def _moved(self, offset: Floats, min_sigma: float) -> Self:
        return type(self)(_parameters.root_moved(self.rate, offset).clip(max=_LARGEST_RATE))

    def _select(self, states: NDArray[np.intp]) -> Self:
        return type(self)(self.rate[states])

    def _sample(self, path: Path, generator: Generator) -> NDArray[np.int64]:
        counts = np.empty(len(path), np.int64)
        for part in _stretches(path):
            counts[part] = generator.poisson(self.rate[path[part]])
        return counts

    def _columns(self) -> dict[str, Floats]:
        return {"rate": self.rate}


def _is_integer(label: str) -> bool:
    return label.removeprefix("-").isdecimal()


def _stretches(path: Path) -> list[slice]:
    """Cut a path into parts that need little memory, and between which Ctrl-C is heard."""
    return [slice(part.start, part.stop) for part in jobs.split(len(path), _DRAWS_AT_ONCE)]
