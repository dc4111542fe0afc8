"""Where does a sequence change? The lecture's coin tosses, then DNA, then noisy counts."""

import numpy as np
from matplotlib import pyplot

import randcore as rc
from randcore.reference import segmentation as reference

TOSSES = "001010000000010111101111100010"


def run(save):
    tosses(save)
    dna(save)
    counts(save)


def tosses(save):
    print(f"One coin was swapped for another at some point in {TOSSES}.")
    profile = rc.change_profile(TOSSES)
    print(f"The likeliest place is after {profile.argmax()} tosses.")
    _, (above, below) = pyplot.subplots(2, sharex=True, layout="constrained")
    rc.segment(TOSSES, n_changes=1).plot(above).set_xlabel("")
    below.plot(profile, ".-")
    below.set(xlabel="tosses before the change", ylabel="log-likelihood")
    save("tosses")

    print("More changes always fit better, and the plain-Python programme agrees:")
    for count in range(4):
        result = rc.segment(TOSSES, n_changes=count)
        plain, _ = reference.segment(TOSSES, n_changes=count)
        print(f"  {result.log_likelihood:.6f} at {result.change_points.tolist()}, against {plain}")
    result = rc.segment(TOSSES)
    print(f"At the default penalty of {result.penalty:.1f} each, {result.n_changes} are worth it.")


def dna(save):
    rng = rc.default_rng(1)
    regions = [(40_000, 0.42), (3_000, 0.60), (25_000, 0.42), (12_000, 0.36), (20_000, 0.45)]
    sequence = "".join(
        "".join(rng.choice(list("ACGT"), size, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2))
        for size, gc in regions
    )
    print(f"\nSimulated DNA with these lengths and GC contents: {regions}")
    result = rc.segment(sequence)
    print(result)
    result.plot()
    save("dna")


def counts(save):
    rng = rc.default_rng(2)
    depth = rng.poisson(rng.gamma(5, np.repeat([40, 60, 40], [2000, 800, 2200]) / 5))
    textbook = rc.segment(depth, penalty=1.5 * np.log(depth.size))
    print("\nOverdispersed counts, with a third copy from 2000 to 2800.")
    print(
        f"The textbook penalty finds {textbook.n_changes} changes. The default measures the noise:"
    )
    result = rc.segment(depth)
    print(result)
    result.plot()
    save("counts")
