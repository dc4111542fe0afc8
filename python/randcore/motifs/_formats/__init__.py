"""Reading and writing motif files."""

from collections.abc import Iterable

from randcore._checks import one_of
from randcore.motifs._collections import as_motifs
from randcore.motifs._formats import meme, tables, transfac
from randcore.motifs._formats.lines import FormatError, Line, read_lines
from randcore.motifs._motif import Motif
from randcore.sequences import File, open_output, open_text, source_name

READ_FORMATS = ("meme", "jaspar", "pfm", "transfac", "homer")
_WRITERS = {"meme": meme.write, "jaspar": tables.write_jaspar}


def read_motifs(path: File, format: str | None = None) -> list[Motif]:
    r"""Read every motif of a MEME, JASPAR, plain PFM, TRANSFAC or HOMER file.

    Parameters
    ----------
    path : str, path or open file
        Plain or compressed; "-" is standard input.
    format : {"meme", "jaspar", "pfm", "transfac", "homer"}, optional
        By default the content decides. "meme" is the minimal format or MEME's full text output.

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
    try:
        with open_text(path) as file:
            lines = read_lines(file)
        motifs = _parse(lines, format)
    except FormatError as error:
        raise ValueError(f"{source_name(path)}, {error}") from None
    if not motifs:
        kinds = format or f"{', '.join(READ_FORMATS[:-1])} or {READ_FORMATS[-1]}"
        cause = f"up to its end at line {lines[-1].number}" if lines else "it is empty"
        raise ValueError(f"{source_name(path)} has no motif in {kinds} format ({cause})")
    return motifs


def write_motifs(motifs: Motif | Iterable[Motif], path: File, format: str = "meme") -> None:
    """Write motifs in MEME's minimal format or in JASPAR's.

    Parameters
    ----------
    motifs : Motif, or list of them
        White space in a name becomes "_", since both formats end the name there.
    path : str, path or open file
        "-" is standard output. An existing file is replaced only by a complete new one.
    format : {"meme", "jaspar"}
        MEME's keeps probabilities, the number of sites, the p-value and the first motif's
        background. JASPAR's keeps the counts.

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


def _parse(lines: list[Line], format: str | None) -> list[Motif]:
    """Read with the one reader whose signature the file has; another's motifs would be lost."""
    signed = {
        reader: line
        for reader in (meme, transfac, tables)
        if (line := next((line for line in lines if reader.SIGNATURE.match(line.text)), None))
    }
    if format is None and len(signed) > 1:
        first, second, *_ = sorted(signed.values())
        raise second.error(f"is in another format than line {first.number}; give each its own file")
    for name, reader in (("meme", meme), ("transfac", transfac)):
        if format == name or (format is None and reader in signed):
            motifs: list[Motif] = reader.read(lines)
            return motifs
    return tables.read(lines, format)
