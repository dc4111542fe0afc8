"""A fit as a printed table, and as a DataFrame."""

import math
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from randcore._display import text_table
from randcore.likelihood._families import Family

if TYPE_CHECKING:
    import pandas as pd

    from randcore.likelihood._result import Fit

_MOST_LINES = 30


def summary(fit: "Fit") -> str:
    """Describe one fit in full, or the fits to a matrix in outline."""
    return "\n".join(_matrix_lines(fit) if np.ndim(fit.converged) else _sample_lines(fit))


def frame(fit: "Fit") -> "pd.DataFrame":
    """Tabulate estimates, standard errors and the outcome, with a row for each sample."""
    import pandas as pd

    columns: dict[str, Any] = {}
    for name, value, error in zip(fit.names, *fit._solution[:2], strict=True):
        columns |= {name: value, f"{name}_stderr": error}
    for name in ("log_likelihood", "aic", "bic", "converged", "message"):
        columns[name] = np.ravel(getattr(fit, name))
    return pd.DataFrame(columns, index=fit._row_names)


def _sample_lines(fit: "Fit") -> list[str]:
    known = not math.isnan(fit.n_observations)
    noun = "value" if fit.n_observations == 1 else "values"
    title = f"{fit.family} fit" + f" to {fit.n_observations:.10g} {noun}" * known
    # The user's own likelihood may be too slow to profile just for printing.
    profiled = isinstance(fit._model, Family) and fit.converged
    rows = []
    for position, name in enumerate(fit.names[:_MOST_LINES]):
        value, error = fit._solution.values[position], fit._solution.errors[position]
        digits = 4
        if error > 0 and value:
            digits = int(np.clip(math.log10(abs(value) / error) + 3, 4, 15))
        note = "boundary" if fit.converged and math.isnan(error) else f"{error:.3g}"
        rows.append([name, f"{value:.{digits}g}", "fixed" if position in fit._fixed else note])
        if profiled:
            ends = () if position in fit._fixed else fit.interval(name)
            rows[-1].append(" to ".join(f"{end:.{digits}g}" for end in ends))
    header = ["parameter", "estimate", "stderr", *["95% interval"] * profiled]
    lines = [title, text_table(header, rows), *_more(len(fit.names), "parameters")]
    if not fit.converged:
        return [*lines, f"NOT CONVERGED: {fit.message}"]
    scores = f"log-likelihood {fit.log_likelihood + 0:.2f}, AIC {fit.aic:.2f}"
    return [*lines, scores + f", BIC {fit.bic:.2f}" * known]


def _matrix_lines(fit: "Fit") -> list[str]:
    good = fit.converged
    lines = [f"{fit.family} fits to {len(good)} samples: {good.sum()} converged"]
    if good.any():
        rows = []
        for name, values, errors in zip(fit.names[:_MOST_LINES], *fit._solution[:2], strict=False):
            ranked = np.quantile(values[good], [0, 0.5, 1], method="lower")
            rows.append([name, *(f"{x:.4g}" for x in ranked), str(np.isnan(errors[good]).sum())])
        lines.append(text_table(["parameter", "lowest", "median", "highest", "on boundary"], rows))
    reasons = Counter(fit.message[~good].tolist())
    lines += [f"{count} not converged: {reason}" for reason, count in reasons.most_common(3)]
    return lines + ["see message for the other reasons"] * (len(reasons) > 3)


def _more(count: int, noun: str) -> list[str]:
    return [f"and {count - _MOST_LINES} more {noun}"] if count > _MOST_LINES else []
