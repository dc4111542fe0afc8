"""Sampling from any density: by inversion, by rejection, and by Metropolis-Hastings."""

from randcore.sampling._metropolis import metropolis
from randcore.sampling.inverse import InverseSampler
from randcore.sampling.posterior import ConvergenceWarning, Posterior, Summary
from randcore.sampling.rejection import RejectionSampler

__all__ = [
    "ConvergenceWarning",
    "InverseSampler",
    "Posterior",
    "RejectionSampler",
    "Summary",
    "metropolis",
]
