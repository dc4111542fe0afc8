"""Motif discovery, scanning, comparison and enrichment in plain Python."""

from randcore.reference.motifs.comparison import compare
from randcore.reference.motifs.discovery import em, gibbs
from randcore.reference.motifs.enrichment import enrichment
from randcore.reference.motifs.scanning import scan

__all__ = ["compare", "em", "enrichment", "gibbs", "scan"]
