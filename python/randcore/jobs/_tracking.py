"""What a running job knows: how far it has come, and whether it must stop."""

import sys
import threading
import time
from types import TracebackType
from typing import Any

from randcore import _core

_SECONDS_BEFORE_BAR = 2.0


class Stopped(BaseException):
    """Unwinds a piece whose job has failed or been interrupted elsewhere."""


class _Current(threading.local):
    piece: "Piece | None" = None


_current = _Current()


class Job:
    """The state that a job's pieces share.

    A job started inside a piece of another stops with it, and has no bar of its own: its work
    counts towards that piece if both have the same unit.
    """

    def __init__(self, total: float | None, label: str, unit: str) -> None:
        self.total, self.label, self.unit = total, label, unit
        self.parent = _current.piece
        self.executors = executors_in_use()
        self.remote = False
        self.stopped = False
        self._done: float = 0
        self._lock = threading.Lock()
        self._owner = threading.get_ident()
        self._started = time.monotonic()
        self._bar: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _remote_job, ()

    def advance(self, done: float) -> None:
        """Count `done` more units of work, and raise `Stopped` if the job is over."""
        if self.stopped:
            raise Stopped
        if self.parent is not None:
            with self._lock:
                self.parent.advance(done if self.unit == self.parent.job.unit else 0)
            return
        with self._lock:
            self._done += done
        if threading.get_ident() == self._owner and not self.remote:
            self._draw()

    def close(self) -> None:
        """Stop whatever is still running, and remove the bar."""
        self.stopped = True
        if self._bar is not None:
            self._bar.close()

    def _draw(self) -> None:
        if self._bar is not None:
            self._bar.update(self._done - self._bar.n)
        elif time.monotonic() - self._started > _SECONDS_BEFORE_BAR and _is_watched():
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self.label,
                total=self.total,
                initial=self._done,
                unit=f" {self.unit}",
                unit_scale=self.total is None or self.total >= 1000,
                miniters=0,
                leave=False,
            )


def _remote_job() -> Job:
    """Stand in for a job in another process, which can neither report to it nor stop it."""
    job = Job(None, "", "")
    job.parent, job.executors, job.remote = None, (None,), True
    return job


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Piece:
    """A context in which this thread's checkpoints go to `job`, for up to `size` units in all."""

    def __init__(self, job: Job, size: float) -> None:
        self.job, self.left = job, size

    def advance(self, done: float) -> None:
        """Pass on `done`, as far as it is within this piece's share."""
        done = min(done, self.left)
        self.left -= done
        self.job.advance(done)

    def __enter__(self) -> None:
        self._outer, _current.piece = _current.piece, self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        _current.piece = self._outer


class progress(Piece):  # Named like a function, as contextlib's classes are.
    """Show one bar for a block of work that is not cut into pieces, or that runs several jobs.

    Checkpoints inside the block advance it, and so do jobs with the same `unit`.

    Parameters
    ----------
    total : number, optional
        The units of work in the block, if that is known.
    label, unit : str
        The words on the bar.

    Examples
    --------
    >>> with progress(3, label="fitting", unit="rounds"):
    ...     for _ in range(3):
    ...         checkpoint(1)
    """

    def __init__(self, total: float | None = None, *, label: str = "", unit: str = "steps") -> None:
        super().__init__(Job(total, label, unit), float("inf") if total is None else total)

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        super().__exit__(kind, error, traceback)
        self.job.close()


def executors_in_use() -> tuple[object, ...]:
    """Return the executors of the jobs that this thread is inside; None is one elsewhere."""
    return () if _current.piece is None else _current.piece.job.executors


def checkpoint(done: float = 0) -> None:
    """Report `done` more units of work from a loop in Python, and stop there if the job must.

    Outside a job it does nothing.
    """
    if (piece := _current.piece) is not None:
        piece.advance(done)


_core.jobs.set_listener(checkpoint)
