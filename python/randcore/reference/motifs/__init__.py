"""Motif discovery and scanning in plain Python."""

from randcore.reference.motifs.discovery import em, gibbs
from randcore.reference.motifs.scanning import scan

__all__ = ["em", "gibbs", "scan"]
