"""The result of `differential_expression`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from randcore import _checks
from randcore._display import new_axes
from randcore._stored import State, Stored
from randcore._table import Displayed, Parts, Table, counted
from randcore.likelihood._expression import _plot
from randcore.likelihood._sample import Floats

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class DifferentialExpression(Displayed, Stored):
    """A test of each gene, in the order of the counts. One that was not tested has NaN.

    Attributes
    ----------
    mean : ndarray
        The mean count, after dividing by the size factors.
    log2_fold_change, stderr : ndarray
        The contrast and its standard error. With several contrasts, each has a column.
    statistic, p_value : ndarray
        The quasi-likelihood F test.
    q_value : ndarray
        Benjamini and Hochberg's false discovery rate, over the tested genes.
    size_factors : ndarray
        Each sample's depth, with a geometric mean of 1.
    dispersion : ndarray
        The trend in the negative binomial's dispersion, at each gene's mean.
    quasi_dispersion : ndarray
        The factor by which a gene's variance exceeds that negative binomial's. It lies between
        the gene's `raw_quasi_dispersion` and the `prior_quasi_dispersion` of similar genes.
    prior_df : float
        The degrees of freedom that each gene borrows from the others.
    contrasts, names : list of str
        What each fold change compares, in words and as a coefficient's name.
    blocks : list of str
        The other terms of the design.
    genes : optional
        The labels of a DataFrame's rows.
    """

    mean: Floats
    log2_fold_change: Floats
    stderr: Floats
    statistic: Floats
    p_value: Floats
    q_value: Floats
    size_factors: Floats
    dispersion: Floats
    quasi_dispersion: Floats
    raw_quasi_dispersion: Floats
    prior_quasi_dispersion: Floats
    prior_df: float
    contrasts: list[str]
    names: list[str]
    blocks: list[str]
    genes: Any = None

    def to_frame(self) -> "pd.DataFrame":
        """Return a pandas DataFrame with a row for each gene, under the counts' own labels."""
        return Table(self._columns()).to_frame(self.genes)

    def plot(self, ax: Any = None, *, fdr: float = 0.05) -> Any:
        """Draw the MA plot and the dispersion plot, on new axes or on a pair; return the axes."""
        panels = new_axes(1, 2, figsize=(9.5, 3.8)) if ax is None else list(np.ravel(ax))
        self.plot_ma(panels[0], fdr=fdr)
        return panels[0] if len(panels) == 1 else [panels[0], self.plot_dispersion(panels[1])]

    def plot_ma(self, ax: Any = None, *, fdr: float = 0.05) -> Any:
        """Draw each gene's fold change, or its largest, against its mean; return the axes.

        The genes with a q-value below `fdr` are coloured.
        """
        called = self.q_value < _checks.probability("fdr", fdr)
        title = self.contrasts[0] if len(self.contrasts) == 1 else "the largest contrast"
        return _plot.ma(ax, self.mean, self._largest_change(), called, fdr, title)

    def plot_dispersion(self, ax: Any = None) -> Any:
        """Draw each gene's coefficient of variation, before and after sharing; return the axes."""
        factors = self.raw_quasi_dispersion, self.quasi_dispersion, self.prior_quasi_dispersion
        with np.errstate(all="ignore"):
            own, shared, trend = np.sqrt(np.multiply(factors, 1 / self.mean + self.dispersion))
        return _plot.dispersion(ax, self.mean, own, shared, trend)

    def _largest_change(self) -> Floats:
        changes = self.log2_fold_change.reshape(len(self.mean), -1)
        largest: Floats = changes[np.arange(len(changes)), abs(changes).argmax(axis=1)]
        return largest

    def _columns(self) -> dict[str, Floats]:
        columns = {"mean": self.mean}
        for name in ("log2_fold_change", "stderr"):
            values = getattr(self, name)
            several = (f"{name}:{each}" for each in self.names)
            columns |= (
                {name: values} if values.ndim == 1 else dict(zip(several, values.T, strict=True))
            )
        return columns | {
            "statistic": self.statistic,
            "p_value": self.p_value,
            "q_value": self.q_value,
        }

    def _parts(self) -> Parts:
        called, tested = self.q_value < 0.05, np.count_nonzero(~np.isnan(self.p_value))
        blocks = f", allowing for {', '.join(self.blocks)}" if self.blocks else ""
        yield f"Differential expression, {'; '.join(self.contrasts)}{blocks}"
        up = np.count_nonzero(called & (self._largest_change() > 0))
        directions = f" ({up:,} up, {called.sum() - up:,} down)" * (len(self.names) == 1)
        yield (
            f"{tested:,} of {counted(len(self.mean), 'gene')} tested in {len(self.size_factors)} "
            f"samples: {called.sum():,} with q < 0.05{directions}"
        )
        best = np.argsort(self.p_value, kind="stable")[: min(_SHOWN, tested)]
        genes = [str(i if self.genes is None else self.genes[i]) for i in best]
        shown = {
            name: values[best] for name, values in self._columns().items() if name != "statistic"
        }
        yield Table({"gene": genes, **shown}, dict.fromkeys(shown, ".3g") | {"mean": ",.1f"})

    def _state(self) -> State:
        return super()._state() | {"genes": None if self.genes is None else list(self.genes)}
