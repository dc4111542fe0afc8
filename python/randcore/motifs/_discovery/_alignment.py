"""From the motif that a search found to its sites, in all the sequences."""

import math
import re
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs.discovery import MAX_WIDTH, Ball, Candidate
from randcore.motifs._discovery._letters import Letters, covered
from randcore.motifs._discovery._multistart import TRUST
from randcore.motifs._discovery._setting import Setting
from randcore.random import Generator

# At a fixed width, the motif's own width is sought from this many columns to this many more.
_NARROWEST, _WIDER = 6, 6
_PLACES_PER_MATCH = 2000
_SAMPLED_WORDS = 1000


@dataclass(frozen=True, eq=False)
class Alignment:
    """A motif's sites, as positions in `Letters`.

    `letters` and `surprisals` have a row and a value for each site, as the motif reads it.
    """

    positions: NDArray[np.int64]
    reverse: NDArray[np.bool_]
    letters: NDArray[np.uint8]
    surprisals: NDArray[np.float64]

    @property
    def width(self) -> int:
        """The number of columns."""
        return int(self.letters.shape[1])

    def counts(self, size: int) -> NDArray[np.int64]:
        """Count each column's letters, in an alphabet of `size`."""
        return np.stack([np.bincount(column, minlength=size) for column in self.letters.T])

    def log_odds(self) -> NDArray[np.float64]:
        """Return each site's log likelihood ratio: its columns' frequencies to its background."""
        counts = self.counts(int(self.letters.max()) + 1)[np.arange(self.width), self.letters]
        odds: NDArray[np.float64] = np.log(counts / len(counts)).sum(axis=1) + self.surprisals
        return odds


def align(searched: Setting, whole: Setting, best: Candidate | Ball) -> Alignment:
    """Place a motif of the `searched` letters on the `whole`, which include their copies."""
    if isinstance(best, Candidate) and len(set(searched.options.widths)) == 1:
        alignment = _align_at_own_width(searched, whole, best)
        if alignment is not None:
            return alignment
    alignment = _read_sites(whole, best, 0, best.width)
    assert alignment is not None  # A motif's own windows never hold a missing letter.
    return alignment


def commonest_word(distinct: Letters, whole: Setting, rng: Generator) -> Alignment | None:
    """Place the commonest of a sample of words, if it has two sites in the `distinct` letters."""
    width = whole.options.widths[0]
    sample = distinct.random_windows(width, _SAMPLED_WORDS, rng)
    words, counts = np.unique(sample, axis=0, return_counts=True)
    if not counts.size:
        return None
    word = re.compile(re.escape(words[counts.argmax()].tobytes()))

    def sites(letters: Letters) -> NDArray[np.int64]:
        starts = np.fromiter((hit.start() for hit in word.finditer(letters.codes.data)), np.int64)
        is_first = np.diff(letters.sequence_of(starts), prepend=-1) > 0
        return starts if whole.options.model == "anr" else starts[is_first]

    if sites(distinct).size < 2:
        return None
    positions = sites(whole.letters)
    return _alignment(whole, positions, np.zeros(positions.size, bool), width)


def spent(setting: Setting, motif: Candidate | Ball, margin: int = 0) -> NDArray[np.int64]:
    """Return the positions of the letters that a later motif may not use.

    Those are its sites, with `margin` letters on each side, and its other good matches: under
    zoops they are no sites, but no new motif either.
    """
    posterior = setting.problem.expect(motif)
    sites, hits = setting.problem.call_sites(posterior), posterior.hits
    good = min(math.log(_PLACES_PER_MATCH), np.median(sites["score"]) if sites.size else math.inf)
    starts = np.append(sites["position"], hits["position"][hits["score"] >= good]).astype(np.int64)
    owners = setting.letters.sequence_of(starts)[:, None]
    last = setting.letters.ends[owners] - 1
    windows = covered(starts - margin, motif.width + 2 * margin)
    return windows.clip(last - setting.letters.lengths[owners], last).ravel()


def _align_at_own_width(searched: Setting, whole: Setting, best: Candidate) -> Alignment | None:
    """Find the sites at the width that the data prefer, and frame them at the width asked for.

    A frame that is too narrow drifts to a blend of related patterns, and one that is too wide is
    placed by noise. So the first takes the most informative columns, and the second is centred.
    """
    width = best.width
    widths = min(width, _NARROWEST), min(width + _WIDER, MAX_WIDTH)
    problem = searched.problem_for(widths)
    consensus = np.reshape(best.probabilities, (width, -1)).argmax(axis=1).tolist()
    refined = (
        problem.refine(start, 30, 6, None) for start in (best, problem.start(consensus, TRUST))
    )
    free = max(refined, key=attrgetter("evidence"))
    if free.width == width or free.evidence <= best.evidence:
        return None
    if (whole.letters.has_room(free.width) != whole.letters.has_room(width)).any():
        return None
    offset = (free.width - width) // 2
    if free.width > width:
        columns = np.reshape(free.probabilities, (free.width, -1))
        information = (columns * np.log(columns / searched.letters.frequencies)).sum(axis=1)
        offset = int(np.convolve(information, np.ones(width), "valid").argmax())
    return _read_sites(whole, free, offset, width)


def _read_sites(
    setting: Setting, motif: Candidate | Ball, offset: int, width: int
) -> Alignment | None:
    """Read `width` columns from `offset` of each site; None if one runs off its sequence."""
    problem = setting.problem
    posterior = problem.expect(motif) if isinstance(motif, Ball) else problem.expect_left_out(motif)
    sites = problem.call_sites(posterior)
    reverse = sites["reverse"]
    positions = sites["position"] + np.where(reverse, motif.width - width - offset, offset)
    return _alignment(setting, positions, reverse, width)


def _alignment(
    setting: Setting, positions: NDArray[np.int64], reverse: NDArray[np.bool_], width: int
) -> Alignment | None:
    windows = covered(positions, width)
    letters = setting.letters.codes.take(windows, mode="wrap")  # The last code is missing.
    if (letters >= setting.letters.alphabet.size).any() or (np.diff(positions) < width).any():
        return None
    surprisals = -np.log(setting.background[windows], dtype=np.float64).sum(axis=1)
    alignment = Alignment(positions, reverse, letters, surprisals)
    letters[reverse] = 3 - letters[reverse, ::-1]
    if 2 * reverse.sum() > reverse.size:
        return replace(alignment, reverse=~reverse, letters=3 - letters[:, ::-1])
    return alignment
