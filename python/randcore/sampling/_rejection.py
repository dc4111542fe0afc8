"""Independent draws by rejection."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _core, jobs
from randcore._model import AnyFunction, Floats, show
from randcore._stored import State, Stored
from randcore.random import Generator, RngLike, as_generator, default_rng, engine_of
from randcore.sampling._envelope import Envelope

_PILOT = 4096
_LARGEST_BATCH = 2**15
_LEAST_RATE = 1e-5
_LEARNED = ("given", "log_bound", "example", "refutation", "proposed", "accepted")


class RejectionSampler(Stored):
    """Draws x from a proposal q, and keeps it with probability p(x) / (M q(x)).

    Parameters
    ----------
    log_density : callable
        ln p, up to a constant. It is called on batches, with the points along the first axis.
        A function of one point works too, more slowly.
    proposal : distribution
        A SciPy distribution, or anything with ``rvs(size=, random_state=)`` and ``logpdf`` or
        ``logpmf``. Its support must cover the density's, and its tails be no lighter.
    log_bound : float, optional
        ln M, the largest value of ln p - ln q. A proposal that exceeds it raises ValueError. By
        default it is estimated; a proposal that exceeds the estimate raises it, and the draw
        starts again.
    vectorized : bool, optional
        Whether `log_density` takes batches. By default it is tried on one.

    Examples
    --------
    >>> from scipy import stats
    >>> sampler = rc.RejectionSampler(lambda x: -(x**4), proposal=stats.norm(0, 1))
    >>> sampler.sample(10_000, rng=1).shape
    (10000,)
    >>> round(sampler.acceptance_rate, 1)
    0.7
    """

    def __init__(
        self,
        log_density: Callable[[Any], Any],
        proposal: Any,
        log_bound: float | None = None,
        *,
        vectorized: bool | None = None,
    ) -> None:
        vectorized = None if vectorized is None else _checks.flag("vectorized", vectorized)
        self._log_density = AnyFunction("log_density", log_density, vectorized)
        self._proposal = Envelope(proposal)
        self._given = log_bound is not None
        self._log_bound = _checks.number("log_bound", log_bound) if self._given else -math.inf
        self._example: NDArray[Any] | None = None
        self._refutation: str | None = None
        self._proposed = self._accepted = 0

    @property
    def log_bound(self) -> float:
        """The bound in use: as given, or as estimated so far."""
        self._prepare()
        return self._log_bound

    @property
    def acceptance_rate(self) -> float:
        """The share of proposals accepted under the present bound; NaN before any draw."""
        return self._accepted / self._proposed if self._proposed else math.nan

    def sample(self, size: _checks.Size = None, rng: RngLike = None) -> Any:
        """Draw an array of shape `size`, followed by the shape of a point, or a single point."""
        generator = as_generator(rng)
        shape = _checks.shape_of(size)
        example = self._prepare()
        out = np.empty((math.prod(shape), *example.shape), example.dtype)
        with jobs.progress(len(out), label="sampling", unit="draws"):
            self._fill(out, generator)
        return out.reshape(shape + example.shape)[()]

    def _state(self) -> State:
        function, distribution = self._log_density, self._proposal.distribution
        return {name: getattr(self, f"_{name}") for name in _LEARNED} | {
            "log_density": function.function,
            "vectorized": function.vectorized,
            "proposal": distribution,
        }

    def _restore(self, state: State) -> None:
        self._log_density = AnyFunction("log_density", state["log_density"], state["vectorized"])
        self._proposal = Envelope(state["proposal"])
        vars(self).update({f"_{name}": state[name] for name in _LEARNED})

    def __repr__(self) -> str:
        if not self._proposed:
            return "<RejectionSampler that has not drawn yet>"
        return (
            f"<RejectionSampler with {'a given' if self._given else 'an estimated'} log_bound of "
            f"{self._log_bound:.4g}, which accepts {100 * self.acceptance_rate:.3g}%>"
        )

    def _fill(self, out: NDArray[Any], generator: Generator) -> None:
        filled = proposed = accepted = 0
        while filled < len(out):
            # The size of a batch depends on this call alone, so that a seed repeats its draws.
            wanted = 1.1 * (len(out) - filled) * (proposed + 1) / (accepted + 1) + 128
            points = self._proposal.draw(int(min(wanted, _LARGEST_BATCH)), generator)
            log_ratios, _ = self._weigh(points)
            if self._exceeded(points, log_ratios):
                filled = proposed = accepted = 0
                continue
            with engine_of(generator) as engine:
                chosen = _core.sampling.accept(engine, log_ratios, self._log_bound)
            proposed, accepted = proposed + len(points), accepted + len(chosen)
            self._proposed += len(points)
            self._accepted += len(chosen)
            chosen = chosen[: len(out) - filled]
            out[filled : filled + len(chosen)] = points[chosen]
            filled += len(chosen)
            jobs.checkpoint(len(chosen))
            if accepted + 5 < _LEAST_RATE * proposed:
                raise ValueError(
                    f"only {accepted} of {proposed:,} proposals were accepted, with a log_bound of "
                    f"{self._log_bound:.4g}. The proposal must be near the density, with tails no "
                    "lighter, and the density must be proper; otherwise use metropolis"
                )

    def _prepare(self) -> NDArray[Any]:
        """Estimate or test the bound, once and with a stream of its own, and return a point."""
        if self._refutation is not None:
            raise ValueError(self._refutation)
        if self._example is None:
            points = self._proposal.draw(_PILOT, default_rng(0))
            log_ratios, log_densities = self._weigh(points)
            with np.errstate(all="ignore"):
                self._proposal.require_consistent(
                    points, partial(self._log_density, forgiving=True)
                )
            self._exceeded(points, log_ratios)
            if points.dtype.kind == "f":
                self._probe_tails(points, log_densities.max())
            self._example = points[:1].reshape(points.shape[1:]).copy()
        return self._example

    def _probe_tails(self, points: Floats, log_peak: float) -> None:
        """Look where the proposal seldom goes, since a small sample would not see it fail there."""
        centre = np.median(points, axis=0)
        stretches = np.geomspace(2, 1024, len(points))
        far = centre + (stretches * (points - centre).T).T
        with np.errstate(all="ignore"):
            log_proposals = self._proposal.explore(far)
            far, log_proposals = (
                far[log_proposals > -np.inf],
                log_proposals[log_proposals > -np.inf],
            )
            if len(far) == 0:
                return
            log_densities = self._log_density(far, forgiving=True)
        matter = np.isfinite(log_densities) & (log_densities > log_peak - 20)
        if matter.any():
            self._exceeded(far[matter], (log_densities - log_proposals)[matter])

    def _weigh(self, points: NDArray[Any]) -> tuple[Floats, Floats]:
        """Return ln p - ln q, and ln p."""
        log_densities = self._log_density(points)
        if not log_densities.max() < np.inf:
            index = np.argmin(log_densities < np.inf)
            raise ValueError(
                f"log_density returned {log_densities[index]} at x={show(points[index])}, but must "
                "return a finite number, or -inf where the density is zero"
            )
        log_proposals = self._proposal.log_density(points)
        if not log_proposals.min() > -np.inf:
            index = np.argmin(log_proposals > -np.inf)
            raise ValueError(
                f"proposal drew x={show(points[index])}, but gives it a log density of "
                f"{log_proposals[index]}"
            )
        return log_densities - log_proposals, log_densities

    def _exceeded(self, points: NDArray[Any], log_ratios: Floats) -> bool:
        """Tell whether these proposals prove the bound wrong, and if so raise it, or an error."""
        largest = float(log_ratios.max())
        if largest - 1e-12 * max(1, abs(largest)) <= self._log_bound:
            return False
        if self._given:
            self._refutation = (
                f"log_bound is {self._log_bound}, but log_density - proposal.logpdf is {largest} "
                f"at x={show(points[log_ratios.argmax()])}: raise log_bound, or leave it out"
            )
            raise ValueError(self._refutation)
        # The true maximum is likely as far above the largest as that is above the next few.
        runner_up = np.sort(log_ratios)[-min(len(log_ratios), 5)]
        self._log_bound = largest + 0.01 + min(0.7, largest - float(runner_up))
        self._proposed = self._accepted = 0
        return True
