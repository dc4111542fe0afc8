"""R's random numbers, number for number: seeds, saved states, parallel streams and `sample`."""

from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from randcore import _checks, _core
from randcore._stored import State, Stored
from randcore.random import _arguments
from randcore.random._mt19937 import MT19937
from randcore.random._r_arguments import whole
from randcore.random._r_continuous import ContinuousDraws
from randcore.random._r_counts import CountDraws
from randcore.random._r_engine import MRG32k3a

Kind: TypeAlias = Literal["Mersenne-Twister", "L'Ecuyer-CMRG"]
SampleKind: TypeAlias = Literal["Rounding", "Rejection"]

_LARGEST_POPULATION = 4_500_000_000_000_000  # R's own limit
# The first integer of .Random.seed has two digits for the engine, two for the normals (04 is
# inversion) and one for `sample`. With each, the number of integers that follow it.
_CODES: dict[Kind, tuple[int, int]] = {"Mersenne-Twister": (403, 625), "L'Ecuyer-CMRG": (407, 6)}
_SAMPLE_KINDS: tuple[SampleKind, ...] = get_args(SampleKind)


class RStream(ContinuousDraws, CountDraws, Stored):
    """The numbers that R gives after `set.seed(seed, kind, sample.kind=sample_kind)`.

    The methods take R's argument names, recycle vector parameters as R does, and may be mixed in
    any order. Where R would return NaN with a warning, they raise an error.

    Parameters
    ----------
    seed : int, optional
        As given to `set.seed`. By default, entropy from the operating system.
    kind : {"Mersenne-Twister", "L'Ecuyer-CMRG"}
        The engine. The second is that of R's `parallel` package: see `next_stream`.
    sample_kind : {"Rejection", "Rounding"}
        How `sample` picks an index. "Rounding" reproduces R before 3.6.0.

    Attributes
    ----------
    bit_generator : MT19937 or MRG32k3a
        The engine, whose `state` can be saved and restored.

    Examples
    --------
    >>> r = rc.RStream(1)
    >>> r.sample(10)
    array([ 9,  4,  7,  1,  2,  5,  3, 10,  6,  8])
    """

    def __init__(
        self,
        seed: float | None = None,
        *,
        kind: Kind = "Mersenne-Twister",
        sample_kind: SampleKind = "Rejection",
    ) -> None:
        twister = _checks.one_of("kind", kind, _CODES) == "Mersenne-Twister"
        _checks.one_of("sample_kind", sample_kind, _SAMPLE_KINDS)
        self.bit_generator = MT19937(seed, like="r") if twister else MRG32k3a(seed)
        self._sample_kind = sample_kind

    @property
    def kind(self) -> Kind:
        """R's name for the engine."""
        return "L'Ecuyer-CMRG" if isinstance(self.bit_generator, MRG32k3a) else "Mersenne-Twister"

    @property
    def sample_kind(self) -> SampleKind:
        """R's name for the way in which `sample` picks an index."""
        return self._sample_kind

    @classmethod
    def from_random_seed(cls, integers: ArrayLike) -> Self:
        """Carry on from the integers of R's `.Random.seed`, in which NA may be NaN.

        Examples
        --------
        >>> r = rc.RStream.from_random_seed([10407, 1, 2, 3, 4, 5, 6])
        >>> r.kind, r.sample_kind
        ("L'Ecuyer-CMRG", 'Rejection')
        """
        # R prints the word 2^31 as NA.
        given = _checks.floats("integers", integers).ravel()
        given = np.where(np.isnan(given), -(2.0**31), given)
        valid = (given == np.floor(given)) & (given >= -(2**31)) & (given < 2**32)
        _checks.require("integers", given, valid, "whole numbers of 32 bits")
        code, *words = (given.astype(np.int64) % 2**32).tolist() or [0]
        sampler, engine = divmod(code, 10_000)
        kinds = [kind for kind, layout in _CODES.items() if layout == (engine, len(words))]
        if sampler > 1 or not kinds:
            raise ValueError(
                f"integers has {len(given)} values and starts with {code}, but must be all of "
                ".Random.seed: 10403 or 403 and 625 more, or 10407 or 407 and 6 more. R's other "
                "engines and kinds of normal are not imitated"
            )
        stream = cls(1, kind=kinds[0], sample_kind=_SAMPLE_KINDS[sampler])
        fields = {"words": words} if len(words) == 6 else {"pos": words[0], "key": words[1:]}
        stream.bit_generator.state = stream.bit_generator.state | {"state": fields}
        return stream

    def random_seed(self) -> NDArray[np.int32]:
        """Return what R's `.Random.seed` would be, from which R can carry on."""
        fields = self.bit_generator.state["state"]
        words = fields["words"] if "words" in fields else [fields["pos"], *fields["key"]]
        code = 10_000 * _SAMPLE_KINDS.index(self._sample_kind) + _CODES[self.kind][0]
        return np.array([code, *words], np.uint32).view(np.int32)

    def next_stream(self) -> Self:
        """Return an independent stream, as `parallel::nextRNGStream(.Random.seed)` does.

        It starts 2^127 draws after this one's present place. This stream does not move.

        Examples
        --------
        >>> first = rc.RStream(1, kind="L'Ecuyer-CMRG")
        >>> second = first.next_stream()
        >>> third = second.next_stream()
        """
        return self._jumped(127)

    def next_substream(self) -> Self:
        """Return the stream 2^76 draws on, as `parallel::nextRNGSubStream` does."""
        return self._jumped(76)

    def sample(
        self,
        x: Any,
        size: float | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Draw `size` of the items of `x`, by default all of them, with weights `prob` if given.

        As in R, a single number `x` of at least 1 stands for 1, 2, ..., `x`, even inside a list.
        """
        items, n = _population(x)
        count = n if size is None else whole("size", size)
        weights = None if prob is None else _arguments.weights("prob", prob)
        if weights is not None and len(weights) != n:
            raise ValueError(f"prob has {len(weights)} entries, but x has {n}")
        available = n if weights is None else np.count_nonzero(weights)
        _arguments.enough_items(count, available, replace)
        indices = np.empty(count, np.int64)
        source, rounding = self.bit_generator._source, self._sample_kind == "Rounding"
        _core.r_random.sample(source, rounding, n, bool(replace), weights, indices)
        if items is not None:
            return items[indices]
        indices += 1
        return indices

    def __repr__(self) -> str:
        return f"<randcore.RStream kind={self.kind!r} sample_kind={self._sample_kind!r}>"

    def _jumped(self, log2_steps: int) -> Self:
        if not isinstance(self.bit_generator, MRG32k3a):
            raise ValueError("""only an RStream with kind="L'Ecuyer-CMRG" has further streams""")
        later = type(self)(1, kind=self.kind, sample_kind=self._sample_kind)
        later.bit_generator = self.bit_generator.jumped(log2_steps)
        return later

    def _state(self) -> State:
        return {"bit_generator": self.bit_generator, "sample_kind": self._sample_kind}

    def _restore(self, state: State) -> None:
        self.bit_generator, self._sample_kind = state["bit_generator"], state["sample_kind"]


def _population(x: Any) -> tuple[NDArray[Any] | None, int]:
    """Return the items to sample (None for 1 to n), and their number."""
    if type(x) is int and 1 <= x <= _LARGEST_POPULATION:
        return None, x
    items = np.atleast_1d(x)
    if items.dtype == object and np.ndim(x) == 0 and not isinstance(x, int):
        raise TypeError(f"x is a {type(x).__name__}, but must be a number, a list or an array")
    if items.ndim > 1:
        raise ValueError(f"x has shape {items.shape}: flatten it with order='F', as R does")
    if len(items) == 1 and (isinstance(x, int) or items.dtype.kind in "iuf") and items[0] >= 1:
        n = int(_arguments.whole_numbers("x", items[0]))
        return None, _checks.integer("x", n, high=_LARGEST_POPULATION)
    return items, len(items)
