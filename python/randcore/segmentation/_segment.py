"""`segment` and `change_profile`."""

import math
import re
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore.observations import Observations, Present, expanded
from randcore.segmentation._fitting import Series, Settings, fit_each, prepare
from randcore.segmentation._observations import read
from randcore.segments import MAX_GAP, Fit, Segmentation, describe
from randcore.sequences import Alphabet

_VALUES_A_PIECE = 1 << 17
_SECONDS_A_VALUE = 5e-8
_CHROMOSOME = re.compile(r"(?i:chr).+|[1-9]\d?|[XYM]|MT")


def segment(
    data: Any,
    model: str | None = None,
    n_changes: int | None = None,
    penalty: float | None = None,
    min_size: int | None = None,
    sigma: float | None = None,
    *,
    sensitivity: float = 1.0,
    weights: Any = None,
    bin_size: int | None = None,
    axis: int | None = None,
    max_gap: float = MAX_GAP,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    workers: jobs.Workers = None,
) -> Segmentation:
    """Find where the composition of a sequence, or the level of numbers, changes.

    With `penalty`, `n_changes` or `sigma`, and for letters, the result is the exact maximum of the
    log-likelihood less `penalty` for each change, or of the log-likelihood at exactly `n_changes`.
    Among ties it has the earliest last change, then the earliest last but one, and so on.

    Otherwise numbers are weighted by their local noise, spikes are clipped, and a change from the
    exact search is kept only if it stands out from the noise at its own length.

    Parameters
    ----------
    data
        Text, FASTA records, numbers or labels; a list or dict of those; or a table with
        positions, such as `read_track` gives. Each sequence or chromosome has its own changes.
        Those of a table, or of a dict keyed by chromosome ("chr1", 1, "X"), share their noise.
        N, gaps and NaN keep their positions and carry no evidence.
    model : {"categorical", "poisson", "normal_mean", "normal"}, optional
        The default is "categorical" for text, labels and 0/1 values, "poisson" for other counts,
        and "normal_mean" for other numbers. Under "normal" the variance changes too.
    n_changes : int, optional
        The number of changes in each sequence, in place of a penalty.
    penalty : float, optional
        The cost of a change, in log-likelihood. For letters, or with `sigma`, the default is
        (d + 2)/2 ln n, for n values and d free parameters a segment.
    min_size : int, optional
        The fewest values in a segment, not counting missing ones: 1, or 5 for "normal".
    sigma : float, optional
        The noise's standard deviation for "normal_mean", and the least that a segment may have
        for "normal". By default it is estimated. Several columns may have one each.
    sensitivity : float
        Divides the default penalty and thresholds. 1.2 finds weaker changes, and more false ones.
    weights : array_like or str, optional
        What multiplies each value's log-likelihood, or the name of a table's column that has it.
        A value of weight 2 has half the variance, and one of weight 0 is missing.
    bin_size : int, optional
        First average numbers into bins of this many bases or values.
    axis : {0, 1}, optional
        For a matrix whose columns change together, the axis along which the positions run.
    max_gap : float
        A segment is reported in two parts where a track has no row for more than this many bases.
    alphabet : str, optional
        "dna", "protein" or the letters. By default it is inferred.
    mask_lowercase : bool
        Treat lower-case letters as missing.
    workers : int or concurrent.futures.Executor, optional
        Shares out the sequences, and never changes the result.

    Examples
    --------
    >>> tosses = "001010000000010111101111100010"
    >>> result = rc.segment(tosses, n_changes=2)
    >>> result.change_points.tolist(), round(result.log_likelihood, 6)
    ([15, 25], -13.258878)
    """
    found, chosen = read(
        data,
        model,
        weights=weights,
        bin_size=bin_size,
        axis=axis,
        alphabet=alphabet,
        mask_lowercase=mask_lowercase,
    )
    found, settings = prepare(found, chosen, n_changes, penalty, min_size, sigma, sensitivity)
    if max_gap != math.inf:
        max_gap = _checks.number("max_gap", max_gap, low=0)
    inline = workers is None or (type(workers) is int and workers > 0)
    if (
        inline and len(found.names) == 1 and len(found.values) < _VALUES_A_PIECE
    ):  # Too quick for a job.
        fits = fit_each(settings, [[Series.of(found, 0)]])
    else:
        fits = _run(found, settings, workers)
    return describe(
        found,
        chosen,
        fits,
        min_size=settings.min_size,
        sensitivity=settings.sensitivity if settings.by_noise else None,
        max_gap=max_gap,
    )


def change_profile(
    data: Any,
    model: str | None = None,
    min_size: int | None = None,
    sigma: float | None = None,
    *,
    weights: Any = None,
    axis: int | None = None,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
) -> NDArray[np.float64]:
    """Return the log-likelihood of one change at each position of one sequence.

    Element t is for a change after t values, for t from 0 to n, so the first and the last are the
    log-likelihood of no change. It is minus infinity where one side would have some values, but
    fewer than `min_size`. The arguments are those of `segment`.

    Examples
    --------
    >>> profile = rc.change_profile("001010000000010111101111100010")
    >>> int(profile.argmax()), profile[[0, 13]].round(6).tolist()
    (13, [-20.526953, -16.618421])
    """
    options = {"alphabet": alphabet, "mask_lowercase": mask_lowercase}
    found, chosen = read(data, model, weights=weights, axis=axis, **options)
    if len(found.names) > 1:
        raise ValueError(f"data has {len(found)} sequences, but a profile is for one")
    found, settings = prepare(expanded(found), chosen, None, None, min_size, sigma, 1.0)
    series = Series.of(found, 0)
    present = Present(found.values, settings.letters)
    problem = settings.problem(series.without_missing(present))
    profile = problem.kernel().profile()
    whole = chosen.log_likelihoods(chosen.tally(found, found.offsets), problem.sigma)
    profile += float(whole.sum()) + chosen.constant(found)
    if short := settings.min_size - 1:
        inner = profile[1:-1]
        inner[:short] = inner[max(len(inner) - short, 0) :] = -np.inf
    if len(present.values) == len(found.values):
        return profile
    places = present.positions(np.arange(len(present.values)))
    return np.repeat(profile, np.diff(places, prepend=-1, append=len(found.values)))


def _run(data: Observations, settings: Settings, workers: jobs.Workers) -> list[Fit]:
    """Share the series out among the workers. A sample's chromosomes stay together by default."""
    series, lengths = [Series.of(data, index) for index in range(len(data))], data.lengths
    if settings.by_noise and (
        data.intervals is not None or all(map(_CHROMOSOME.fullmatch, data.names))
    ):
        pieces = [[series]]
    else:
        pieces = [[[series[i]] for i in group] for group in jobs.batches(lengths, _VALUES_A_PIECE)]
    fits = jobs.run(
        partial(fit_each, settings),
        pieces,
        workers=workers,
        # Short sequences spend their time in Python, where threads only get in each other's way.
        seconds=data.values.size * _SECONDS_A_VALUE if lengths.max() > 2000 else 0,
        sizes=[sum(len(one.values) for sample in piece for one in sample) for piece in pieces],
        label="segmenting",
        unit="values",
    )
    return [fit for piece in fits for fit in piece]
