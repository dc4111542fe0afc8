"""Why a run cannot be trusted, and what to do about it."""

import math
from collections.abc import Sequence

from randcore._model import Floats
from randcore._table import counted
from randcore.sampling._chains import Tally

_LARGEST_RHAT = 1.01
_LEAST_ESS = 400
_LEAST_DRAWS = 50

TOO_SLOW = "steps without a gradient are too slow for this density, so the run was cut short"
NECK = "the chains hardly enter a funnel's neck"
_DIVERGED = "diverged"

_NON_CENTRED = "Write group effects as a mean plus a spread times standard normal parameters"
_REMEDIES = {
    TOO_SLOW: "Give gradient=, which JAX can supply; or warmup= and thin=, to run on regardless.",
    NECK: f"{_NON_CENTRED}, or give gradient= if you have not.",
    _DIVERGED: f"{_NON_CENTRED}, and give every limit of a parameter in bounds=.",
}
_USUAL_REMEDY = (
    "Raise draws= or thin=. If that does not help, look at plot(), and check that the density is "
    "proper."
)


def problems_of(
    length: int, names: list[str], rhat: Floats, ess: Floats, tally: Tally
) -> list[str]:
    """Say what is wrong with chains of `length` draws, given each parameter's diagnostics."""
    problems = [f"{counted(tally.divergences, 'path')} {_DIVERGED}"] if tally.divergences else []
    if tally.acceptance_rate < 0.001:
        return [*problems, f"only {tally.acceptance_rate:.2%} of the proposals were accepted"]
    if length < _LEAST_DRAWS:
        return [
            *problems,
            f"chains of {length} draws are too short to judge, which takes {_LEAST_DRAWS}",
        ]
    worst = rhat.argmax()  # NaN comes first.
    if math.isnan(rhat[worst]):
        problems.append(f"{names[worst]} never moved")
    elif rhat[worst] > _LARGEST_RHAT:
        problems.append(f"R-hat is {rhat[worst]:.3f} for {names[worst]}, above {_LARGEST_RHAT}")
    worst = ess.argmin()
    if ess[worst] < _LEAST_ESS:
        problems.append(f"ESS is {math.floor(ess[worst])} for {names[worst]}, below {_LEAST_ESS}")
    return problems


def verdict(problems: Sequence[str]) -> str:
    """Return a sentence on the problems, if any, and one on the remedy."""
    if not problems:
        return "The chains have converged."
    listed = "; ".join(problems)
    remedy = next((text for sign, text in _REMEDIES.items() if sign in listed), _USUAL_REMEDY)
    return f"The chains have not converged: {listed}. {remedy}"
