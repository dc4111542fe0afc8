"""Motif discovery: find patterns that sequences share, at unknown positions."""

from randcore.motifs._discovery._find import METHODS, MODELS, N_SHUFFLES, find_motifs

__all__ = ["METHODS", "MODELS", "N_SHUFFLES", "find_motifs"]
