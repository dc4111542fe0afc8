"""What the lines above a table say: a ">" header, or the titles of CIS-BP, UniPROBE and RSAT."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from randcore.motifs._formats.lines import PADDING, Line

# A consensus, a name, and the threshold of HOMER's own scans. Between tabs, a name may have spaces.
_HOMER = re.compile(
    r">\s*([ACGTURYSWKMBDHVN]+)(?: *\t\s*([^\t]+?) *\t|\s+(\S+)\s)\s*-?\.?\d", re.IGNORECASE
)
_CIS_BP = re.compile(r"(Motif|TF\s+Name|Gene)\s+(\S+)$")
_UNIPROBE_OR_RSAT = re.compile(r"(?:Gene|Protein|MATRIX \d+/\d+ ):\s+(\S+)")


class Title(NamedTuple):
    """A motif's names, and the consensus if its header is HOMER's."""

    line: Line
    name: str = ""
    description: str = ""
    consensus: str = ""


def from_header(line: Line, could_be_homer: bool, is_homer: bool) -> Title:
    """Read a line that opens with ">"."""
    if (could_be_homer or is_homer) and (found := _HOMER.match(line.text)):
        return Title(line, found[2] or found[3], consensus=found[1])
    words = line.text.strip('"')[1:].split(maxsplit=1)
    if is_homer and len(words) > 1:
        return Title(line, words[1].split("\t")[0].strip())
    return Title(line, *words)


def from_titles(lines: Sequence[Line], alone: bool) -> Title:
    """Read plain lines. Above the only table of a file, a whole phrase is no name."""
    lines = [Line(number, text.strip(PADDING + '"')) for number, text in lines]
    matches = filter(None, (_CIS_BP.match(line.text) for line in lines))
    fields = {found[1].split()[0]: found[2] for found in matches}
    if name := fields.get("Motif") or fields.get("Gene"):
        return Title(lines[-1], name, fields.get("TF", ""))
    if found := next(filter(None, (_UNIPROBE_OR_RSAT.match(line.text) for line in lines)), None):
        return Title(lines[-1], found[1])
    words = lines[-1].text.split(maxsplit=1)
    return Title(lines[-1]) if alone and len(words) > 1 else Title(lines[-1], *words)
