"""What `metropolis` returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks
from randcore._model import Floats, Layout
from randcore._stored import Stored, public
from randcore._table import Displayed, Parts, counted
from randcore.sampling._chains import Tally
from randcore.sampling._diagnostics import diagnose
from randcore.sampling._plots import plot_chains
from randcore.sampling._summary import Summary
from randcore.sampling._verdict import problems_of, verdict

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_MOST_ROWS = 30


@public
class ConvergenceWarning(RuntimeWarning):
    """The chains' draws cannot be trusted to represent the density."""


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Displayed, Stored):
    """Draws from Markov chains, and how far they can be trusted.

    ``post["mu"]`` is a named parameter's draws, of shape (chain, draw) followed by its own.

    Attributes
    ----------
    draws : ndarray of shape (chain, draw, parameter)
    names : list of str
        A label for each column of `draws`, and so for each entry of the arrays below.
    rhat : ndarray
        Rank-normalised split R-hat, which is near 1 when the chains agree.
    ess, ess_tail : ndarray
        How many independent draws these are worth, in the bulk and at the 5% and 95% quantiles.
    mcse : ndarray
        The Monte Carlo standard error of the mean.
    acceptance_rate : float
        The share of proposals accepted after warm-up.
    warmup, thin : int
        The steps discarded from each chain, and the steps from one draw to the next.
    problems : tuple of str
        Why the run has not converged; empty if it has.
    divergences : int
        The Hamiltonian paths, after warm-up, that were unstable even at the shortest step.
    """

    draws: NDArray[Any]
    names: list[str]
    rhat: Floats
    ess: Floats
    ess_tail: Floats
    mcse: Floats
    acceptance_rate: float
    warmup: int
    thin: int
    problems: tuple[str, ...]
    _variables: dict[str, tuple[int, tuple[int, ...], bool]]  # first column, shape, is it whole
    divergences: int

    @classmethod
    def _of(
        cls,
        draws: Floats,
        layout: Layout,
        tally: Tally,
        warmup: int,
        thin: int,
        problems: list[str],
    ) -> "Posterior":
        """Diagnose a run, whose `draws` it takes over."""
        rhat, ess, ess_tail, mcse = np.array(diagnose(draws)).T.copy()
        names, rate = layout.labels, tally.acceptance_rate
        problems = problems + problems_of(
            draws.shape[1], names, rhat, np.minimum(ess, ess_tail), tally
        )
        variables = {each.name: (each.start, each.shape, each.whole) for each in layout.parameters}
        kept = _as_integers(draws) if all(each.whole for each in layout.parameters) else draws
        return cls(
            kept,
            names,
            rhat,
            ess,
            ess_tail,
            mcse,
            rate,
            warmup,
            thin,
            tuple(problems),
            variables,
            tally.divergences,
        )

    @property
    def converged(self) -> bool:
        """Whether every R-hat is at most 1.01, every ESS at least 400, and nothing else amiss."""
        return not self.problems

    @property
    def verdict(self) -> str:
        """A sentence on whether the draws can be trusted."""
        return verdict(self.problems)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._variables:
            if name in self.names:
                return self.draws[..., self.names.index(name)]
            raise KeyError(f"there is no parameter {name!r}, only {', '.join(self._variables)}")
        start, shape, whole = self._variables[name]
        values = self.draws[..., start : start + math.prod(shape)]
        values = values.reshape(self.draws.shape[:2] + shape)
        return values.astype(np.int64, copy=False) if whole else values

    def thinned(self, name: str | None = None) -> NDArray[Any]:
        """Return nearly independent draws from all chains, as (draw, parameter) or for one name.

        They are far enough apart for the slowest parameter's correlation to fall to about 0.03.
        """
        chains, length, _ = self.draws.shape
        time = chains * length / np.minimum(self.ess, self.ess_tail).min()
        step = length
        if time < length:
            correlation = max((time - 1) / (time + 1), 0.01)  # from one draw to the next
            step = min(length, math.ceil(math.log(0.03, correlation)))
        values = (self.draws if name is None else self[name])[:, step - 1 :: step]
        return values.reshape(-1, *values.shape[2:])

    def summary(self, level: float = 0.95) -> Summary:
        """Return a row for each parameter, with the central interval that holds `level`."""
        level = _checks.probability("level", level)
        columns = ["mean", "sd", "low", "median", "high", "mcse", "ess", "ess_tail", "rhat"]
        label = ("parameter", f"U{max(map(len, self.names))}")
        table = np.empty(len(self.names), [label, *((column, "f8") for column in columns)])
        for j, name in enumerate(self.names):
            values = self.draws[..., j].ravel()
            deviation = values.std(ddof=1) if values.size > 1 else math.nan
            quantiles = np.quantile(values, [(1 - level) / 2, 0.5, (1 + level) / 2])
            errors = self.mcse[j], self.ess[j], self.ess_tail[j], self.rhat[j]
            table[j] = (name, values.mean(), deviation, *quantiles, *errors)
        return table.view(Summary)

    def to_frame(self) -> "pandas.DataFrame":
        """Return `summary()` as a DataFrame, indexed by parameter."""
        return self.summary().to_frame()

    def to_arviz(self) -> Any:
        """Return the draws as ArviZ's data, with a variable for each name in x0, or else "x".

        ArviZ's own dimensions are called "chain" and "draw", so a parameter with either name gets
        an underscore after it.
        """
        try:
            import arviz
        except ImportError as error:
            raise ImportError("to_arviz needs ArviZ: pip install arviz") from error
        taken = {"chain", "draw", *self._variables}

        def unused(name: str) -> str:
            while name in taken:
                name += "_"
            taken.add(name)
            return name

        variables, dimensions = {}, {}
        for name, (_, shape, _) in self._variables.items():
            label = unused(name) if name in {"chain", "draw"} else name
            variables[label] = self[name]
            dimensions[label] = [unused(f"{label}_dim_{axis}") for axis in range(len(shape))]
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=variables, dims=dimensions)
        return arviz.from_dict({"posterior": variables}, dims=dimensions)

    def plot(
        self, ax: Any = None, *, parameters: Sequence[str] | str | None = None
    ) -> "list[Axes]":
        """Draw each parameter's trace and density, and return the panels.

        Parameters
        ----------
        ax : Axes or array of Axes, optional
            Two for each parameter. A single one gets the first parameter's trace.
        parameters : str or sequence of str, optional
            Names such as "z" or "z[0]". By default all, or the 10 with the smallest ESS.
        """
        if parameters is None:
            columns = sorted(np.argsort(self.ess)[:10].tolist())
        else:
            wanted = [parameters] if isinstance(parameters, str) else parameters
            columns = [j for name in wanted for j in self._columns(name)]
        return plot_chains([(self.names[j], self.draws[..., j]) for j in columns], ax)

    def _columns(self, name: str) -> range:
        size = self[name][0, 0].size
        start = self._variables[name][0] if name in self._variables else self.names.index(name)
        return range(start, start + size)

    def _parts(self) -> Parts:
        chains, length, _ = self.draws.shape
        yield (
            f"{counted(chains, 'chain')} of {counted(length, 'draw')} (warm-up {self.warmup:,}, "
            f"thin {self.thin}, {self.acceptance_rate:.0%} accepted); low to high holds 95%"
        )
        yield self.summary()._table(_MOST_ROWS)
        yield self.verdict


def _as_integers(draws: Floats) -> NDArray[np.int64]:
    """Convert in place, a chain at a time."""
    integers = draws.view(np.int64)
    for source, target in zip(draws, integers, strict=True):
        target[:] = source.astype(np.int64)
    return integers
