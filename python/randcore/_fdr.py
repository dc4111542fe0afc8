"""The false discovery rate of many tests."""

from typing import Any

import numpy as np


def q_values(p_values: Any) -> Any:
    """Return Benjamini and Hochberg's adjusted p-values, among those that are not NaN."""
    from scipy.stats import false_discovery_control

    adjusted, tested = np.array(p_values, float), ~np.isnan(p_values)
    if tested.any():
        adjusted[tested] = false_discovery_control(adjusted[tested])
    return adjusted
