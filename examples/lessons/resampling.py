"""Tests with no known recipe: shuffle the labels, and see how often chance does as well."""

from statistics import fmean

import numpy as np

import randcore as rc
from randcore.reference import resampling as reference


def run(save):
    one_gene(save)
    many_genes(save)
    interval(save)


def one_gene(save):
    treated, control = [8.1, 9.4, 7.7, 10.2, 9.0, 8.8], [7.2, 8.0, 6.9, 8.3, 7.5, 7.9, 8.4]
    print(f"Is {treated} higher than {control} by more than chance?")
    test = rc.permutation_test(treated, control)
    print(test)
    null = [fmean(a) - fmean(b) for a, b in reference.regroupings(treated, control)]
    print(f"Listing the regroupings in plain Python gives {reference.p_value(null[0], null):.4g}.")
    test.plot()
    save("one_gene")


def many_genes(save):
    treated, control = rc.default_rng(1).normal(size=(2, 2000, 10))
    treated[:50] += 3
    print("\nOf 2,000 simulated genes, the first 50 respond to treatment.")
    test = rc.permutation_test(treated, control, "t", axis=1, rng=1)
    for kind, p_values in ("raw", test.p_value), ("max-T adjusted", test.adjusted_p_value):
        called = p_values <= 0.05
        print(f"{kind} p-values find {called[:50].sum()} of them, and {called[50:].sum()} others.")
    test.plot()
    save("many_genes")


def interval(save):
    half_lives = rc.default_rng(2).lognormal(np.log(4), 1, size=60)
    print(f"\n60 skewed half-lives, whose true mean is {4 * np.exp(0.5):.2f} hours.")
    result = rc.bootstrap(half_lives, "mean", rng=1)
    print(result)
    result.plot()
    save("interval")
