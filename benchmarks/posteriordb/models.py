"""The posteriordb models under RANDCORE_DATA, their gradients, and what counts as right."""

import importlib.util
import os
from functools import cache
from pathlib import Path

import numpy as np
from scipy import stats

from randcore.sampling._diagnostics import diagnose


@cache
def collection():
    """Return the module that defines the models."""
    path = Path(os.environ["RANDCORE_DATA"], "inference/posteriordb-more/pdb_models.py")
    spec = importlib.util.spec_from_file_location("pdb_models", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def import_jax():
    """Return JAX, in double precision and on one thread."""
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    import jax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    return jax


def with_jax(name):
    """Return a vectorised density that gives (value, gradient), compiled for 32 chains."""
    jax = import_jax()
    model = collection().load(name, jax.numpy)
    both = jax.jit(jax.vmap(jax.value_and_grad(lambda point: model.log_density(**point))))
    both({key: np.repeat([value], 32, axis=0) for key, value in model.x0.items()})
    return lambda **point: both(point)


def errors(model, post):
    """Return the worst error of a mean, in combined Monte Carlo errors, and of a deviation."""
    draws = model.report({name: post[name] for name in model.x0})
    if model.name == "normal_mixture":  # Its two modes are mirror images.
        return abs(draws["theta"].mean() - 0.5) / post.mcse[0], 0.0
    if model.reference is None:
        return np.nan, np.nan
    reference_ess = {"radon_all": 668, "irt_2pl": 2078}.get(model.name, 5000)
    means, deviations = [], []
    for name, moments in model.reference.items():
        if name in draws:
            values = draws[name]
            own = post.mcse[post.names.index(name)] if name in post.names else None
            own = diagnose(values[..., None])[0].mcse if own is None else own
            error = np.hypot(own, moments["sd"] / reference_ess**0.5)
            means.append(abs(values.mean() - moments["mean"]) / error)
            # With heavy tails, the reference's own deviation has an error over a third of 10%.
            if (
                stats.kurtosis(values, axis=None, fisher=False)
                < 1 + 4 * (0.1 / 3) ** 2 * reference_ess
            ):
                deviations.append(abs(values.std() / moments["sd"] - 1))
    return max(means), max(deviations)
