"""What `metropolis` returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from randcore import _checks, _display
from randcore._model import Floats, Layout
from randcore.sampling._diagnostics import diagnose
from randcore.sampling._plots import plot_chains

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_RHAT = 1.01
_LEAST_ESS = 400
_LEAST_DRAWS = 50


class ConvergenceWarning(RuntimeWarning):
    """The chains' draws cannot be trusted to represent the density."""


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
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

    @classmethod
    def _of(
        cls, draws: Floats, layout: Layout, rate: float, warmup: int, thin: int, problems: list[str]
    ) -> "Posterior":
        """Diagnose a run, whose `draws` it takes over."""
        rhat, ess, ess_tail, mcse = np.array(diagnose(draws)).T.copy()
        names = layout.labels
        problems = problems + _problems(
            draws.shape[1], names, rhat, np.minimum(ess, ess_tail), rate
        )
        variables = {each.name: (each.start, each.shape, each.whole) for each in layout.parameters}
        kept = _as_integers(draws) if all(each.whole for each in layout.parameters) else draws
        return cls(
            kept, names, rhat, ess, ess_tail, mcse, rate, warmup, thin, tuple(problems), variables
        )

    @property
    def converged(self) -> bool:
        """Whether every R-hat is at most 1.01, every ESS at least 400, and nothing else amiss."""
        return not self.problems

    @property
    def verdict(self) -> str:
        """A sentence on whether the draws can be trusted."""
        if self.converged:
            return "The chains have converged."
        return (
            f"The chains have not converged: {'; '.join(self.problems)}. Raise draws= or thin=. "
            "If that does not help, look at plot(), and check that the density is proper."
        )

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

    def summary(self, level: float = 0.95) -> "Summary":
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

    def to_arviz(self) -> Any:
        """Return the draws as ArviZ's data, with a variable for each name in x0, or else "x"."""
        try:
            import arviz
        except ImportError as error:
            raise ImportError("to_arviz needs ArviZ: pip install arviz") from error
        variables = {name: self[name] for name in self._variables}
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=variables)
        return arviz.from_dict({"posterior": variables})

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

    def __repr__(self) -> str:
        chains, length, _ = self.draws.shape
        return (
            f"{chains} chains of {length:,} draws (warm-up {self.warmup:,}, thin {self.thin}, "
            f"{self.acceptance_rate:.0%} accepted); low to high holds 95%\n"
            f"{self.summary()}\n{self.verdict}"
        )


class Summary(np.ndarray[Any, Any]):
    """A structured array, which `pandas.DataFrame` takes, that prints as a table."""

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        whole_rows = isinstance(part, Summary) and part.dtype == self.dtype and part.ndim == 1
        return part.view(np.ndarray) if isinstance(part, Summary) and not whole_rows else part

    def __repr__(self) -> str:
        rows = []
        for name, mean, sd, low, median, high, mcse, ess, ess_tail, rhat in self.tolist():
            # Enough digits to show where the centre lies to a hundredth of the spread.
            digits = 3 + int(math.log10(max(1, abs(mean) / sd))) if 0 < sd < math.inf else 3
            places = [f"{value:.{min(digits, 16)}g}" for value in (mean, low, median, high)]
            errors = [f"{mcse:.2g}", f"{ess:,.0f}", f"{ess_tail:,.0f}", f"{rhat:.3f}"]
            rows.append([name, places[0], f"{sd:.3g}", *places[1:], *errors])
        return _display.text_table(self.dtype.names or (), rows)

    __str__ = __repr__


def _problems(length: int, names: list[str], rhat: Floats, ess: Floats, rate: float) -> list[str]:
    if rate < 0.001:
        return [f"only {rate:.2%} of the proposals were accepted"]
    if length < _LEAST_DRAWS:
        return [f"chains of {length} draws are too short to judge, which takes {_LEAST_DRAWS}"]
    problems = []
    worst = rhat.argmax()  # NaN comes first.
    if math.isnan(rhat[worst]):
        problems.append(f"{names[worst]} never moved")
    elif rhat[worst] > _LARGEST_RHAT:
        problems.append(f"R-hat is {rhat[worst]:.3f} for {names[worst]}, above {_LARGEST_RHAT}")
    worst = ess.argmin()
    if ess[worst] < _LEAST_ESS:
        problems.append(f"ESS is {math.floor(ess[worst])} for {names[worst]}, below {_LEAST_ESS}")
    return problems


def _as_integers(draws: Floats) -> NDArray[np.int64]:
    """Convert in place, a chain at a time."""
    integers = draws.view(np.int64)
    for source, target in zip(draws, integers, strict=True):
        target[:] = source.astype(np.int64)
    return integers
