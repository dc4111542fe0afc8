"""NumPy's own numbers beside NumPy, on each instruction set that this CPU has."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import randcore as rc
from benchmarks.harness import print_table, race
from randcore import _core, numpy_random

N = 100_000
ZIPF = 1 / np.arange(1, 1001)
ZIPF /= ZIPF.sum()
CALLS = {
    "random": lambda rng, n: partial(rng.random, n),
    "uniform": lambda rng, n: partial(rng.uniform, 2, 5, n),
    "normal": lambda rng, n: partial(rng.normal, 7, 5, n),
    "exponential": lambda rng, n: partial(rng.exponential, 2, n),
    "lognormal": lambda rng, n: partial(rng.lognormal, 0, 1, n),
    "gamma(2.5)": lambda rng, n: partial(rng.gamma, 2.5, 2, n),
    "beta(2, 5)": lambda rng, n: partial(rng.beta, 2, 5, n),
    "poisson(5)": lambda rng, n: partial(rng.poisson, 5, n),
    "poisson(100)": lambda rng, n: partial(rng.poisson, 100, n),
    "binomial(20, 0.3)": lambda rng, n: partial(rng.binomial, 20, 0.3, n),
    "binomial(1000, 0.3)": lambda rng, n: partial(rng.binomial, 1000, 0.3, n),
    "integers below 1,000": lambda rng, n: partial(integers(rng), 0, 1000, n),
    "integers below 10^15": lambda rng, n: partial(integers(rng), 0, 10**15, n),
    "choice, 4 weights": lambda rng, n: partial(rng.choice, 4, n, p=[0.2, 0.3, 0.3, 0.2]),
    "choice, 1,000 weights": lambda rng, n: partial(rng.choice, 1000, n, p=ZIPF),
    "permutation": lambda rng, n: partial(rng.permutation, n or 1),
    "shuffle": lambda rng, n: partial(rng.shuffle, np.arange(n or 1)),
}


def integers(rng):
    return rng.integers if isinstance(rng, np.random.Generator) else rng.randint


def on_target(target, call):
    _core.simd.use_target(target)
    call()


def rows(kind: str, targets: list[str]) -> Iterator[tuple[object, ...]]:
    ours, numpys = getattr(numpy_random, kind)(1), getattr(np.random, kind)(1)
    for label, call in CALLS.items():
        each = {target: partial(on_target, target, call(ours, N)) for target in targets}
        times = race({"numpy": call(numpys, N), **each}, rounds=5)
        _core.simd.use_target(targets[0])
        small = [race({"numpy": call(numpys, n), "ours": call(ours, n)}) for n in (1000, None)]
        ratios = [times["numpy"] / times[target] for target in targets]
        yield label, times["numpy"] / N * 1e9, *ratios, *(t["numpy"] / t["ours"] for t in small)


def main() -> None:
    active = rc.simd_target()
    targets = _core.simd.supported_targets()[::-1]
    for kind in ("default_rng", "RandomState"):
        header = ["method", "NumPy's ns a value", *targets, "1,000 values", "1 value"]
        title = f"`{kind}`, 100,000 values a call; NumPy's time as a multiple of ours"
        print_table(title, header, rows(kind, targets))
    _core.simd.use_target(active)
