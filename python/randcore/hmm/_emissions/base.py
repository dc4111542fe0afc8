"""What `HMM` and the Baum-Welch algorithm need of any kind of emissions."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from randcore import _core, observations
from randcore._stored import Stored
from randcore.hmm import _parameters
from randcore.hmm._parameters import Floats
from randcore.observations import Observations
from randcore.random import Generator

Path = NDArray[np.int16]

_MOST_BINS = 50_000_000

# Every kind, by the name that `fit_hmm` takes.
EMISSIONS: "dict[str, type[Emissions]]" = {}


def bin_by_bin(data: Observations, argument: str = "data") -> Observations:
    """Give each bin of a track's runs a position, as the chain takes one step for each."""
    if data.repeats is not None and (bins := int(data.repeats.sum())) > _MOST_BINS + len(
        data.values
    ):
        raise ValueError(
            f"{argument} is a track whose {len(data.values):,} rows stand for {bins:,} bins, but "
            f"an HMM takes at most {_MOST_BINS:,} more bins than rows; give a larger bin_size"
        )
    return observations.expanded(data)


class Constraints(NamedTuple):
    """The limits within which a fit maximises the likelihood."""

    min_sigma: Floats | float = 0
    min_mean_length: float = 1
    fixed: frozenset[str] = frozenset()


class Emissions(Stored, ABC):
    """One distribution for each state.

    `parameters` names its arrays, each of which has the states along its first axis.
    """

    kind: ClassVar[str]
    parameters: ClassVar[tuple[str, ...]]
    # The model of `rc.segment` that gives each stay's estimates and each change's gain.
    _segment_model: ClassVar[str]

    if TYPE_CHECKING:  # Each kind has its own, but which kind a fit returns is not known ahead.
        probabilities: Floats
        mu: Floats
        sigma: Floats
        df: Floats
        rate: Floats
        dispersion: Floats

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "kind" in vars(cls):
            EMISSIONS[cls.kind] = cls

    def __len__(self) -> int:
        return len(getattr(self, self.parameters[0]))

    @abstractmethod
    def _read(
        self, data: Any, mask_lowercase: bool, bin_size: int | None, axis: int | None
    ) -> Observations: ...

    @abstractmethod
    def _bind(self, values: NDArray[Any]) -> _core.hmm.Emissions: ...

    @abstractmethod
    def _blank_statistics(self) -> Floats:
        """Return room for the posterior-weighted sums that the kernel adds up."""

    @abstractmethod
    def _refit(self, statistics: Floats, constraints: Constraints) -> Self:
        """Take an M step. The caller restores the parameters that are fixed."""

    @abstractmethod
    def _offset(self, other: Self) -> Floats:
        """Return the step to `other`, on a scale where all parameters matter about equally."""

    @abstractmethod
    def _moved(self, offset: Floats, constraints: Constraints) -> Self:
        """Undo `_offset`, and stay within bounds however long the step."""

    @abstractmethod
    def _sample(self, path: Path, generator: Generator) -> Any: ...

    @abstractmethod
    def _summary(self) -> dict[str, Floats]:
        """Return the columns of a table with a row for each state."""

    @abstractmethod
    def _sort_keys(self) -> list[Floats]:
        """Return what fitted states are sorted by, in order."""

    def _count_free(self, parameter: str) -> int:
        return int(getattr(self, parameter).size)

    def _select(self, states: NDArray[np.intp]) -> Self:
        return self._with(**{name: getattr(self, name)[states] for name in self.parameters})

    def _with(self, **parameters: Floats) -> Self:
        return _parameters.unchecked(self, parameters)
