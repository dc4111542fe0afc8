"""What the readers share: numbered lines, rows of numbers, and errors that name the line."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._alphabets import motif_alphabet, standard
from randcore.motifs._matrices import LARGEST_COUNT, ROUNDING, in_order, scaled
from randcore.motifs._motif import Motif
from randcore.sequences import Alphabet, distinct_names

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SHORT_DECIMALS = re.compile(r"(?:[0-9]{1,15}+(?:\.[0-9]*+)?+(?:[ \t]++|\Z))*+")
_DECIMAL_COMMA = re.compile(r"\d,\d")
# A spreadsheet's error values also start with "#", and must not pass for comments.
_COMMENT = re.compile(r"#(?!DIV/0|N/A|[A-Z]+[!?])|```")
_SEPARATORS = str.maketrans(',;|"', "    ")
# What a spreadsheet leaves of empty cells, and the byte-order mark within joined files.
PADDING = " \t\r\n,;\ufeff\xa0"
TRUNCATED = "is the file truncated?"


class FormatError(ValueError):
    """A fault at one line of a motif file."""

    @property
    def suggests_truncation(self) -> bool:
        """Whether something is missing, and not just wrong."""
        return str(self).endswith(TRUNCATED)


class Line(NamedTuple):
    """A line that is not blank, without the white space around it."""

    number: int
    text: str

    def error(self, cause: str) -> FormatError:
        """Return the exception for a fault on this line."""
        return FormatError(f"line {self.number}: {cause}")

    def words(self) -> list[str]:
        """Split at white space, or at the separators of a spreadsheet."""
        return self.text.translate(_SEPARATORS).split()

    def refuse_decimal_commas(self) -> None:
        """Raise if commas stand between digits, though something else separates the numbers."""
        text = self.text
        if "," in text and _DECIMAL_COMMA.search(text) and re.search(r"\d(\s+|\s*;\s*)\d", text):
            raise self.error("has commas within numbers; write 1234.5, with a decimal point")

    def is_plain(self) -> bool:
        """Tell whether the line has only short decimals, as most rows of a matrix do."""
        return _SHORT_DECIMALS.fullmatch(self.text) is not None

    def row(self) -> "Row":
        """Return the whole line as counts or probabilities."""
        if self.is_plain():
            return Row(self, list(map(float, self.text.split())))
        return Row(self, self.numbers(self.words()))

    def numbers(self, words: Sequence[str], *, signed: bool = False) -> list[float]:
        """Return some of this line's words as counts or probabilities, or as `signed` scores."""
        self.refuse_decimal_commas()
        if "" in words or not _SHORT_DECIMALS.fullmatch(" ".join(words)):
            for word in words:
                self._check(word, signed)
        return list(map(float, words))

    def _check(self, word: str, signed: bool) -> None:
        if not is_number(word) or abs(float(word)) > LARGEST_COUNT:
            raise self.error(f"{word[:40]!r} is not a number")
        if float(word) < 0 and not signed:
            raise self.error(
                f"{word} is negative, but a motif needs counts or probabilities, not log odds"
            )


class Row(NamedTuple):
    """The numbers on one line of a matrix."""

    line: Line
    values: list[float]


class Entry(NamedTuple):
    """One motif of a file, not yet parsed, so that a fault in it need not cost the others."""

    name: str
    last: Line
    parse: Callable[[], Motif]


def read_lines(text: str) -> list[Line]:
    """Return the lines that are neither blank nor comments. Stop early at a FASTA record."""
    lines: list[Line] = []
    for number, raw in enumerate(text.split("\n"), start=1):
        bare = raw.strip(PADDING)
        if not bare or (bare[0] in "#`" and _COMMENT.match(bare)):
            continue
        lines.append(Line(number, bare))
        if bare.isalpha() and len(lines) > 1 and lines[-2].text.startswith(">"):
            cause = "has letters in place of counts; is this a FASTA file of sequences?"
            raise lines[-1].error(cause)
    return lines


def is_number(word: str) -> bool:
    """Tell whether `word` is a decimal number."""
    return _NUMBER.fullmatch(word) is not None


def by_position(rows: Sequence[Row], letters: int) -> NDArray[np.float64]:
    """Return the matrix of lines that each hold one position."""
    for line, values in rows:
        if len(values) != letters:
            hint = f"; {TRUNCATED}" if len(values) < letters and line is rows[-1].line else ""
            raise line.error(f"has {len(values)} numbers, but there are {letters} letters{hint}")
    return np.array([row.values for row in rows])


def make_motif(
    places: Sequence[Line],
    matrix: NDArray[np.float64],
    letters: str | Alphabet,
    name: str,
    *,
    n_sites: int | None = None,
    **fields: Any,
) -> Motif:
    """Return the motif of a matrix of valid numbers, whose row i stands on the line `places[i]`.

    It has probabilities if `n_sites` is given, or if it has fractions and most rows sum to 1.
    """
    try:
        alphabet = motif_alphabet(letters)
    except ValueError as error:
        raise places[0].error(str(error)) from None
    totals = matrix.sum(axis=1).tolist()
    if 0 in totals:
        column = f" in column {totals.index(0) + 1}" if places[0] is places[-1] else ""
        cause = f"every count{column} is zero, but each position needs a letter"
        raise places[totals.index(0)].error(cause)
    if n_sites is not None or (sums_to_one(totals) and (matrix % 1).any()):
        matrix = scaled(_as_probabilities(places, matrix, totals), n_sites)
    counts = in_order(matrix, alphabet, standard(alphabet))
    return Motif.__new__(Motif)._fill(counts, name, alphabet, **fields)


def sums_to_one(totals: Sequence[float]) -> bool:
    """Tell whether at least half of the totals are 1, as far as rounding allows."""
    return 2 * sum(abs(total - 1) <= ROUNDING for total in totals) >= len(totals)


def _as_probabilities(
    places: Sequence[Line], matrix: NDArray[np.float64], totals: list[float]
) -> NDArray[np.float64]:
    """Refuse a row that does not sum to 1, unless it is in percent or the same for all letters."""
    for index, total in enumerate(totals):
        if abs(total - 1) > ROUNDING:
            if abs(total - 100) > ROUNDING and np.ptp(matrix[index]) > 0:
                raise places[index].error(f"the probabilities sum to {total:.3g}, not 1")
            matrix[index] /= total
    return matrix


def sections(lines: Sequence[Line], opening: re.Pattern[str]) -> list[list[Line]]:
    """Cut before each line that matches `opening`. The first part, maybe empty, precedes all."""
    parts: list[list[Line]] = [[]]
    for line in lines:
        if opening.match(line.text):
            parts.append([])
        parts[-1].append(line)
    return parts


def headings(motifs: list[Motif]) -> list[list[str]]:
    """Return each motif's name as one word that no other has, and any description on one line."""
    names = distinct_names(["_".join(motif.name.split()) or motif.consensus for motif in motifs])
    descriptions = [" ".join(motif.description.split()) for motif in motifs]
    return [[a, b] if b else [a] for a, b in zip(names, descriptions, strict=True)]
