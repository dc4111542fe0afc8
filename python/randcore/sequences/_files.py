"""How every reader opens its input, and every writer its output."""

import codecs
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import IO, Any, TypeAlias, cast

from xopen import xopen

# A path, "-" for standard input or output, or an open file.
File: TypeAlias = str | os.PathLike[str] | IO[Any]

_CHUNK = 1 << 16
_DECOMPRESSORS = ("zlib", "isal", "lzma", "zstd")


def source_name(source: File) -> str:
    """Return what an error message should call `source`."""
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fspath(source)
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
        raise ValueError(f"{name} is damaged, or not compressed as named: {error}") from error


def _as_text(source: Any, newline: str | None, stack: ExitStack) -> IO[str]:
    if _is_named(source, "-"):
        source = _standard(sys.stdin, "input")
        source = getattr(source, "buffer", source)
    elif isinstance(source, str | os.PathLike):
        source = stack.enter_context(open(source, "rb"))  # noqa: SIM115
    elif not hasattr(source, "read"):
        raise TypeError(f"the input is {source!r:.60}, but must be a path or an open file")
    if isinstance(source.read(0), str):
        return cast(IO[str], source)
    text = xopen(source, "rt", threads=0, encoding="utf-8-sig", newline=newline)
    stack.callback(text.detach if text.buffer is source else text.close)
    return text


def _is_named(file: object, *names: str) -> bool:
    return isinstance(file, str) and file in names


def _standard(stream: Any, direction: str) -> Any:
    if stream is None:  # Python's mark of a descriptor that was closed at the start.
        raise ValueError(f"standard {direction} is closed; name a file in place of -")
    return stream


def read_chunks(file: IO[str]) -> Iterator[str]:
    """Yield the text of `file` in pieces small enough to stay in the cache."""
    while chunk := file.read(_CHUNK):
        yield chunk


@contextmanager
def open_output(target: File, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a path, "-" or an open file to write UTF-8 text, or bytes if `binary`.

    A path is replaced only when the block ends without an error, so a failed run leaves the old
    file as it was. Links are followed, permissions are kept, and a name that ends in .gz, .bz2,
    .xz or .zst is compressed. Devices, pipes and open files are written directly and left open.

    Examples
    --------
    >>> with open_output("note.txt.gz") as file:
    ...     print("hello", file=file)
    >>> with open_text("note.txt.gz") as file:
    ...     file.read().strip()
    'hello'
    """
    if _is_named(target, "-", "/dev/stdout"):
        stream = _standard(sys.stdout, "output")
        target = stream.buffer if binary else stream
    if not isinstance(target, str | os.PathLike):
        if not hasattr(target, "write"):
            raise TypeError(f"the output is {target!r:.60}, but must be a path or an open file")
        yield target if binary else _text_writer(target)
        target.flush()
        return
    path = os.fspath(target)
    suffix = os.path.splitext(path)[1][1:]
    compression = suffix if suffix in ("gz", "bz2", "xz", "zst") else None
    with (
        _replacing(path) as raw,
        xopen(raw, "wb", threads=0, format=compression) as file,
        nullcontext(file) if binary else io.TextIOWrapper(file, "utf-8", newline="\n") as output,
    ):
        yield output


def _text_writer(file: Any) -> Any:
    try:
        file.write("")
    except TypeError:
        return codecs.getwriter("utf-8")(file)
    return file


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """Write beside `path`, and move the result onto it at the end."""
    exists = os.path.exists(path)
    # Renaming would swap a device for a file, or leave an inherited descriptor on the old one.
    if (exists and not os.path.isfile(path)) or path.startswith(("/dev/fd/", "/dev/std", "/proc/")):
        with open(path, "ab") as file:
            yield file
        return
    if exists:
        open(path, "ab").close()  # A read-only file must refuse, though its folder would allow.
    final = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(final), f".randcore-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if exists:
                shutil.copymode(final, draft)
            yield file
        os.replace(draft, final)
    except OSError as error:
        if error.filename == draft:
            raise OSError(error.errno, error.strerror, path) from None
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)


def _is_decompression_error(error: Exception) -> bool:
    """Tell a decompressor's complaint from other errors; they share no base class."""
    if isinstance(error, OSError):
        return error.errno is None and not isinstance(error, io.UnsupportedOperation)
    kind = type(error)
    return any(word in f"{kind.__module__}.{kind.__name__}".lower() for word in _DECOMPRESSORS)
