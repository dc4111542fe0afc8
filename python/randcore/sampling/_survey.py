"""A first look at a function of one variable, which finds where its mass lies.

Points are laid out at geometrically growing distances from the anchors: zero, the ends of the
support, and any that the user names. So no scale is assumed. Every sharp peak is then followed up,
however low, since a narrow mode may show only as a trace in its far tail.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from randcore._model import AnyFunction, Floats

_FURTHEST = 2.0**496  # Squares of anything larger would overflow.
_NEGLIGIBLE = 1e-14
_MOST_PEAKS = 500


@cache
def _distances(per_octave: int) -> Floats:
    """Return distances that step by 16 at the extremes, and most finely from 1 to 2^24."""
    edges = [-496, -40, -8, 0, 24, 40, 496]
    steps = [4, 1, 16 / per_octave, 1 / per_octave, 16 / per_octave, 4]
    parts = map(np.arange, edges, edges[1:], np.minimum(steps, [4, 1, 1, 1, 1, 4]))
    return np.append(2 ** np.concatenate(list(parts)), _FURTHEST)


def ladder(anchors: Floats, low: float, high: float, per_octave: int) -> Floats:
    """Return rising points strictly between `low` and `high`, which crowd towards the anchors."""
    parts = []
    for anchor in anchors:
        # Beside zero, only the coarse rungs are needed: the fine ones from zero pass by too.
        distances = _distances(per_octave if anchor == 0 else min(per_octave, 4))
        distances = distances[distances >= _clearance(anchor)]
        parts += [anchor - distances[::-1], anchor + distances]
    if high - low < np.inf:
        parts.append(np.linspace(low, high, 8 * per_octave + 1)[1:-1])
    points = np.sort(np.concatenate(parts), kind="stable")
    points = points[np.searchsorted(points, low, "right") : np.searchsorted(points, high)]
    return points[_is_clear(points, anchors)]


def _clearance(anchor: float) -> float:
    """Return the distance from an anchor within which doubles are too few to work with."""
    return 2.0**-39 * abs(anchor)


def _is_clear(points: Floats, anchors: Floats) -> np.typing.NDArray[np.bool_]:
    """Mark the rising points that are neither repeats nor too near an anchor."""
    clear = np.append(True, points[1:] > points[:-1])[: len(points)]
    for anchor in anchors:
        reach = _clearance(anchor) / 2
        clear[
            points.searchsorted(anchor - reach) : points.searchsorted(anchor + reach, "right")
        ] = 0
    return clear


@dataclass
class Survey:
    """A density's values at rising points, which are NaN where its arithmetic failed."""

    pdf: AnyFunction
    low: float
    high: float
    anchors: Floats
    points: Floats
    values: Floats

    @classmethod
    def of(cls, pdf: AnyFunction, low: float, high: float, anchors: Floats) -> "Survey":
        """Survey a density, more and more finely until something is seen."""
        fine = 512 if pdf.vectorized else 32
        for per_octave in (fine, 32 * fine):
            points = ladder(anchors, low, high, per_octave)
            survey = cls(pdf, low, high, anchors, points, pdf(points, forgiving=True))
            if (survey.values != 0)[np.isfinite(survey.values)].any():
                survey._follow_peaks()
                return survey
        pdf(points[np.abs(points).argmin(), None])  # A function that always fails says why.
        raise ValueError(
            f"pdf is zero or not finite at all {len(points):,} points tried from {low} to {high}: "
            "give a narrower support=, or its modes as points="
        )

    def trimmed(self) -> tuple[Floats, Floats, float]:
        """Return the points and values that span the mass, and a lower bound on that mass."""
        heights = np.where(np.isfinite(self.values), self.values, 0)
        if heights.max() <= 0:
            raise ValueError("pdf is never positive: it must be the density, and not its logarithm")
        widths = np.diff(self.points)
        mass = float(np.minimum(np.abs(heights[1:]), np.abs(heights[:-1])) @ widths)
        cells = np.maximum(np.abs(heights[1:]), np.abs(heights[:-1])) * widths
        if not 1e-290 < mass < np.inf:
            raise ValueError(
                f"pdf integrates to about {mass:.3g}: it must be proper, and scaled so that its "
                "values are well within the range of doubles"
            )
        first = np.cumsum(cells).searchsorted(_NEGLIGIBLE * mass)
        last = len(cells) - np.cumsum(cells[::-1]).searchsorted(_NEGLIGIBLE * mass)
        points, values = self.points[first : last + 1], self.values[first : last + 1]
        if max(-points[0], points[-1]) >= _FURTHEST:
            raise ValueError(
                "pdf does not fall off fast enough to be integrated: it is improper, or needs "
                "support= to say where it ends"
            )
        self._require_valid(points, values, heights.max())
        ends = np.array([self.low, self.high])[[first == 0, last == len(cells)]]
        inner = self.anchors[(self.anchors > points[0]) & (self.anchors < points[-1])]
        anchors = np.sort(np.append(inner, ends))
        places = points.searchsorted(anchors)
        return np.insert(points, places, anchors), np.insert(values, places, 0), mass

    def _require_valid(self, points: Floats, values: Floats, peak: float) -> None:
        valid = (values >= -_NEGLIGIBLE * peak) & (values < np.inf)
        if not valid.all():
            wrong = points[~valid]
            nearest = wrong[np.abs(np.log(np.abs(wrong))).argmin(), None]
            raise bad_density(nearest[0], self.pdf(nearest)[0])

    def _follow_peaks(self) -> None:
        """Close in on each sharp peak until it is round, or proves to be a pole or an edge."""
        heights = np.where(self.values > 0, self.values, 0)
        middle = heights[1:-1]
        peaks = 1 + np.flatnonzero((middle > heights[:-2]) & (middle >= heights[2:]))
        peaks = peaks[_is_sharp(heights[peaks - 1], heights[peaks], heights[peaks + 1])]
        peaks = peaks[np.argsort(-heights[peaks])[:_MOST_PEAKS]]
        lows, highs = self.points[peaks - 1], self.points[peaks + 1]
        elsewhere = self.anchors.searchsorted(lows) == self.anchors.searchsorted(highs)
        trios = self.points[peaks[elsewhere, None] + np.arange(-1, 2)]
        points, values, poles = [self.points], [self.values], []
        while len(trios):
            grid = np.linspace(trios[:, :2], trios[:, 1:], 9, axis=2).reshape(len(trios), 18)
            grid = np.delete(grid, 9, axis=1)
            found = self.pdf(grid.ravel(), forgiving=True).reshape(grid.shape)
            points.append(grid.ravel())
            values.append(found.ravel())
            found = np.where(np.isnan(found), np.inf, found)  # A scalar function raises at a pole.
            around = np.clip(found.argmax(axis=1), 1, 15)[:, None] + np.arange(-1, 2)
            trios, tops = (np.take_along_axis(each, around, axis=1) for each in (grid, found))
            sharp = _is_sharp(*tops.T) & (np.isfinite(found).sum(axis=1) >= 9)
            exhausted = (np.diff(grid, axis=1) <= np.spacing(np.abs(trios[:, 1:2]))).all(axis=1)
            exhausted |= tops[:, 1] == np.inf
            poles += trios[sharp & exhausted, 1].tolist()
            trios = trios[sharp & ~exhausted]
        self._merge(points, values, np.array(poles))

    def _merge(self, points: list[Floats], values: list[Floats], poles: Floats) -> None:
        if len(points) == 1:
            return
        self.anchors = np.union1d(self.anchors, poles)
        joined = np.concatenate(points)
        order = np.argsort(joined, kind="stable")
        order = order[_is_clear(joined[order], self.anchors)]
        self.points, self.values = joined[order], np.concatenate(values)[order]


def _is_sharp(before: Floats, peak: Floats, after: Floats) -> np.typing.NDArray[np.bool_]:
    return (peak > 1.005 * np.minimum(before, after)) & (peak > 0)


def bad_density(x: float, value: float) -> ValueError:
    """Return the error for a value that no density has."""
    return ValueError(
        f"pdf returned {value} at x={x}, but must be finite and not negative: if the density is "
        "zero there, give support="
    )
