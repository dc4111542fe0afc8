"""Reading bigWig, through pybigtools."""

import os

import numpy as np
from numpy.typing import NDArray

from randcore.sequences._files import File, source_name

_MAGIC = (b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")
_ROW = [("start", "i8"), ("end", "i8"), ("value", "f8")]


def is_bigwig(path: File) -> bool:
    """Tell whether `path` names a file that starts as bigWig does."""
    if not (isinstance(path, str | os.PathLike) and path != "-" and os.path.isfile(path)):
        return False
    with open(path, "rb", buffering=0) as file:
        return file.read(4) in _MAGIC


def read_bigwig(path: File) -> NDArray[np.void]:
    """Return the intervals of a bigWig file, as `read_bedgraph` returns a bedGraph's."""
    source = source_name(path)
    try:
        import pybigtools
    except ImportError:
        raise ImportError(
            f"{source} is bigWig, which needs an extra: pip install 'randcore[bigwig]'"
        ) from None
    try:
        # Given a name, pybigtools would go by its ending, or take it for a URL.
        with open(path, "rb") as file, pybigtools.open(file) as track:  # type: ignore[arg-type]
            parts = {name: np.fromiter(track.records(name), _ROW) for name in track.chroms()}
    except BaseException as error:
        # A panic in Rust arrives as a BaseException.
        if isinstance(error, KeyboardInterrupt | SystemExit | MemoryError):
            raise
        raise ValueError(f"{source} is a damaged or truncated bigWig file: {error}") from None
    lengths = list(map(len, parts.values()))
    if not any(lengths):
        raise ValueError(f"{source} is empty: it has no intervals")
    names = np.array(list(parts))
    table = np.empty(sum(lengths), [("sequence", names.dtype), *_ROW])
    table["sequence"] = names.repeat(lengths)
    table[["start", "end", "value"]] = np.concatenate(list(parts.values()))
    if (table["start"] >= table["end"]).any() or np.isinf(table["value"]).any():
        raise ValueError(f"{source} has an empty interval or an infinite value")
    return table
