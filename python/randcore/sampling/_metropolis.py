"""`metropolis`: checks the arguments, warms up, draws and diagnoses."""

import warnings
from typing import Any

import numpy as np

from randcore import _checks, _core, jobs
from randcore._model import Floats, Layout, UserFunction, read_bounds, read_start
from randcore.random import RngLike
from randcore.sampling._chains import Chains, Kernel
from randcore.sampling._posterior import ConvergenceWarning, Posterior
from randcore.sampling._proposals import OwnProposal, fixed_walk
from randcore.sampling._target import Target
from randcore.sampling._warmup import MOST_PARAMETERS, Warmup

_MOST_STEPS = 10**12
_MOST_CHAINS = 10**6

# The cheaper a point is, the more draws it takes to repay the fixed cost of tuning.
_CHAINS = {"plain": (16, 8), "vectorized": (64, 32), "compiled": (128, 32)}


def metropolis(
    log_density: Any,
    x0: Any,
    draws: int = 1000,
    *,
    vectorized: bool = False,
    bounds: Any = None,
    chains: int | None = None,
    warmup: int | None = None,
    thin: int | None = None,
    proposal: Any = None,
    rng: RngLike = None,
) -> Posterior:
    """Draw from a density that is known up to a constant, by the Metropolis-Hastings algorithm.

    Unless `proposal` is given, the sampler tunes itself during warm-up and is then frozen.

    Parameters
    ----------
    log_density : callable
        Returns the log density at a point in the form of `x0`, or -inf where the density is zero.
        It takes a dict's parameters by name. It may also be a compiled
        ``double f(int n, double *x)`` from numba, ctypes or `scipy.LowLevelCallable`.
    x0 : number, array_like or dict
        Any point where the density is positive. A matrix holds a starting point for each chain.
    draws : int
        The draws to keep from each chain, after warm-up and thinning.
    vectorized : bool
        If true, `log_density` takes an array of shape (points, parameters), or named parameters
        with a first axis of points, and returns one value for each point. That is much faster.
    bounds : pair, sequence of pairs or dict, optional
        ``(low, high)`` for all parameters, for each, or by name; None is an open end. The density
        is never called outside them, and needs no Jacobian.
    chains : int, optional
        By default 16 for a plain function, 64 for a vectorised one and 128 for a compiled one; with
        more than 20 parameters, 8, 32 and 32.
    warmup : int, optional
        The steps to discard from each chain. By default, as many as tuning takes, or 1000 with
        `proposal`.
    thin : int, optional
        Keep one state in this many. By default it is chosen during warm-up, so that at most about
        three draws are worth an independent one; with `proposal` it is 1.
    proposal : number, array_like, dict or callable, optional
        The standard deviation of a normal step, one for each parameter, or its covariance matrix.
        Or a function ``proposal(x, rng)`` of one point, which returns the proposed point y if it
        is symmetric, and otherwise ``(y, log q(x | y) - log q(y | x))``. Integers in `x0` stay
        integers if the function keeps them so.
    rng : seed or generator, optional
        It seeds the sampler's own streams, so `log_density` is free to use it too.

    Returns
    -------
    Posterior

    Warns
    -----
    ConvergenceWarning
        If the draws cannot be trusted. The result then has ``converged=False``.

    Examples
    --------
    The chance of heads, after 7 heads and 3 tails:

    >>> def log_density(p):
    ...     return 7 * np.log(p) + 3 * np.log1p(-p)
    >>> post = rc.metropolis(log_density, {"p": 0.5}, bounds={"p": (0, 1)}, rng=1)
    >>> post.converged, f"{post['p'].mean():.1f}"
    (True, '0.7')
    """
    draws = _checks.integer("draws", draws, 1, _checks.MOST_VALUES)
    warmup = None if warmup is None else _checks.integer("warmup", warmup, 0, _MOST_STEPS)
    thin = None if thin is None else _checks.integer("thin", thin, 1, _MOST_STEPS // draws)
    layout, starts = read_start("x0", x0)
    given = x0 if layout.named else {"x": x0}
    layout = layout.with_whole(
        [name for name in given if np.asarray(given[name]).dtype.kind in "biu"]
    )
    box = read_bounds(bounds, layout)
    streams = jobs.Streams(rng)
    layout, move = _read_proposal(proposal, layout, starts[0], streams)
    function = UserFunction("log_density", log_density, layout, vectorized=vectorized)
    target = Target(function, box, unfold=move is None)

    with target.running():
        count = _chain_count(chains, len(starts), target)
        _checks.fits_in_memory("draws", count * draws * layout.dimension)
        kept = np.empty((count, draws, layout.dimension))
        points, values = target.start(starts)
        with jobs.progress(label="warming up"):
            if move is None:
                tuner = Warmup(target, points, values, count, streams[0])
                tuner.run(warmup)
                warmup, thin = tuner.steps, thin or tuner.thin()
                state, kernel, problems = tuner.chains, tuner.kernel(), tuner.problems(draws * thin)
            else:
                own = np.arange(count) % len(points)
                state = Chains(target, points[own], values[own], streams[0])
                kernel, problems = Kernel(move), []
                warmup, thin = 1000 if warmup is None else warmup, thin or 1
                state.skip(kernel, warmup)
        with jobs.progress(draws * thin, label="sampling"):
            tally = state.run(kernel, thin, kept)
        target.core.fold(kept)

    posterior = Posterior._of(kept, layout, tally.acceptance_rate, warmup, thin, problems)
    if not posterior.converged:
        warnings.warn(posterior.verdict, ConvergenceWarning, stacklevel=2)
    return posterior


def _read_proposal(
    proposal: Any, layout: Layout, start: Floats, streams: jobs.Streams
) -> tuple[Layout, _core.sampling.Proposal | None]:
    """Return the user's move, if any, and the layout with its discrete parameters marked."""
    if callable(proposal):
        own = OwnProposal(proposal, layout, start, streams[1])
        return own.layout, _core.sampling.PythonProposal(own)
    if layout.dimension > MOST_PARAMETERS:
        raise ValueError(
            f"x0 has {layout.dimension} parameters, but the limit is {MOST_PARAMETERS} unless "
            "proposal= is a function"
        )
    return layout.with_whole(set()), None if proposal is None else fixed_walk(proposal, layout)


def _chain_count(chains: int | None, starts: int, target: Target) -> int:
    if chains is None:
        few_parameters, many_parameters = _CHAINS[target.form]
        usual = few_parameters if target.layout.dimension <= 20 else many_parameters
        return starts if starts > 1 else usual
    count = _checks.integer("chains", chains, 1, _MOST_CHAINS)
    if starts not in {1, count}:
        raise ValueError(f"x0 has {starts} rows, but must have one for each of the {count} chains")
    return count
