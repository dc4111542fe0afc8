"""What the readers share: numbered lines, rows of numbers, and errors that name the line."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._motif import ROUNDING, Motif

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SHORT_DECIMALS = re.compile(r"(?:[0-9]{1,15}+(?:\.[0-9]*+)?+(?: |\Z))*+")
_DECIMAL_COMMA = re.compile(r"\d,\d")
# A spreadsheet's error values also start with "#", and must not pass for comments.
_COMMENT = re.compile(r"#(?!DIV/0|N/A|[A-Z]+[!?])|```")
_SEPARATORS = str.maketrans(',;|"', "    ")
# What a spreadsheet leaves of empty cells, and the byte-order mark within joined files.
_PADDING = " \t\r\n,;\ufeff\xa0"
TRUNCATED = "is the file truncated?"


class FormatError(ValueError):
    """A fault at one line of a motif file."""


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

    def numbers(self, words: Sequence[str]) -> list[float]:
        """Return some of this line's words as counts or probabilities."""
        self.refuse_decimal_commas()
        if not _SHORT_DECIMALS.fullmatch(" ".join(words)):
            for word in words:
                self._check_count(word)
        return list(map(float, words))

    def _check_count(self, word: str) -> None:
        if not is_number(word) or math.isinf(float(word)):
            raise self.error(f"{word[:40]!r} is not a number")
        if float(word) < 0:
            raise self.error(
                f"{word} is negative, but a motif needs counts or probabilities, not log odds"
            )


class Row(NamedTuple):
    """The numbers on one line of a matrix."""

    line: Line
    values: list[float]


def read_lines(texts: Iterable[str]) -> list[Line]:
    """Return the lines that are neither blank nor comments. Stop early at a FASTA record."""
    lines: list[Line] = []
    for number, raw in enumerate(texts, start=1):
        line = Line(number, raw.strip(_PADDING))
        if line.text.isalpha() and lines and lines[-1].text.startswith(">"):
            raise line.error("has letters in place of counts; is this a FASTA file of sequences?")
        if line.text and not _COMMENT.match(line.text):
            lines.append(line)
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
        if not any(values):
            raise line.error("every count is zero, but each position needs a letter")
    return np.array([row.values for row in rows])


def check_probabilities(rows: Sequence[Row]) -> None:
    """Raise unless each row sums to 1."""
    for line, values in rows:
        if abs(sum(values) - 1) > ROUNDING:
            hint = f"; {TRUNCATED}" if sum(values) < 1 and line is rows[-1].line else ""
            raise line.error(f"the probabilities sum to {sum(values):.3g}, not 1{hint}")


def make_motif(line: Line, counts: NDArray[np.float64], name: str, **fields: Any) -> Motif:
    """Return a Motif, and blame `line` for whatever it refuses."""
    try:
        return Motif(counts, name, **fields)
    except ValueError as error:
        raise line.error(str(error)) from None


def sections(lines: Sequence[Line], opening: re.Pattern[str]) -> list[list[Line]]:
    """Cut before each line that matches `opening`. The first part, maybe empty, precedes all."""
    parts: list[list[Line]] = [[]]
    for line in lines:
        if opening.match(line.text):
            parts.append([])
        parts[-1].append(line)
    return parts


def heading(motif: Motif) -> list[str]:
    """Return the motif's name as one word, and its description, if any, on one line."""
    name = "_".join(motif.name.split()) or motif.consensus
    return [name, " ".join(motif.description.split())] if motif.description.strip() else [name]
