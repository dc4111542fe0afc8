"""The forms in which sequences arrive, reduced to names and texts."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from randcore import _checks
from randcore._stored import State, Stored

# A str, a record or a Biopython Seq; or a list, or a dict by name, of those.
SequencesLike: TypeAlias = Any

_FILE_NAME = re.compile(
    r"\w\.(fa|fasta|fna|faa|fas|fsa|ffn|txt|seq|bed|bedgraph|bdg|bg|bw|bigwig|csv|tsv|cnr|cns|seg)"
    r"(\.(gz|bgz|bz2|xz|zst))?$"
)
_LONGEST_PATH = 1024


@dataclass(slots=True, repr=False)
class Record(Stored):
    """One record of a FASTA file.

    Attributes
    ----------
    name : str
        The first word of the header.
    description : str
        The whole header after ">", name included, as in Biopython.
    sequence : str
        The letters and gaps, in their original case.
    """

    name: str
    description: str
    sequence: str
    # "genome.fa, line 7" for each unusual letter whose first use in the file is in this record.
    _places: dict[str, str] | None = field(default=None, compare=False)

    def _state(self) -> State:
        return {"name": self.name, "description": self.description, "sequence": self.sequence}

    def _restore(self, state: State) -> None:
        self.name, self.description = state["name"], state["description"]
        self.sequence, self._places = state["sequence"], None

    def __len__(self) -> int:
        return len(self.sequence)

    def __repr__(self) -> str:
        shown = self.sequence if len(self) <= 40 else f"{self.sequence[:37]}..."
        return f"Record({self.name!r}, {shown!r}, length={len(self)})"


class NamedTexts(NamedTuple):
    """Sequences as they were given (`items`), with a distinct name and a text for each."""

    names: list[str]
    texts: list[str]
    items: list[Any]
    single: bool


def is_sequences(data: object) -> bool:
    """Tell whether `data` is a sequence of letters, or a list or dict that starts with one.

    A list of labels such as ``["sun", "rain"]`` counts as a list of sequences.

    Examples
    --------
    >>> is_sequences("ACGT"), is_sequences({"a": "ACGT"}), is_sequences([0.5, 1.5])
    (True, True, False)
    """
    if isinstance(data, Mapping):
        data = next(iter(data.values()), None)
    elif isinstance(data, list | tuple):
        data = data[0] if data else None
    return _is_one(data)


def named_texts(sequences: SequencesLike, argument: str = "sequences") -> NamedTexts:
    """Return the names and texts of any accepted form of `sequences`; see `encode`."""
    single = _is_one(sequences)
    _refuse_file_name(sequences, argument)
    if isinstance(sequences, np.ndarray):
        _checks.fits_in_memory(argument, sequences.size)
    if not single and hasattr(sequences, "items"):
        pairs = list(sequences.items())
        names, items = [str(name) for name, _ in pairs], [item for _, item in pairs]
    elif single or (isinstance(sequences, Iterable) and not isinstance(sequences, set | frozenset)):
        items = [sequences] if single else list(sequences)
        names = ["" if type(item) is str else _name(item) for item in items]
    else:
        raise TypeError(
            f"{argument} is of type {type(sequences).__name__}, "
            "but must be a str, a record, or a list or dict of those"
        )
    if not items:
        raise ValueError(f"{argument} is empty, but must hold at least one sequence")
    _refuse_file_name(items[0], argument)
    names = [
        name or ("sequence" if single else f"sequence_{index}") for index, name in enumerate(names)
    ]
    texts = [
        item if type(item) is str else _text(item, argument, index)
        for index, item in enumerate(items)
    ]
    return NamedTexts(distinct_names(names), texts, items, single)


def _refuse_file_name(item: object, argument: str) -> None:
    """Catch "genome.fa", which would otherwise pass for a protein with a gap."""
    if isinstance(item, os.PathLike) or (isinstance(item, str) and _is_file_name(item)):
        raise TypeError(
            f"{argument} has the file name {str(item)!r}; read it first with rc.read_fasta or "
            "rc.sequences.read_track"
        )


def _is_file_name(text: str) -> bool:
    if len(text) > _LONGEST_PATH or text.isalnum():
        return False
    # An alignment is all in capitals, and may end in letters such as ".FA".
    ending = text[-16:] if text.isupper() else text[-16:].lower()
    return bool(_FILE_NAME.search(ending)) or os.path.isfile(text)


def _is_biopython(item: object, *class_names: str) -> bool:
    """Recognise Biopython's classes by name, which spares importing it."""
    return any(
        base.__name__ in class_names and base.__module__.startswith("Bio.")
        for base in type(item).__mro__
    )


def _is_one(item: object) -> bool:
    return isinstance(item, str | bytes | Record) or _is_biopython(
        item, "Seq", "MutableSeq", "SeqRecord"
    )


def _name(item: Any) -> str:
    if isinstance(item, Record):
        return item.name
    name = str(getattr(item, "id", None) or "")
    return "" if name == "<unknown id>" else name


def _text(item: Any, argument: str, index: int) -> str:
    if isinstance(item, Record):
        item = item.sequence
    elif _is_biopython(item, "SeqRecord"):
        item = item.seq
    if isinstance(item, bytes):
        return item.decode("latin-1")
    if isinstance(item, str) or _is_biopython(item, "Seq", "MutableSeq"):
        return str(item)
    raise TypeError(
        f"item {index} of {argument} is of type {type(item).__name__}, "
        "but must be a str or a record"
    )


def distinct_names(names: list[str]) -> list[str]:
    """Add "#2", "#3" and so on to the later uses of a name."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    uses: dict[str, int] = {}
    distinct = []
    for name in names:
        use = uses.get(name, 0) + 1
        while use > 1 and f"{name}#{use}" in taken:
            use += 1
        uses[name] = use
        distinct.append(name if use == 1 else f"{name}#{use}")
    return distinct
