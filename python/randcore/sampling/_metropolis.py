"""`metropolis`: checks the arguments, warms up, draws and diagnoses."""

import warnings
from typing import Any

import numpy as np

from randcore import _checks, _core, jobs
from randcore._model import Bounds, UserFunction, check_gradient, read_bounds, read_start
from randcore.random import RngLike
from randcore.sampling._chains import Metropolis, Record, skip
from randcore.sampling._necks import missed_neck
from randcore.sampling._posterior import ConvergenceWarning, Posterior
from randcore.sampling._proposals import OwnProposal, fixed_walk
from randcore.sampling._starts import chains_at, tuner_from
from randcore.sampling._target import Target
from randcore.sampling._verdict import NECK

_MOST_PARAMETERS = 500  # without a gradient, as a step then costs their square
_MOST_STEPS = 10**12
_MOST_CHAINS = 10**6

# The cheaper a point is, the more draws it takes to repay the fixed cost of tuning. The default
# chains of each form are for few parameters and for many.
_CHAINS = {"plain": (16, 8), "vectorized": (64, 32), "compiled": (128, 32)}
_CHAINS_WITH_GRADIENT = {"plain": (8, 4), "vectorized": (32, 8), "compiled": (16, 8)}


def metropolis(
    log_density: Any,
    x0: Any,
    draws: int = 1000,
    *,
    gradient: Any = None,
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
    gradient : callable or True, optional
        A function that is called like `log_density` and returns its gradient, shaped like the
        point: a dict, for named parameters. Or True, if `log_density` returns ``(value,
        gradient)``. The proposals are then Hamiltonian, and there is no limit on the parameters.
        Compiled, these are ``void f(int n, double *x, double *gradient)``, or ``double`` with True.
    vectorized : bool
        If true, `log_density` takes an array of shape (points, parameters), or named parameters
        with a first axis of points, and returns one value for each point. That is much faster.
    bounds : pair, sequence of pairs, str or dict, optional
        ``(low, high)`` for all parameters, for each, or by name; None is an open end. A vector
        may instead be "simplex", "ordered" or "positive_ordered". The density is never called
        outside its bounds, and neither it nor its gradient needs a Jacobian.
    chains : int, optional
        By default 16 for a plain function, 64 for a vectorised one and 128 for a compiled one; with
        more than 20 parameters, 8, 32 and 32. With a gradient, 8, 32 and 16; with more than 500
        parameters, 4, 8 and 8.
    warmup : int, optional
        The steps to discard from each chain. By default, as many as tuning takes, or 1000 with
        `proposal`.
    thin : int, optional
        Keep one state in this many. By default it is chosen during warm-up, so that at most about
        four draws are worth an independent one; with `proposal` it is 1.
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
    limits = read_bounds(bounds, layout)
    streams = jobs.Streams(rng)
    move: _core.sampling.Proposal | None = None
    if callable(proposal):
        own = OwnProposal(proposal, layout, x0, starts[0], streams[1])
        layout, move = own.layout, _core.sampling.PythonProposal(own)
    function = UserFunction(
        "log_density", log_density, layout, gradient=gradient, vectorized=vectorized
    )
    _require_suitable(proposal, function, limits)
    if proposal is not None and move is None:
        move = fixed_walk(proposal, layout)
    target = Target(function, limits, tuned=move is None)
    count = _chain_count(chains, len(starts), function)
    _checks.fits_in_memory("draws", count * draws * layout.dimension)
    kept = np.empty((count, draws, layout.dimension))
    if function.has_gradient:
        function.batch = count

    with target.running():
        points, values = target.start(starts)
        if function.has_gradient:
            check_gradient(function, limits, starts[0])
        with jobs.progress(label="warming up"):
            if move is None:
                tuner = tuner_from(target, points, values, count, streams[0])
                tuner.run(warmup)
                warmup, thin = tuner.steps, thin or tuner.thin()
                state, kernel = tuner.chains, tuner.kernel()
                problems = tuner.problems()
            else:
                state, kernel = (
                    chains_at(target, points, values, count, streams[0]),
                    Metropolis(move),
                )
                warmup, thin, problems = 1000 if warmup is None else warmup, thin or 1, []
                skip(kernel, state, warmup)
        # A simplex has more entries than free coordinates, so these may not fill the array.
        free = kept.reshape(-1)[: draws * state.points.size].reshape(count, draws, -1)
        with jobs.progress(draws * thin, label="sampling"):
            tally = kernel.run(state, Record(thin, free))
        if move is None and not problems and tuner.may_have_necks():
            neck = missed_neck(target, tuner.visited, tuner.visited_values, free)
            problems = [f"{NECK} in {neck}"] if neck else []
        target.core.constrain(kept, count * draws)

    posterior = Posterior._of(kept, layout, tally, warmup, thin, problems)
    if not posterior.converged:
        warnings.warn(posterior.verdict, ConvergenceWarning, stacklevel=2)
    return posterior


def _require_suitable(proposal: Any, function: UserFunction, bounds: Bounds) -> None:
    if proposal is not None and function.has_gradient:
        raise TypeError("give proposal= or gradient=, not both: a gradient makes its own proposals")
    if proposal is not None and bounds.vectors:
        name, kind = next(iter(bounds.vectors.items()))
        raise ValueError(
            f"bounds[{name!r}] is {kind!r}, but with proposal= it must be a pair: leave proposal= "
            "out, or return -inf where the parameter is impossible"
        )
    dimension = function.layout.dimension
    if dimension > _MOST_PARAMETERS and not (function.has_gradient or callable(proposal)):
        raise ValueError(
            f"x0 has {dimension} parameters, but the limit is {_MOST_PARAMETERS}: give gradient=, "
            "or a function as proposal="
        )


def _chain_count(chains: int | None, starts: int, function: UserFunction) -> int:
    if chains is None:
        table, few = (_CHAINS_WITH_GRADIENT, 500) if function.has_gradient else (_CHAINS, 20)
        return starts if starts > 1 else table[function.form][function.layout.dimension > few]
    count = _checks.integer("chains", chains, 1, _MOST_CHAINS)
    if starts not in {1, count}:
        raise ValueError(f"x0 has {starts} rows, but must have one for each of the {count} chains")
    return count
