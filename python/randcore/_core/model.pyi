from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Doubles: TypeAlias = NDArray[np.float64]

class Failed(Exception): ...

class Function:
    def evaluate(self, rows: _Doubles, differentiate: bool, /) -> tuple[_Doubles, _Doubles]: ...

class PythonFunction(Function):
    def __init__(
        self,
        call: Callable[[_Doubles], _Doubles] | None,
        differentiate: Callable[[_Doubles], tuple[_Doubles, _Doubles]] | None = None,
        /,
    ) -> None: ...

class CompiledFunction(Function):
    def __init__(
        self, capsule: object, returns_value: bool, fills_gradient: bool, takes_data: bool, /
    ) -> None: ...
    @staticmethod
    def fail() -> None: ...
    @staticmethod
    def discard() -> None: ...

class WithGradient(Function):
    def __init__(self, value: Function, gradient: Function, /) -> None: ...

class Transform:
    def __init__(self, low: _Doubles, high: _Doubles, links: NDArray[np.uint8], /) -> None: ...
    def constrain(self, free: _Doubles, /) -> _Doubles: ...
    def unconstrain(self, points: _Doubles, /) -> _Doubles: ...
    def pull_back(self, free: _Doubles, gradients: _Doubles, /) -> _Doubles: ...
