"""Cutting the regions of a BED or narrowPeak file from a genome."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import islice
from typing import Any, NoReturn

from randcore import _checks
from randcore.sequences._fasta import iter_fasta
from randcore.sequences._files import File, source_name
from randcore.sequences._peaks import Region, read_bed
from randcore.sequences._records import Record, SequencesLike, named_texts

_COMPLEMENT = str.maketrans("ACGTURYKMBDHVacgturykmbdhv", "TGCAAYRMKVHDBtgcaayrmkvhdb")
_FIRST_LETTERS = 1000


def read_regions(
    path: File, genome: File | SequencesLike, width: int | None = None
) -> list[Record]:
    r"""Cut the regions of a BED or narrowPeak file from a genome, without loading the genome.

    Parameters
    ----------
    path : str, path or open file
        BED, narrowPeak or broadPeak, plain or compressed; "-" is standard input. A region on the
        minus strand is reverse-complemented.
    genome : str, path, open file, or sequences by name
        A plain FASTA file is read through its index (.fai), which is made beside it on first use.
        One that cannot be indexed, such as a compressed file, is read once, a record at a time.
    width : int, optional
        Cut this many bases around each narrowPeak summit, or else around each region's centre.

    Returns
    -------
    list of Record
        In the file's order, and named as bedtools names them, like "chr1:100-200(-)", so that
        `to_genome` can place results back on the genome.

    Examples
    --------
    >>> import io
    >>> peaks = io.StringIO("chr1 2 8 first 0 +\nchr1 0 4 second 0 -\n")
    >>> rc.read_regions(peaks, genome={"chr1": "AACACGTGTT"}, width=4)
    [Record('chr1:3-7(+)', 'ACGT', length=4), Record('chr1:0-4(-)', 'TGTT', length=4)]
    """
    width = None if width is None else _checks.integer("width", width, low=1)
    regions = read_bed(path, width)
    cutter = _Cutter(regions, source_name(path), width)
    if isinstance(genome, str | os.PathLike) or hasattr(genome, "read"):
        if not cutter.cut_through_index(genome):
            cutter.cut_each((record.name, record.sequence) for record in iter_fasta(genome))
    else:
        given = named_texts(genome, "genome")
        cutter.cut_each(zip(given.names, given.texts, strict=True))
    return list(map(_record, regions, cutter.texts))


def _record(region: Region, text: str) -> Record:
    name = f"{region.chromosome}:{region.start}-{region.end}"
    if region.strand:
        name += f"({region.strand})"
        text = text.translate(_COMPLEMENT)[::-1] if region.strand == "-" else text
    return Record(name, f"{name} {region.name}" if region.name else name, text)


class _Cutter:
    """Fills `texts` with the letters of each region, on the plus strand."""

    def __init__(self, regions: list[Region], source: str, width: int | None) -> None:
        self.texts = [""] * len(regions)
        self._regions, self._source, self._width = regions, source, width
        self._wanted: dict[str, list[int]] = defaultdict(list)
        for index, region in enumerate(regions):
            self._wanted[region.chromosome].append(index)

    def cut_each(self, chromosomes: Iterable[tuple[str, str]]) -> None:
        """Cut from whole chromosomes, as they go by."""
        names: dict[str, None] = {}
        for name, letters in chromosomes:
            if name in names and name in self._wanted:
                raise ValueError(f"the genome has two records called {name!r}")
            names[name] = None
            self._cut(name, len(letters), partial(_slice, letters))
        self._require_chromosomes(names)

    def cut_through_index(self, genome: Any) -> bool:
        """Cut with pyfaidx, unless the file is one that an index cannot describe."""
        import pyfaidx

        if hasattr(genome, "read") or genome == "-" or not os.path.isfile(genome):
            return False
        with open(genome, "rb") as file:
            if file.read(1) != b">" or os.fspath(genome).lower().endswith(("gz", ".bz2")):
                return False
        try:
            fasta = pyfaidx.Fasta(os.fspath(genome), as_raw=True)
        except (pyfaidx.FastaIndexingError, OSError, ValueError):
            return False
        with fasta:
            self._require_chromosomes(fasta.keys())
            # An index counts white space and position numbers as letters.
            if not all(fasta[name][:_FIRST_LETTERS].isalpha() for name in self._wanted):
                return False
            for name in self._wanted:
                self._cut(name, len(fasta[name]), partial(_fetch, fasta.faidx, name))
        return all(
            text.encode().isalpha() and len(text) == region.end - region.start
            for text, region in zip(self.texts, self._regions, strict=True)
        )

    def _cut(self, name: str, length: int, fetch: Callable[[int, int], str]) -> None:
        for index in self._wanted.get(name, ()):
            region = self._regions[index]
            if region.start < 0 or region.end > length:
                remedy = (
                    "drop it, or use a smaller width"
                    if self._width
                    else "is this the right genome?"
                )
                self._fail(
                    region,
                    f"the region from {region.start} to {region.end} runs past an end of {name}, "
                    f"which has {length:,} bases; {remedy}",
                )
            self.texts[index] = fetch(region.start, region.end)

    def _require_chromosomes(self, names: Collection[str]) -> None:
        for name, indices in self._wanted.items():
            if name not in names:
                alike = [known for known in names if _bare(known) == _bare(name)]
                hint = (
                    f"it calls it {alike[0]!r}, so rename the chromosomes in one of the files"
                    if alike
                    else f"its first records are {', '.join(islice(names, 5))}"
                )
                self._fail(self._regions[indices[0]], f"the genome has no {name!r}; {hint}")

    def _fail(self, region: Region, problem: str) -> NoReturn:
        raise ValueError(f"{self._source}, line {region.line}: {problem}")


def _slice(letters: str, start: int, end: int) -> str:
    return letters[start:end]


def _fetch(index: Any, name: str, start: int, end: int) -> str:
    return str(index.from_file(name, start + 1, end))


def _bare(chromosome: str) -> str:
    """Return what UCSC's and Ensembl's names for a chromosome have in common."""
    return chromosome.lower().removeprefix("chr").replace("mt", "m")
