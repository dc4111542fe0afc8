"""A pytest plugin that puts our generators in NumPy's place, with kernels for any size of draw."""

from dataclasses import replace

import numpy as np

from randcore import numpy_random
from randcore.numpy_random import _guard, _methods


def eager_methods(base):
    methods = _methods.GENERATOR if base is np.random.Generator else _methods.RANDOM_STATE
    return {name: _guard.override(base, name, replace(m, least=1)) for name, m in methods.items()}


def pytest_configure():
    for name in ("Generator", "RandomState"):
        ours = getattr(numpy_random, name)
        for method, eager in eager_methods(getattr(np.random, name)).items():
            setattr(ours, method, eager)
        setattr(np.random, name, ours)
        setattr(np.random._pickle, name, ours)
    np.random.default_rng = numpy_random.default_rng
