"""The hits of release 0.1, which were a table and a report, and had no q-values."""

from types import SimpleNamespace
from typing import Any

from randcore.motifs import Hits

__all__ = ["Report", "with_report"]


class Report(SimpleNamespace):
    """The `summary`, `background` and `notes` of a scan."""


def with_report(table: Any, report: Report | None) -> Hits:
    """Join the two."""
    return Hits(table, **({} if report is None else vars(report)))
