"""Naming motifs by their matches in a database."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _core, jobs
from randcore._checks import flag, number
from randcore._table import Parts, Table, counted
from randcore.motifs._alphabets import encoding_of
from randcore.motifs._collections import MotifsLike, as_motifs, common_alphabet, names_of, widths_of
from randcore.motifs._motif import filled_probabilities
from randcore.motifs._results import FORMATS, ResultArray
from randcore.sequences import DNA

MAX_Q_VALUE = 0.5
# Tomtom's own advice on how few targets still give a fair null distribution.
_FEW_TARGETS = 50
_SECONDS_PER_PAIR = 1e-9
_PAIRS_IN_A_PIECE = 10_000_000


class Comparison(ResultArray):
    """A structured array of the known motifs that resemble each query, best first.

    The fields are `query`, `target`, `offset`, `strand`, `p_value`, `q_value`, `overlap` and the
    target's `description`. Columns, slices and selections of it are plain arrays.
    """

    @property
    def best(self) -> NDArray[np.void]:
        """The best match of each query, in the order in which the queries were given."""
        rows = np.asarray(self)
        rows = rows[np.argsort(rows["p_value"], kind="stable")]
        first = dict(zip(rows["query"].tolist()[::-1], range(len(rows))[::-1], strict=True))
        return rows[[first[query] for query in self._fact("queries")]]

    def _summary(self) -> Parts:
        several = len(self._fact("queries")) > 1
        queries = counted(len(self._fact("queries")), "motif")
        yield (
            f"{counted(len(self), 'match', 'matches')} of {queries} among "
            f"{self._fact('targets'):,} known{'; the best of each:' * several}"
        )
        rows = self.best if several else self
        fields = ["query", "target", "description", "offset", "strand", "p_value", "q_value"]
        shown = {x: rows[x] for x in fields if x != "description" or rows[x].any()}
        yield Table(shown, FORMATS)
        yield from self.notes


def compare_motifs(
    found: MotifsLike,
    known: MotifsLike,
    *,
    max_q_value: float = MAX_Q_VALUE,
    both_strands: bool = True,
    workers: jobs.Workers = None,
) -> Comparison:
    """Name motifs by the known ones that they resemble, with the method of Tomtom.

    Each query slides along each target, and facing columns are scored by their Euclidean distance.
    A p-value is the chance of as good an alignment with a target of that width whose columns are
    drawn at random from all of `known`, which should therefore be a whole database.

    Parameters
    ----------
    found, known : Motif, or list of them
        The queries and the targets, at most 250 positions wide. IUPAC words, matrices and Biopython
        motifs will do too. A repeated name gets "#2", "#3".
    max_q_value : float
        Report the matches up to this false discovery rate, and in any case each query's best one.
        With 1, every pair is reported.
    both_strands : bool
        For DNA, also try each target's reverse complement. RNA meets DNA on one strand.
    workers : int or concurrent.futures.Executor, optional

    Returns
    -------
    Comparison
        A structured array, best first; `.best` has one row for each query. The query's first
        position faces position `offset` of the target, or of its reverse complement if `strand` is
        "-". The q-values are Benjamini and Hochberg's, for each query over all the targets.

    Examples
    --------
    >>> known = {"E-box": "NCACGTGN", "GATA": "WGATAAGA", "AP-1": "TGASTCA"}
    >>> rc.compare_motifs("CTTATC", known).best[["target", "offset", "strand"]].tolist()
    [('GATA', 1, '-')]
    """
    targets = as_motifs(known, "known")
    queries = as_motifs(found, "found", targets[0].alphabet)
    if not 0 <= (limit := number("max_q_value", max_q_value)) <= 1:
        raise ValueError(f"max_q_value is {max_q_value}, but must be from 0 to 1")
    ours, theirs = common_alphabet(queries, "found"), common_alphabet(targets, "known")
    if encoding_of(ours) != encoding_of(theirs):
        raise ValueError(f"found has the alphabet {ours}, but known has {theirs}; they must agree")
    both_strands = flag("both_strands", both_strands) and ours == theirs == DNA
    widths, target_widths = (
        widths_of(motifs, _core.motifs.MAX_COMPARED_WIDTH, "a comparison")
        for motifs in (queries, targets)
    )
    columns, bounds = filled_probabilities(queries), np.append(0, widths.cumsum())
    database = _Database(filled_probabilities(targets), target_widths)
    pairs = widths * target_widths.sum()
    pieces = [
        (columns[bounds[span.start] : bounds[span.stop]], widths[span.start : span.stop])
        for span in jobs.batches(pairs, _PAIRS_IN_A_PIECE)
    ]
    results = jobs.run(
        partial(_compare_piece, database, both_strands, limit),
        pieces,
        workers=workers,
        seconds=_SECONDS_PER_PAIR * pairs.sum(),
        sizes=[len(piece[1]) for piece in pieces],
        label="comparing",
        unit="motifs",
    )
    counts, matches = (np.concatenate(parts) for parts in zip(*results, strict=True))
    order = matches["p_value"].argsort(kind="stable")
    query = np.arange(len(queries)).repeat(counts)[order]
    target, offset = matches["target"][order], matches["offset"][order]
    names = names_of(queries)
    rows = {
        "query": names[query],
        "target": names_of(targets)[target],
        "offset": offset,
        "strand": np.where(matches["minus_strand"][order], "-", "+"),
        "p_value": matches["p_value"][order],
        "q_value": matches["q_value"][order],
        "overlap": np.minimum(offset + widths[query], target_widths[target]) - offset.clip(min=0),
        "description": np.array([motif.description for motif in targets], object)[target],
    }
    table = _core.motifs.blank_table(np.dtype([(x, rows[x].dtype) for x in rows]), len(order))
    for field, column in rows.items():
        table[field] = column
    few = f"The p-values are rough, since they rest on fewer than {_FEW_TARGETS} known motifs."
    notes = (few,) if len(targets) < _FEW_TARGETS else ()
    return Comparison(table, queries=tuple(names), targets=len(targets), notes=notes)


class _Database:
    """The kernel's targets, which another process rebuilds."""

    def __init__(self, probabilities: NDArray[np.float64], widths: NDArray[np.int64]) -> None:
        self._arguments = probabilities, widths
        self.kernel = _core.motifs.Database(probabilities, widths, probabilities.shape[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return _Database, self._arguments


def _compare_piece(
    database: _Database,
    both_strands: bool,
    limit: float,
    queries: tuple[NDArray[np.float64], NDArray[np.int64]],
) -> tuple[NDArray[np.int64], NDArray[np.void]]:
    return database.kernel.compare(*queries, both_strands, limit)
