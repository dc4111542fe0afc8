"""Five hierarchical models as loops for numba, which add the gradient to g and return the value.

Parameters lie in the order of each model's x0.
"""

import json
import math

import numba
import numpy as np

from benchmarks.posteriordb.models import collection


def data_of(name):
    path = collection().HERE / "data" / f"{collection().MODELS[name][1].split('-')[0]}.json"
    return {key: np.asarray(value) for key, value in json.loads(path.read_text()).items()}


@numba.njit(fastmath=True)
def normal_group(x, g, start, stop, mean, sd):
    """Return the log density of x[start:stop] about `mean`, and its slope in the mean."""
    precision, total, squares = 1 / x[sd] ** 2, 0.0, 0.0
    for i in range(start, stop):
        total += x[i] - mean
        squares += (x[i] - mean) ** 2
        g[i] -= (x[i] - mean) * precision
    g[sd] += (squares * precision - (stop - start)) / x[sd]
    return -squares * precision / 2 - (stop - start) * math.log(x[sd]), total * precision


@numba.njit(fastmath=True)
def binomial_logit(k, n, eta):
    """Return the log-likelihood and its slope."""
    odds = math.exp(-abs(eta))
    chance = (1 if eta > 0 else odds) / (1 + odds)
    return k * eta - n * (max(eta, 0) + math.log(1 + odds)), k - n * chance


def rats(data):
    rat, age, weight = data["rat"] - 1, data["x"] - float(data["xbar"]), data["y"].astype(float)

    def loops(x, g):
        precision, squares = 1 / x[62] ** 2, 0.0
        for i in range(len(rat)):
            misfit = weight[i] - x[rat[i]] - x[30 + rat[i]] * age[i]
            squares += misfit**2
            g[rat[i]] += misfit * precision
            g[30 + rat[i]] += misfit * precision * age[i]
        g[62] += (squares * precision - len(rat)) / x[62]
        total = -squares * precision / 2 - len(rat) * math.log(x[62])
        for k in range(2):
            value, slope = normal_group(x, g, 30 * k, 30 * k + 30, x[60 + k], 63 + k)
            total += value - x[60 + k] ** 2 / 2e4
            g[60 + k] += slope - x[60 + k] / 1e4
        return total

    return loops


def radon(data):
    houses = np.column_stack([data["county_idx"] - 1, data["log_uppm"], data["floor_measure"]])
    cells, which, counts = np.unique(houses, axis=0, return_inverse=True, return_counts=True)
    means = np.bincount(which.ravel(), data["log_radon"]) / counts
    within = ((data["log_radon"] - means[which.ravel()]) ** 2).sum()
    county, uranium, floor = cells[:, 0].astype(int), cells[:, 1].copy(), cells[:, 2].copy()
    n, last = int(data["N"]), int(data["J"])

    def loops(x, g):
        b0, b1, mu, spread, noise = x[last], x[last + 1], x[last + 2], x[last + 3], x[last + 4]
        precision, squares = 1 / noise**2, within
        g0 = g1 = g2 = g3 = 0.0
        for i in range(len(county)):
            misfit = means[i] - mu - spread * x[county[i]] - b0 * uranium[i] - b1 * floor[i]
            squares += counts[i] * misfit**2
            pull = counts[i] * misfit * precision
            g[county[i]] += pull * spread
            g0, g1 = g0 + pull * uranium[i], g1 + pull * floor[i]
            g2, g3 = g2 + pull, g3 + pull * x[county[i]]
        total = -squares * precision / 2 - n * math.log(noise)
        for j in range(last):
            total -= x[j] ** 2 / 2
            g[j] -= x[j]
        g[last], g[last + 1], g[last + 2] = g0 - b0 / 100, g1 - b1 / 100, g2 - mu / 100
        g[last + 3], g[last + 4] = g3 - spread, (squares * precision - n) / noise - noise
        return total - (spread**2 + noise**2) / 2 - (mu**2 + b0**2 + b1**2) / 200

    return loops


def irt_2pl(data):
    answers = data["y"].astype(float)

    def loops(x, g):
        total = normal_group(x, g, 1, 101, 0.0, 0)[0]
        value, slope = normal_group(x, g, 124, 144, x[122], 123)
        total += value - x[122] ** 2 / 50
        g[122] += slope - x[122] / 25
        for i in range(20):
            a, b = x[102 + i], x[124 + i]
            product = 1.0  # One logarithm then serves all the students.
            for j in range(100):
                eta = a * (x[1 + j] - b)
                odds = math.exp(-abs(eta))
                product *= 1 + odds
                total += answers[i, j] * eta - max(eta, 0)
                slope = answers[i, j] - (1 if eta > 0 else odds) / (1 + odds)
                g[1 + j] += slope * a
                g[102 + i] += slope * (x[1 + j] - b)
                g[124 + i] -= slope * a
            z = math.log(a) / x[101]
            total -= z * z / 2 + math.log(a * x[101] * product)
            g[102 + i] -= (z / x[101] + 1) / a
            g[101] += (z * z - 1) / x[101]
        for sd in (0, 101, 123):
            total -= math.log1p(x[sd] ** 2 / 4)
            g[sd] -= 2 * x[sd] / (4 + x[sd] ** 2)
        return total

    return loops


def seeds_noncentered(data):
    design = np.column_stack([np.ones(21), data["x1"], data["x2"], data["x1"] * data["x2"]])
    germinated, sown = data["n"].astype(float), data["N"].astype(float)

    def loops(x, g):
        sd = x[4] ** -0.5
        total = -0.999 * math.log(x[4]) - 0.001 * x[4]
        g[4] = -0.999 / x[4] - 0.001
        for k in range(4):
            total -= x[k] ** 2 / 2e6
            g[k] = -x[k] / 1e6
        for i in range(21):
            eta = sd * x[5 + i]
            for k in range(4):
                eta += x[k] * design[i, k]
            value, slope = binomial_logit(germinated[i], sown[i], eta)
            total += value - x[5 + i] ** 2 / 2
            g[5 + i] = slope * sd - x[5 + i]
            g[4] -= slope * x[5 + i] * sd / (2 * x[4])
            for k in range(4):
                g[k] += slope * design[i, k]
        return total

    return loops


LOOPS = {
    "rats": rats,
    "radon_mn": radon,
    "radon_all": radon,
    "irt_2pl": irt_2pl,
    "seeds_noncentered": seeds_noncentered,
}


def jitted(name):
    return numba.njit(fastmath=True, error_model="numpy")(LOOPS[name](data_of(name)))


def with_numba(name):
    """Return a compiled density that fills the gradient."""
    loops = jitted(name)
    return numba.cfunc("float64(intc, CPointer(float64), CPointer(float64))")(
        lambda n, x, g: loops(x, g)
    )
