"""Segments of observations: the models that describe them, and the result that holds them.

Users need only `__all__`. The other names are for the areas that find segments.
"""

from randcore.segments._describing import MAX_GAP as MAX_GAP
from randcore.segments._describing import Fit as Fit
from randcore.segments._describing import describe as describe
from randcore.segments._describing import from_change_points
from randcore.segments._models import MODELS as MODELS
from randcore.segments._models import choose_model as choose_model
from randcore.segments._models.base import Model as Model
from randcore.segments._models.base import Numbers as Numbers
from randcore.segments._result import Segmentation

__all__ = ["Segmentation", "from_change_points"]
