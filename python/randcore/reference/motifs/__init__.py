"""Motif discovery and scanning in plain Python."""
