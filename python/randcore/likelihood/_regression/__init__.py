"""Generalised linear models: designs, responses, and the likelihood that joins them."""

from randcore.likelihood._regression._basis import Basis
from randcore.likelihood._regression._design import Design, as_columns, read_design
from randcore.likelihood._regression._likelihood import Regression
from randcore.likelihood._regression._nesting import require_nested
from randcore.likelihood._regression._responses import RESPONSES

__all__ = [
    "RESPONSES",
    "Basis",
    "Design",
    "Regression",
    "as_columns",
    "read_design",
    "require_nested",
]
