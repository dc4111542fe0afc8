"""The segment models, one to a file."""

from randcore import _checks
from randcore.observations import Observations
from randcore.segments._models.base import Model
from randcore.segments._models.categorical import Categorical
from randcore.segments._models.normal import Normal
from randcore.segments._models.normal_mean import NormalMean
from randcore.segments._models.poisson import Poisson

MODELS: dict[str, Model] = {
    model.name: model for model in (Categorical(), Poisson(), NormalMean(), Normal())
}
_DEFAULTS = {model.default_for: model for model in MODELS.values()}


def choose_model(data: Observations, name: str | None) -> Model:
    """Return the model of this name, which must suit `data`, or else the default for its kind."""
    if name is None:
        return _DEFAULTS[data.kind]
    model = MODELS[_checks.one_of("model", name, MODELS)]
    model.check(data)
    return model
