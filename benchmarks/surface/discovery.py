"""Motif discovery."""

from functools import partial

import randcore as rc
from benchmarks.motif_discovery import planted
from benchmarks.surface.case import OURS, Cases
from benchmarks.surface.inputs import command

cases = Cases()


def peaks(n):
    return planted(n // 150, 150, 9, 1, seed=7, share=0.7)[0]


@cases.add("`find_motifs`, peaks of 150 letters", 1500, 60_000)
def discovery(n):
    yield OURS, partial(rc.find_motifs, peaks(n), rng=1, workers=1)


@cases.add("`find_motifs`, with a control of the same size", 1500, 60_000)
def discovery_with_control(n):
    control = planted(n // 150, 150, 9, 1, seed=8, share=0)[0]
    yield OURS, partial(rc.find_motifs, peaks(n), control=control, rng=1, workers=1)


command(cases, "motifs", peaks, 1500, 60_000)
