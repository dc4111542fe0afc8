"""Maximising a log-likelihood that the user writes."""

from randcore.likelihood._custom._likelihood import CustomModel
from randcore.likelihood._custom._objective import Maximum, Objective
from randcore.likelihood._custom._restarts import highest_maximum

__all__ = ["CustomModel", "Maximum", "Objective", "highest_maximum"]
