"""Checking that one regression is a special case of another."""

import numpy as np

from randcore.likelihood._base import Fixed, SampleModel
from randcore.likelihood._regression._likelihood import Regression


def require_nested(outer: SampleModel, held: Fixed, inner: SampleModel, inner_held: Fixed) -> None:
    """Raise unless every linear predictor of `inner` is also one of `outer`."""
    if not (isinstance(outer, Regression) and isinstance(inner, Regression)):
        raise ValueError(
            "both fits must be regressions, or neither: for one with an intercept alone, give "
            "regress an empty design, {}"
        )
    directions = outer.basis(held).directions
    shift = np.atleast_2d(inner.held_predictor(inner_held) - outer.held_predictor(held))
    for vectors in (inner.basis(inner_held).directions, shift if shift.shape[1] > 1 else None):
        if vectors is None:
            continue
        rest = vectors - vectors @ directions.T @ directions
        if (np.linalg.norm(rest, axis=1) > 1e-5 * np.linalg.norm(vectors, axis=1)).any():
            raise ValueError(
                "nested has a column that this fit's design cannot make, so it is no special case "
                "of it: compare their aic"
            )
