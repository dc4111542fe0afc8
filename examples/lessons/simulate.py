"""Synthetic data with a known truth, and a model that is hard for theory."""

import numpy as np
from matplotlib import pyplot

import randcore as rc

WORD = 20


def run(save):
    expression(save)
    escape(save)


def expression(save):
    rng = rc.default_rng(1)
    lengths = np.geomspace(200, 5000, 150).astype(int)
    transcripts = ["".join(rng.choice(list("ACGT"), length)) for length in lengths]
    simulated = rc.simulate.reads(transcripts, 100_000, rng=rng)
    print(simulated)

    # The method under test sees only the reads, and assigns each by its first letters.
    source = {
        text[start : start + WORD]: index
        for index, text in enumerate(transcripts)
        for start in range(len(text) - WORD + 1)
    }
    assigned = [source[read[:WORD]] for read in simulated.sequences if read[:WORD] in source]
    counts = np.bincount(assigned, minlength=len(transcripts))
    print(
        f"Exact matches of {WORD} letters assign {len(assigned) / len(simulated):.0%} of the reads."
    )

    estimates = {"reads": counts, "reads / effective length": counts / simulated.effective_lengths}
    _, ax = pyplot.subplots(layout="constrained")
    for name, estimate in estimates.items():
        share = estimate / estimate.sum()
        error = np.median(abs(share / simulated.expression - 1))
        print(f"Expression estimated as {name} has a median error of {error:.0%}.")
        ax.loglog(simulated.expression, share, ".", label=name)
    ax.axline((0.001, 0.001), (0.01, 0.01), color="0.7", zorder=0)
    ax.set(xlabel="true share of the molecules", ylabel="estimated share")
    ax.legend(frameon=False)
    save("expression")


def escape(save):
    print("\nHow long does an RNA molecule take to find the way out of the nucleus?")
    escapes = rc.simulate.escape_times(20_000, rng=1)
    print(escapes)
    print("For one small pore, narrow-escape theory gives a mean of 11.0.")
    escapes.plot()
    save("escape")

    print("The same open area works far better as many small pores:")
    for count in (1, 10, 100, 1000):
        split = rc.simulate.escape_times(2000, pore_radius=0.1 / count**0.5, n_pores=count, rng=1)
        print(f"  {count:>4}: {split.mean():.2f} ± {split.stderr:.2f}")
