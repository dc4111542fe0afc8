"""The XML output of MEME, STREME and DREME."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._alphabets import motif_alphabet, standard
from randcore.motifs._formats.lines import (
    TRUNCATED,
    Entry,
    FormatError,
    Line,
    Row,
    by_position,
    make_motif,
)
from randcore.motifs._matrices import DEFAULT_SITES, as_background
from randcore.motifs._motif import Motif

_PROGRAMS = "meme.xml, streme.xml or dreme.xml"


class _Place(Line):
    """Stands for a line in messages, since a parsed element does not know its own."""

    def error(self, cause: str) -> FormatError:
        return FormatError(f"{self.text}: {cause}")

    def refuse_decimal_commas(self) -> None:
        """Do nothing: the text is no row."""


def read(text: str) -> Iterator[Entry]:
    """Yield the motifs of an XML document."""
    root = _root(text)
    # Ambiguity codes say what they equal, or in old versions stand outside the alphabet.
    core = [x for x in root.iterfind(".//alphabet/letter") if "equals" not in x.attrib]
    symbols = {letter.get("id", ""): letter.get("symbol", "") for letter in core}
    if not symbols or any(len(symbol) != 1 for symbol in symbols.values()):
        raise FormatError("<alphabet>: it must list the letters, each with one symbol")
    background = _background(root, symbols)
    for index, element in enumerate(root.iterfind("motifs/motif"), start=1):
        name = element.get("name") or element.get("seq") or element.get("id", "")
        place = _Place(0, f"<motif> number {index}")
        yield Entry(name, place, partial(_motif, element, name, place, symbols, background))


def _root(text: str) -> Element:
    if text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        raise Line(1, "").error(f"this is a web page; read the {_PROGRAMS} beside it")
    try:
        root = fromstring(text.lstrip())
    except ParseError as error:
        line = error.position[0] + text[: text.index("<")].count("\n")
        hint = f"; {TRUNCATED}" if line > text.rstrip().count("\n") else ""
        raise Line(line, "").error(f"broken XML ({ErrorString(error.code)}){hint}") from None
    if root.tag.lower() not in ("meme", "streme", "dreme"):
        raise Line(1, "").error(f"this is <{root.tag:.40}>, but XML must be {_PROGRAMS}")
    return root


def _by_letter(element: Element) -> dict[str, str]:
    """Return the numbers in an element's attributes, or in its <value> children."""
    return {x.get("letter_id", ""): x.text or "" for x in element} or element.attrib


def _word(text: str) -> str:
    """Keep two numbers in one attribute from passing for one."""
    return "_".join(text.split())


def _background(root: Element, symbols: dict[str, str]) -> NDArray[np.float64] | None:
    for path in (".//background_frequencies/alphabet_array", ".//background"):
        if (element := root.find(path)) is not None:
            values = _by_letter(element)
            with suppress(KeyError, ValueError):  # A frequency that was rounded to 0 is unknown.
                frequencies = {symbol: float(values[key]) for key, symbol in symbols.items()}
                alphabet = standard(motif_alphabet("".join(symbols.values())))
                return as_background(frequencies, alphabet)
    return None


def _motif(
    element: Element,
    name: str,
    place: _Place,
    symbols: dict[str, str],
    background: NDArray[np.float64] | None,
) -> Motif:
    def total(*attributes: str) -> float | None:
        given = [_word(element.attrib[key]) for key in attributes if key in element.attrib]
        return sum(place.numbers(given, signed=attributes == ("llr",))) if given else None

    positions = element.findall("pos") or element.findall("probabilities//alphabet_array")
    cells = map(_by_letter, positions)
    rows = [
        Row(place, place.numbers([_word(cell.get(key, "")) for key in symbols])) for cell in cells
    ]
    if not rows or total("width", "length") not in (None, len(rows)):
        raise place.error(f"it has {len(rows)} positions, which is not its width")
    sites = total("sites", "nsites") or total("train_pos_count", "test_pos_count")
    return make_motif(
        [place] * len(rows),
        by_position(rows, len(symbols)),
        "".join(symbols.values()),
        name,
        n_sites=round(sites or 0) or DEFAULT_SITES,
        description=element.get("alt", ""),
        background=background,
        log_likelihood_ratio=total("llr"),
        p_value=total("test_pvalue"),
    )
