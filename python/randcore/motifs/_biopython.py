"""Biopython's motifs, which pyjaspar gives too."""

from typing import Any


def is_biopython_motif(item: object) -> bool:
    """Recognise Biopython's class by name, which spares importing it."""
    return any((k.__module__, k.__name__) == ("Bio.motifs", "Motif") for k in type(item).__mro__)


def biopython_names(motif: Any) -> tuple[str, str]:
    """Return the identifier and the name, which each of Biopython's formats keeps elsewhere."""
    tags = motif if isinstance(motif, dict) else {}
    names = [getattr(motif, field, None) for field in ("matrix_id", "name", "alt_id")]
    given = [str(name) for name in (*map(tags.get, ("AC", "ID", "NA")), *names) if name]
    identifier, alias, *_ = *dict.fromkeys(given), "", ""
    return identifier, alias
