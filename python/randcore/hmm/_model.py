"""The hidden Markov model, and what it says about a sequence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core, _display
from randcore.hmm import _inputs, _parameters, _regions
from randcore.hmm._emissions import Emissions
from randcore.hmm._parameters import Floats
from randcore.random import RngLike, as_generator, engine_of
from randcore.segmentation import Observations, Segmentation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

States = NDArray[np.int8 | np.int16]

_ROWS_SHOWN = 20
_COLUMNS_SHOWN = 8


class Sample(NamedTuple):
    """Simulated observations, and the states that emitted them."""

    sequence: Any
    states: States


@dataclass(frozen=True, eq=False, init=False, repr=False)
class HMM:
    """A chain of hidden states, each of which emits one observation.

    Its methods take as `data` whatever `rc.segment` takes: text, records, numbers, labels or a
    track, as one sequence or as a list or dict of them. Each sequence begins afresh from `start`.
    N, gaps and NaN are missing, as are lower-case letters with ``mask_lowercase=True``: the chain
    moves on through them, with no evidence.

    Parameters
    ----------
    start : array of shape (states,)
        The probability of each first state.
    transitions : array of shape (states, states)
        ``transitions[i, j]`` is the probability that state j follows state i.
    emissions : Categorical, Normal or Poisson
        From `rc.hmm`.

    Attributes
    ----------
    history : ndarray or None
        For a model from `fit_hmm`, the log-likelihood at the start and after each iteration. The
        last value is this model's. This and the next four are None for any other model.
    converged : bool or None
        Whether the fit reached a maximum of the likelihood.
    plateau : bool or None
        Whether it stopped short of one on purpose, to keep long regions. More iterations would
        turn these into states that last a few letters; see `long_lived` in `fit_hmm`.
    bic : float or None
        ``n_params * ln(observations) - 2 * history[-1]``. Lower is better.
    bic_by_states : dict or None
        The BIC of each number of states that was tried. It is infinite where `long_lived` ruled
        a fit out, because its states flip and another fit has long regions.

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

    def __init__(self, start: ArrayLike, transitions: ArrayLike, emissions: Emissions) -> None:
        first = _parameters.distributions("start", start, 1)
        states, matrix = len(first), _checks.floats("transitions", transitions)
        if matrix.shape != (states, states):
            raise ValueError(
                f"transitions has shape {matrix.shape}, but must have shape {(states, states)}, "
                f"as start has {states} states"
            )
        if not isinstance(emissions, Emissions):
            raise TypeError(
                f"emissions is of type {type(emissions).__name__}, but must be an "
                "rc.hmm.Categorical, rc.hmm.Normal or rc.hmm.Poisson"
            )
        if len(emissions) != states:
            raise ValueError(f"emissions has {len(emissions)} states, but start has {states}")
        matrix = _parameters.distributions("transitions", matrix, 2)
        vars(self).update(start=first, transitions=matrix, emissions=emissions)

    @property
    def n_states(self) -> int:
        """The number of hidden states."""
        return len(self.start)

    @property
    def n_params(self) -> int:
        """The number of free parameters. A probability of exactly zero counts as fixed."""
        chain = _parameters.free_count(self.start) + _parameters.free_count(self.transitions)
        return chain + self.emissions._count_parameters()

    @property
    def mean_lengths(self) -> Floats:
        """The expected length of a stay in each state."""
        leaving = self.transitions.sum(axis=1, where=~np.eye(self.n_states, dtype=bool))
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray(1 / leaving)

    def log_likelihood(self, data: Any, *, mask_lowercase: bool = False) -> float:
        """Return ln P(data), over all its sequences; -inf if the model cannot produce it."""
        return float(self.log_likelihoods(data, mask_lowercase=mask_lowercase).sum())

    def log_likelihoods(self, data: Any, *, mask_lowercase: bool = False) -> Floats:
        """Return the log-likelihood of each sequence."""
        return self._problem(self.emissions._read(data, mask_lowercase)).log_likelihoods()

    def viterbi(self, data: Any, *, mask_lowercase: bool = False) -> Any:
        """Return the most probable path of states, as int8 (int16 above 128 states).

        Several sequences give a list of paths, or a dict if they came as a dict or a track.
        """
        observations = self.emissions._read(data, mask_lowercase)
        return _inputs.split(observations, data, self._best_path(observations))

    def posterior(self, data: Any, *, mask_lowercase: bool = False) -> Any:
        """Return P(state | data), with a row for each position and a column for each state.

        Several sequences give a list of these, or a dict if they came as a dict or a track.
        """
        observations = self.emissions._read(data, mask_lowercase)
        probabilities = np.empty((observations.values.size, self.n_states))
        require_possible(observations, self._problem(observations).posterior(1, probabilities))
        return _inputs.split(observations, data, probabilities)

    def segment(self, data: Any, *, mask_lowercase: bool = False) -> Segmentation:
        """Cut the data wherever the most probable path changes state.

        The result is that of `rc.segment`, with a `state` for each segment and this model's
        `log_likelihood`. A stay in which every value is missing joins its neighbour.

        Examples
        --------
        >>> hmm = rc.HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], rc.hmm.Poisson([1, 10]))
        >>> hmm.segment([0, 2, 1, 9, 12, 0]).segments[["start", "end", "state"]].tolist()
        [(0, 3, 0), (3, 5, 1), (5, 6, 0)]
        """
        observations = self.emissions._read(data, mask_lowercase)
        path = self._best_path(observations)
        return _regions.describe(observations, path, self.log_likelihood(observations))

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
    ) -> "Axes":
        """Draw each state's posterior probability along one sequence, as stacked bands.

        If `data` holds several, `sequence` names the one. A long one is averaged over windows.
        """
        from randcore.hmm._plot import draw

        return draw(self, self.emissions._read(data, mask_lowercase), ax, sequence)

    def __repr__(self) -> str:
        states = self.n_states
        lines = [f"HMM with {states} state{'s' * (states > 1)} and {self.emissions.kind} emissions"]
        lines += self._describe_fit()
        columns = [("start", self.start.round(12)), ("mean length", self.mean_lengths)]
        columns += list(self.emissions._columns().items())[:_COLUMNS_SHOWN]
        if states <= _COLUMNS_SHOWN:
            columns += [(f"to {state}", self.transitions[:, state]) for state in range(states)]
        rows = [
            [str(state), *(_cell(column[state]) for _, column in columns)]
            for state in range(min(states, _ROWS_SHOWN))
        ]
        lines.append(_display.text_table(["state", *(name for name, _ in columns)], rows))
        if states > _ROWS_SHOWN:
            lines.append(f"... and {states - _ROWS_SHOWN} more")
        return "\n".join(lines)

    def _describe_fit(self) -> list[str]:
        if self.history is None:
            return []
        outcome = "converged" if self.converged else "NOT converged"
        lines = [
            f"log-likelihood {self.history[-1]:.3f}, BIC {self.bic:.1f}, "
            f"{'stopped on a plateau' if self.plateau else outcome} "
            f"after {len(self.history) - 1} iterations"
        ]
        if self.plateau:
            lines.append(
                "This is not a maximum: going on would trade these regions for states that last a "
                "few letters, which long_lived=False allows."
            )
        if self.bic_by_states and len(self.bic_by_states) > 1:
            scores = (
                f"{count}: {bic:.1f}" if np.isfinite(bic) else f"{count}: no long regions"
                for count, bic in self.bic_by_states.items()
            )
            lines.append(f"BIC by states  {', '.join(scores)}")
        return lines

    def _problem(self, data: Observations) -> _core.hmm.Problem:
        emissions = self.emissions._bind(data.values)
        return _core.hmm.Problem(self.start, self.transitions, emissions, data.offsets)

    def _state_type(self) -> type[np.int8 | np.int16]:
        return np.int8 if self.n_states <= 128 else np.int16

    def _best_path(self, data: Observations) -> States:
        path = np.empty(data.values.size, self._state_type())
        require_possible(data, self._problem(data).viterbi(path))
        return path


def require_possible(data: Observations, index: int | None) -> None:
    """Raise if a kernel has returned the index of a value that no path can reach."""
    if index is not None:
        value = data.values[index]
        shown = repr(data.labels[value]) if data.labels else f"{value:g}"
        raise ValueError(
            f"the model cannot produce {shown} at {_inputs.place(data, index)}: no state that can "
            "be reached there emits it; check the model's zero probabilities"
        )


def _cell(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
