"""Running a job's pieces inline, on threads or on an executor."""

import itertools
import math
import os
import queue
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeAlias, TypeVar

from randcore import _checks
from randcore.jobs._tracking import Job, Piece, executors_in_use

Workers: TypeAlias = int | Executor | None
Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_WORTH_THREADS = 0.002
_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_TO_UNWIND = 0.5
_PIECES_AHEAD_A_THREAD = 4


def run(
    task: Callable[[Item], Result],
    pieces: Iterable[Item],
    *,
    workers: Workers = None,
    seconds: float = math.inf,
    sizes: Iterable[float] | None = None,
    label: str = "",
    unit: str = "pieces",
) -> list[Result]:
    """Return ``[task(piece) for piece in pieces]``, with workers, a progress bar and Ctrl-C.

    An exception in one piece, or Ctrl-C, stops the others at their next checkpoint and reaches
    the caller. Pieces start in order, and cost several microseconds each on threads, so batch
    tiny ones.

    Parameters
    ----------
    task : callable
        For an executor with processes, it, the pieces and the results must pickle: use a
        module's function or a `functools.partial` of one. It is sent with every piece, so large
        data belongs in the pieces. It must return its result, not write it to a shared array.
    pieces : iterable
    workers : int or concurrent.futures.Executor, optional
        The user's `workers=`. The default is every usable core, or one thread if the job is
        small or is itself inside a parallel job.
    seconds : float
        A rough guess at the whole job's time on one core. Below 2 ms the default is one thread,
        so pass 0 when `task` calls a user's own function.
    sizes : iterable of numbers, optional
        Each piece's work, in the units of its checkpoints. A piece that reports less is made up
        when it ends, and one that reports more is capped. By default the bar counts pieces.
    label, unit : str
        The words on the bar.

    Examples
    --------
    >>> run(sum, rc.jobs.split(10, 4), workers=2)
    [6, 22, 17]
    """
    items = list(pieces)
    shares = None if sizes is None else list(sizes)
    if shares is not None and len(shares) != len(items):
        raise ValueError(f"sizes has {len(shares)} entries, but there are {len(items)} pieces")
    results: list[Result] = []
    job = Job(len(items) if shares is None else sum(shares), label, unit)
    if len(items) <= 1 < thread_count(workers, seconds) and not isinstance(workers, Executor):
        workers = 1
    _run(task, _with_sizes(items, shares), results.append, job, workers, seconds, math.inf)
    return results


def stream(
    task: Callable[[Item], Result],
    pieces: Iterable[Item],
    take: Callable[[Result], object],
    *,
    workers: Workers = None,
    seconds: float = math.inf,
    sizes: Iterable[float] | None = None,
    total: float | None = None,
    label: str = "",
    unit: str = "pieces",
) -> None:
    """Call ``take(task(piece))`` for each piece in order, in constant memory.

    `take` runs on the calling thread, while the workers keep a few pieces ahead of it. `pieces`
    and `sizes` are read only as they are needed, so the bar needs their `total`. The other
    arguments are those of `run`.

    Examples
    --------
    >>> stream(sum, rc.jobs.split(10, 4), print, workers=2)
    6
    22
    17
    """
    ahead = _PIECES_AHEAD_A_THREAD * thread_count(workers, seconds)
    _run(task, _with_sizes(pieces, sizes), take, Job(total, label, unit), workers, seconds, ahead)


def thread_count(workers: Workers = None, seconds: float = math.inf) -> int:
    """Return how many threads `run` may use for `workers`; an executor counts as every core."""
    if workers is None and (seconds < _SECONDS_WORTH_THREADS or executors_in_use()):
        return 1
    if workers is None or isinstance(workers, Executor):
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if isinstance(workers, bool) or not hasattr(workers, "__index__"):
        raise TypeError(
            f"workers is {workers!r}, but must be a number of threads or a "
            "concurrent.futures.Executor, such as a Dask client's get_executor()"
        )
    return _checks.integer("workers", workers, low=1)


def _with_sizes(
    pieces: Iterable[Item], sizes: Iterable[float] | None
) -> Iterator[tuple[Item, float | None]]:
    return zip(pieces, itertools.repeat(None) if sizes is None else sizes, strict=sizes is not None)


def _run(
    task: Callable[[Item], Result],
    pieces: Iterator[tuple[Item, float | None]],
    take: Callable[[Result], object],
    job: Job,
    workers: Workers,
    seconds: float,
    ahead: float,
) -> None:
    if workers is not None and workers in executors_in_use():
        workers = 1  # Its threads could all be waiting for pieces that none is free to run.
    threads = thread_count(workers, seconds)
    try:
        if isinstance(workers, Executor):
            _run_on(workers, task, pieces, take, job, ahead)
        elif threads == 1:
            for item, size in pieces:
                result, unreported = _run_piece(task, item, job, size)
                job.advance(unreported)
                take(result)
        else:
            pool = ThreadPoolExecutor(threads, thread_name_prefix="randcore")
            try:
                _run_on(pool, task, pieces, take, job, ahead)
            finally:
                pool.shutdown(wait=False)
    finally:
        job.close()


def _run_piece(
    task: Callable[[Item], Result], item: Item, job: Job, size: float | None
) -> tuple[Result, float]:
    """Return the piece's result, and how much of its `size` the caller's job has not heard of."""
    piece = Piece(job, size or 0)
    with piece:
        piece.advance(0)
        result = task(item)
    return result, 1 if size is None else size if job.remote else piece.left


def _run_on(
    executor: Executor,
    task: Callable[[Item], Result],
    pieces: Iterator[tuple[Item, float | None]],
    take: Callable[[Result], object],
    job: Job,
    ahead: float,
) -> None:
    """Keep up to `ahead` pieces started but not taken. A failure is heard out of its turn."""
    job.executors += (executor,)
    finished: queue.SimpleQueue[Future[Any]] = queue.SimpleQueue()
    started: deque[Future[Any]] = deque()
    ready: dict[Future[Any], Result] = {}
    try:
        while True:
            while len(started) < ahead and (piece := next(pieces, None)):
                started.append(executor.submit(_run_piece, task, piece[0], job, piece[1]))
                started[-1].add_done_callback(finished.put)
            if not started:
                return
            if started[0] in ready:
                take(ready.pop(started.popleft()))
                continue
            try:
                future = finished.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                job.advance(0)
                continue
            ready[future], unreported = future.result()
            job.advance(unreported)
    except BaseException:
        job.stopped = True
        wait([future for future in started if not future.cancel()], _SECONDS_TO_UNWIND)
        raise
