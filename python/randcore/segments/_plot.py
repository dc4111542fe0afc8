"""Drawing segments over a summary of the data."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _display

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 6
_MOST_NAMES = 30
_LETTERS_ACROSS = 80
_FEW_SEGMENTS = 200
_MOST_SEGMENTS = 20_000
_MOST_VALUES = 30_000
_WINDOWS = 1000
_CALL_COLOURS = {"neutral": "0.1", "gain": "C3", "loss": "C0"}


class Region(NamedTuple):
    name: str
    start: int
    end: int | None


def parse_region(names: tuple[str, ...], argument: str, region: Any) -> Region:
    """Read "chr1:100-200", "chr1" or (name, start, end)."""
    if isinstance(region, str):
        found = (
            None if region in names else re.fullmatch(r"(.+):(\d[\d,]*)-(\d[\d,]*)", region.strip())
        )
        ends = [int(end.replace(",", "")) for end in found.groups()[1:]] if found else (0, None)
        region = (found[1] if found else region, *ends)
    if not isinstance(region, tuple | list) or len(region) != 3:
        raise TypeError(
            f"{argument} is {region!r:.60}, but must be like 'chr1:100-200' or (name, start, end)"
        )
    name, start, end = region
    if name not in names:  # Files differ in whether they write "chr9" or "9".
        bare = str(name).removeprefix("chr")
        name = next((other for other in names if other.removeprefix("chr") == bare), name)
    if name not in names:
        _checks.one_of(argument, name, names[:_MOST_NAMES])
    start = _checks.integer(f"the start of {argument}", start, low=0)
    if end is not None:
        end = _checks.integer(f"the end of {argument}", end, low=start + 1)
    return Region(name, start, end)


def draw(
    names: tuple[str, ...],
    segments: NDArray[Any],
    windows: dict[str, NDArray[Any]],
    outliers: NDArray[Any],
    ax: "Axes | None",
    region: Region | None,
    ylim: tuple[float, float] | None,
) -> "Axes":
    """Draw on `ax`, or on a new figure."""
    layout = _Layout(names, segments, region)
    segments = layout.place(segments)
    if len(segments) == 0 and region is not None and region.end is not None:
        raise ValueError(f"region is {region.name}:{region.start}-{region.end}, which has no data")
    ax = ax or _display.new_axes(figsize=(10, 3.8))[0]
    if len(segments) == 0:
        return ax
    fields, ylabel = _drawn_fields(segments)
    if fields[0].startswith("mean_") and "state" in (segments.dtype.names or ()):
        _draw_segments(ax, segments, "state")  # No one level stands for several columns.
        ax.set_yticks(np.unique(segments["state"]))
        return _finish(ax, layout, segments, "state")
    middles, heights, width = _points(windows, fields, layout)
    dots: dict[str, Any] = {"markeredgewidth": 0, "rasterized": len(middles) > 5 * _WINDOWS}
    dots["markersize"] = 6 if len(middles) <= 200 else 3 if len(middles) <= 5 * _WINDOWS else 2

    if len(fields) > 1:
        for index, field in enumerate(fields):
            ax.plot(middles, heights[index], ".", color=f"C{index}", alpha=0.25, **dots)
            _draw_levels(ax, segments, field, f"C{index}", _display.literal(f" {field[5:]}"))
    else:
        label = "values" if width == 1 else f"means of {width:,} values"
        ax.plot(middles, heights[0], ".", color="0.65", label=label, **dots)
        _draw_segments(ax, segments, fields[0])
    _mark(ax, layout.place(outliers), 0.98, "|", "outliers")
    if ylim is None and ylabel == "value":
        ylim = _limits(heights, np.array([segments[field] for field in fields]))
    if ylim is not None:
        low, high = ax.set_ylim(ylim)
        levels = np.array([segments[field] for field in fields])
        _mark(ax, segments[(levels > high).any(axis=0)], 0.98, "^", "above the axis")
        _mark(ax, segments[(levels < low).any(axis=0)], 0.02, "v", "below the axis")
    return _finish(ax, layout, segments, ylabel)


def _finish(ax: "Axes", layout: "_Layout", segments: NDArray[Any], ylabel: str) -> "Axes":
    _label_positions(ax, layout.names, layout.edges, layout.lengths)
    limits = max(segments["start"][0], layout.start), min(segments["end"][-1], layout.end)
    ax.set(xlim=limits, ylabel=ylabel)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=8, frameon=False, fontsize="small")
    return ax


class _Layout:
    """Lays the sequences end to end. One that is not drawn has no length."""

    def __init__(
        self, names: tuple[str, ...], segments: NDArray[Any], region: Region | None
    ) -> None:
        self.names = np.array(names)
        self.lengths = np.zeros(len(self.names), np.int64)
        np.maximum.at(self.lengths, self._series(segments), segments["end"])
        if region is not None:
            self.lengths[self.names != region.name] = 0
        firsts = np.zeros_like(self.lengths)
        if np.count_nonzero(self.lengths) > 1:  # Each then starts at its first position.
            firsts += self.lengths
            np.minimum.at(firsts, self._series(segments), segments["start"])
        self.lengths -= firsts
        self.edges = self.lengths.cumsum() - self.lengths
        self.origins = self.edges - firsts
        self.start = region.start if region else 0
        self.end = (region and region.end) or int((firsts + self.lengths).sum())

    def shows(self, series: NDArray[Any], table: Any) -> NDArray[np.bool_]:
        """Tell which rows of a table are drawn."""
        inside = (table["end"] > self.start) & (table["start"] < self.end)
        return np.asarray(inside & (self.lengths[series] > 0))

    def place(self, table: NDArray[Any]) -> NDArray[Any]:
        """Return a copy of the rows that are drawn, with `start` and `end` along the axis."""
        rows: NDArray[Any] = table[self.shows(self._series(table), table)]
        for field in ("start", "end"):
            rows[field] += self.origins[self._series(rows)]
        return rows

    def _series(self, table: NDArray[Any]) -> NDArray[np.intp]:
        order = np.argsort(self.names)
        return np.asarray(order[self.names.searchsorted(table["sequence"], sorter=order)])


def _points(
    windows: dict[str, NDArray[Any]], fields: list[str], layout: _Layout
) -> tuple[NDArray[Any], NDArray[Any], int]:
    """Return the places and heights of the windows, joined if they are many, and their width."""
    shown = layout.shows(windows["series"], windows) & (windows["n"] > 0)
    series, width = windows["series"][shown], int(windows["width"])
    middles = (windows["start"] + windows["end"])[shown] / 2 + layout.origins[series]
    points = np.array([middles, *(windows[field][shown] for field in fields)])
    if len(series) > (_MOST_VALUES if width == 1 else 2 * _WINDOWS):
        step = len(series) // _WINDOWS
        firsts = np.union1d(np.arange(0, len(series), step), np.flatnonzero(np.diff(series)) + 1)
        sizes = windows["n"][shown] * ~np.isnan(points)
        totals = np.add.reduceat(sizes, firsts, axis=1)
        points = np.add.reduceat(np.nan_to_num(points) * sizes, firsts, axis=1)
        points, width = points / np.where(totals, totals, np.nan), width * step
    return points[0], points[1:], width


def _limits(heights: NDArray[Any], levels: NDArray[Any]) -> tuple[float, float] | None:
    """Cover the bulk of the values, and the levels within six times its range of it."""
    heights = heights[~np.isnan(heights)]
    if not heights.size:
        return None
    low, high = np.quantile(heights, [0.1, 0.9])
    reach = 6 * (high - low)
    near = heights[(heights >= low - reach) & (heights <= high + reach)]
    covered = [
        *np.quantile(near, [0.002, 0.998]),
        *levels[(levels >= low - reach) & (levels <= high + reach)],
    ]
    margin = (max(covered) - min(covered)) / 8
    return (min(covered) - margin, max(covered) + margin) if reach > 0 and margin > 0 else None


def _draw_segments(ax: "Axes", segments: NDArray[Any], field: str) -> None:
    fields = segments.dtype.names or ()
    if "state" in fields:
        for state in np.unique(segments["state"]):
            its = segments[segments["state"] == state]
            _draw_levels(ax, its, field, f"C{state % 10}", f"state {state}")
    elif "call" in fields:
        for call, colour in _CALL_COLOURS.items():
            if len(its := segments[segments["call"] == call]):
                _draw_levels(ax, its, field, colour, call)
    else:
        _draw_levels(ax, segments, field, "C0", "segments")
    if "sd" in fields and len(segments) <= _FEW_SEGMENTS:
        edges = np.column_stack([segments["start"], segments["end"]]).ravel()
        mean, sd = segments["mean"].repeat(2), segments["sd"].repeat(2)
        ax.fill_between(edges, mean - sd, mean + sd, color="C0", alpha=0.15, lw=0, label="± sd")


def _mark(ax: "Axes", rows: NDArray[Any], height: float, marker: str, label: str) -> None:
    """Mark rows along an edge, since their values would flatten the rest."""
    if len(rows):
        places = ((rows["start"] + rows["end"]) / 2)[:: len(rows) // _MOST_SEGMENTS + 1]
        style: dict[str, Any] = {"color": "C1", "transform": ax.get_xaxis_transform()}
        ax.plot(places, np.full(len(places), height), marker, label=label, **style)


def _drawn_fields(segments: NDArray[Any]) -> tuple[list[str], str]:
    fields = segments.dtype.names or ()
    heads = "frequency of H" if "freq_H" in fields else "frequency of 1"
    for field, label in (("gc", "GC content"), ("p", heads), ("mean", "value")):
        if field in fields:
            return [field], label
    several = [field for field in fields if field.startswith(("freq_", "mean_"))]
    if len(several) > _MOST_LABELS:  # Those that vary most are those that made the changes.
        several.sort(key=lambda field: -np.var(np.nan_to_num(segments[field][segments["n"] > 0])))
    return several[:_MOST_LABELS], "frequency" if several[0].startswith("freq_") else "value"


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
    room = _LETTERS_ACROSS * lengths[wide] / lengths.sum()
    rotation = 90 if (room < list(map(len, labels))).any() else 0
    ax.set_xticks(origins[wide] + lengths[wide] / 2, labels, rotation=rotation)
    ax.set_xlabel(f"{len(drawn):,} sequences, end to end")
