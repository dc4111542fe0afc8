"""A hidden Markov model beside the exact segmentation of the same sequence."""

import numpy as np
from matplotlib import pyplot

import randcore as rc


def run(save):
    # A GC-rich background, with AT-rich islands that keep coming back.
    letters = rc.hmm.Categorical([[0.31, 0.19, 0.19, 0.31], [0.22, 0.28, 0.28, 0.22]], "dna")
    truth = rc.HMM([0, 1], [[0.998, 0.002], [0.0005, 0.9995]], letters)
    sequence, states = truth.sample(40_000, rng=1)
    true_changes = np.flatnonzero(np.diff(states)) + 1

    hmm = rc.fit_hmm(sequence, n_states=range(1, 4), rng=1)
    print("BIC by number of states:", {k: round(bic) for k, bic in hmm.bic_by_states.items()})
    print(hmm)

    exact, regions = rc.segment(sequence), hmm.segment(sequence)
    print(f"\nThe sequence changes state {len(true_changes)} times.")
    for name, result in {"Exact segmentation": exact, "The HMM": regions}.items():
        misses = np.abs(true_changes[:, None] - result.change_points).min(axis=1)
        print(f"{name} reports {result.n_changes}, and has {np.sum(misses <= 100)} within 100 bp.")
    print(
        "Segmentation must learn each segment's composition from that segment alone. The HMM\n"
        "learns it from all regions of that kind, so it can recognise shorter ones."
    )

    _, (top, middle, bottom) = pyplot.subplots(3, figsize=(10, 8), layout="constrained")
    exact.plot(top).set_title("Exact segmentation", loc="left")
    regions.plot(middle).set_title("The HMM's most probable path", loc="left")
    hmm.plot_posterior(sequence, bottom).set_title(
        "Its posterior, and the true changes", loc="left"
    )
    bottom.plot(true_changes, np.zeros(len(true_changes)), "k^", markersize=4, clip_on=False)
    save("hmm")
