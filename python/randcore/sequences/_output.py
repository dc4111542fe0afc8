"""How every writer opens its output."""

import codecs
import errno
import io
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, Any

from xopen import xopen

from randcore.sequences._files import File, is_named, standard_stream

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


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
    >>> with rc.sequences.open_text("note.txt.gz") as file:
    ...     file.read().strip()
    'hello'
    """
    name = getattr(target, "name", "the output")
    if is_named(target, "-", "/dev/stdout"):
        name, stream = "standard output", standard_stream(sys.stdout, "output")
        target = stream.buffer if binary else stream
    if not isinstance(target, str | os.PathLike):
        if not hasattr(target, "write"):
            raise TypeError(f"the output is {target!r:.60}, but must be a path or an open file")
        with naming_a_full_disk(name):
            yield target if binary else _text_writer(target)
            target.flush()
        return
    path = os.fspath(target)
    suffix = os.path.splitext(path)[1][1:]
    compression = suffix if suffix in ("gz", "bz2", "xz", "zst") else None
    with (
        naming_a_full_disk(path),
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
def naming_a_full_disk(name: object) -> Iterator[None]:
    """Add the file's name to the error of a full disk, which the system reports without one."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM and error.filename is None:
            raise OSError(error.errno, error.strerror, name) from None
        raise


def check_writable(path: str) -> None:
    """Raise the OSError that `open_output` would, but change nothing."""
    if not _is_written_directly(path):
        with _draft_of(path):
            pass


def _is_written_directly(path: str) -> bool:
    # Renaming would swap a device for a file, or leave an inherited descriptor on the old one.
    is_device = os.path.exists(path) and not os.path.isfile(path)
    return is_device or path.startswith(("/dev/fd/", "/dev/std", "/proc/"))


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """Write beside `path`, and move the result onto it at the end."""
    if _is_written_directly(path):
        with open(path, "ab") as device:
            yield device
        return
    with _draft_of(path) as file:
        yield file
        file.close()
        os.replace(file.name, os.path.realpath(path))


@contextmanager
def _draft_of(path: str) -> Iterator[IO[bytes]]:
    """Open a temporary file beside `path`, with its permissions."""
    if exists := os.path.exists(path):
        open(path, "ab").close()  # A read-only file must refuse, though its folder would allow.
    final = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(final), f".randcore-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if exists:
                shutil.copymode(final, draft)
            yield file
    except OSError as error:
        if error.filename == draft:
            raise OSError(error.errno, error.strerror, path) from None
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)
