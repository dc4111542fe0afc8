"""The families that `fit` knows, one in each module of this package.

To add one, write a module here with a subclass of `Family` that solves for its parameters, or of
`Iterative` that gives derivatives and a start. It is found by its `name`.
"""

import importlib
import pkgutil

from randcore.likelihood._families._base import FAMILIES, Family

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["FAMILIES", "Family"]
