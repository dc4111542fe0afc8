"""Observations together with their segment model."""

from dataclasses import dataclass
from typing import Any

from randcore import _checks, observations
from randcore.segments import MODELS, Model, choose_model
from randcore.sequences import Alphabet


@dataclass(frozen=True, eq=False, repr=False)
class Observations(observations.Observations):
    """Data that is checked and encoded, with the name of the `model` that it is meant for."""

    model: str = ""


def as_observations(
    data: Any,
    model: str | None = None,
    *,
    weights: Any = None,
    bin_size: int | None = None,
    axis: int | None = None,
    alphabet: str | Alphabet | None = None,
    mask_lowercase: bool = False,
) -> Observations:
    """Check and encode anything that `segment` takes; the arguments are the same.

    Examples
    --------
    >>> data = as_observations({"first": [3, 0, None], "second": [7]})
    >>> data.model, data.names, data[0]
    ('poisson', ('first', 'second'), array([ 3.,  0., nan]))
    """
    options = {"alphabet": alphabet, "mask_lowercase": mask_lowercase}
    found, chosen = read(data, model, weights=weights, bin_size=bin_size, axis=axis, **options)
    fields: dict[str, Any] = vars(found) | {"model": chosen.name}
    return Observations(**fields)


def read(data: Any, model: str | None, **options: Any) -> tuple[observations.Observations, Model]:
    """Read `data` as `model` needs it, or else choose the model."""
    if isinstance(data, Observations) and options.get("bin_size") is None:
        if model not in (None, data.model):
            raise ValueError(f"model is {model!r}, but data was prepared for {data.model!r}")
        model = data.model
    categorical = None
    if model is not None:
        categorical = MODELS[_checks.one_of("model", model, MODELS)].categorical
    found = observations.read(data, categorical=categorical, **options)
    return found, choose_model(found, model)
