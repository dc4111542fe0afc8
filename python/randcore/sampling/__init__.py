"""Sampling from any density: by inversion, by rejection, and by Metropolis-Hastings."""

from randcore.sampling._inverse import InverseSampler
from randcore.sampling._metropolis import metropolis
from randcore.sampling._posterior import ConvergenceWarning, Posterior
from randcore.sampling._rejection import RejectionSampler
from randcore.sampling._summary import Summary

__all__ = [
    "ConvergenceWarning",
    "InverseSampler",
    "Posterior",
    "RejectionSampler",
    "Summary",
    "metropolis",
]
