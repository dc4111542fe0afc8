"""NumPyro and nutpie on a model. Each returns a function from a seed to (chain, draw, parameter).

They run one chain of 4,000 draws after their usual warm-up, which spreads its cost further than
their usual four chains of 1,000 would. All bounds here are (0, None), so logarithms remove them.
"""

import numba
import numpy as np

from benchmarks.posteriordb.compiled import jitted
from benchmarks.posteriordb.models import collection, import_jax
from randcore._model import read_bounds, read_start

DRAWS = 4000


def on_log_scale(name):
    model = collection().load(name)
    layout, rows = read_start("x0", model.x0)
    bounds = read_bounds(model.bounds, layout)
    return layout, bounds.low == 0, bounds.transform.unconstrain(rows[0])


def numpyro_nuts(name, warmup=1000):
    jax = import_jax()
    from numpyro.infer.hmc import hmc

    layout, positive, start = on_log_scale(name)
    density = collection().load(name, jax.numpy).log_density

    def potential(free):
        parts = {each.name: each.of(free) for each in layout.parameters}
        logs = {each.name: parts[each.name] for each in layout.parameters if positive[each.start]}
        point = parts | {name: jax.numpy.exp(value) for name, value in logs.items()}
        return -density(**point) - sum(value.sum() for value in logs.values())

    begin, advance = hmc(potential, algo="NUTS")

    def chain(key):
        def step(state, _):
            state = advance(state)
            return state, state.z

        state = begin(jax.numpy.asarray(start), warmup, rng_key=key)
        return jax.lax.scan(step, state, length=warmup + DRAWS)[1][warmup:]

    compiled = jax.jit(chain).lower(jax.random.PRNGKey(0)).compile()
    return lambda seed: np.asarray(compiled(jax.random.PRNGKey(seed)))[None]


def nutpie_nuts(name):
    """Give nutpie the numba loops, which it calls through Python."""
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    _, positive, start = on_log_scale(name)
    loops, size, logs = jitted(name), len(start), np.flatnonzero(positive)

    @numba.njit(fastmath=True)
    def both(free):
        point, gradient = free.copy(), np.zeros(size)
        for j in logs:
            point[j] = np.exp(free[j])
        value = loops(point, gradient)
        for j in logs:
            value += free[j]
            gradient[j] = gradient[j] * point[j] + 1
        return value, gradient

    both(start)
    model = from_pyfunc(
        size,
        lambda: both,
        lambda *_: lambda free: {"x": free},
        [np.dtype("float64")],
        [(size,)],
        ["x"],
        make_initial_point_fn=lambda seed: start + np.random.default_rng(seed).uniform(-1, 1, size),
    )
    options = {"chains": 1, "cores": 1, "progress_bar": False, "save_warmup": False}
    return lambda seed: (
        nutpie.sample(model, draws=DRAWS, seed=seed, **options).posterior["x"].values
    )
