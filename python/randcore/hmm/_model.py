"""The hidden Markov model, and what it says about a sequence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore._stored import Stored, public
from randcore._table import Displayed, Parts
from randcore.hmm import _parameters, _plot, _regions, _summary
from randcore.hmm._emissions.base import Emissions, Path
from randcore.hmm._parameters import Floats
from randcore.observations import Observations
from randcore.random import RngLike, as_generator, engine_of
from randcore.segments import Segmentation

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

States = NDArray[np.int8 | np.int16]

NOT_KNOWN: Path = np.empty(0, np.int16)


@public
class Sample(NamedTuple):
    """Simulated observations, and the states that emitted them."""

    sequence: Any
    states: States


@dataclass(frozen=True, eq=False, init=False, repr=False)
class HMM(Displayed, Stored):
    """A chain of hidden states, each of which emits one observation.

    Its methods take as `data` whatever `rc.segment` takes: text, records, numbers, labels or a
    track, as one sequence or as a list or dict of them. Each sequence begins afresh from `start`.
    N, gaps and NaN are missing, as are lower-case letters with ``mask_lowercase=True``: the chain
    moves on through them, with no evidence. `bin_size` and `axis` are as in `fit_hmm`; by default
    they are the bin size of the fit, and 0 for a model of several columns.

    Parameters
    ----------
    start : array of shape (states,)
        The probability of each first state.
    transitions : array of shape (states, states)
        ``transitions[i, j]`` is the probability that state j follows state i.
    emissions
        From `rc.hmm`: `Categorical`, `Normal`, `StudentT`, `Poisson`, `NegativeBinomial` or
        `Bernoulli`.

    Attributes
    ----------
    history : ndarray or None
        For a model from `fit_hmm`, the log-likelihood at the start and after each iteration. The
        last value is this model's. This and the next three are None for any other model.
    converged : bool or None
        Whether the fit reached a maximum of the likelihood.
    bic : float or None
        ``n_params * ln(observations) - 2 * history[-1]``. Lower is better.
    bic_by_states : dict or None
        The BIC of each number of states that was tried.
    min_mean_length : float
        The least mean length of a stay that the fit allowed. A value of 1 is no constraint.
    fixed : tuple of str
        The parameters that the fit held.
    bin_size : int or None
        The width of the bins that the model was fitted to.
    plateau : bool or None
        True only for a stored fit from release 0.1 that stopped short of a maximum on purpose.

    Examples
    --------
    >>> coins = rc.hmm.Categorical([[0.5, 0.5], [0.9, 0.1]], alphabet="HT")
    >>> hmm = rc.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], coins)
    >>> hmm.viterbi("HHHHHHTHTT").tolist()
    [1, 1, 1, 1, 1, 1, 0, 0, 0, 0]
    >>> hmm.posterior("H").round(3)
    array([[0.357, 0.643]])
    >>> round(hmm.log_likelihood("H"), 4)  # ln 0.7
    -0.3567
    """

    start: Floats
    transitions: Floats
    emissions: Emissions
    history: Floats | None = None
    converged: bool | None = None
    plateau: bool | None = None
    bic: float | None = None
    bic_by_states: dict[int, float] | None = None
    min_mean_length: float = 1
    fixed: tuple[str, ...] = ()
    bin_size: int | None = None

    def __init__(self, start: ArrayLike, transitions: ArrayLike, emissions: Emissions) -> None:
        first = _parameters.distributions("start", start, (1,))
        states, matrix = len(first), _checks.floats("transitions", transitions)
        if matrix.shape != (states, states):
            raise ValueError(
                f"transitions has shape {matrix.shape}, but must have shape {(states, states)}, "
                f"as start has {states} states"
            )
        if not isinstance(emissions, Emissions):
            raise TypeError(
                f"emissions is of type {type(emissions).__name__}, but must be an "
                "rc.hmm.Categorical, rc.hmm.Normal or another kind from rc.hmm"
            )
        if len(emissions) != states:
            raise ValueError(f"emissions has {len(emissions)} states, but start has {states}")
        matrix = _parameters.distributions("transitions", matrix, (2,))
        vars(self).update(start=first, transitions=matrix, emissions=emissions)

    @property
    def n_states(self) -> int:
        """The number of hidden states."""
        return len(self.start)

    @property
    def n_params(self) -> int:
        """The number of free parameters. A probability of exactly zero counts as fixed."""
        counts = {name: self.emissions._count_free(name) for name in self.emissions.parameters}
        counts["start"] = _parameters.free_count(self.start)
        counts["transitions"] = _parameters.free_count(self.transitions)
        return sum(count for name, count in counts.items() if name not in self.fixed)

    @property
    def mean_lengths(self) -> Floats:
        """The expected length of a stay in each state."""
        leaving = self.transitions.sum(axis=1, where=~np.eye(self.n_states, dtype=bool))
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray(1 / leaving)

    def log_likelihood(
        self,
        data: Any,
        *,
        mask_lowercase: bool = False,
        bin_size: int | None = None,
        axis: int | None = None,
    ) -> float:
        """Return ln P(data), over all its sequences; -inf if the model cannot produce it."""
        observations = self._read(data, mask_lowercase, bin_size, axis)
        return float(self._problem(observations).log_likelihoods().sum())

    def log_likelihoods(
        self,
        data: Any,
        *,
        mask_lowercase: bool = False,
        bin_size: int | None = None,
        axis: int | None = None,
    ) -> Floats:
        """Return the log-likelihood of each sequence."""
        return self._problem(self._read(data, mask_lowercase, bin_size, axis)).log_likelihoods()

    def viterbi(
        self,
        data: Any,
        *,
        mask_lowercase: bool = False,
        bin_size: int | None = None,
        axis: int | None = None,
    ) -> Any:
        """Return the most probable path of states, as int8 (int16 above 128 states).

        Several sequences give a list of paths, or a dict if they came as a dict or a track.
        """
        observations = self._read(data, mask_lowercase, bin_size, axis)
        return observations.split(self._best_path(observations), data)

    def posterior(
        self,
        data: Any,
        *,
        mask_lowercase: bool = False,
        bin_size: int | None = None,
        axis: int | None = None,
    ) -> Any:
        """Return P(state | data), with a row for each position and a column for each state.

        Several sequences give a list of these, or a dict if they came as a dict or a track.
        """
        observations = self._read(data, mask_lowercase, bin_size, axis)
        probabilities = np.empty((len(observations.values), self.n_states))
        require_possible(observations, self._problem(observations).posterior(1, probabilities))
        return observations.split(probabilities, data)

    def segment(
        self,
        data: Any,
        *,
        mask_lowercase: bool = False,
        bin_size: int | None = None,
        axis: int | None = None,
    ) -> Segmentation:
        """Cut the data wherever the most probable path changes state.

        The result is that of `rc.segment`, with a `state` for each segment and this model's
        `log_likelihood`. A stay in which every value is missing joins its neighbour.

        Examples
        --------
        >>> hmm = rc.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], rc.hmm.Poisson([1, 10]))
        >>> hmm.segment([0, 2, 1, 9, 12, 0]).segments[["start", "end", "state"]].tolist()
        [(0, 3, 0), (3, 5, 1), (5, 6, 0)]
        """
        observations = self._read(data, mask_lowercase, bin_size, axis)
        # Observations may be one record of many, which is kept even if it is all N.
        if not isinstance(data, Observations) and not observations.present().any():
            raise ValueError("data has only missing values")
        path = self._best_path(observations)
        log_likelihood = float(self._problem(observations).log_likelihoods().sum())
        return _regions.describe(observations, path, self.emissions, log_likelihood)

    def sample(self, n: int, rng: RngLike = None) -> Sample:
        """Simulate `n` positions, and return the `sequence` and its `states`.

        The sequence is a str if the emissions have an alphabet, and otherwise an array.
        """
        length, generator = _checks.integer("n", n, 0, _checks.MOST_VALUES), as_generator(rng)
        with engine_of(generator) as engine:
            path = _core.hmm.sample_path(self.start, self.transitions, engine, length)
        return Sample(self.emissions._sample(path, generator), path.astype(self._state_type()))

    def plot_posterior(
        self,
        data: Any,
        ax: "Axes | None" = None,
        *,
        sequence: str | None = None,
        mask_lowercase: bool = False,
        bin_size: int | None = None,
        axis: int | None = None,
    ) -> "Axes":
        """Draw each state's posterior probability along one sequence, as stacked bands.

        If `data` holds several, `sequence` names the one. A long one is averaged over windows.
        """
        observations = self._read(data, mask_lowercase, bin_size, axis)
        index = _plot.choose(observations.names, observations.lengths, sequence)
        origin, length = observations.offsets[index], len(observations[index])
        window = -(-length // _plot.WINDOWS)
        bounds = np.append(np.arange(0, length, window), length)
        sums = np.zeros((len(bounds) - 1, self.n_states))
        alone = Observations(("",), observations[index], np.array([0, length], np.int64))
        impossible = self._problem(alone).posterior(window, sums)
        require_possible(observations, None if impossible is None else origin + impossible)
        _, starts, ends = observations.locate(origin + bounds[:-1], origin + bounds[1:])
        edges = np.append(starts, ends[-1])
        return _plot.draw(edges, sums / np.diff(bounds)[:, None], observations.names[index], ax)

    def to_frame(self) -> "pandas.DataFrame":
        """Return a row for each state, with its start, mean length, emissions and transitions."""
        return _summary.table(self, None).to_frame("state")

    def _parts(self) -> Parts:
        return _summary.parts(self)

    def _read(
        self, data: Any, mask_lowercase: bool, bin_size: int | None, axis: int | None
    ) -> Observations:
        size = self.bin_size if bin_size is None else bin_size
        return self.emissions._read(data, mask_lowercase, size, axis)

    def _problem(self, data: Observations, known: Path = NOT_KNOWN) -> _core.hmm.Problem:
        emissions = self.emissions._bind(data.values)
        return _core.hmm.Problem(self.start, self.transitions, emissions, data.offsets, known)

    def _state_type(self) -> type[np.int8 | np.int16]:
        return np.int8 if self.n_states <= 128 else np.int16

    def _best_path(self, data: Observations) -> States:
        path = np.empty(len(data.values), self._state_type())
        require_possible(data, self._problem(data).viterbi(path))
        return path


def require_possible(data: Observations, index: int | None) -> None:
    """Raise if a kernel has returned the index of a value that no path can reach."""
    if index is not None:
        value = data.values[index]
        if data.labels:
            shown = repr((*data.labels, None)[value])
        else:
            shown = ", ".join(f"{number:g}" for number in value.flat)
        raise ValueError(
            f"the model cannot produce {shown} at {data.place(index)}: no state that can "
            "be reached there emits it; check the model's zero probabilities"
        )
