"""MEME's minimal format, and the text output of MEME, STREME and DREME that contains it."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._alphabets import standard
from randcore.motifs._collections import common_alphabet
from randcore.motifs._formats import meme_preamble
from randcore.motifs._formats.lines import (
    TRUNCATED,
    Entry,
    Line,
    Row,
    by_position,
    headings,
    is_number,
    make_motif,
    sections,
)
from randcore.motifs._matrices import DEFAULT_SITES, in_order
from randcore.motifs._motif import Motif, filled_probabilities
from randcore.sequences import DNA, PROTEIN, Alphabet

_VERSION = re.compile(r"meme\s+version", re.IGNORECASE)
_PROBABILITIES = re.compile(r"letter-probability\s+matrix", re.IGNORECASE)
_LOG_ODDS = re.compile(r"log-odds\s+matrix", re.IGNORECASE)
SIGNATURE = re.compile("|".join(x.pattern for x in (_VERSION, _PROBABILITIES, _LOG_ODDS)), re.I)
_FULL_OUTPUT = re.compile(r"command\s+line\s+summary", re.IGNORECASE)
_LAST_SECTION = re.compile(r"stopped\s+because", re.IGNORECASE)
# The full output also has rules like "Motif 1 Description" and tables headed "MOTIF DIAGRAM".
_MOTIF = re.compile(r"MOTIF(\s|$)")
_ANY_CASE_MOTIF = re.compile(_MOTIF.pattern, re.IGNORECASE)
_SETTING = re.compile(r"\b(\w+)\s*=\s*(\S*)")
_STATISTICS = re.compile(r"\swidth\s*=")


def read(lines: Sequence[Line]) -> Iterator[Entry]:
    """Yield the motifs of a file in MEME's format, or of several joined, each with its alphabet."""
    for part in filter(None, sections(lines, _VERSION)):
        full = bool(_find(part, _FULL_OUTPUT))
        preamble, *records = sections(part, _MOTIF if full else _ANY_CASE_MOTIF)
        if stray := _find(preamble, _PROBABILITIES) or _find(preamble, _LOG_ODDS):
            raise preamble[stray[0]].error("this matrix has no MOTIF line above it")
        if full and not _find(part, _LAST_SECTION):
            raise part[-1].error(f"MEME's report ends before its last section; {TRUNCATED}")
        alphabet = meme_preamble.read_alphabet(preamble)
        background = meme_preamble.read_background(preamble, alphabet)
        for record in records:
            words = _STATISTICS.split(record[0].text)[0].split(maxsplit=2)
            _, name, description = [*words, "", ""][:3]
            parse = partial(_motif, record, name, description, alphabet, background)
            yield Entry(name, record[-1], parse)


def write(motifs: list[Motif]) -> Iterator[str]:
    """Yield the lines of a minimal MEME file, whose one background is the first motif's."""
    alphabet, background = common_alphabet(motifs), motifs[0].background
    if background is None:
        background = np.full(alphabet.size, 1 / alphabet.size)
    yield from meme_preamble.write(alphabet, background)
    order = sorted(
        range(alphabet.size), key=lambda i: meme_preamble.column_order(alphabet.letters[i])
    )
    rows = iter(filled_probabilities(motifs)[:, order].tolist())
    layout = " %.6f" * alphabet.size
    for motif, heading in zip(motifs, headings(motifs), strict=True):
        settings = f"alength= {alphabet.size} w= {motif.width} nsites= {motif.n_sites}"
        if motif.p_value is not None:
            # Readers take a missing E-value for 0. A p-value for a whole search is 1 - exp(-E).
            e_value = -math.log1p(-min(motif.p_value, math.nextafter(1, 0)))
            settings += f" E= {e_value:.3g} P= {motif.p_value:.6g}"
        yield from ("", " ".join(["MOTIF", *heading]), f"letter-probability matrix: {settings}")
        yield from [layout % tuple(row) for row in islice(rows, motif.width)]


def _find(lines: Sequence[Line], opening: re.Pattern[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if opening.match(line.text)]


def _motif(
    record: Sequence[Line],
    name: str,
    description: str,
    alphabet: Alphabet | None,
    background: NDArray[np.float64] | None,
) -> Motif:
    scores = not (openings := _find(record, _PROBABILITIES))
    if scores and not (openings := _find(record, _LOG_ODDS)):
        raise record[0].error(f"motif {name!r} has no letter-probability matrix; {TRUNCATED}")
    if len(openings) > 1:
        raise record[openings[1]].error("this matrix has no MOTIF line above it")
    opening, rest = record[openings[0]], record[openings[0] + 1 :]
    body = list(takewhile(_is_row, rest))
    rows = [Row(x, x.numbers(x.words(), signed=True)) if scores else x.row() for x in body]
    settings = _settings(opening, "w", "nsites", "p")
    width = settings.get("w")
    if not rows or width not in (None, len(rows)):
        promised = "" if width is None else f", but line {opening.number} says w= {width:g}"
        short = len(rows) < (width or 1)
        if short and len(rest) > len(rows):
            raise rest[len(rows)].error(f"expected row {len(rows) + 1} of motif {name!r}")
        hint = f"; {TRUNCATED}" if short else ""
        raise [opening, *body][-1].error(f"motif {name!r} has {len(rows)} rows{promised}{hint}")
    alphabet = alphabet or (PROTEIN if len(rows[0].values) == PROTEIN.size else DNA)
    matrix = by_position(rows, alphabet.size)
    if scores:
        matrix = _from_log_odds(body, matrix, alphabet, background)
    return make_motif(
        body,
        matrix,
        alphabet,
        name,
        description=description,
        n_sites=round(settings.get("nsites", 0)) or DEFAULT_SITES,
        background=background,
        log_likelihood_ratio=_settings(record[0], "llr").get("llr"),
        p_value=settings.get("p"),
    )


def _from_log_odds(
    body: Sequence[Line],
    scores: NDArray[np.float64],
    alphabet: Alphabet,
    background: NDArray[np.float64] | None,
) -> NDArray[np.float64]:
    """Undo log2(probability / background), which MEME gives in hundredths and others in bits."""
    frequencies = np.full(alphabet.size, 1 / alphabet.size)
    if background is not None:
        frequencies = in_order(background, standard(alphabet), alphabet)
    for per_bit in (1, 100):
        probabilities: NDArray[np.float64] = frequencies * np.exp2((scores / per_bit).clip(-99, 99))
        totals = probabilities.sum(axis=1, keepdims=True)
        if (fits := (totals > 0.5) & (totals < 2)).all():
            probabilities /= totals
            return probabilities
    raise body[fits.argmin()].error("these are not log odds against the file's background")


def _is_row(line: Line) -> bool:
    """Tell a row of a matrix, even one whose first number is spoilt, from what follows it."""
    if line.is_plain():
        return True
    numeric = list(map(is_number, line.words()))
    return any(numeric[:1]) or (len(numeric) > 2 and all(numeric[1:]))


def _settings(line: Line, *keys: str) -> dict[str, float]:
    """Return the numbers of those "key= value" pairs that the line has."""
    settings = {}
    for name, value in _SETTING.findall(line.text):
        if name.lower() in keys:
            if not value:
                raise line.error(f"{name}= has no value; {TRUNCATED}")
            settings[name.lower()] = line.numbers([value])[0]
    return settings
