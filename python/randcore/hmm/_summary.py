"""How a model shows itself."""

from typing import TYPE_CHECKING

import numpy as np

from randcore._table import Parts, Table, counted

if TYPE_CHECKING:
    from randcore.hmm._model import HMM

_ROWS_SHOWN = 20
_COLUMNS_SHOWN = 10
_TRANSITIONS_SHOWN = 8


def parts(hmm: "HMM") -> Parts:
    """Yield the lines about the fit, and then the table."""
    title = f"HMM with {counted(hmm.n_states, 'state')} and {hmm.emissions.kind} emissions"
    title += " of order 1" * getattr(hmm.emissions, "order", 0)
    yield title + (f", in bins of {hmm.bin_size:,}" if hmm.bin_size else "")
    if hmm.history is not None:
        outcome = "converged" if hmm.converged else "NOT converged"
        yield (
            f"log-likelihood {hmm.history[-1]:.3f}, BIC {hmm.bic:.1f}, {outcome} "
            f"after {counted(len(hmm.history) - 1, 'iteration')}"
        )
    if hmm.fixed:
        yield f"held fixed: {', '.join(hmm.fixed)}"
    held = np.flatnonzero(np.isclose(hmm.mean_lengths, hmm.min_mean_length))
    if hmm.min_mean_length > 1 and held.size:
        yield (
            f"stays are held at min_mean_length={hmm.min_mean_length:g} "
            f"in state{'s' * (held.size > 1)} {', '.join(map(str, held))}"
        )
    if hmm.bic_by_states and len(hmm.bic_by_states) > 1:
        scores = (f"{count}: {bic:.1f}" for count, bic in hmm.bic_by_states.items())
        yield f"BIC by states  {', '.join(scores)}"
    yield table(hmm, _COLUMNS_SHOWN)


def table(hmm: "HMM", most_columns: int | None) -> Table:
    """Return a row for each state, with all the columns or those that fit on a screen."""
    columns = {
        "state": np.arange(hmm.n_states),
        "start": hmm.start.round(12) if most_columns else hmm.start,
        "mean length": hmm.mean_lengths,
    }
    for name, cells in list(hmm.emissions._summary().items())[:most_columns]:
        columns[f"P({name})" if name in columns else name] = cells
    if most_columns is None or hmm.n_states <= _TRANSITIONS_SHOWN:
        columns |= {f"to {state}": cells for state, cells in enumerate(hmm.transitions.T)}
    return Table(columns, dict.fromkeys(columns, _cell), _ROWS_SHOWN, "state")


def _cell(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
