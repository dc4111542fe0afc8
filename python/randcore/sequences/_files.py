"""How every reader opens its input."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, TypeAlias, cast

from xopen import xopen

# A path, "-" for standard input or output, or an open file.
File: TypeAlias = str | os.PathLike[str] | IO[Any]

_CHUNK = 1 << 16
_DECOMPRESSORS = ("zlib", "isal", "lzma", "zstd")
_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
# The empty block that ends a bgzip file (SAM specification 4.1.2). Bytes 12-15 mark any block.
_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
# `cat` may have put a plain gzip file after it, which has no such end.
_GZIP_AFTER_BGZF = re.compile(re.escape(_BGZF_END) + b"\x1f\x8b\x08[^\x04]")


def source_name(source: File) -> str:
    """Return what an error message should call `source`."""
    if isinstance(source, str | os.PathLike):
        return (
            "standard input" if source == "-" else str(getattr(source, "label", os.fspath(source)))
        )
    return str(getattr(source, "name", "the input"))


@contextmanager
def open_text(source: File, *, newline: str | None = None) -> Iterator[IO[str]]:
    """Open a path, "-" or an open file to read as UTF-8 text, whether compressed or not.

    A byte-order mark is dropped, and every kind of line end reads as a newline unless
    `newline` is given, as for `open`. Damaged compression and other encodings raise a ValueError
    that names the file. A file that was already open is left open.
    """
    name = source_name(source)
    try:
        with ExitStack() as stack:
            yield _as_text(source, newline, stack)
    except UnicodeDecodeError as error:
        raise ValueError(f"{name} is not UTF-8 text; save it as plain text in UTF-8") from error
    except EOFError as error:
        raise ValueError(f"{name} is truncated: its compressed data ends too soon") from error
    except Exception as error:
        if not _is_decompression_error(error):
            raise
        raise ValueError(f"{name} is damaged: {error}") from error


def _as_text(source: Any, newline: str | None, stack: ExitStack) -> IO[str]:
    if isinstance(source, str | os.PathLike) and source != "-":
        file: Any = stack.enter_context(open(source, "rb", _CHUNK))  # noqa: SIM115
    elif isinstance((source := open_stream(source)).read(0), str):
        return cast(IO[str], source)
    else:
        file = io.BufferedReader(_Bytes(source), _CHUNK)
    # The contents decide, since the name of gzip.open's file or a tar member still ends in .gz.
    head = file.peek(1)
    if head.startswith(_COMPRESSED):
        is_bgzf = head.startswith(_BGZF_END[:4]) and head[12:16] == _BGZF_END[12:16]
        packed = io.BufferedReader(_Bytes(file, is_bgzf), _CHUNK)
        file = stack.enter_context(xopen(packed, "rb", threads=0))
        head = file.peek(1)
    elif head and isinstance(source, str | os.PathLike) and os.fspath(source).endswith(_SUFFIXES):
        raise ValueError(f"{source} is damaged, or not compressed as named")
    if head.startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    return stack.enter_context(io.TextIOWrapper(file, "utf-8", newline=newline))


class _Bytes(io.RawIOBase):
    """The bytes of an open file, without its name. If `is_bgzf`, they must end as bgzip's do."""

    def __init__(self, file: IO[bytes], is_bgzf: bool = False) -> None:
        self._file, self._is_bgzf, self._last = file, is_bgzf, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        if self._is_bgzf:
            self._last = self._last[-2 * len(_BGZF_END) :] + data
            self._is_bgzf = not _GZIP_AFTER_BGZF.search(self._last)
            if not data and not self._last.endswith(_BGZF_END):
                raise EOFError
        return len(data)


def open_stream(source: Any) -> Any:
    """Return standard input for "-", and an open file as it is."""
    if is_named(source, "-"):
        source = standard_stream(sys.stdin, "input")
        return getattr(source, "buffer", source)
    if not hasattr(source, "read"):
        raise TypeError(f"the input is {source!r:.60}, but must be a path or an open file")
    return source


def is_named(file: object, *names: str) -> bool:
    """Tell whether `file` is one of these names, and not a path object or an open file."""
    return isinstance(file, str) and file in names


def standard_stream(stream: Any, direction: str) -> Any:
    """Return standard input or output, unless it was closed when Python started."""
    if stream is None:
        raise ValueError(f"standard {direction} is closed; name a file in place of -")
    return stream


def read_chunks(file: IO[str], size: int = _CHUNK) -> Iterator[str]:
    """Yield the text of `file` in pieces small enough to stay in the cache."""
    while chunk := file.read(size):
        yield chunk


def _is_decompression_error(error: Exception) -> bool:
    """Tell a decompressor's complaint from other errors; they share no base class."""
    if isinstance(error, OSError):
        return error.errno is None and not isinstance(error, io.UnsupportedOperation)
    kind = type(error)
    return any(word in f"{kind.__module__}.{kind.__name__}".lower() for word in _DECOMPRESSORS)
