"""Type names that the samplers share."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Size: TypeAlias = int | tuple[int, ...] | None

# From many points to one value for each.
Batched: TypeAlias = Callable[[Floats], Floats]
