"""The families that `fit` knows, one in each module of this package.

To add one, write a module here with a subclass of `Family` that solves for its parameters, or of
`Iterative` that gives derivatives and a start. It is found by its `name`. If its derivatives take a
pass over the sample, they can be a type in `cpp/likelihood/families.hpp`, under the same name.
"""

import importlib
import pkgutil

from randcore.likelihood._families._family import CENSORED, FAMILIES, Family

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["CENSORED", "FAMILIES", "Family"]
