"""Hidden Markov models, in which the same kinds of region recur along a sequence."""

from randcore.hmm._emissions import Categorical, Normal, Poisson
from randcore.hmm._fitting import fit_hmm
from randcore.hmm._model import HMM, Sample

__all__ = ["HMM", "Categorical", "Normal", "Poisson", "Sample", "fit_hmm"]
