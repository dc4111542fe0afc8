"""Motif discovery and scanning in plain Python."""

from randcore.reference.motifs.scanning import scan

__all__ = ["scan"]
