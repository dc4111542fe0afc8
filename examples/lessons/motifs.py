"""A weak pattern at unknown positions: the Pho4 site in four yeast promoters."""

from pathlib import Path

from matplotlib import pyplot

import randcore as rc
from randcore.reference.motifs import em

PROMOTERS = Path(__file__).parents[1] / "pho4_promoters.fa"


def run(save):
    records = rc.read_fasta(PROMOTERS)
    print("Four genes that respond to phosphate. What do their promoters share?\n")
    [motif] = rc.find_motifs(records, n_shuffles=199, rng=1)
    print(motif)
    without = [record.name for record in records if record.name not in motif.sites["sequence"]]
    print(f"\nPho4 binds CACGTG. No site is likely in {', '.join(without)}.")
    print(
        f"The same search does as well on {motif.p_value:.1%} of shuffles of these sequences: "
        "four promoters are a hint, not a proof."
    )

    shuffler = rc.default_rng(1)
    shuffled = ["".join(shuffler.permutation(list(record.sequence))) for record in records]
    [decoy] = rc.find_motifs(shuffled, rng=1)
    print(f"\nA search always finds something. In one shuffle it finds:\n{decoy!r}")

    print("\nEM only climbs to the nearest maximum, so where it starts matters (plain Python):")
    sequences = [record.sequence.upper() for record in records]
    for word in ("CACGTGAA", "GATCGATC"):
        fit = em(sequences, word)
        ratio = fit.log_likelihood_ratio
        print(f"  from {word} to {fit.consensus}, log-likelihood ratio {ratio:.1f}")

    _, (logo, places) = pyplot.subplots(1, 2, figsize=(10, 2.6), layout="constrained")
    motif.plot(logo).set_title(f"p = {motif.p_value:.2g}")
    places.barh([r.name for r in records], [len(r.sequence) for r in records], 0.06, color="0.7")
    sites = motif.sites
    places.barh(sites["sequence"], motif.width, 0.5, left=sites["start"], color="tab:red")
    places.set(xlabel="position in the promoter", title="sites")
    places.invert_yaxis()
    for axes in (logo, places):
        axes.spines[["top", "right"]].set_visible(False)
    save("pho4_motif")
