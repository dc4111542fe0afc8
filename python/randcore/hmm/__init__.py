"""Hidden Markov models, in which the same kinds of region recur along a sequence."""

from randcore.hmm._emissions.base import EMISSIONS
from randcore.hmm._emissions.bernoulli import Bernoulli
from randcore.hmm._emissions.categorical import Categorical
from randcore.hmm._emissions.negative_binomial import NegativeBinomial
from randcore.hmm._emissions.normal import Normal
from randcore.hmm._emissions.poisson import Poisson
from randcore.hmm._emissions.student_t import StudentT
from randcore.hmm._fitting import fit_hmm
from randcore.hmm._model import HMM, Sample

__all__ = [
    "EMISSIONS",
    "HMM",
    "Bernoulli",
    "Categorical",
    "NegativeBinomial",
    "Normal",
    "Poisson",
    "Sample",
    "StudentT",
    "fit_hmm",
]
