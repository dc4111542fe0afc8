"""Asks the installed NumPy what it makes of given random bits."""

from typing import Any

from numpy.random import PCG64, Generator, RandomState

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_MODULUS = 2**128
_INVERSE = pow(_MULTIPLIER, -1, _MODULUS)


def state_giving(first: int, second: int) -> dict[str, Any]:
    """Return a PCG64 state whose next outputs are these, but for the lowest bit of the second."""
    second ^= 1 ^ ((first ^ second) & 1)  # The increment must be odd.
    increment = (second - first * _MULTIPLIER) % _MODULUS  # A state below 2**64 is its own output.
    state = {"state": (first - increment) * _INVERSE % _MODULUS, "inc": increment}
    return {"bit_generator": "PCG64", "state": state, "has_uint32": 0, "uinteger": 0}


def poisson_accepts(legacy: bool, mean: float, u: float, v: float) -> bool:
    """Say whether NumPy's `poisson` accepts an attempt with these two uniforms."""
    engine: Any = PCG64(0)
    engine.state = state_giving(int(u * 2**64), int(v * 2**64))
    (RandomState if legacy else Generator)(engine).poisson(mean)
    return bool(engine.state["state"]["state"] >> 11 == int(v * 2**53))
