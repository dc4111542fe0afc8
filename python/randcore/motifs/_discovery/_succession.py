"""Finding motifs one after another, each in what the earlier ones leave.

A search can stop at a lesser motif, so none is reported until a second search, without its sites,
has failed to better it. That second search also finds the next motif.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from randcore import jobs
from randcore._core.motifs.discovery import Candidate
from randcore.motifs._discovery._alignment import Alignment, align
from randcore.motifs._discovery._multistart import SAME, Multistart
from randcore.motifs._discovery._objective import CONVINCING, Fit, Objective
from randcore.motifs._discovery._repeat_families import FLANK
from randcore.motifs._discovery._significance import search_p_value
from randcore.motifs._discovery._stage import Stage
from randcore.random import Generator

_MOST_REPEATS = 4  # Each costs a search, so no more are hidden on the way to one motif.
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Finding:
    """A motif's sites and its p-value, or those of a piece of a repeat family."""

    alignment: Alignment
    p_value: float | None
    is_repeat: bool = False


_Piece: TypeAlias = tuple[Candidate, Alignment]


@dataclass(frozen=True)
class _Result:
    """A search's motifs, best first, and the pieces of repeats that its `stage` now hides."""

    stage: Stage
    fits: list[Fit] = field(default_factory=list)
    repeats: list[_Piece] = field(default_factory=list)


def findings(
    stage: Stage, n_shuffles: int, rng: Generator, workers: jobs.Workers
) -> Iterator[Finding]:
    """Yield the motifs in order of evidence; pieces of repeats come after the significant ones.

    A p-value is never below an earlier one, since each motif is tested only given those.
    """
    floor = 0.0
    for finding in _Succession(n_shuffles, rng, workers).run(stage):
        floor = max(floor, finding.p_value or 0.0)
        yield replace(finding, p_value=floor if n_shuffles else None)


class _Succession:
    def __init__(self, n_shuffles: int, rng: Generator, workers: jobs.Workers) -> None:
        self.n_shuffles, self.rng, self.workers = n_shuffles, rng, workers
        self.threads = jobs.thread_count(workers)
        self.trials = jobs.Streams(rng)  # Apart, so that `n_shuffles` changes no motif.
        self.earlier: list[Candidate] = []

    def run(self, stage: Stage) -> Iterator[Finding]:
        result = self.search(stage)
        repeats: list[_Piece] = []
        while True:
            stage, leader = result.stage, next(iter(result.fits), None)
            repeats += result.repeats
            following = self.search(stage.without(leader.pattern)) if leader else _Result(stage)
            best = self.challenge(stage, leader, following) or leader
            if best is None:
                break
            p_value = self.p_value(stage, best, is_leader=best is leader)
            if best.evidence < CONVINCING if p_value is None else p_value > _SIGNIFICANT:
                yield from self.report(stage, repeats)
                repeats.clear()
            yield Finding(align(stage.searched.setting, stage.whole, best.pattern), p_value)
            self.earlier.append(best.motif)
            is_new = self.multistart(stage).is_new
            result = replace(following, fits=[fit for fit in following.fits if is_new(fit.motif)])
            if best is not leader or not result.fits:
                result = self.search(stage.without(best.pattern))
        yield from self.report(stage, repeats)

    def report(self, stage: Stage, repeats: list[_Piece]) -> Iterator[Finding]:
        """Yield the pieces of repeats. Their copies are one observation, so they prove nothing."""
        is_new = self.multistart(stage).is_new
        return (Finding(sites, 1.0, is_repeat=True) for motif, sites in repeats if is_new(motif))

    def multistart(self, stage: Stage) -> Multistart:
        return Multistart(stage.searched, self.rng, self.earlier, self.threads)

    def search(self, stage: Stage) -> _Result:
        """Search, and while the best is a piece of a repeat, hide its copies and search again."""
        repeats: list[_Piece] = []
        while True:
            fits, setting = self.multistart(stage).run(), stage.searched.setting
            flags = [stage.is_repeat(fit.motif) for fit in fits]
            motifs = [fit for fit, flag in zip(fits, flags, strict=True) if not flag]
            if not fits or not flags[0] or len(repeats) == _MOST_REPEATS:
                return _Result(stage, motifs, repeats)
            repeats.append((fits[0].motif, align(setting, stage.whole, fits[0].motif)))
            for fit, flag in zip(fits, flags, strict=True):
                if flag:
                    stage = stage.hiding(fit.motif, FLANK)

    def challenge(self, stage: Stage, leader: Fit | None, following: _Result) -> Fit | None:
        """Return a motif that betters the leader, from the next search or by pattern branching."""
        multistart, setting = self.multistart(stage), stage.searched.setting
        rival = multistart.resume(following.fits[0].motif) if following.fits else None
        if leader and rival and _outranks(stage, rival, leader):
            return rival
        # Branching reads only a few dozen sequences, so a large set seldom repays it twice.
        if setting.options.method == "auto" and not (stage.test and self.earlier):
            word = multistart.branch(leader)
            if word and not stage.is_repeat(word.motif):
                return word
        return None

    def p_value(self, stage: Stage, fit: Fit, is_leader: bool) -> float | None:
        if self.n_shuffles == 0:
            return None
        if stage.test:
            p_value = _held_out_p_value(stage.test, fit)
        else:
            streams = jobs.Streams(self.trials[len(self.earlier)])
            p_value = search_p_value(
                stage.searched, fit.evidence, self.n_shuffles, streams, self.workers
            )
            if not is_leader:  # Shuffles get no second search, so this answers to its bound too.
                p_value = max(p_value, math.exp(-fit.evidence))
        return max(p_value, sys.float_info.min)


def _outranks(stage: Stage, rival: Fit, leader: Fit) -> bool:
    """Tell whether the second search found another motif, and a better one."""
    if stage.searched.setting.problem.similarity(leader.motif, [rival.motif]) >= SAME:
        return False
    if stage.test is None:
        return rival.evidence > max(CONVINCING, leader.evidence) and not stage.is_repeat(
            rival.motif
        )
    theirs, ours = (_standing(stage.test, fit) for fit in (rival, leader))
    return theirs > ours and not stage.is_repeat(rival.motif)


def _standing(test: Objective, fit: Fit) -> tuple[bool, float]:
    """Tell whether held-out sequences confirm a motif, and give its evidence with any of theirs."""
    contrast = test.contrast(fit.motif)
    is_confirmed = math.exp(-contrast) <= _SIGNIFICANT / 2
    return is_confirmed, fit.evidence + contrast * is_confirmed


def _held_out_p_value(test: Objective, fit: Fit) -> float:
    """Return Fisher's p-value, plus the chance that the other of two motifs is confirmed."""
    p_value = math.exp(-test.contrast(fit.motif))
    return min(1.0, p_value + min(p_value, _SIGNIFICANT / 2))
