"""The one mechanism behind `workers=`, progress bars and Ctrl-C.

A long job is cut into pieces that depend on its input alone (`split`, `batches`), each with its
own random stream (`Streams`), and `run` or `stream` runs them. A kernel calls
`jobs::checkpoint(done)` as it goes, and a loop in Python calls `checkpoint(done)`.
"""

from randcore.jobs._pieces import Streams, batches, split
from randcore.jobs._running import Workers, run, stream, thread_count
from randcore.jobs._tracking import checkpoint, progress

__all__ = [
    "Streams",
    "Workers",
    "batches",
    "checkpoint",
    "progress",
    "run",
    "split",
    "stream",
    "thread_count",
]
