"""Sequence motifs: find them, draw them, scan for them, read and write them."""

import importlib

from randcore.motifs._hits import Hits
from randcore.motifs._motif import SITE, Motif
from randcore.motifs._scan import scan
from randcore.motifs.formats import read_motifs, write_motifs

__all__ = ["SITE", "Hits", "Motif", "read_motifs", "scan", "write_motifs"]


def __getattr__(name: str) -> object:
    if name == "find_motifs":
        return importlib.import_module("randcore.motifs.discovery").find_motifs
    raise AttributeError(f"module 'randcore.motifs' has no attribute {name!r}")
