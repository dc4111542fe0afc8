"""Motif discovery and scanning in plain Python."""

from randcore.reference.motifs import discovery, scanning
from randcore.reference.motifs.scanning import scan

__all__ = ["discovery", "scan", "scanning"]
