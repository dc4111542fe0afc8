"""What `segment` and `HMM.segment` return."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore._stored import Stored
from randcore._table import Displayed, Parts, Table, columns_of, counted, structured
from randcore.observations import Observations
from randcore.segments import _calls, _overview
from randcore.segments._models import MODELS

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_ROWS_SHOWN = 20
_COLUMNS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Displayed, Stored):
    """Segments, their estimates, and how they were found.

    `penalty`, `sigma` and `inflation` are None where they do not apply. With several sequences
    each is an array, in the order of `names`, unless all the sequences share one value.

    Attributes
    ----------
    model : str
    names : tuple of str
        The sequences or chromosomes.
    segments : structured array
        `sequence`, `start` and `end` (in base pairs for a track); `state`, from a hidden Markov
        model; the estimates; `n`, the number of values behind them; and for a track of numbers,
        the `call`. The estimates are `gc` for DNA, `p` for 1s or heads, or else the `commonest`
        label, then `freq_A` and so on; or `mean` for numbers, with `sd` under the "normal" model.
        Several columns have `mean_NAME` each. A segment that spans a large gap has two rows.
    change_points : ndarray of int
        For each change, the number of values before it in its own sequence.
    change_rows : ndarray of int
        For each change, the row of `segments` that it starts.
    gains : ndarray of float
        The log-likelihood that would be lost without each change, if the others stayed.
    log_likelihood : float
        Over all sequences, in natural logarithms, with no penalty taken off.
    penalty : float
        What each change cost in the search, in log-likelihood.
    sigma : float
        The noise's standard deviation under "normal_mean", and the least allowed under "normal".
        Several columns have one each.
    sensitivity : float or None
        If the default method for numbers was used, its sensitivity.
    inflation : float
        How many times larger that method found the variance of a long mean than the model expects.
    dropped : int
        How many of the search's changes it put down to noise.
    outliers : structured array
        The `sequence`, `start`, `end` and `value` of each spike that it left out of the estimates.
    baseline : float or None
        The level that the calls of a track are relative to.
    min_size : int
    alphabet : str or None
        The alphabet's name, if the data was text.
    plotted : Observations or dict
        What `plot` draws behind the segments: the data, or for large data its `overview`.
    """

    model: str
    names: tuple[str, ...]
    segments: NDArray[np.void]
    change_points: NDArray[np.int64]
    gains: NDArray[np.float64]
    log_likelihood: float
    penalty: Any
    sigma: Any
    inflation: Any
    min_size: int
    alphabet: str | None
    outliers: NDArray[np.void]
    change_rows: NDArray[np.intp]
    plotted: Observations | dict[str, NDArray[Any]]
    sensitivity: float | None = None
    dropped: int = 0
    baseline: float | None = None

    @property
    def n_changes(self) -> int:
        """The number of changes, over all sequences."""
        return len(self.change_points)

    @property
    def changes(self) -> NDArray[np.void]:
        """A table of each change's `sequence`, `position` (the next segment's start) and `gain`."""
        after = self.segments[self.change_rows]
        columns = {"sequence": after["sequence"], "position": after["start"], "gain": self.gains}
        return structured(columns)

    @property
    def overview(self) -> dict[str, NDArray[Any]]:
        """The data averaged over windows of `width` values."""
        return self.plotted if isinstance(self.plotted, dict) else _overview.windows(self.plotted)

    def calls(
        self, threshold: float = _calls.THRESHOLD, baseline: float | None = None
    ) -> NDArray[np.str_]:
        """Call each segment a "gain", a "loss" or "neutral".

        Parameters
        ----------
        threshold : float
            The least log2 ratio to the baseline that is a gain or a loss.
        baseline : float, optional
            0 if the values are log2 ratios already, or else the normal level. The default is 0 if
            any value is negative, and otherwise the median level.

        Examples
        --------
        >>> rc.segment(np.repeat([30, 45, 30, 15], 50)).calls().tolist()
        ['neutral', 'gain', 'neutral', 'loss']
        """
        if "mean" not in (self.segments.dtype.names or ()):
            raise ValueError("calls are for one column of numbers, but these segments have no mean")
        means, sizes = self.segments["mean"], self.segments["n"]
        if baseline is None:
            baseline = self.baseline
        if baseline is None:
            baseline = _calls.usual_level(self.overview["mean"], means, sizes)
        baseline = _checks.number("baseline", baseline, low=0)
        return _calls.calls(means, baseline, _checks.number("threshold", threshold, low=0))

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        sequence: str | None = None,
        region: str | tuple[str, int, int] | None = None,
        ylim: tuple[float, float] | None = None,
    ) -> "Axes":
        """Draw the segments over the data, with the sequences end to end.

        Parameters
        ----------
        ax : matplotlib Axes, optional
        sequence : str, optional
            Draw only this sequence.
        region : str or (name, start, end), optional
            Draw only this region, such as "chr8:120,000,000-135,000,000" or "chr8".
        ylim : (low, high), optional
            By default the axis leaves out extreme levels, and marks them at its edge.
        """
        from randcore.segments._plot import draw, parse_region

        if sequence is not None and region is not None:
            raise ValueError("sequence and region are both given, but a region names its sequence")
        shown = parse_region(self.names, "region", region) if region is not None else None
        if sequence is not None:
            shown = parse_region(self.names, "sequence", (sequence, 0, None))
        return draw(self.names, self.segments, self.overview, self.outliers, ax, shown, ylim)

    def to_frame(self) -> "pandas.DataFrame":
        """Return `segments` as a pandas DataFrame."""
        return Table(columns_of(self.segments)).to_frame()

    @staticmethod
    def concatenate(results: Sequence["Segmentation"]) -> "Segmentation":
        """Join the results for different sequences, under one model, as if from one call.

        Examples
        --------
        >>> parts = [rc.segment({name: "AT" * 50 + "GC" * 50}) for name in ("chr1", "chr2")]
        >>> Segmentation.concatenate(parts).changes[["sequence", "position"]].tolist()
        [('chr1', 100), ('chr2', 100)]
        """
        if len({(part.model, part.segments.dtype.names) for part in results}) != 1:
            raise ValueError("results must hold at least one result, all with one model and labels")

        def joined(field: str) -> Any:
            return np.concatenate([getattr(part, field) for part in results])

        def settings(field: str) -> Any:
            each = []
            for part in results:
                value = getattr(part, field)
                shared = np.ndim(value) == 0 or len(value) != len(part.names)
                each += (
                    [np.nan if value is None else value] * len(part.names) if shared else [*value]
                )
            return one_or_each(each)

        views = [part.overview for part in results]
        rows = np.cumsum([0] + [len(part.segments) for part in results[:-1]])
        series = np.cumsum([0] + [len(part.names) for part in results[:-1]])
        overview = {key: np.hstack([view[key] for view in views]) for key in views[0]}
        overview["series"] += series.repeat([len(view["series"]) for view in views])
        overview["width"] = np.array(overview["width"].max())
        return replace(
            results[0],
            names=tuple(name for part in results for name in part.names),
            log_likelihood=sum(part.log_likelihood for part in results),
            dropped=sum(part.dropped for part in results),
            change_rows=joined("change_rows") + rows.repeat([part.n_changes for part in results]),
            plotted=overview,
            **{name: joined(name) for name in ("segments", "change_points", "gains", "outliers")},
            **{name: settings(name) for name in ("penalty", "sigma", "inflation")},
        )

    def describe(self) -> str:
        """Name the model, the noise level and the penalty, and say what the defaults did."""
        title = counted(len(self.segments), "segment")
        if len(self.names) > 1:
            title += f" in {len(self.names):,} sequences"
        title += f", {self.model} model" + (f" ({self.alphabet})" if self.alphabet else "")
        if gaps := len(self.segments) - self.n_changes - len(set(self.segments["sequence"])):
            title += f", cut at {counted(gaps, 'large gap')}"
        sigma_name = getattr(MODELS.get(self.model), "sigma_name", None) or "sigma"
        settings = {
            "penalty": self.penalty,
            sigma_name: self.sigma,
            "baseline": self.baseline or None,
        }
        if "state" in (self.segments.dtype.names or ()):  # The states have their own noise.
            del settings[sigma_name]
        facts = [f"log-likelihood {self.log_likelihood:.3f}"]
        facts += [f"{name} {_span(value)}" for name, value in settings.items() if value is not None]
        noise = [] if self.inflation is None else [f"noise inflation {_span(self.inflation)}"]
        if self.sensitivity is not None:
            noise.insert(0, f"sensitivity {self.sensitivity:g}")
            noise.append(f"{counted(self.dropped, 'change')} put down to noise")
        if len(self.outliers):
            noise.append(f"{counted(len(self.outliers), 'outlier')} left out")
        return "\n".join(filter(None, [title, ", ".join(facts), ", ".join(noise)]))

    def _parts(self) -> Parts:
        columns: dict[str, Any] = columns_of(self.segments)
        if len(columns) > _COLUMNS_SHOWN or "p" in columns:
            columns = {name: at for name, at in columns.items() if not name.startswith("freq_")}
        gains = np.full(len(self.segments), None)
        gains[self.change_rows] = self.gains
        formats = {"start": "d", "end": "d", "n": "d", "gain": ".2f"}
        yield from self.describe().splitlines()
        yield Table(columns | {"gain": gains}, formats, _ROWS_SHOWN, "segment")


def one_or_each(values: Sequence[Any]) -> Any:
    """Return the value that all sequences share, None if all have NaN, or else an array."""
    if isinstance(values[0], np.ndarray):
        table = np.array(values)
        return table[0] if len(table) == 1 or (table == table[0]).all() else table
    if len(values) == 1:
        return values[0] if values[0] == values[0] else None
    distinct = {value for value in values if value == value}
    return np.array(values) if len(distinct) > 1 else next(iter(distinct), None)


def _span(values: Any) -> str:
    low, high = (f"{value:.4g}" for value in (np.nanmin(values), np.nanmax(values)))
    return low if low == high else f"{low} to {high}"
