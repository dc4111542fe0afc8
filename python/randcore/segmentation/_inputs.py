"""The names of the models, for the command."""

from randcore.segments import MODELS

__all__ = ["MODELS"]
