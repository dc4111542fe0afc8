"""Differential expression of genes, by the quasi-likelihood F test."""

from randcore.likelihood._expression._result import DifferentialExpression
from randcore.likelihood._expression._test import differential_expression

__all__ = ["DifferentialExpression", "differential_expression"]
