"""Random numbers beside NumPy, MKL, SciPy and the plain-Python reference, on one core."""

import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import sampling

import randcore as rc
from benchmarks.harness import peak_megabytes, print_table, race
from randcore.reference import random as plain

try:
    import mkl_random
except ImportError:  # MKL exists only for x86-64 Linux and Windows.
    mkl_random = None

N = 100_000
OTHER_MKL_ENGINES = [
    "SFMT19937",
    "MT2203",
    "R250",
    "MCG31",
    "MCG59",
    "PHILOX4X32X10",
    "ARS5",
    "MRG32K3A",
]
Row = tuple[object, ...]

ours, numpys = rc.default_rng(1), np.random.default_rng(1)
slow = plain.Generator(plain.MT19937(1))
p = numpys.dirichlet(np.ones(1000))

# What to show, then the method and its arguments. MKL gets its own names and quickest methods.
BASICS = [
    ("random", "random", (), "random_sample", slow.random),
    ("uniform", "uniform", (2, 5), "uniform", partial(slow.uniform, 2, 5)),
    ("normal", "normal", (7, 5), "normal", partial(slow.normal, 7, 5)),
    ("exponential", "exponential", (2,), "exponential", partial(slow.exponential, 2)),
    ("integers", "integers", (0, 1000), "randint", partial(slow.integers, 0, 1000)),
    ("choice, 1,000 weights", "choice", (1000,), None, partial(plain.InverseTable(p).sample, slow)),
]
SCALARS = [
    ("gamma", 2.5, 2),
    ("standard_gamma", 0.3),
    ("chisquare", 4),
    ("beta", 2, 5),
    ("beta", 0.5, 0.5),
    ("lognormal", 0, 1),
    ("poisson", 0.1),
    ("poisson", 5),
    ("poisson", 100),
    ("poisson", 1e7),
    ("binomial", 1, 0.5),
    ("binomial", 1000, 0.3),
    ("binomial", 10**8, 0.3),
    ("negative_binomial", 5, 0.1),
    ("negative_binomial", 2, 1e-4),
    ("multinomial", 10, [1 / 6] * 6),
    ("multinomial", 1000, [0.25] * 4),
    ("geometric", 0.1),
    ("standard_t", 4),
    ("f", 5, 10),
    ("weibull", 1.5),
    ("laplace", 0, 1),
    ("logistic", 0, 1),
    ("gumbel", 0, 1),
    ("standard_cauchy",),
    ("pareto", 3),
    ("rayleigh", 2),
    ("triangular", 0, 1, 3),
    ("wald", 1, 2),
    ("dirichlet", [1, 2, 3]),
    ("multivariate_normal", [0, 1, 2], (np.eye(3) + 0.5).tolist()),
]


def call(rng: Any, method: str, arguments: tuple[Any, ...], size: int | None) -> Callable[[], Any]:
    if method == "choice":
        return partial(rng.choice, *arguments, size, True, p)
    return partial(getattr(rng, method), *arguments, size)


def mkl_calls(method: str | None, arguments: tuple[Any, ...]) -> dict[str, Callable[[], Any]]:
    if mkl_random is None or method is None:
        return {}
    # MKL's default Poisson is a normal approximation; PTPE is its exact one.
    options = {"method": "PTPE"} if method == "poisson" else {}
    return {
        engine: partial(call(mkl_random.MKLRandomState(1, engine), method, arguments, N), **options)
        for engine in ["MT19937", *OTHER_MKL_ENGINES]
    }


def against_peers(method: str, arguments: tuple[Any, ...], mkl_method: str | None) -> Row:
    """Return our nanoseconds a value, and the ratios of NumPy, MKL's twister and its fastest."""
    mkl = mkl_calls(mkl_method, arguments)
    both = {"ours": call(ours, method, arguments, N), "numpy": call(numpys, method, arguments, N)}
    times = race(both | mkl, rounds=5)
    ratio = {name: seconds / times["ours"] for name, seconds in times.items()}
    fastest = min((ratio[engine] for engine in mkl), default=None)
    return times["ours"] / N * 1e9, ratio["numpy"], ratio.get("MT19937"), fastest


def against_numpy(function: Callable[[Any], Callable[[], Any]]) -> tuple[float, float]:
    """Return our seconds a call, and NumPy's ratio to that."""
    times = race({"ours": function(ours), "numpy": function(numpys)}, rounds=5)
    return times["ours"], times["numpy"] / times["ours"]


def basics() -> Iterator[Row]:
    for label, method, arguments, mkl_method, reference in BASICS:
        nanoseconds, *ratios = against_peers(method, arguments, mkl_method)
        python = race({"plain": lambda draw=reference: [draw() for _ in range(2000)]})["plain"]
        sizes = [
            against_numpy(partial(call, method=method, arguments=arguments, size=size))[1]
            for size in (None, 100, 10**7)
        ]
        yield label, nanoseconds, *ratios, python / 2000 * 1e9 / nanoseconds, *sizes


def scalars() -> Iterator[Row]:
    for method, *arguments in SCALARS:
        shown = [f"list of {len(a)}" if isinstance(a, list) else f"{a:g}" for a in arguments]
        nanoseconds, numpy, _, mkl = against_peers(method, tuple(arguments), method)
        small = [
            against_numpy(partial(call, method=method, arguments=arguments, size=size))[1]
            for size in (None, 100)
        ]
        yield f"{method}({', '.join(shown)})", nanoseconds, numpy, mkl, *small


def arrays() -> Iterator[Row]:
    spread, chance = numpys.lognormal(2, 2, N), numpys.uniform(0.05, 0.95, N)
    trials, weights = spread.astype(int) + 1, spread / spread.sum()
    values, items = numpys.random(N), list(range(N))
    cases = {
        "normal": (spread, chance),
        "uniform": (chance, 1 + spread),
        "integers": (trials,),
        "gamma": (spread,),
        "beta": (spread, spread[::-1].copy()),
        "lognormal": (chance, chance),
        "poisson": (spread,),
        "binomial": (trials, chance),
        "negative_binomial": (spread, chance),
        "multinomial, 100,000 categories": (10**7, weights),
        "permutation": (N,),
        "shuffle, array": (values,),
        "shuffle, list": (items,),
        "choice, half without replacement": (N, N // 2, False),
        "choice, half without replacement, weighted": (N, N // 2, False, weights),
    }
    for label, arguments in cases.items():
        method = label.split(",")[0]
        seconds, ratio = against_numpy(
            lambda rng, m=method, a=arguments: partial(getattr(rng, m), *a)
        )
        yield label, seconds / N * 1e9, ratio


def tables() -> Iterator[Row]:
    pairs = {rc.AliasTable: sampling.DiscreteAliasUrn, rc.InverseTable: sampling.DiscreteGuideTable}
    warnings.filterwarnings("ignore", ".*round-off error")  # SciPy's, on a million weights
    for count in (10, 1000, 10**6):
        weights = numpys.dirichlet(np.ones(count))
        for table, peer in pairs.items():
            times = race(
                {
                    "ours": partial(table(weights).sample, N, ours),
                    "scipy": partial(peer(weights, random_state=numpys).rvs, N),
                    "our set-up": partial(table, weights),
                    "its set-up": partial(peer, weights, random_state=numpys),
                }
            )
            ratios = times["scipy"] / times["ours"], times["its set-up"] / times["our set-up"]
            yield f"{table.__name__}, {count:,} weights", times["ours"] / N * 1e9, *ratios


def costs() -> Iterator[Row]:
    script = (
        "import time, numpy.random; t = time.perf_counter(); {}; print(time.perf_counter() - t)"
    )
    for code in ("import randcore", "import randcore; randcore.default_rng(1).random()"):
        runs = [
            subprocess.check_output([sys.executable, "-c", script.format(code)]) for _ in range(7)
        ]
        yield f"`{code}`, after NumPy", f"{min(map(float, runs)) * 1e3:.1f} ms"
    start = "import randcore; rng = randcore.default_rng(1)"
    extra = peak_megabytes(f"{start}; rng.normal(size=10**8)") - peak_megabytes(start)
    yield "peak memory added by 10^8 normals (800 MB)", f"{extra:.0f} MB"


def main() -> None:
    peers = ["ns a value", "NumPy", "MKL MT19937", "MKL fastest", "plain Python"]
    print_table(
        "100,000 values a call unless stated; each peer's time as a multiple of ours",
        ["method", *peers, "NumPy, 1 value", "NumPy, 100", "NumPy, 10^7"],
        basics(),
    )
    header = ["method", "ns a value", "NumPy", "MKL fastest", "NumPy, 1 value", "NumPy, 100"]
    print_table("Other distributions", header, scalars())
    print_table("Array parameters and orderings", ["method", "ns an item", "NumPy"], arrays())
    print_table("Tables", ["table", "ns a value", "SciPy", "SciPy's set-up"], tables())
    print_table("Fixed costs", ["what", "cost"], costs())
