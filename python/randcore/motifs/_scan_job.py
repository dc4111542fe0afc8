"""The steps of a scan, over sequences that come in one batch or in many.

`survey` takes every batch, for the background. `match` takes them all again, and counts the matches
for their q-values. Only then can `table` turn matches into hits.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore._checks import flag, integer, number
from randcore.motifs._collections import MotifsLike, as_motifs, common_encoding, names_of, widths_of
from randcore.motifs._hits import HIT, SUMMARY, Hits
from randcore.motifs._matrices import as_background
from randcore.motifs._rna import RNA_NOTE, is_rna
from randcore.motifs._scanner import (
    SECONDS_PER_HIT,
    SECONDS_PER_WINDOW,
    STEPS_PER_BIT,
    Scanner,
    background_of,
    encode_for,
    two_stranded,
)
from randcore.sequences import DNA, EncodedSequences, SequencesLike

DEFAULT_P_VALUE = 1e-4
_SECONDS_PER_PIECE = 0.003
_SMALLEST_PIECE, _LARGEST_PIECE = 1 << 16, 1 << 22
_HITS_PER_PIECE = 1 << 19
_NAMES_IN_A_NOTE = 3


class Found(NamedTuple):
    """The kernel's matches in one piece of a batch, whose positions count from `origin`."""

    batch: int
    origin: int
    windows: int
    matches: NDArray[np.uint32]


class _Piece(NamedTuple):
    """Some windows' letters, and the bounds of their sequences counted from the first letter."""

    batch: int
    origin: int
    windows: int
    codes: NDArray[np.uint8]
    bounds: NDArray[np.int64]


@dataclass
class _Listed:
    """How many there are of something, and the first few names."""

    count: int = 0
    names: list[str] = field(default_factory=list)

    def add(self, names: Sequence[str], chosen: NDArray[np.bool_]) -> "_Listed":
        indices = chosen.nonzero()[0]
        self.names += [names[index] for index in indices[: _NAMES_IN_A_NOTE - len(self.names)]]
        self.count += len(indices)
        return self

    def __str__(self) -> str:
        text, others = ", ".join(map(repr, self.names)), self.count - len(self.names)
        return f"{text} and {others:,} more" if others else text


class ScanJob:
    """One scan; the arguments are those of `scan`."""

    def __init__(
        self,
        motifs: MotifsLike,
        p_value: float | None,
        background: Any,
        both_strands: bool,
        pseudocount: float,
        alphabet: str | None,
        mask_lowercase: bool,
        max_hits: int | None,
    ) -> None:
        self.motifs = as_motifs(motifs, alphabet=alphabet)
        self.widths = widths_of(self.motifs, _core.motifs.MAX_WIDTH, "a scan")
        self.narrowest, self.widest = min(self.widths.tolist()), max(self.widths.tolist())
        self.encoding = common_encoding(self.motifs)
        self.p_value = None if p_value is None else _number("p_value", p_value, 0, 1)
        self.pseudocount = _number("pseudocount", pseudocount, 1e-12, 1e12)
        self.background = None if background is None else as_background(background, self.encoding)
        self.both_strands = flag("both_strands", both_strands) and self.encoding == DNA
        self.alphabet, self.mask_lowercase = alphabet, mask_lowercase
        self.max_hits = math.inf if max_hits is None else integer("max_hits", max_hits, low=1)
        self.letter_counts = np.zeros(self.encoding.size, np.int64)
        self.windows = np.zeros(self.widest + 1, np.int64)
        self.positions = self.scanned = self.hits = 0
        self.rna: set[bool] = set()
        self.left_out, self.short = _Listed(), _Listed()
        self.warning: str | None = None

    def survey(self, sequences: SequencesLike) -> EncodedSequences:
        """Encode a batch, and count its letters and windows."""
        named = self.encoding if self.positions else self.alphabet
        encoded = encode_for(self.encoding, sequences, named, self.mask_lowercase)
        counts, windows, runs = _core.motifs.take_census(
            encoded.codes, encoded.offsets, self.encoding.size, self.widest
        )
        self.letter_counts += counts
        self.windows += windows
        self.positions += encoded.codes.size
        if self.both_strands and (counts[-1] or self.alphabet):
            self.rna.add(is_rna(sequences, self.alphabet))
        if np.count_nonzero(runs < self.widest):
            self.left_out.add(encoded.names, runs < self.narrowest)
            self.short.add(encoded.names, (runs >= self.narrowest) & (runs < self.widest))
        return encoded

    def match(
        self,
        batches: Iterable[EncodedSequences],
        take: Callable[[Found], object],
        workers: jobs.Workers,
    ) -> None:
        """Scan the surveyed batches in pieces, and hand what each finds to `take`, in order."""
        self._prepare()
        # One more pass recodes the letters for the kernel.
        seconds = SECONDS_PER_WINDOW * (len(self.motifs) + 1) * self.positions
        seconds += SECONDS_PER_HIT * self.expected
        size = max(self.positions / math.ceil(seconds / _SECONDS_PER_PIECE), _SMALLEST_PIECE)
        size = min(size, _LARGEST_PIECE, _HITS_PER_PIECE * self.positions / (self.expected + 1))

        def count_and_take(found: Found) -> None:
            self._count(found)
            take(found)

        jobs.stream(
            partial(_scan_piece, self.scanner),
            self._pieces(batches, math.ceil(size)),
            count_and_take,
            workers=workers,
            seconds=seconds,
            total=math.ceil(self.positions / math.ceil(size)),
            label="scanning",
        )
        self.summary["hits"] = self.tally.finish(self.tests)

    def table(self, batch: EncodedSequences, pieces: Iterable[Found]) -> Hits:
        """Return the hits of some pieces of one batch, with the facts of the whole scan."""
        parts = [(piece.origin, piece.matches) for piece in pieces]
        names = tuple(self.summary["motif"])
        rows = self.tally.to_table(parts, batch.offsets, HIT, names, batch.names, STEPS_PER_BIT)
        return Hits(rows, summary=self.summary, background=self.frequencies, notes=self.notes)

    def _prepare(self) -> None:
        if not self.windows[self.narrowest]:
            raise ValueError(
                f"no sequence has the {self.narrowest} letters in a row that a match needs: "
                "all are too short, missing or masked"
            )
        rna = self.rna == {True}
        both = two_stranded(self.motifs, self.both_strands and not rna, self.alphabet)
        background = background_of(self.background, self.letter_counts, self.encoding, any(both))
        letters = self.motifs[0].letters if self.encoding == DNA else self.encoding.letters
        self.frequencies = dict(zip(letters, background.tolist(), strict=True))
        threshold, by_default = self.p_value or DEFAULT_P_VALUE, self.p_value is None
        matrices = [motif.counts for motif in self.motifs]
        self.scanner = Scanner(matrices, both, background, self.pseudocount, threshold, by_default)
        self.tally = _core.motifs.Tally(self.scanner.kernel)
        self.tests = self.windows[self.widths] * np.array([1.0 + two for two in both])

        summary = self.summary = np.zeros(len(self.motifs), SUMMARY)
        summary["motif"] = names_of(self.motifs)
        summary["description"] = [motif.description for motif in self.motifs]
        summary["expected"] = expected = self.scanner.hit_rates * self.tests
        summary["threshold"] = (
            np.maximum(self.scanner.hit_rates, threshold) if by_default else threshold
        )
        summary["best_p_value"] = self.scanner.best_p_values
        self.expected = math.fsum(expected.tolist())
        notes = [*self._too_short(), *self._unreached()]
        if rna:
            notes.append(RNA_NOTE)
        elif self.both_strands and not all(both):
            notes.append("An RNA motif is sought on the given strand only.")
        self.notes = tuple(notes)

    def _pieces(self, batches: Iterable[EncodedSequences], size: int) -> Iterator[_Piece]:
        for index, batch in enumerate(batches):
            offsets = batch.offsets
            if batch.codes.size <= size:
                yield _Piece(index, 0, batch.codes.size, batch.codes, offsets)
                continue
            for span in jobs.split(batch.codes.size, size):
                first = offsets.searchsorted(span.start, side="right") - 1
                bounds = offsets[first : offsets.searchsorted(span.stop) + 1] - span.start
                codes = batch.codes[span.start : span.stop + self.widest - 1]
                yield _Piece(index, span.start, len(span), codes, bounds)

    def _count(self, found: Found) -> None:
        self.tally.add(found.matches)
        self.hits += len(found.matches)
        self.scanned += found.windows
        # Stop early only if chance, and a good many real hits, both point beyond the limit.
        trend = min(self.expected, self.hits * self.positions / self.scanned)
        if self.hits > self.max_hits or (self.hits > _HITS_PER_PIECE and trend > self.max_hits):
            whole = self.scanned == self.positions
            amount = f"{self.hits:,}" if whole else f"{self.hits:,} and counting"
            raise ValueError(
                f"the hits come to {amount} (chance alone would give {self.expected:,.0f} hits), "
                f"but max_hits is {self.max_hits:,}; raise it or lower p_value. "
                "By default 'randcore scan' streams any number to a file"
            )

    def _too_short(self) -> Iterator[str]:
        for listed, width, verdict in (
            (self.left_out, self.narrowest, "Left out"),
            (self.short, self.widest, "Too short for some motifs"),
        ):
            if listed.count:
                yield f"{verdict}, with fewer than {width} known letters in a row: {listed}."

    def _unreached(self) -> Iterator[str]:
        """Say which motifs cannot reach the threshold; that is a `warning` if they have no hits."""
        rates, by_default = self.scanner.hit_rates, self.p_value is None
        unreached = rates > DEFAULT_P_VALUE * (1 + 1e-9) if by_default else rates == 0
        if not np.count_nonzero(unreached):
            return
        names = _Listed().add(self.summary["motif"].tolist(), unreached)
        p_values = rates if by_default else self.scanner.best_p_values
        best = f"{'up to ' * (names.count > 1)}{p_values[unreached].max():.2g}"
        note = f"p <= {self.p_value or DEFAULT_P_VALUE:g} is out of reach for {names}: "
        if by_default:
            yield f"{note}perfect matches (p = {best}) are reported instead."
        else:
            self.warning = f"{note}a perfect match has p = {best}, so there can be no hits."
            yield self.warning


def _scan_piece(scanner: Scanner, piece: _Piece) -> Found:
    matches = scanner.kernel.scan(piece.codes, piece.bounds, piece.windows)
    return Found(piece.batch, piece.origin, piece.windows, matches)


def _number(name: str, value: Any, above: float, most: float) -> float:
    if not above < number(name, value) <= most:
        raise ValueError(f"{name} is {value}, but must be above {above:g} and at most {most:g}")
    return float(value)
