"""The letters that earlier motifs have left, split into those to search and those to test on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs.discovery import Ball, Candidate
from randcore.motifs._discovery._alignment import spent
from randcore.motifs._discovery._letters import Letters
from randcore.motifs._discovery._objective import Objective, piece_length
from randcore.motifs._discovery._repeat_families import is_repeat
from randcore.motifs._discovery._setting import Options, Setting

# A quarter of the sequences are held out, where there are at least so many.
LARGE_SET = 400
_HELD_OUT = 0.25
# How many shuffled sequences to set against the searched and the held-out ones, about.
_SHUFFLED, _SHUFFLED_FOR_TEST = 750, 2000
# A larger control than this many for each sequence, or this many in all, would add little.
_CONTROLS_EACH, _CONTROLS = 4, 1000


@dataclass(frozen=True, eq=False)
class Stage:
    """`whole` holds every letter, for placing sites; the next two leave out long copies."""

    whole: Setting
    searched: Objective
    held_out: Objective | None
    is_repeat: Callable[[Candidate], bool]

    @cached_property
    def test(self) -> Objective | None:
        """The held-out sequences with shuffles of what is left of them, all scored alike."""
        if self.held_out is None:
            return None
        letters = self.held_out.setting.letters
        fresh = replace(self.held_out, setting=self.searched.setting.alike(letters))
        return fresh.with_shuffles(_SHUFFLED_FOR_TEST)

    def without(self, motif: Candidate | Ball) -> "Stage":
        """Take away a motif's sites."""
        rest = self.hiding(motif, 0)
        if self.whole is self.searched.setting:
            return replace(rest, whole=rest.searched.setting)
        return replace(rest, whole=self.whole.without(spent(self.whole, motif)))

    def hiding(self, motif: Candidate | Ball, margin: int) -> "Stage":
        """Hide a motif's sites and their margins from the search and from the test."""

        def hidden(part: Objective) -> Objective:
            return part.without(spent(part.setting, motif, margin))

        held_out = hidden(self.held_out) if self.held_out else None
        return replace(self, searched=hidden(self.searched), held_out=held_out)


def first_stage(
    letters: Letters, distinct: Letters, control: Letters | None, options: Options
) -> Stage:
    """Set up the search of `letters`, which without their copies are `distinct`."""
    piece = None
    if control is not None:
        piece = piece_length(letters, control, options.model)
        wanted = max(_CONTROLS, _CONTROLS_EACH * len(letters.cut(piece)))
        control = _sample(control.cut(piece), wanted).without_copies(options.widths[1])
    held = _is_held_out(letters)
    usable = distinct.has_room(options.widths[0])
    # Equal sequences fall on one side, so a set of a few words many times over may not split.
    if usable.sum() < LARGE_SET or not _HELD_OUT / 2 < held[usable].mean() < 2 * _HELD_OUT:
        setting = Setting.of(distinct, options)
        searched = Objective(setting, setting.alike(control) if control else None, piece)
        whole = setting.alike(letters)
        check = partial(is_repeat, whole, ~letters.duplicates)
        return Stage(whole, searched, None, check)

    setting = Setting.of(distinct.select(~held), options)
    controls: list[Setting | None] = [None, None]
    if control is not None:
        aside = _is_held_out(control)
        controls = [setting.alike(control.select(side)) for side in (~aside, aside)]
    searched = Objective(setting, controls[0], piece)
    searched = searched.with_shuffles(_SHUFFLED)
    held_out = Objective(setting.alike(distinct.select(held)), controls[1], piece)
    whole = setting.alike(letters)
    check = partial(is_repeat, whole, ~held & ~letters.duplicates)
    return Stage(whole, searched, held_out, check)


def _is_held_out(letters: Letters) -> NDArray[np.bool_]:
    """Choose by each sequence's own letters, so that neither the seed nor their order matters."""
    return letters.checksums() < _HELD_OUT * 2**32


def _sample(letters: Letters, count: int) -> Letters:
    """Keep about `count` sequences, by other bits of the checksum than those that hold one out."""
    if len(letters) <= count:
        return letters
    return letters.select(letters.checksums() % 2**24 < 2**24 * count / len(letters))
