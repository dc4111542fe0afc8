"""Sequence motifs: find them, name them, test their enrichment, scan for them, read and write."""

from randcore.motifs._comparison import Comparison, compare_motifs
from randcore.motifs._discovery import find_motifs
from randcore.motifs._enrichment import Enrichment, motif_enrichment
from randcore.motifs._formats import read_motifs, write_motifs
from randcore.motifs._hits import Hits
from randcore.motifs._motif import SITE, Motif
from randcore.motifs._scan import scan

__all__ = [
    "SITE",
    "Comparison",
    "Enrichment",
    "Hits",
    "Motif",
    "compare_motifs",
    "find_motifs",
    "motif_enrichment",
    "read_motifs",
    "scan",
    "write_motifs",
]
