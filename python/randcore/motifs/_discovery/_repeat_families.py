"""Telling a motif from a piece of a repeat family, whose sites agree far beyond it."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs.discovery import Candidate
from randcore.motifs._discovery._letters import covered
from randcore.motifs._discovery._setting import Setting
from randcore.sequences import DNA

# The flanks start this far from a site's centre, past the end of any one factor's footprint.
_FOOTPRINT = 15
FLANK = 50
_MOST_SITES = 200
# The log odds that make a site a copy of the others, as four letters that match exactly would. Far
# fewer than this share of sites reach that by chance.
_AGREEMENT, _CHANCE_SHARE = 5.0, 0.125
_PSEUDOCOUNT = 4
_EXPECTED = 0.6  # A letter this likely lies in a simple repeat.


def is_repeat(setting: Setting, counted: NDArray[np.bool_], motif: Candidate) -> bool:
    """Tell whether most of a motif's log likelihood ratio comes from copies of a longer stretch.

    Only sites in the `counted` sequences are compared.
    """
    letters, problem = setting.letters, setting.problem
    if letters.alphabet != DNA:
        return False
    posterior = problem.expect(motif)
    called = problem.call_sites(posterior)
    sites = called[counted[letters.sequence_of(called["position"])]]
    sites = sites[:: 1 + sites.size // _MOST_SITES]
    copies = sites[_agreement(setting, sites, motif.width) > _AGREEMENT]
    if copies.size <= _CHANCE_SHARE * sites.size:
        return False
    places = letters.codes.size * (1 + letters.both_strands)
    gains = np.maximum(copies["score"] - math.log(places / called.size), 0)
    return bool(2 * gains.sum() / sites.size > posterior.log_likelihood_ratio / called.size)


def _agreement(setting: Setting, sites: NDArray[np.void], width: int) -> NDArray[np.float64]:
    """Return the log odds of each site's flanks, as those of the other sites predict them.

    Each flank is extended for as long as that pays, as in a local alignment. Simple repeats do not
    count, since a protein may well bind within a longer run of one.
    """
    letters = setting.letters
    reach = FLANK + max(0, _FOOTPRINT - width // 2)
    starts = sites["position"].astype(np.int64)
    windows = covered(starts - reach, width + 2 * reach + 1)
    owners = letters.sequence_of(starts)[:, None]
    last = letters.ends[owners] - 1
    # A missing code stands just before and just after each sequence.
    codes = letters.codes[windows.clip(last - letters.lengths[owners] - 1, last)]
    codes[:, -1] = DNA.missing
    around = replace(letters, codes=codes.ravel())
    background = around.text.background(setting.chain, True, True).reshape(codes.shape)[:, :-1]
    codes, reverse = np.minimum(codes[:, :-1], 4), sites["reverse"]
    codes[reverse] = np.array([3, 2, 1, 0, 4])[codes[reverse, ::-1]]
    background[reverse] = background[reverse, ::-1]

    counts = np.stack([(codes == letter).sum(axis=0) for letter in range(5)])
    # Neither a site nor one twin of it, as from an overlapping peak, may vouch for its letters.
    same = np.maximum(np.take_along_axis(counts, codes, 0) - 2, 0)
    others = np.maximum(counts[:4].sum(axis=0) - 2, 0)
    telling = (codes < 4) & (background < _EXPECTED)
    odds = np.where(telling, (same / background + _PSEUDOCOUNT) / (others + _PSEUDOCOUNT), 1)
    flanks = np.log([odds[:, :FLANK][:, ::-1], odds[:, -FLANK:]])
    agreement: NDArray[np.float64] = flanks.cumsum(axis=2).max(axis=2, initial=0).sum(axis=0)
    return agreement
