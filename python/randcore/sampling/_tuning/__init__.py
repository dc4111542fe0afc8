"""Warm-up: a `Tuner` runs the chains in windows, from each of which its parts learn."""

from randcore.sampling._tuning._hamiltonian import HamiltonianTuner
from randcore.sampling._tuning._mixture_fit import FEW_PARAMETERS
from randcore.sampling._tuning._tuner import Tuner
from randcore.sampling._tuning._walk import MOST_WALKED, WalkTuner

__all__ = ["FEW_PARAMETERS", "MOST_WALKED", "HamiltonianTuner", "Tuner", "WalkTuner"]
