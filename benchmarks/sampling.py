"""`metropolis` against emcee and a numba random walk, and `InverseSampler` against SciPy.

The peers start in the posterior, and the numba walk is told its covariance. Their diagnostics are
not timed, while ours are.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import emcee
import numba
import numpy as np
from scipy import stats
from scipy.stats.sampling import NumericalInversePolynomial

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race
from randcore.sampling._diagnostics import diagnose

CLOCK = time.perf_counter


@dataclass
class Model:
    """One density, on a scale without bounds, in the three forms that samplers take."""

    name: str
    dimension: int
    vectorized: Callable
    plain: Callable
    loops: Callable  # for numba


def gaussian(dimension=10):
    lags = np.abs(np.subtract.outer(range(dimension), range(dimension)))
    precision = np.linalg.inv(0.9**lags)

    def loops(x):
        total = 0.0
        for i in range(dimension):
            for j in range(dimension):
                total += x[i] * precision[i, j] * x[j]
        return -total / 2

    return Model(
        f"correlated Gaussian ({dimension})",
        dimension,
        lambda x: -np.einsum("ij,ij->i", x @ precision, x) / 2,
        lambda x: -(x @ precision @ x) / 2,
        loops,
    )


def eight_schools():
    effects = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])  # Rubin (1981)
    weights = 1 / np.array([15.0, 10, 16, 11, 9, 11, 10, 18])

    def vectorized(x):
        z, mu, tau = x[:, :8], x[:, 8], np.exp(x[:, 9])
        misfit = (effects - mu[:, None] - tau[:, None] * z) * weights
        return x[:, 9] - (z**2 + misfit**2).sum(axis=1) / 2 - mu**2 / 50 - np.log1p(tau**2 / 25)

    def plain(x):
        z, mu, tau = x[:8], x[8], math.exp(x[9])
        misfit = (effects - mu - tau * z) * weights
        return x[9] - (z @ z + misfit @ misfit) / 2 - mu**2 / 50 - math.log1p(tau**2 / 25)

    def loops(x):
        mu, tau, total = x[8], math.exp(x[9]), 0.0
        for j in range(8):
            total += x[j] ** 2 + ((effects[j] - mu - tau * x[j]) * weights[j]) ** 2
        return x[9] - total / 2 - mu**2 / 50 - math.log1p(tau**2 / 25)

    return Model("eight schools (10)", 10, vectorized, plain, loops)


def regression(n=100):
    rng = np.random.default_rng(1)
    dose = rng.normal(100, 15, n)
    response = 25 + 0.6 * dose + rng.normal(0, 18, n)

    def vectorized(x):
        misfit = response - x[:, :1] - x[:, 1:2] * dose
        return -np.einsum("ij,ij->i", misfit, misfit) * np.exp(-2 * x[:, 2]) / 2 - n * x[:, 2]

    def plain(x):
        misfit = response - x[0] - x[1] * dose
        return -(misfit @ misfit) * math.exp(-2 * x[2]) / 2 - n * x[2]

    def loops(x):
        total = 0.0
        for i in range(n):
            total += (response[i] - x[0] - x[1] * dose[i]) ** 2
        return -total * math.exp(-2 * x[2]) / 2 - n * x[2]

    return Model(f"regression on {n} points (3)", 3, vectorized, plain, loops)


def best_rate(run, rounds):
    """Return the mean over seeds of the smallest bulk ESS, over the shortest time."""
    sizes, times = [], []
    for seed in range(rounds):
        start = CLOCK()
        draws = run(seed)
        times.append(CLOCK() - start)
        sizes.append(min(each.ess for each in diagnose(draws)))
    return float(np.mean(sizes)) / min(times)


def our_rate(density, dimension, **options):
    """Return the median over seeds, since the work that tuning asks for varies with them."""
    rates = []
    for seed in range(7):
        run = partial(rc.metropolis, density, np.zeros(dimension), rng=seed, **options)
        rates.append(run().ess.min() / race({"run": run}, rounds=1, clock=CLOCK)["run"])
    return float(np.median(rates))


def emcee_rate(density, posterior, vectorize):
    """Return the rate of the best move. Its snooker and walk moves are far behind these."""

    def run(move, walkers, steps, seed):
        sampler = emcee.EnsembleSampler(
            walkers, posterior.shape[1], density, moves=move, vectorize=vectorize
        )
        stream = np.random.RandomState(seed).get_state()
        sampler.run_mcmc(emcee.State(posterior[:walkers], random_state=stream), steps)
        return sampler.get_chain().swapaxes(0, 1)

    walkers = 512 if vectorize else 64  # An ensemble spreads the cost of a step over its walkers.
    choices = [
        (emcee.moves.StretchMove(), walkers, 1000),
        (emcee.moves.DEMove(), walkers, 1000),
        (emcee.moves.KDEMove(), 128, 500),
        (emcee.moves.KDEMove(), 512, 300),
    ]
    return max(best_rate(partial(run, *choice), 1) for choice in choices)


def compiled_rates(model, posterior):
    density = numba.njit(fastmath=True, inline="always")(model.loops)
    dimension = model.dimension

    @numba.cfunc("float64(intc, CPointer(float64))", fastmath=True)
    def pointer(n, x):
        return density(x)

    @numba.njit(fastmath=True)
    def walk(starts, factor, steps, rng):
        draws = np.empty((len(starts), steps, dimension))
        normals, proposed = np.empty(dimension), np.empty(dimension)
        for chain in range(len(starts)):
            point = starts[chain].copy()
            value = density(point)
            for step in range(steps):
                for i in range(dimension):
                    normals[i] = rng.standard_normal()
                    total = point[i]
                    for j in range(i + 1):
                        total += factor[i, j] * normals[j]
                    proposed[i] = total
                candidate = density(proposed)
                if -rng.standard_exponential() < candidate - value:
                    point, proposed, value = proposed, point, candidate
                for i in range(dimension):
                    draws[chain, step, i] = point[i]
        return draws

    factor = 2.38 / math.sqrt(dimension) * np.linalg.cholesky(np.cov(posterior.T))
    peer = best_rate(
        lambda seed: walk(posterior[:4], factor, 50_000, np.random.default_rng(seed)), 6
    )
    return our_rate(pointer, dimension), peer


def chain_rows():
    for model in (gaussian(), eight_schools(), regression()):
        start = np.zeros(model.dimension)
        posterior = rc.metropolis(model.vectorized, start, vectorized=True, rng=0).thinned()
        posterior = np.random.default_rng(0).permutation(posterior)
        for form, density in (("vectorised", model.vectorized), ("plain", model.plain)):
            together = form == "vectorised"
            ours = our_rate(density, model.dimension, vectorized=together)
            peer = emcee_rate(density, posterior, together)
            yield model.name, form, ours, "emcee", peer, ours / peer
        ours, peer = compiled_rates(model, posterior)
        yield model.name, "compiled", ours, "numba walk", peer, ours / peer


DENSITIES = {
    "normal, with NumPy": (lambda x: np.exp(-x * x / 2), (-np.inf, np.inf)),
    "normal, with math": (lambda x: math.exp(-x * x / 2), (-np.inf, np.inf)),
    "gamma(3)": (lambda x: x * x * np.exp(-x), (0, np.inf)),
    "Cauchy": (lambda x: 1 / (1 + x * x), (-np.inf, np.inf)),
    "beta(2, 5)": (lambda x: x * (1 - x) ** 4, (0, 1)),
}


def inversion_rows(n=1_000_000):
    rng, peer_rng = rc.default_rng(1), np.random.default_rng(1)
    for name, (pdf, support) in DENSITIES.items():
        ours = partial(rc.InverseSampler, pdf, support=support)
        peer = partial(
            NumericalInversePolynomial, SimpleNamespace(pdf=pdf), domain=support, center=0.3
        )
        with np.errstate(invalid="ignore"):  # SciPy tries the density at infinity.
            setup = race({"ours": ours, "peer": peer}, clock=CLOCK)
            table = peer()
        draws = {"ours": partial(ours().sample, n, rng), "peer": partial(table.rvs, n, peer_rng)}
        draw = race(draws, clock=CLOCK)
        yield (
            name,
            *(1e3 * setup[who] for who in ("ours", "peer")),
            *(1e9 * draw[who] / n for who in ("ours", "peer")),
            draw["peer"] / draw["ours"],
        )


def rejection_rows(n=100_000):
    for dimension in (1, 3):
        proposal = (
            stats.norm() if dimension == 1 else stats.multivariate_normal(np.zeros(dimension))
        )
        sampler = rc.RejectionSampler(
            lambda x: -((x * x) ** 2).reshape(len(x), -1).sum(axis=1), proposal
        )
        seconds = race({"draw": partial(sampler.sample, n, rc.default_rng(1))}, clock=CLOCK)["draw"]
        yield dimension, sampler.acceptance_rate, 1e9 * seconds / n


def memory_rows():
    run = (
        "import numpy as np, randcore as rc\n"
        "bell = lambda x: -(x * x).sum(axis=1)\n"
        "rc.metropolis(bell, np.zeros(4), {}, thin={}, vectorized=True, rng=1)"
    )
    for draws, thin in ((1000, 1), (1000, 200), (16_000, 1), (150_000, 1)):
        yield f"{draws:,}", thin, 64 * draws * 4 * 8 / 1e6, peak_megabytes(run.format(draws, thin))


def main():
    print_table(
        "Smallest bulk ESS a second",
        ["density (parameters)", "form", "randcore", "peer", "its rate", "ratio"],
        chain_rows(),
    )
    print_table(
        "InverseSampler against SciPy's NumericalInversePolynomial",
        ["density", "set-up, ms", "SciPy's", "ns a draw", "SciPy's", "ratio of draws"],
        inversion_rows(),
    )
    print_table(
        "RejectionSampler on exp(-x^4), from a standard normal",
        ["dimensions", "acceptance rate", "ns a draw"],
        rejection_rows(),
    )
    print_table(
        "Peak memory of a process that runs 64 chains of 4 parameters",
        ["draws", "thin", "kept draws, MB", "peak, MB"],
        memory_rows(),
    )
