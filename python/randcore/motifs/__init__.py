"""Sequence motifs: find them, draw them, scan for them, read and write them."""

from randcore.motifs._scan import scan
from randcore.motifs.discovery import find_motifs
from randcore.motifs.formats import read_motifs, write_motifs
from randcore.motifs.hits import Hits
from randcore.motifs.motif import SITE, Motif

__all__ = ["SITE", "Hits", "Motif", "find_motifs", "read_motifs", "scan", "write_motifs"]
