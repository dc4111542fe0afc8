"""Permutation tests, the bootstrap, Monte Carlo tests, and repeated simulation."""

from randcore.resampling._bootstrap import bootstrap
from randcore.resampling._monte_carlo import monte_carlo_test, replicate
from randcore.resampling._permutation import permutation_test
from randcore.resampling._results import BootstrapResult, Interval, ResamplingTest

__all__ = [
    "BootstrapResult",
    "Interval",
    "ResamplingTest",
    "bootstrap",
    "monte_carlo_test",
    "permutation_test",
    "replicate",
]
