"""Effective draws a CPU second, with warm-up counted and compilation not.

Our diagnostics are timed, and the peers' are not.
"""

import time

import numpy as np

import randcore as rc
from benchmarks.posteriordb.compiled import with_numba
from benchmarks.posteriordb.models import collection, with_jax
from benchmarks.posteriordb.peers import numpyro_nuts, nutpie_nuts
from randcore.sampling._diagnostics import diagnose

HEADER = ["model", "compiled", "vectorised (JAX)", "NumPyro", "nutpie"]


def rate(run, seeds):
    """Return the geometric mean over seeds, for a function from a seed to its draws."""
    rates = []
    for seed in seeds:
        start = time.process_time()
        draws = run(seed)
        seconds = time.process_time() - start
        rates.append(min(each.ess for each in diagnose(draws)) / seconds)
    return float(np.exp(np.log(rates).mean()))


def ours(name, density):
    model = collection().load(name)
    options = {"gradient": True, "vectorized": True, "bounds": model.bounds}
    return lambda seed: rc.metropolis(density, model.x0, rng=seed, **options).draws


def row(name, seeds=(1, 2, 3)):
    runs = ours(name, with_numba(name)), ours(name, with_jax(name))
    return name, *(rate(run, seeds) for run in (*runs, numpyro_nuts(name), nutpie_nuts(name)))
