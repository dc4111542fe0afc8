"""The lines of a MEME file before its first motif: the alphabet and the background."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from randcore.motifs._alphabets import motif_alphabet, standard
from randcore.motifs._formats.lines import TRUNCATED, Line, is_number
from randcore.motifs._matrices import as_background
from randcore.sequences import DNA, PROTEIN, Alphabet

_ONE_LINE = re.compile(r"alphabet\s*=\s*(\S+)", re.IGNORECASE)
_BLOCK = re.compile(r'(?i:alphabet)(\s+"[^\n]*"|\s+(?i:(dna|rna|protein)-like))*\s*(#.*)?')
_END = re.compile(r"end\s+alphabet", re.IGNORECASE)
_BACKGROUND = re.compile(r"background\s+letter", re.IGNORECASE)
_NAME_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|#.*')
_SYMBOL = re.compile(r"[A-Za-z0-9*.-]")


def column_order(symbol: str) -> tuple[int, str]:
    """Sort as MEME's columns do: upper case, lower case, digits, and then punctuation."""
    return [symbol.isupper(), symbol.islower(), symbol.isdigit(), True].index(True), symbol


def read_alphabet(lines: Sequence[Line]) -> Alphabet | None:
    """Return the letters of the matrices' columns, if the file names them."""
    for index, line in enumerate(lines):
        if found := _ONE_LINE.fullmatch(line.text):
            return _alphabet(line, found[1])
        if _BLOCK.fullmatch(line.text):
            symbols = sorted(_core_symbols(lines[index:]), key=column_order)
            return _alphabet(line, "".join(symbols))
    opening, frequencies = _frequencies(lines)
    if opening is None or len(frequencies) not in (DNA.size, PROTEIN.size):
        return None
    return _alphabet(opening, "".join(sorted(frequencies, key=column_order)))


def read_background(lines: Sequence[Line], alphabet: Alphabet | None) -> NDArray[np.float64] | None:
    """Return the frequencies, in the order of a motif's letters, if the file has them all."""
    line, frequencies = _frequencies(lines)
    # A rare letter may have been rounded to 0, which leaves its frequency unknown.
    if line is None or alphabet is None or not frequencies or not all(frequencies.values()):
        return None
    try:
        return as_background(frequencies, standard(alphabet))
    except ValueError as error:
        raise line.error(str(error)) from None


def write(alphabet: Alphabet, background: NDArray[np.float64]) -> Iterator[str]:
    """Yield the preamble of a minimal file, whose columns will be in `column_order`."""
    pairs = sorted(zip(alphabet.letters, background, strict=True), key=lambda x: column_order(x[0]))
    yield from ("MEME version 4", "")
    if alphabet.name != alphabet.letters:
        yield f"ALPHABET= {alphabet.letters}"
    elif all(map(_SYMBOL.fullmatch, alphabet.letters)):
        yield from ("ALPHABET", *(letter for letter, _ in pairs), "END ALPHABET")
    else:
        raise ValueError(f"MEME's format cannot spell the letters {alphabet}; use format='jaspar'")
    yield from ("", "strands: + -", "") if alphabet == DNA else ("",)
    yield "Background letter frequencies"
    yield " ".join(f"{letter} {frequency:.6f}" for letter, frequency in pairs)


def _alphabet(line: Line, letters: str) -> Alphabet:
    try:
        return motif_alphabet(letters)
    except ValueError as error:
        raise line.error(str(error)) from None


def _core_symbols(block: Sequence[Line]) -> list[str]:
    """Read lines like `A "Adenine" CC0000 ~ T`, and pass over ambiguity codes like `R = AG`."""
    symbols: list[str] = []
    for line in block[1:]:
        is_rule = line.text.startswith("****")  # MEME's full output frames the block with these.
        if _END.match(line.text) or (is_rule and symbols):
            return symbols
        definition = _NAME_OR_COMMENT.sub(" ", line.text)
        if not is_rule and "=" not in definition:
            symbols += [(part.split() or [""])[0] for part in definition.split("~")]
            if not all(map(_SYMBOL.fullmatch, symbols)):
                raise line.error("expected a symbol of the alphabet, or END ALPHABET")
    raise block[-1].error(f"the alphabet has no END ALPHABET; {TRUNCATED}")


def _frequencies(lines: Sequence[Line]) -> tuple[Line | None, dict[str, float]]:
    frequencies: dict[str, float] = {}
    opening = None
    for line in lines:
        if opening is None:
            opening = line if _BACKGROUND.match(line.text) else None
        elif len(words := line.words()) > 1 and len(words[0]) == 1 and is_number(words[1]):
            frequencies |= zip(words[::2], line.numbers(words[1::2]), strict=False)
        elif frequencies:
            break
    return opening, frequencies
