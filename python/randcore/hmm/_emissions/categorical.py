"""Emissions of letters or labels, each of which may depend on the one before."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _core, observations
from randcore.hmm import _parameters
from randcore.hmm._emissions.base import Constraints, Emissions, Path, bin_by_bin
from randcore.hmm._parameters import Floats
from randcore.observations import MOST_LABELS, Observations
from randcore.random import Generator, engine_of
from randcore.sequences import Alphabet, as_alphabet


@dataclass(frozen=True, eq=False, init=False)
class Categorical(Emissions):
    """Each state emits letters, or other labels, with its own probabilities.

    Parameters
    ----------
    probabilities : array of shape (states, letters) or (states, letters, letters)
        Each row sums to 1. With three axes the `order` is 1, and ``probabilities[s, a, b]`` is the
        probability that state s emits b after a. A sequence's first letter, and the first after a
        missing one, is then any letter with equal probability.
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

    kind = "categorical"
    parameters = ("probabilities",)
    _segment_model = "categorical"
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
        table = _parameters.distributions("probabilities", probabilities, (2, 3))
        letters = None if alphabet is None else as_alphabet(alphabet)
        if labels is None:
            labels = letters.letters if letters else range(table.shape[-1])
        if not np.iterable(labels):
            raise TypeError(f"labels is {labels!r}, but must be a list with one for each column")
        names = tuple(map(_spelled, labels))
        if letters and names != tuple(letters.letters):
            raise ValueError("alphabet and labels disagree; give only one of them")
        if set(table.shape[1:]) != {len(names)}:
            raise ValueError(
                f"probabilities has {' by '.join(map(str, table.shape[1:]))} columns, but must "
                f"have one for each of the {len(names)} letters or labels"
            )
        if len(set(names)) < len(names) or len(names) > MOST_LABELS:
            raise ValueError(f"labels must all differ, and number at most {MOST_LABELS}")
        vars(self).update(probabilities=table, alphabet=letters, labels=names)

    @property
    def order(self) -> int:
        """The number of earlier letters on which each letter depends: 0 or 1."""
        return self.probabilities.ndim - 2

    def _read(
        self, data: Any, mask_lowercase: bool, bin_size: int | None, axis: int | None
    ) -> Observations:
        given = observations.read(
            data,
            labels=self.labels,
            alphabet=self.alphabet,
            mask_lowercase=mask_lowercase,
            bin_size=bin_size,
            axis=axis,
            allow_all_missing=True,
        )
        return bin_by_bin(given)

    def _table(self) -> Floats:
        """Return the probabilities, with a last row for a letter that follows none."""
        if not self.order:
            return self.probabilities
        first = np.full((len(self), 1, len(self.labels)), 1 / len(self.labels))
        return np.concatenate([self.probabilities, first], axis=1)

    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions:
        return _core.hmm.letters(values, self._table())

    def _blank_statistics(self) -> Floats:
        return np.zeros_like(self._table())

    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        counts = statistics[:, : len(self.labels)]
        return self._with(probabilities=_parameters.frequencies(counts, self.probabilities))

    def _offset(self, other: Self) -> Floats:
        return _parameters.root_offset(self.probabilities, other.probabilities)

    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        return self._with(probabilities=_parameters.distributions_moved(self.probabilities, offset))

    def _sample(self, path: Path, generator: Generator) -> Any:
        with engine_of(generator) as engine:
            codes = _core.hmm.sample_letters(self._table(), path, engine)
        if self.alphabet:
            return self.alphabet.decode(codes)
        whole = all(label.removeprefix("-").isdecimal() for label in self.labels)
        return np.array(self.labels).astype(np.int64 if whole else np.str_)[codes]

    def _summary(self) -> dict[str, Floats]:
        """Give each letter's frequency in a long stay, and for DNA the usual measures."""
        frequencies = self.probabilities
        if self.order:
            frequencies = _parameters.stationary(frequencies)
        columns = dict(zip(self.labels, frequencies.T, strict=True))
        if not (self.alphabet and self.alphabet.name == "dna"):
            return columns
        measures = {"gc": columns["G"] + columns["C"]}
        if self.order:
            cpg = self.probabilities[:, self.labels.index("C"), self.labels.index("G")]
            measures["CpG o/e"] = _parameters.ratios(cpg, columns["G"], np.nan)
        return measures | columns

    def _sort_keys(self) -> list[Floats]:
        return list(self._summary().values())

    def _count_free(self, parameter: str) -> int:
        return _parameters.free_count(self.probabilities)


def _spelled(label: object) -> str:
    """Name a label as the data will be read: True and 1.0 are both "1"."""
    if isinstance(label, bool | np.bool_ | float | np.floating):
        return str(float(label)).removesuffix(".0")
    return str(label)
