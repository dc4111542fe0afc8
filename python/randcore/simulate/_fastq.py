"""Simulated reads as FASTQ."""

import io
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core

_BEST_QUALITY = 60


class Fastq(NamedTuple):
    """What all of a run's records share: the transcripts' names, end to end, and the qualities."""

    names: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    qualities: str

    @classmethod
    def of(cls, names: Sequence[str], error_rates: NDArray[np.float64]) -> "Fastq":
        """Prepare for reads from these transcripts. White space would break a header's fields."""
        words = ["_".join(name.split()).encode() for name in names]
        phred = -10 * np.log10(np.maximum(error_rates, 10 ** (-_BEST_QUALITY / 10)))
        return cls(
            np.frombuffer(b"".join(words), np.uint8),
            np.cumsum([0, *map(len, words)], dtype=np.int64),
            (33 + phred.round()).astype(np.uint8).tobytes().decode(),
        )

    def text(
        self, origins: NDArray[np.void], letters: NDArray[np.uint8], first: int
    ) -> NDArray[np.uint8]:
        """Return the records of reads that are numbered from `first`."""
        return _core.simulate.fastq(
            origins, letters, self.names, self.offsets, self.qualities, first
        )


def write(file: IO[Any], text: NDArray[np.uint8]) -> None:
    """Write to a file that is open for either text or bytes."""
    file.write(str(text.data, "utf-8") if isinstance(file, io.TextIOBase) else text.data)
