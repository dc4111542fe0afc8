"""NumPy's own random numbers, bit for bit, several times faster."""

from randcore.numpy_random._generators import Generator, RandomState, accelerated, default_rng

__all__ = ["Generator", "RandomState", "accelerated", "default_rng"]
