"""Motif discovery: find patterns that sequences share, at unknown positions."""

from randcore.motifs._discovery._find import find_motifs

__all__ = ["find_motifs"]
