"""Which known motifs a set of sequences has more often than its controls."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore._checks import flag
from randcore._table import Parts, Table, counted, structured
from randcore.motifs._bars import draw_bars
from randcore.motifs._collections import MotifsLike, as_motifs, common_encoding, names_of, widths_of
from randcore.motifs._controls import Sets, with_control, with_shuffles
from randcore.motifs._results import FORMATS, ResultArray
from randcore.motifs._rna import RNA_NOTE, is_rna
from randcore.motifs._scanner import (
    PSEUDOCOUNT,
    SECONDS_PER_HIT,
    SECONDS_PER_WINDOW,
    Scanner,
    background_of,
    encode_for,
    two_stranded,
)
from randcore.sequences import DNA, SequencesLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FDR = 0.05
MAX_LETTERS = 1_000_000_000
_MOTIFS_IN_A_PIECE = 64
_SITES_IN_A_PIECE = 1 << 22
_MOST_BARS = 20
_UNLIKE_GC = 0.03

# A motif's counts, and whether it has a minus strand.
_Stranded = tuple[NDArray[np.float64], bool]


class Enrichment(ResultArray):
    """A structured array with a row for each motif, the most enriched first.

    The fields are `motif`, `share`, `control_share`, `p_value`, `q_value`, `central_p_value`,
    `threshold` and `description`. Columns, slices and selections of it are plain arrays.
    """

    @property
    def n_sequences(self) -> int:
        """The number of sequences that `share` is a share of."""
        return int(self._fact("n_sequences"))

    @property
    def n_controls(self) -> int:
        """The number of controls, pieces of controls or shuffles behind `control_share`."""
        return int(self._fact("n_controls"))

    def describe(self) -> str:
        """Return how many motifs are enriched, and against what."""
        control = counted(self.n_controls, "shuffle" if self._fact("shuffled") else "control")
        return (
            f"{(self['q_value'] <= FDR).sum():,} of {counted(len(self), 'motif')} enriched at "
            f"{FDR:.0%} FDR, in {counted(self.n_sequences, 'sequence')} against {control}"
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Compare the two shares, for the first 20 motifs; return the axes."""
        shown = self[:_MOST_BARS]
        labels = shown["motif"] + " " + shown["description"]
        marks = "shuffles" if self._fact("shuffled") else "controls", 100 * shown["control_share"]
        return draw_bars(labels, ("sequences", 100 * shown["share"]), marks, "% with a site", ax)

    def _summary(self) -> Parts:
        yield self.describe()
        fields = "motif description share control_share p_value q_value central_p_value"
        shown = {x: self[x] for x in fields.split() if x != "description" or self[x].any()}
        yield Table(shown, FORMATS, noun="motif")
        yield from self.notes


def motif_enrichment(
    known: MotifsLike,
    sequences: SequencesLike,
    control: SequencesLike | None = None,
    rng: Any = None,
    *,
    both_strands: bool = True,
    alphabet: str | None = None,
    mask_lowercase: bool = False,
    workers: jobs.Workers = None,
) -> Enrichment:
    """Rank known motifs by how many more of the sequences have a site than of the controls.

    Each sequence is scored by its best match. Fisher's exact test compares the two sets at a ladder
    of thresholds, and the least p-value is multiplied by the number of thresholds.

    Parameters
    ----------
    known : Motif, or list of them
        IUPAC words, matrices and Biopython motifs will do too. A repeated name gets "#2", "#3".
    sequences : list of str, dict by name, or records
        Such as peaks, centred on their summits. At most a billion letters, controls included.
    control : sequences, optional
        Long ones are cut into pieces, and both sets are trimmed about their centres to the same
        lengths. By default the controls are shuffles that keep each sequence's short words.
    rng : seed or generator, optional
        For the shuffles.
    both_strands, alphabet, mask_lowercase, workers
        As for `scan`.

    Returns
    -------
    Enrichment
        A structured array, best first. `share` and `control_share` are of the sequences with a site
        whose p-value is at most `threshold`. `q_value` is Benjamini and Hochberg's, over the
        motifs. `central_p_value` tests whether the sites lie nearer the centres than by chance.

    Examples
    --------
    >>> letters = np.random.RandomState(0).choice(list("ACGT"), (200, 100))
    >>> letters[:80, 46:54] = list("AGATAAGA")
    >>> peaks = ["".join(row) for row in letters]
    >>> result = rc.motif_enrichment({"E-box": "CACGTG", "GATA": "WGATAAGA"}, peaks, rng=1)
    >>> best = result[0]
    >>> print(best["motif"], best["share"].round(1), best["q_value"] < 1e-20)
    GATA 0.4 True
    """
    options = both_strands, alphabet, mask_lowercase, workers
    return enrich(known, sequences, control, rng, *options)[0]


def enrich(
    known: MotifsLike,
    sequences: SequencesLike,
    control: SequencesLike | None,
    rng: Any,
    both_strands: bool,
    alphabet: str | None,
    mask_lowercase: bool,
    workers: jobs.Workers,
) -> tuple[Enrichment, NDArray[np.float64]]:
    """Return the table, and for each of its rows a histogram of the sites from end to end."""
    motifs = as_motifs(known, "known", alphabet)
    widths, encoding = widths_of(motifs, _core.motifs.MAX_WIDTH, "a scan"), common_encoding(motifs)
    sequences, control = (list(x) if isinstance(x, Iterator) else x for x in (sequences, control))
    given = {"sequences": sequences} | ({} if control is None else {"control": control})
    encoded = [encode_for(encoding, given[x], alphabet, mask_lowercase, x) for x in given]
    if (letters := sum(each.codes.size for each in encoded)) > MAX_LETTERS:
        raise ValueError(
            f"the sequences and control have {letters:,} letters, but the limit is "
            f"{MAX_LETTERS:,}; take a sample"
        )
    censuses = [_core.motifs.take_census(x.codes, x.offsets, encoding.size, 0) for x in encoded]
    rooms = [int(runs.max()) for _, _, runs in censuses]
    for argument, room in zip(given, rooms, strict=True):
        if room < widths.min():
            raise ValueError(
                f"{argument} has no {widths.min()} known letters in a row, which a site needs: "
                "all are too short, missing or masked"
            )
    counts = [census[0] for census in censuses]
    notes = [] if control is None or encoding != DNA else _unlike_composition(*counts)
    # Both sets get like numbers of windows. Where letters are missing, that depends on the width.
    typical = min(int(np.median(widths)), *rooms)
    by_width = control is not None and np.sum(counts) < letters
    fitted = widths.clip(max=min(rooms)) if by_width else np.full(len(motifs), typical)
    ours, theirs = encoded[0], encoded[-1]
    sets = with_shuffles(ours, rng) if control is None else with_control(ours, theirs, typical)
    allowed = flag("both_strands", both_strands) and encoding == DNA
    rna = allowed and is_rna(sequences, alphabet)
    both = two_stranded(motifs, allowed and not rna, alphabet)
    background = background_of(None, np.sum(counts, axis=0), encoding, any(both))
    # The loosest threshold would give a typical sequence one site by chance.
    loosest = 1 / (sets.typical_length * (1 + any(both)))

    parts = []
    for width in np.unique(fitted).tolist():
        chosen = np.flatnonzero(fitted == width)
        their_sets = sets if width == typical else with_control(ours, theirs, width)
        group = [(motifs[index].counts, both[index]) for index in chosen]
        parts.append(_test(their_sets, background, loosest, group, workers))
    values = np.concatenate(parts)[fitted.argsort(kind="stable").argsort()]
    order = values[:, 0].argsort(kind="stable")  # By logarithms, since p-values may underflow.
    log_p, threshold, share, control_share, central = values[order, :5].T
    adjusted = np.exp(log_p) * len(motifs) / np.arange(1, len(motifs) + 1)
    rows = {
        "motif": names_of(motifs)[order],
        "share": share,
        "control_share": control_share,
        "p_value": np.exp(log_p),
        "q_value": np.minimum.accumulate(adjusted[::-1])[::-1],
        "central_p_value": central,
        "threshold": threshold,
        "description": np.array([motif.description for motif in motifs], object)[order],
    }
    table = Enrichment(
        structured(rows),
        n_sequences=sets.n_sequences,
        n_controls=sets.n_controls,
        shuffled=control is None,
        notes=(*sets.notes, *notes, *[RNA_NOTE] * rna),
    )
    return table, values[order, 5:]


def _unlike_composition(*counts: NDArray[np.int64]) -> list[str]:
    ours, theirs = (each[1:3].sum() / each.sum() for each in counts)
    note = (
        f"The sequences are {ours:.0%} G+C and the controls {theirs:.0%}, "
        f"which alone makes motifs rich in {'G and C' if ours > theirs else 'A and T'} enriched."
    )
    return [note] if abs(ours - theirs) >= _UNLIKE_GC else []


def _test(
    sets: Sets,
    background: NDArray[np.float64],
    loosest: float,
    motifs: list[_Stranded],
    workers: jobs.Workers,
) -> NDArray[np.float64]:
    """Return the kernel's row for each motif, with shares in place of its two counts."""
    n_all = len(sets.bounds)
    spans = jobs.split(len(motifs), min(max(_SITES_IN_A_PIECE // n_all, 1), _MOTIFS_IN_A_PIECE))
    results = jobs.run(
        partial(_test_piece, sets, background, loosest),
        [motifs[span.start : span.stop] for span in spans],
        workers=workers,
        seconds=len(motifs) * (SECONDS_PER_WINDOW * sets.codes.size + SECONDS_PER_HIT * n_all),
        sizes=map(len, spans),
        label="testing",
        unit="motifs",
    )
    values = np.concatenate(results)
    values[:, 2:4] /= sets.n_sequences, sets.n_controls
    return values


def _test_piece(
    sets: Sets, background: NDArray[np.float64], loosest: float, motifs: list[_Stranded]
) -> NDArray[np.float64]:
    matrices, both = zip(*motifs, strict=True)
    scanner = Scanner(matrices, both, background, PSEUDOCOUNT, loosest, grant_perfect=True)
    return scanner.kernel.test_enrichment(sets.codes, sets.bounds, sets.n_sequences)
