"""Every match of known motifs in sequences."""

import warnings
from collections.abc import Iterator, Mapping

from numpy.typing import ArrayLike

from randcore import jobs
from randcore.motifs._collections import MotifsLike
from randcore.motifs._hits import Hits
from randcore.motifs._scan_job import Found, ScanJob
from randcore.motifs._scanner import PSEUDOCOUNT
from randcore.sequences import SequencesLike

MAX_HITS = 100_000_000


def scan(
    motifs: MotifsLike,
    sequences: SequencesLike,
    p_value: float | None = None,
    *,
    background: ArrayLike | Mapping[str, float] | str | None = None,
    both_strands: bool = True,
    pseudocount: float = PSEUDOCOUNT,
    alphabet: str | None = None,
    mask_lowercase: bool = False,
    max_hits: int = MAX_HITS,
    workers: jobs.Workers = None,
) -> Hits:
    """Find every window whose match to a motif has a p-value of at most `p_value`.

    A letter scores log2(probability / background), rounded to 0.01, and a window scores the sum.
    Its p-value is the exact chance that letters drawn independently from the background score as
    much. Windows with a missing letter are skipped.

    Parameters
    ----------
    motifs : Motif, or list of them
        At most 1,000 positions wide. IUPAC words, matrices and Biopython motifs will do too. A
        repeated name gets "#2", "#3".
    sequences : str, list, dict or records
    p_value : float, optional
        The threshold for one window on one strand. By default it is 1e-4, or the p-value of a
        motif's perfect matches if that is larger. A given one out of reach draws a warning.
    background : "uniform", dict by letter or array, optional
        By default, the letter frequencies of `sequences`, for DNA over both strands. When both
        strands are scanned, a given one is likewise averaged with its complement.
    both_strands : bool
        For DNA, also scan the minus strand. Its hits are in forward coordinates. An RNA motif
        has no minus strand, nor have sequences with U for every T.
    pseudocount : float
        Added to each position's counts, shared among the letters as in the background.
    alphabet : str, optional
        The motifs' own. Name it only for peptides that could be taken for DNA, or as "dna" to
        scan RNA on both strands.
    mask_lowercase : bool
        Skip lower-case letters, as in a soft-masked genome.
    max_hits : int
        Stop with an error if there are more hits. Each takes 60 bytes.
    workers : int or concurrent.futures.Executor, optional

    Returns
    -------
    Hits
        A structured array of `motif`, `sequence`, `start`, `end`, `strand`, `score`, `p_value` and
        `q_value`, with a `.summary` of each motif. The q-values are Benjamini and Hochberg's, for
        each motif over all its windows. To ask which motifs are enriched, use `motif_enrichment`.

    Examples
    --------
    >>> gata = rc.Motif.from_sites(["AGATAAGA", "TGATAAGA", "AGATAAGG"], "GATA")
    >>> rc.scan(gata, {"gene": "CCAGATAAGACGCGTCTTATCAGG"}, background="uniform")
    2 hits, where chance alone would give 0.0021
    motif  sequence  start  end  strand  score   p_value   q_value
    GATA       gene      2   10       +  14.54  1.53e-05  0.000519
    GATA       gene     14   22       -  13.55  4.58e-05  0.000778
    """
    job = ScanJob(
        motifs, p_value, background, both_strands, pseudocount, alphabet, mask_lowercase, max_hits
    )
    encoded = job.survey(list(sequences) if isinstance(sequences, Iterator) else sequences)
    pieces: list[Found] = []
    job.match([encoded], pieces.append, workers)
    if job.warning:
        warnings.warn(job.warning, stacklevel=2)
    return job.table(encoded, pieces)
