"""The motifs and hits of release 0.1."""

from randcore.motifs._hits import Report, with_report

__all__ = ["Report", "with_report"]
