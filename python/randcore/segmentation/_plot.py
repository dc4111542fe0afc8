"""Drawing segments over a summary of the data."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _display

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from randcore.segmentation._result import Segmentation

_MOST_LABELS = 6
_MOST_NAMES = 30
_FEW_SEGMENTS = 200
_MOST_SEGMENTS = 20_000


def draw(result: "Segmentation", ax: "Axes | None", sequence: str | None) -> "Axes":
    """Draw `result` on `ax`, or on a new figure."""
    if sequence is not None and sequence not in result.names:
        _checks.one_of("sequence", sequence, result.names[:_MOST_NAMES])
    ax = ax or _display.new_axes(figsize=(10, 3.8))[0]
    layout = _Layout(result, sequence)
    segments, windows = layout.place(result.segments), result.overview
    if len(segments) == 0:
        return ax
    shown = layout.lengths[windows["series"]] > 0
    middles = ((windows["start"] + windows["end"]) / 2 + layout.origins[windows["series"]])[shown]
    dots: dict[str, Any] = {"markersize": 3 if len(middles) > 200 else 6, "markeredgewidth": 0}

    fields, ylabel = _drawn_fields(result)
    if len(fields) > 1:
        for index, field in enumerate(fields):
            ax.plot(middles, windows[field][shown], ".", color=f"C{index}", alpha=0.25, **dots)
            label = _display.literal(f" {field.removeprefix('freq_')}")
            _draw_levels(ax, segments, field, f"C{index}", label)
    else:
        label = "values" if windows["width"] == 1 else f"means of {int(windows['width']):,} values"
        ax.plot(middles, windows[fields[0]][shown], ".", color="0.55", label=label, **dots)
        _draw_segments(ax, segments, fields[0])
    _draw_outliers(ax, layout.place(result.outliers))
    _label_positions(ax, layout.names, layout.origins, layout.lengths)
    ax.set(xlim=(segments["start"][0], segments["end"][-1]), ylabel=ylabel)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=8, frameon=False, fontsize="small")
    return ax


class _Layout:
    """Lays the sequences end to end. One that is not drawn has no length."""

    def __init__(self, result: "Segmentation", sequence: str | None) -> None:
        self.names = np.array(result.names)
        self.lengths = np.zeros(len(self.names), np.int64)
        np.maximum.at(self.lengths, self._series(result.segments), result.segments["end"])
        if sequence is not None:
            self.lengths[self.names != sequence] = 0
        self.origins = self.lengths.cumsum() - self.lengths

    def place(self, table: NDArray[Any]) -> NDArray[Any]:
        """Return a copy of the rows that are drawn, with `start` and `end` along the axis."""
        rows: NDArray[Any] = table[self.lengths[self._series(table)] > 0]
        for field in ("start", "end"):
            rows[field] += self.origins[self._series(rows)]
        return rows

    def _series(self, table: NDArray[Any]) -> NDArray[np.intp]:
        order = np.argsort(self.names)
        return np.asarray(order[self.names.searchsorted(table["sequence"], sorter=order)])


def _draw_segments(ax: "Axes", segments: NDArray[Any], field: str) -> None:
    fields = segments.dtype.names or ()
    if "state" in fields:
        for state in np.unique(segments["state"]):
            its = segments[segments["state"] == state]
            _draw_levels(ax, its, field, f"C{state % 10}", f"state {state}")
    else:
        _draw_levels(ax, segments, field, "C0", "segments")
    if "sd" in fields and len(segments) <= _FEW_SEGMENTS:
        edges = np.column_stack([segments["start"], segments["end"]]).ravel()
        mean, sd = segments["mean"].repeat(2), segments["sd"].repeat(2)
        ax.fill_between(edges, mean - sd, mean + sd, color="C0", alpha=0.15, lw=0, label="± sd")


def _draw_outliers(ax: "Axes", outliers: NDArray[Any]) -> None:
    """Mark them along the top, since their values would flatten the rest."""
    if len(outliers):
        places = outliers["start"][:: len(outliers) // _MOST_SEGMENTS + 1]
        heights, along_top = np.full(len(places), 0.98), ax.get_xaxis_transform()
        ax.plot(places, heights, "|", color="C3", transform=along_top, label="outliers")


def _drawn_fields(result: "Segmentation") -> tuple[list[str], str]:
    fields = result.segments.dtype.names or ()
    heads = "frequency of H" if "freq_H" in fields else "frequency of 1"
    for field, label in (("gc", "GC content"), ("p", heads), ("mean", "value")):
        if field in fields:
            return [field], label
    frequencies = [field for field in fields if field.startswith("freq_")]
    # The labels that vary most are those that made the changes.
    table: NDArray[Any] = result.segments
    frequencies.sort(key=lambda field: -np.nanvar(table[field]))
    return frequencies[:_MOST_LABELS], "frequency"


def _draw_levels(ax: "Axes", segments: NDArray[Any], field: str, colour: str, label: str) -> None:
    """Draw one horizontal line a segment, as a single path that NaN breaks up."""
    if len(segments) > _MOST_SEGMENTS:  # The narrowest are far below a pixel wide.
        widths = segments["end"] - segments["start"]
        segments = segments[np.argpartition(-widths, _MOST_SEGMENTS)[:_MOST_SEGMENTS]]
    gaps = np.full(len(segments), np.nan)
    ax.plot(
        np.column_stack([segments["start"], segments["end"], gaps]).ravel(),
        np.column_stack([segments[field], segments[field], gaps]).ravel(),
        color=colour,
        linewidth=2.5 if len(segments) <= _FEW_SEGMENTS else 1.5,
        solid_capstyle="projecting",  # This keeps the narrowest segments visible.
        snap=False,
        label=label,
        zorder=3,
    )


def _label_positions(
    ax: "Axes", names: NDArray[np.str_], origins: NDArray[Any], lengths: NDArray[Any]
) -> None:
    from matplotlib.ticker import EngFormatter

    drawn = np.flatnonzero(lengths)
    if len(drawn) == 1:
        name = str(names[drawn[0]])
        ax.set_xlabel("position" if name == "sequence" else f"position in {_display.literal(name)}")
        if lengths.max() >= 10_000:
            ax.xaxis.set_major_formatter(EngFormatter())
        return
    wide = drawn[lengths[drawn] >= lengths.sum() / (4 * _MOST_NAMES)]
    wide = np.sort(wide[np.argsort(-lengths[wide])[:_MOST_NAMES]])
    for edge in np.union1d(origins[wide], origins[wide] + lengths[wide]):
        ax.axvline(edge, color="0.8", linewidth=0.6, zorder=0)
    labels = [_display.literal(str(name)[:24]) for name in names[wide]]
    rotation = 90 if sum(map(len, labels)) > 60 else 0
    ax.set_xticks(origins[wide] + lengths[wide] / 2, labels, rotation=rotation)
    ax.set_xlabel(f"{len(drawn):,} sequences, end to end")
