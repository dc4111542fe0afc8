"""Drawing segments over the data, in a time that does not grow with the data."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _display

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from randcore.segmentation.result import Segmentation

_MOST_LABELS = 6
_MOST_NAMES = 30
# With more segments than this, each is drawn as heavily as its width deserves.
_FEW_SEGMENTS = 200
_MOST_SEGMENTS = 20_000


def draw(result: "Segmentation", ax: "Axes | None", sequence: str | None) -> "Axes":
    """Draw `result` on `ax`, or on a new figure."""
    segments, windows = result.segments, result.overview
    names = np.array(result.names)
    shown = np.ones(len(windows["series"]), bool)
    if sequence is not None:
        if sequence not in result.names:
            _checks.one_of("sequence", sequence, result.names[:_MOST_NAMES])
        segments = segments[segments["sequence"] == sequence]
        shown = names[windows["series"]] == sequence
    ax = ax or _display.new_axes(figsize=(10, 3.8))[0]
    if len(segments) == 0:
        return ax
    order = np.argsort(names)
    series = order[names.searchsorted(segments["sequence"], sorter=order)]
    lengths = np.zeros(len(names), np.int64)
    np.maximum.at(lengths, series, segments["end"])
    origins = lengths.cumsum() - lengths
    starts, ends = (segments[field] + origins[series] for field in ("start", "end"))
    middles = ((windows["start"] + windows["end"]) / 2 + origins[windows["series"]])[shown]

    fields, ylabel = _drawn_fields(result)
    width = int(windows["width"])
    for index, field in enumerate(fields):
        several = len(fields) > 1
        ax.plot(
            middles,
            windows[field][shown],
            ".",
            color=f"C{index}" if several else "0.55",
            alpha=0.25 if several else 0.7,
            markersize=3 if len(middles) > 200 else 6,
            markeredgewidth=0,
            label=None if several else "values" if width == 1 else f"means of {width:,} values",
        )
        if several or "state" not in (segments.dtype.names or ()):
            label = _display.literal(f" {field.removeprefix('freq_')}") if several else "segments"
            _draw_levels(ax, starts, ends, segments[field], f"C{index}", label)
        else:
            for state in np.unique(segments["state"]):
                its = segments["state"] == state
                levels = segments[field][its]
                _draw_levels(
                    ax,
                    starts[its],
                    ends[its],
                    levels,
                    f"C{state % 10}",
                    f"state {state}",
                    len(segments),
                )
    if result.model == "normal" and len(segments) <= _FEW_SEGMENTS:
        low, high = segments["mean"] - segments["sd"], segments["mean"] + segments["sd"]
        ax.bar(
            starts,
            high - low,
            ends - starts,
            low,
            align="edge",
            color="C0",
            alpha=0.15,
            label="± sd",
        )
        ax.use_sticky_edges = False
    _label_positions(ax, names, origins, lengths)
    ax.set(xlim=(starts[0], ends[-1]), ylabel=ylabel)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=8, frameon=False, fontsize="small")
    return ax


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


def _draw_levels(
    ax: "Axes",
    starts: NDArray[Any],
    ends: NDArray[Any],
    levels: NDArray[Any],
    colour: str,
    label: str,
    total: int = 0,
) -> None:
    """Draw one horizontal line a segment, as a single path that NaN breaks up."""
    few = max(total, len(starts)) <= _FEW_SEGMENTS
    if len(starts) > _MOST_SEGMENTS:  # The narrowest are far below a pixel wide.
        widest = np.argpartition(starts - ends, _MOST_SEGMENTS)[:_MOST_SEGMENTS]
        starts, ends, levels = starts[widest], ends[widest], levels[widest]
    gaps = np.full(len(starts), np.nan)
    ax.plot(
        np.column_stack([starts, ends, gaps]).ravel(),
        np.column_stack([levels, levels, gaps]).ravel(),
        color=colour,
        linewidth=2.5 if few else 1.5,
        solid_capstyle="projecting" if few else "butt",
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
