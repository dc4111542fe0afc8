"""The evidence for a motif, by which every search ranks its candidates.

A pattern may be explained away in three ways: by the background, by the short words of each
sequence, which its shuffles keep, or by a control that has it too. Against the first, its evidence
is a log Bayes factor, a; against the others, minus the log of Fisher's p-value, of which the lesser
is b. Together they give 1 / (1 / a + 1 / b), which is below both, yet rises with either.
"""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs.discovery import Ball, Candidate, Problem, log_fisher_tail
from randcore.motifs._discovery._letters import Letters
from randcore.motifs._discovery._setting import Setting
from randcore.random import default_rng

# With no motif, the chance that any has evidence x is below exp(-x).
CONVINCING = 3.0
# Where a sequence may have any number of sites, a few long ones are counted in many pieces.
_FEWEST_PIECES, _SHORTEST_PIECE = 100, 100


class Fit(NamedTuple):
    """A motif and its evidence; `ball` is its exact form, if pattern branching found it."""

    motif: Candidate
    evidence: float
    ball: Ball | None = None

    @property
    def pattern(self) -> Candidate | Ball:
        """What places the sites."""
        return self.ball or self.motif


@dataclass(frozen=True, eq=False)
class Objective:
    """Sequences, and the sets that should hold a true motif less often than they do.

    Against a control, both are counted in pieces of about `piece` letters.
    """

    setting: Setting
    control: Setting | None = None
    piece: int | None = None
    shuffles: Problem | None = None

    @cached_property
    def pieces(self) -> Setting:
        """The sequences, as they are counted."""
        letters = self.setting.letters
        return self.setting.alike(letters.cut(self.piece) if self.piece else letters)

    def with_shuffles(self, count: int) -> "Objective":
        """Add about `count` shuffled sequences, or one for each, which keep its pairs of letters.

        The letters seed them, so that a motif's evidence and p-value do not change with `rng`.
        """
        rng = default_rng(zlib.crc32(self.setting.letters.codes.data))
        letters = Letters.pool([self.pieces.letters] * max(1, count // len(self.setting.letters)))
        return replace(self, shuffles=self.setting.alike(letters.shuffled(rng, 1)).problem)

    def without(self, positions: NDArray[Any]) -> "Objective":
        """Mark as missing the sequences' letters at `positions`."""
        return replace(self, setting=self.setting.without(positions))

    def contrast(self, motif: Candidate) -> float:
        """Return minus the log of Fisher's p-value, against the set that comes closest."""
        rivals = [
            rival for rival in (self.control and self.control.problem, self.shuffles) if rival
        ]
        own = self.pieces.problem.count_holders(motif)
        return -max(log_fisher_tail(own, rival.count_holders(motif)) for rival in rivals)

    def fit(self, motif: Candidate) -> Fit:
        """Weigh a refined motif, whose own `evidence` is that against the background."""
        return Fit(motif, self.discounted(motif.evidence, motif))

    def discounted(self, evidence: float, motif: Candidate) -> float:
        """Combine a motif's evidence against the background with its contrast."""
        if evidence <= 0 or not (self.control or self.shuffles):
            return evidence
        contrast = self.contrast(motif)
        return evidence * contrast / (evidence + contrast)


def piece_length(sequences: Letters, control: Letters, model: str) -> int:
    """Return the length in which to count both sets, so that neither gains by being longer."""
    typical = []
    for letters in sequences, control:  # The length of the sequence that holds the median letter.
        lengths = np.sort(letters.lengths)
        typical.append(int(lengths[lengths.cumsum().searchsorted(lengths.sum() / 2)]))
    if model == "anr":
        typical.append(max(_SHORTEST_PIECE, sequences.codes.size // _FEWEST_PIECES))
    return min(typical)
