"""One self-contained web page on the motifs of a set of sequences. It has no script or link."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np
from numpy.typing import NDArray

from randcore._table import counted
from randcore.motifs._collections import names_of
from randcore.motifs._comparison import Comparison, compare_motifs
from randcore.motifs._enrichment import FDR, Enrichment
from randcore.motifs._logo import svg_logo
from randcore.motifs._motif import Motif, letter_heights
from randcore.motifs._report_parts import STYLE, histogram, probability, share_bars

_MOST_GROUPS = 15
_NAMES_IN_VIEW = 5
# An enriched motif is listed under a better one that it resembles with this q-value.
_ALIKE = 0.01

# What `enrich` returns: a table, and a histogram of the sites for each of its rows.
Tested = tuple[Enrichment, NDArray[np.float64]]


@dataclass(frozen=True)
class Report:
    """The motifs `found` and their `shares`; and with `known` ones, `matches` and `enriched`."""

    source: str
    command: str
    version: str
    length: int | None  # Of every sequence, if they have one.
    control: str | None
    found: list[Motif]
    shares: Tested
    known: list[Motif]
    matches: Comparison | None
    enriched: Tested | None

    def html(self) -> str:
        """Return the page."""
        return "\n".join(self._lines()) + "\n"

    @cached_property
    def _by_name(self) -> dict[str, Motif]:
        return dict(zip(names_of(self.known), self.known, strict=True))

    def _lines(self) -> Iterator[str]:
        title, table = escape(f"Motifs in {self.source}"), self.shares[0]
        yield '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
        yield f"<title>{title}</title><style>{STYLE}</style></head><body><h1>{title}</h1>"
        length = f" of {self.length:,} letters" if self.length else ""
        against = (
            f"{counted(table.n_controls, 'control')} from {escape(self.control)}"
            if self.control
            else f"{counted(table.n_controls, 'shuffle')} of them"
        )
        yield f"<p>{counted(table.n_sequences, 'sequence')}{length}, compared with {against}.</p>"
        common = [x for x in self.found[0].notes if all(x in m.notes for m in self.found[1:])]
        common = common if len(self.found) > 1 else []
        shown = [*common, *(x for x in table.notes if x not in self.found[0].notes)]
        yield from map(_note, shown)
        yield "<h2>Motifs found</h2>"
        for index, motif in enumerate(self.found):
            yield from self._card(index, motif, common)
        if self.enriched is not None:
            yield from self._enriched(*self.enriched)
        yield "<h2>How this was made</h2>"
        yield f"<pre>{escape(self.command)}</pre>"
        yield (
            f'<p class="quiet">randcore {escape(self.version)}. A found motif\'s p-value bounds '
            "the chance that the whole search finds one as strong where there is none. Shares "
            "count the sequences whose best match passes the threshold that best tells them from "
            "the controls, and the histograms show where those matches lie. Known motifs are "
            "matched by Tomtom's method and tested for enrichment by Fisher's exact test. Related "
            "factors bind alike, so a match names a family more surely than one member.</p>"
        )
        yield "</body></html>"

    def _card(self, index: int, motif: Motif, said: list[str]) -> Iterator[str]:
        table, profiles = self.shares
        row = table["motif"].tolist().index(motif.name)
        facts = [f"built from {counted(motif.n_sites, 'site')}"]
        if motif.p_value is not None:
            verdict = " (not significant)" * (motif.p_value > FDR)
            facts.append(f"p &le; {probability(max(motif.p_value, 1e-300))}{verdict}")
        yield (
            f"<section><h3>{index + 1}. {escape(motif.consensus)} "
            f'<span class="quiet">{escape(motif.name)}, {", ".join(facts)}</span></h3>'
            f'<div class="panels"><div>{self._logos(index, motif)}</div>'
        )
        shares = table["share"][row], table["control_share"][row]
        labels = "sequences", "controls" if self.control else "shuffles"
        yield f"<figure><figcaption>Share with a site</figcaption>{share_bars(shares, labels)}"
        half = max((self.length or 0) - motif.width, 0) // 2
        ends = (f"&minus;{half:,}", f"+{half:,}") if half else ("start", "end")
        yield (
            f"</figure><figure><figcaption>Where the sites lie</figcaption>"
            f"{histogram(profiles[row], ends)}<small>crowding at the centre: "
            f"p {_equals(table['central_p_value'][row])}</small></figure></div>"
        )
        yield from (_note(note) for note in motif.notes if note not in said)
        yield "</section>"

    def _logos(self, index: int, motif: Motif) -> str:
        if self.matches is None:
            return _logo(motif)
        match = self.matches.best[index]
        target = self._by_name[match["target"]]
        good = self.matches[
            (self.matches["query"] == motif.name) & (self.matches["q_value"] <= FDR)
        ]
        others = [self._by_name[name] for name in good["target"] if name != match["target"]]
        turned = target.reverse_complement() if match["strand"] == "-" else target
        offset, is_good = int(match["offset"]), match["q_value"] <= FDR
        start, end = min(offset, 0), max(offset + motif.width, target.width)
        caption = (
            f"{'Best known match' if is_good else 'No convincing match; the nearest is'} "
            f"{_name(target)}{', reverse strand' * (match['strand'] == '-')}, "
            f"q&nbsp;{_equals(match['q_value'])}"
        )
        return (
            f"{_logo(motif, offset - start, end - offset - motif.width)}"
            f'<figure{"" if is_good else " class=doubtful"} style="margin-top:10px">'
            f"{_logo(turned, -start, end - target.width)}<p>{caption}</p></figure>"
            f"{_folded(others, 'other known motif')}"
        )

    def _enriched(self, table: Enrichment, profiles: NDArray[np.float64]) -> Iterator[str]:
        yield f"<h2>Enriched known motifs</h2><p>{escape(table.describe())}.</p>"
        by_name = self._by_name
        waiting = table["motif"][table["q_value"] <= FDR].tolist()
        if not waiting:
            return
        controls = "controls" if self.control else "shuffles"
        titles = "motif", "logo", f"sequences / {controls}", "q-value", "sites", "central p"
        yield f'<div class="scroll"><table><tr>{"".join(f"<th>{x}</th>" for x in titles)}</tr>'
        rows = {name: row for row, name in enumerate(table["motif"].tolist())}
        for _ in range(_MOST_GROUPS):
            if not waiting:
                break
            row, motif = rows[waiting[0]], by_name[waiting.pop(0)]
            alike = self._resembling(motif)
            similar = [by_name[name] for name in waiting if name in alike]
            waiting = [name for name in waiting if name not in alike]
            yield (
                f"<tr><td>{_name(motif)}{_folded(similar, 'similar motif')}</td>"
                f"<td>{_logo(motif, scale=0.6)}</td>"
                f"<td>{share_bars((table['share'][row], table['control_share'][row]))}</td>"
                f'<td class="number">{probability(table["q_value"][row])}</td>'
                f"<td>{histogram(profiles[row])}</td>"
                f'<td class="number">{probability(table["central_p_value"][row])}</td></tr>'
            )
        yield f"</table></div>{_folded([by_name[name] for name in waiting], 'weaker motif')}"

    def _resembling(self, motif: Motif) -> set[str]:
        matches = compare_motifs(motif, self.known, max_q_value=_ALIKE, workers=1)
        return set(matches["target"][matches["q_value"] <= _ALIKE].tolist())


def _logo(motif: Motif, before: int = 0, after: int = 0, scale: float = 1.1) -> str:
    return svg_logo(letter_heights(motif), motif.letters, before, after, scale)


def _name(motif: Motif) -> str:
    if not motif.description:
        return f"<b>{escape(motif.name)}</b>"
    return f"<b>{escape(motif.description)}</b> <small>{escape(motif.name)}</small>"


def _folded(motifs: list[Motif], noun: str) -> str:
    if not motifs:
        return ""
    names = ", ".join(escape(f"{motif.description} {motif.name}".strip()) for motif in motifs)
    factors = list(dict.fromkeys(motif.description or motif.name for motif in motifs))
    first = escape(", ".join(factors[:_NAMES_IN_VIEW])) + "&hellip;" * (
        len(factors) > _NAMES_IN_VIEW
    )
    return f"<details><summary>and {counted(len(motifs), noun)}: {first}</summary>{names}</details>"


def _equals(value: float) -> str:
    text = probability(value)
    return text if text.startswith("&lt;") else f"=&nbsp;{text}"


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'
