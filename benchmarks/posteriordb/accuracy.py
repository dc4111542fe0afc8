"""What becomes of runs on default settings, without a gradient and with one from JAX."""

import time
import warnings
from collections import Counter

import numpy as np

import randcore as rc
from benchmarks.posteriordb.models import collection, errors, with_jax

HEADER = ["model", "parameters", "without a gradient", "seconds", "with one", "seconds"]


def outcome(model, density, gradient, seed):
    """Return "right", "flagged", "WRONG" or "unchecked", and the CPU seconds."""
    start = time.process_time()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rc.sampling.ConvergenceWarning)
        options = {"gradient": gradient, "vectorized": True, "bounds": model.bounds, "rng": seed}
        post = rc.metropolis(density, model.x0, **options)
    seconds = time.process_time() - start
    if not post.converged:
        return "flagged", seconds
    mean, deviation = errors(model, post)
    if mean > 5 or deviation > 0.1:
        return f"WRONG ({mean:.1f} errors, {deviation:.0%})", seconds
    return "unchecked" if np.isnan(mean) else "right", seconds


def row(name, seeds=range(1, 6)):
    model = collection().load(name)
    cells = [name, model.size]
    for density, gradient in ((model.log_density, None), (with_jax(name), True)):
        runs = [outcome(model, density, gradient, seed) for seed in seeds]
        counts = Counter(result for result, _ in runs)
        cells.append(", ".join(f"{count} {result}" for result, count in counts.items()))
        cells.append(float(np.median([seconds for _, seconds in runs])))
    return cells
