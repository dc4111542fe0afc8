"""Random numbers: from a recurrence to any distribution."""

import time

import numpy as np
from matplotlib import pyplot
from scipy import stats

import randcore as rc
from randcore.reference import random as plain


def run(save):
    engines(save)
    distributions(save)
    against_plain_python()


def engines(save):
    small = rc.LCG(a=2, c=3, m=10, seed=1)
    print(f"(2 x + 3) mod 10 gives {small.random_raw(8)}: period {small.period()}.")
    large = rc.LCG(a=1234567, c=1, m=7654321, seed=1)
    print(f"(1234567 x + 1) mod 7654321 gives {large.random_raw(5)}: period {large.period():,}.")

    flat_but_short = rc.LCG(a=12345, c=0, m=54321, seed=1)
    print(f"\n12345 x mod 54321 has period {flat_but_short.period():,}. Are its numbers random?")
    report = rc.check_randomness(flat_but_short, n=200_000)
    print(report)
    report.plot()
    save("short_lcg")

    report = rc.check_randomness(rc.MT19937(1, like="r"))
    print(f"\nAnd the Mersenne Twister's?\n{report}")
    report.plot()
    save("mersenne_twister")


def distributions(save):
    def after_set_seed_1():
        return rc.Generator(rc.MT19937(1, like="r"))

    print(f"\nA ten-sided die, ceil(10 U): {after_set_seed_1().roll(10, size=8)}")
    table = rc.InverseTable([0.4, 0.5, 0.1], values=[1, 3, 6])
    print(
        f"1, 3, 6 with 0.4, 0.5, 0.1: U = 0.4, 0.41, 0.95 give {table.quantile([0.4, 0.41, 0.95])}"
    )
    heads = rc.InverseTable([1, 3, 3, 1]).sample(10_000, after_set_seed_1())
    normals = after_set_seed_1().normal(7, 5, 20_000)
    waits = after_set_seed_1().exponential(size=10_000)
    print(f"Box-Muller with mean 7 and sd 5 starts {normals[:2]}; its mean is {normals.mean():.6f}")
    print(f"-ln U starts {waits[:2]}; its mean is {waits.mean():.6f}")
    print(f"R's own set.seed(1); sample(10) is {rc.RStream(1).sample(10)}")

    _, (coins, bell, decay) = pyplot.subplots(1, 3, figsize=(11, 3.2), layout="constrained")
    coins.bar(range(4), np.bincount(heads) / len(heads), color="lightsteelblue", label="drawn")
    coins.plot(range(4), stats.binom.pmf(range(4), 3, 0.5), "ko", label="exact")
    coins.set(title="heads in three tosses", xticks=range(4), ylabel="probability", ylim=(0, 0.45))
    coins.legend(frameon=False, ncols=2, loc="upper center")
    for axes, values, exact, title in [
        (bell, normals, stats.norm(7, 5), "normal, by Box-Muller"),
        (decay, waits, stats.expon(), "exponential, by -ln U"),
    ]:
        _, edges, _ = axes.hist(values, bins=50, density=True, color="lightsteelblue")
        axes.plot(edges, exact.pdf(edges), "k")
        axes.set(title=title, ylabel="density")
    save("distributions")


def against_plain_python():
    n = 200_000
    slow, fast = plain.Generator(plain.MT19937(1)), rc.default_rng(1)
    start = time.perf_counter()
    expected = [slow.normal() for _ in range(n)]
    middle = time.perf_counter()
    found = fast.normal(size=n)
    end = time.perf_counter()
    print(
        f"\n{n:,} normals take {(middle - start) * 1e3:.0f} ms in plain Python and "
        f"{(end - middle) * 1e3:.2f} ms in C++, and differ by at most "
        f"{np.abs(found - expected).max():.0e}."
    )
