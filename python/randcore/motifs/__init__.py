"""Sequence motifs: find them, draw them, scan for them, read and write them."""

from randcore.motifs._discovery import find_motifs
from randcore.motifs._formats import read_motifs, write_motifs
from randcore.motifs._hits import Hits
from randcore.motifs._motif import SITE, Motif
from randcore.motifs._scan import scan

__all__ = ["SITE", "Hits", "Motif", "find_motifs", "read_motifs", "scan", "write_motifs"]
