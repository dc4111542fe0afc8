"""A fit as printed lines and tables."""

import math
from collections import Counter
from typing import Any

import numpy as np

from randcore._table import Parts, Table, counted
from randcore.likelihood._base import SampleModel
from randcore.likelihood._estimates import Estimates
from randcore.likelihood._regression import Regression

_MOST_LINES = 30
# Printing profiles a regression's parameters only if that is quick: values times parameters cubed.
_MOST_WORK = 3e7


def parts(fit: Estimates) -> Parts:
    """Describe one fit in full, or the fits to a matrix in outline."""
    return _matrix_parts(fit) if np.ndim(fit.converged) else _sample_parts(fit)


def table(fit: Estimates) -> Table:
    """Tabulate estimates, standard errors and the outcome, with a row for each sample."""
    columns: dict[str, Any] = {}
    for name, value, error in zip(fit.names, *fit._solution[:2], strict=True):
        columns |= {name: value, f"{name}_stderr": error}
    for name in ("log_likelihood", "aic", "bic", "converged", "message"):
        columns[f"fit_{name}" if name in columns else name] = getattr(fit, name)
    return Table({name: np.ravel(column) for name, column in columns.items()})


def _sample_parts(fit: Estimates) -> Parts:
    model, found, count = fit._model, fit._solution.converged, fit.n_observations
    noun, joint = ("regression", "of") if isinstance(model, Regression) else ("fit", "to")
    title = f"{fit.family} {noun}"
    if not math.isnan(count):
        title += f" {joint} {count:.10g} value{'s' * (count != 1)}"
    if isinstance(model, SampleModel) and model.sample.censored is not None:
        title += f", {model.sample.sum(model.sample.censored):.10g} of them censored"
    yield title
    # The user's own likelihood may be too slow to profile just for printing.
    profiled = isinstance(model, SampleModel) and found
    if isinstance(model, Regression):
        profiled = found and model.sample.values.size * len(fit.names) ** 3 < _MOST_WORK
    header = ["parameter", "estimate", "stderr", *["95% interval"] * profiled]
    rows = [_line(fit, position, profiled) for position in range(min(len(fit.names), _MOST_LINES))]
    rows += [[""] * len(header)] * (len(fit.names) - len(rows))
    yield Table(
        dict(zip(header, zip(*rows, strict=True), strict=True)), {}, _MOST_LINES, "parameter"
    )
    yield from _design_lines(fit)
    if found:
        scores = f"log-likelihood {fit.log_likelihood + 0:.2f}, AIC {fit.aic:.2f}"
        yield scores if math.isnan(count) else f"{scores}, BIC {fit.bic:.2f}"
    if not fit.converged:
        yield f"NOT CONVERGED: {fit.message}"


def _line(fit: Estimates, position: int, profiled: bool) -> list[str]:
    name = fit._model.parameters[position].name
    value, error = fit._solution.values[position], fit._solution.errors[position]
    digits, note = 4, f"{error:.3g}"
    if error > 0 and value:
        digits = int(np.clip(math.log10(abs(value) / error) + 3, 4, 15))
    if fit._solution.converged and math.isnan(error):
        note = "undetermined" if math.isnan(value) else "boundary"
    line = [name, f"{value:.{digits}g}", "fixed" if position in fit._fixed else note]
    if profiled:
        ends = () if position in fit._fixed or math.isnan(value) else fit.interval(name)
        line.append(" to ".join(f"{end:.{digits}g}" for end in ends))
    return line


def _matrix_parts(fit: Estimates) -> Parts:
    good, regression = fit.converged, isinstance(fit._model, Regression)
    kind, noun = ("regressions of", "response") if regression else ("fits to", "sample")
    yield f"{fit.family} {kind} {counted(len(good), noun)}: {good.sum():,} converged"
    if good.any():
        values, errors = (np.array(part)[:, good] for part in fit._solution[:2])
        ranked = np.quantile(values, [0, 0.5, 1], axis=1, method="lower")
        columns = dict(zip(("lowest", "median", "highest"), ranked, strict=True))
        at_ends = (np.isnan(errors) & ~np.isnan(values)).sum(axis=1)
        yield Table(
            {"parameter": fit.names, **columns, "on boundary": at_ends},
            {},
            _MOST_LINES,
            "parameter",
        )
    yield from _design_lines(fit)
    reasons = Counter(fit.message[~good].tolist())
    for reason, count in reasons.most_common(3):
        yield f"{count:,} not converged: {reason}"
    if len(reasons) > 3:
        yield "see message for the other reasons"


def _design_lines(fit: Estimates) -> Parts:
    if isinstance(fit._model, Regression):
        design = fit._model.design
        if references := [
            f"{term.name} = {term.levels[0]}" for term in design.terms if term.levels
        ]:
            yield f"reference levels: {', '.join(references)}"
        if fit._model.aliasing:
            yield fit._model.aliasing
