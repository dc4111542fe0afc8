"""Maximum likelihood: estimates with their uncertainty, for a named family or for any model."""

from randcore.likelihood._comparison import LikelihoodRatioTest
from randcore.likelihood._fit import fit
from randcore.likelihood._maximize import maximize_likelihood
from randcore.likelihood._prediction import Prediction
from randcore.likelihood._result import Fit

__all__ = ["Fit", "LikelihoodRatioTest", "Prediction", "fit", "maximize_likelihood"]
