"""`segment` and `change_profile`."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, jobs
from randcore.segmentation import _defaults, _noise, _search
from randcore.segmentation._building import NOWHERE, Fit, build
from randcore.segmentation._inputs import as_observations, check_length
from randcore.segmentation._observations import Floats, Observations, Present
from randcore.segmentation._result import Segmentation
from randcore.segmentation._search import Problem
from randcore.sequences import Alphabet

_VALUES_A_PIECE = 1 << 17
_SECONDS_A_VALUE = 5e-8


def segment(
    data: Any,
    model: str | None = None,
    n_changes: int | None = None,
    penalty: float | None = None,
    min_size: int | None = None,
    sigma: float | None = None,
    *,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
    workers: jobs.Workers = None,
) -> Segmentation:
    """Find where the composition of a sequence, or the level of numbers, changes.

    The result is the exact maximum of the log-likelihood less `penalty` for each change, or of
    the log-likelihood at exactly `n_changes`. Among ties it has the earliest last change, then the
    earliest last but one, and so on.

    Parameters
    ----------
    data
        Text, FASTA records, numbers or labels; a list or dict of those; or a table of chrom, start,
        end and value. Each sequence or chromosome is segmented by itself. N, gaps and NaN keep
        their positions and carry no evidence.
    model : {"categorical", "poisson", "normal_mean", "normal"}, optional
        The default is "categorical" for text, labels and 0/1 values, "poisson" for other counts,
        and "normal_mean" for other numbers. Under "normal" the variance changes too.
    n_changes : int, optional
        The number of changes in each sequence, in place of a penalty.
    penalty : float, optional
        The cost of a change, in log-likelihood. The default is (d + 2)/2 ln n, for n values and
        d free parameters a segment. When none of `n_changes`, `penalty` and `sigma` is given, it
        rises to allow for overdispersed or correlated numbers, and isolated outliers are left out.
    min_size : int, optional
        The fewest values in a segment, not counting missing ones: 1, or 5 for "normal".
    sigma : float, optional
        The noise's standard deviation for "normal_mean", and the least that a segment may have
        for "normal". By default it is estimated.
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
    observations = as_observations(data, model, alphabet=alphabet, mask_lowercase=mask_lowercase)
    settings = _settings(observations, n_changes, penalty, min_size, sigma)
    lengths = observations.offsets[1:] - observations.offsets[:-1]
    groups = jobs.batches(lengths, _VALUES_A_PIECE) if len(lengths) > 1 else [range(1)]
    pieces = [[(observations.names[i], observations[i]) for i in group] for group in groups]
    fits = jobs.run(
        partial(_fit_each, settings),
        pieces,
        workers=workers,
        # Short sequences spend their time in Python, where threads only get in each other's way.
        seconds=observations.values.size * _SECONDS_A_VALUE if lengths.max() > 2000 else 0,
        sizes=[sum(len(series) for _, series in piece) for piece in pieces],
        label="segmenting",
        unit="values",
    )
    return build(observations, [fit for piece in fits for fit in piece], settings.min_size)


def change_profile(
    data: Any,
    model: str | None = None,
    min_size: int | None = None,
    sigma: float | None = None,
    *,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
) -> Floats:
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
    observations = as_observations(data, model, alphabet=alphabet, mask_lowercase=mask_lowercase)
    if len(observations) > 1:
        raise ValueError(f"data has {len(observations)} sequences, but a profile is for one")
    settings = _settings(observations, None, None, min_size, sigma)
    present = Present(observations.values, settings.letters)
    problem = settings.problem(present.values)
    profile = problem.kernel().profile()
    profile += build(observations, [Fit(NOWHERE, sigma=problem.sigma)], 1).log_likelihood
    inner, short = profile[1:-1], settings.min_size - 1
    inner[:short] = inner[max(len(inner) - short, 0) :] = -np.inf
    if len(present.values) == len(observations.values):
        return profile
    places = present.positions(np.arange(len(present.values)))
    return np.repeat(profile, np.diff(places, prepend=-1, append=len(observations.values)))


@dataclass(frozen=True)
class _Settings:
    model: str
    letters: int
    n_changes: int | None
    penalty: float | None
    min_size: int
    sigma: float | None

    def problem(self, values: NDArray[Any]) -> Problem:
        sigma = self.sigma or math.nan
        if self.model in _noise.NORMAL_MODELS and self.sigma is None:
            sigma = _noise.default_sigma(self.model, values)
        return Problem(self.model, values, self.letters, sigma, self.min_size)


def _settings(
    data: Observations, n_changes: Any, penalty: Any, min_size: Any, sigma: Any
) -> _Settings:
    longest = int((data.offsets[1:] - data.offsets[:-1]).max())
    check_length("a sequence in data", longest)
    if n_changes is not None and penalty is not None:
        raise ValueError("n_changes and penalty are both given, but only one can decide; drop one")
    if n_changes is not None:
        n_changes = _checks.integer("n_changes", n_changes, low=0)
    if penalty is not None:
        penalty = _checks.number("penalty", penalty, low=0)
    if sigma is not None:
        sigma = _checked_sigma(data, _checks.number("sigma", sigma))
    if min_size is None:
        min_size = 5 if data.model == "normal" else 1
    else:
        min_size = _checks.integer("min_size", min_size, low=1, high=longest)
    return _Settings(data.model, len(data.labels), n_changes, penalty, min_size, sigma)


def _checked_sigma(data: Observations, sigma: float) -> float:
    if data.model not in _noise.NORMAL_MODELS:
        raise ValueError(
            f"sigma is {sigma}, but the {data.model!r} model has none; "
            "drop it, or choose the model 'normal_mean'"
        )
    if not 1e-150 < sigma < 1e150:
        raise ValueError(f"sigma is {sigma}, but must be positive, and from 1e-150 to 1e150")
    if (span := float(np.fmax.reduce(data.values) - np.fmin.reduce(data.values))) > 1e100 * sigma:
        raise ValueError(f"sigma is {sigma}, which is too small for data that spans {span:.3g}")
    return sigma


def _fit_each(settings: _Settings, piece: list[tuple[str, NDArray[Any]]]) -> list[Fit]:
    fits = []
    for name, series in piece:
        present = Present(series, settings.letters)
        fit = _fit(settings, name, present.values)
        # Missing values at a change go to the later segment, which is the earliest of the ties.
        changes = present.positions(fit.changes - 1) + 1
        fits.append(fit._replace(changes=changes, outliers=present.positions(fit.outliers)))
        jobs.checkpoint()
    return fits


def _fit(settings: _Settings, name: str, values: NDArray[Any]) -> Fit:
    count, penalty, size = settings.n_changes, settings.penalty, settings.min_size
    if count is None and penalty is None and settings.sigma is None and not settings.letters:
        return _defaults.fit_to_noise(Problem(settings.model, values, 0, math.nan, size))
    problem = settings.problem(values)
    if count is None:
        penalty = problem.clean_penalty if penalty is None else penalty
        return Fit(_search.with_penalty(problem, penalty), penalty, problem.sigma)
    if count > (most := max(len(values) // size - 1, 0)):
        raise ValueError(
            f"n_changes is {count}, but at most {most} fit in {name!r}, which has "
            f"{len(values)} values that are not missing, with min_size {size}"
        )
    return Fit(_search.with_count(problem, count), sigma=problem.sigma)
