"""Reading and writing motif files."""

import warnings
from collections.abc import Iterable

from randcore._checks import one_of
from randcore._table import counted
from randcore.motifs._collections import MotifsLike, as_motifs
from randcore.motifs._formats import canonical, meme, tables, transfac
from randcore.motifs._formats.lines import Entry, FormatError, Line, read_lines
from randcore.motifs._motif import Motif
from randcore.sequences import File, open_output, open_text, source_name

READ_FORMATS = ("meme", "jaspar", "pfm", "transfac", "homer")
_FIRST_LOOK = 1 << 16
_WRITERS = {"meme": meme.write, "jaspar": tables.write_jaspar}
_CAUSES_SHOWN = 3


def read_motifs(path: File, format: str | None = None) -> list[Motif]:
    r"""Read every motif of a MEME, JASPAR, plain PFM, TRANSFAC or HOMER file.

    That includes the collections of CIS-BP, ENCODE, HOCOMOCO, UniPROBE, RSAT and PRODORIC. A motif
    that cannot be used is left out, and named in a warning. A truncated file is an error.

    Parameters
    ----------
    path : str, path or open file
        Plain or compressed; "-" is standard input.
    format : {"meme", "jaspar", "pfm", "transfac", "homer"}, optional
        By default the content decides. "meme" is the minimal format, or the text or XML output of
        MEME, STREME or DREME.

    Returns
    -------
    list of Motif
        A motif without a name in the file is named for its consensus.

    Examples
    --------
    >>> import io
    >>> text = ">M1 TATA\nA [0 9 0 8]\nC [1 0 0 0]\nG [0 0 0 0]\nT [8 0 9 1]\n"
    >>> rc.read_motifs(io.StringIO(text))
    [<Motif 'M1': TATA, dna, width 4, 9 sites, 7.0 bits>]
    """
    if format is not None:
        format = one_of("format", format, READ_FORMATS)
    with open_text(path) as file:
        text = file.read(_FIRST_LOOK)
        try:
            if len(text) == _FIRST_LOOK:
                read_lines(text[: text.rfind("\n") + 1])  # Refuses a genome before it is loaded.
                text += file.read()
            motifs, left_out = _read(text, format)
        except FormatError as error:
            raise ValueError(f"{source_name(path)}, {error}") from None
    if not motifs:
        kinds = format or f"{', '.join(READ_FORMATS[:-1])} or {READ_FORMATS[-1]}"
        lines = text.rstrip().count("\n") + 1
        cause = f"up to its end at line {lines}" if text.strip() else "it is empty"
        raise ValueError(f"{source_name(path)} has no motif in {kinds} format ({cause})")
    if left_out:
        named = [f"{name or 'one without a name'!r} ({cause})" for name, cause in left_out]
        named[_CAUSES_SHOWN:] = [repr(name) for name, _ in left_out[_CAUSES_SHOWN:]]
        message = f"left out {counted(len(left_out), 'motif')} that cannot be used"
        warnings.warn(f"{source_name(path)}: {message}: {', '.join(named)}", stacklevel=2)
    return motifs


def write_motifs(motifs: MotifsLike, path: File, format: str = "meme") -> None:
    """Write motifs in MEME's minimal format or in JASPAR's.

    Parameters
    ----------
    motifs : Motif, or list of them
        White space in a name becomes "_", since both formats end the name there, and a repeated
        name gets "#2", "#3".
    path : str, path or open file
        "-" is standard output. An existing file is replaced only by a complete new one.
    format : {"meme", "jaspar"}
        MEME's keeps probabilities, the number of sites, the p-value and the first motif's
        background. It has no gaps, which become any letter. JASPAR's keeps the counts.

    Examples
    --------
    >>> rc.write_motifs(rc.Motif.from_sites(["TATA", "TATT"], "box"), "-", format="jaspar")
    >box
    A  [      0      2      0      1 ]
    C  [      0      0      0      0 ]
    G  [      0      0      0      0 ]
    T  [      2      0      2      1 ]
    """
    lines = list(_WRITERS[one_of("format", format, _WRITERS)](as_motifs(motifs)))
    with open_output(path) as file:
        file.write("\n".join(lines) + "\n")


def _read(text: str, format: str | None) -> tuple[list[Motif], list[tuple[str, FormatError]]]:
    """Return the motifs, and the name and fault of each that is left out."""
    if "\r" in text:  # From a file that the caller opened.
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if motifs := canonical.read(text, format):
        return motifs, []
    if format in (None, "meme") and text.lstrip().startswith("<"):
        from randcore.motifs._formats import meme_xml

        entries, last = meme_xml.read(text), None
    else:
        lines = read_lines(text)
        entries, last = iter(_entries(lines, format)), lines[-1] if lines else None
    motifs, left_out = [], []
    for entry in entries:
        try:
            motifs.append(entry.parse())
        except FormatError as error:
            if entry.last is last and _looks_cut(text, last, error):
                raise
            left_out.append((entry.name, error))
    if left_out and not motifs:
        raise left_out[0][1]
    return motifs, left_out


def _looks_cut(text: str, last: Line, error: FormatError) -> bool:
    """Tell whether a fault in a file's last motif may be the mark of a cut."""
    if last.words()[:1] == ["Pos"] and text.endswith("\n\n"):
        return False  # CIS-BP lists the motifs that it may not publish, with no rows.
    return error.suggests_truncation or not text.endswith(("\n", "]", "//"))


def _entries(lines: list[Line], format: str | None) -> Iterable[Entry]:
    """Read with the one reader whose signature the file has; another's motifs would be lost."""
    tagged = [line for line in lines if not line.text[0].isdigit()]
    signed = {
        reader: line
        for reader in (meme, transfac, tables)
        if (line := next((line for line in tagged if reader.SIGNATURE.match(line.text)), None))
    }
    if format is None and len(signed) > 1:
        first, second, *_ = sorted(signed.values())
        raise second.error(f"is in another format than line {first.number}; give each its own file")
    if format == "meme" or (format is None and meme in signed):
        return meme.read(lines)
    if format == "transfac" or (format is None and transfac in signed):
        return transfac.read(lines)
    return tables.read(lines, format)
