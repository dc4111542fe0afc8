"""Maximum likelihood: named families, regression, differential expression, and any other model."""

from randcore.likelihood._comparison import LikelihoodRatioTest
from randcore.likelihood._expression import DifferentialExpression, differential_expression
from randcore.likelihood._fit import fit
from randcore.likelihood._maximize import maximize_likelihood
from randcore.likelihood._prediction import Prediction
from randcore.likelihood._regress import regress
from randcore.likelihood._result import Fit

__all__ = [
    "DifferentialExpression",
    "Fit",
    "LikelihoodRatioTest",
    "Prediction",
    "differential_expression",
    "fit",
    "maximize_likelihood",
    "regress",
]
