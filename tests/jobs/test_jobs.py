import io
import itertools
import multiprocessing
import operator
import os
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import randcore as rc
from randcore import _core, jobs
from randcore.jobs import _tracking as tracking

# Only a guard against hanging: nothing here is timed.
PATIENCE = 30


def endless_kernel():
    """Count 10^12 letters, which would take minutes."""
    _core.sequences.count_bytes(["A" * 10**7] * 10**5)


def thread_of(_):
    return threading.get_ident()


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture(params=["default", "1 thread", "2 threads", "thread pool", "process pool"])
def workers(request):
    if request.param == "thread pool":
        with ThreadPoolExecutor(2) as executor:
            yield executor
    elif request.param == "process pool":
        yield request.getfixturevalue("processes")
    else:
        yield {"default": None, "1 thread": 1, "2 threads": 2}[request.param]


def test_results_keep_the_order_of_the_pieces(workers):
    assert jobs.run(operator.neg, range(50), workers=workers) == list(range(0, -50, -1))
    assert jobs.run(operator.neg, [], workers=workers) == []


def test_a_stream_is_taken_in_order_here_and_reads_only_a_little_ahead(workers):
    pieces, taken = itertools.count(), []

    def take(result):
        taken.append((result, threading.get_ident()))
        if len(taken) == 50:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        jobs.stream(operator.neg, pieces, take, workers=workers)
    assert taken == [(-i, threading.get_ident()) for i in range(50)]
    assert next(pieces) <= 50 + 4 * jobs.thread_count(workers)


def test_a_stream_waits_for_a_piece_that_finishes_late():
    third_started, taken = threading.Event(), []

    def task(piece):
        if piece == 0:
            third_started.wait(PATIENCE)
        elif piece == 2:
            third_started.set()
        return piece

    jobs.stream(task, range(20), taken.append, workers=2)
    assert taken == list(range(20))


def test_an_exception_reaches_the_caller(workers):
    with pytest.raises(ValueError, match="'three'"):
        jobs.run(int, ["1", "2", "three", "4"], workers=workers)


def test_streams_follow_the_stated_seeding_whoever_makes_them(workers):
    bits = int.from_bytes(rc.default_rng(7).bytes(16), "little")
    seeds = [np.random.SeedSequence(bits, spawn_key=(i,)) for i in range(4)]
    generators = jobs.run(partial(operator.getitem, jobs.Streams(7)), range(4), workers=workers)
    assert [g.random() for g in generators] == [rc.default_rng(s).random() for s in seeds]


def test_two_jobs_on_one_generator_get_different_streams():
    rng = rc.default_rng(1)
    assert jobs.Streams(rng)[0].random() != jobs.Streams(rng)[0].random()


def test_small_and_single_piece_jobs_stay_on_the_calling_thread():
    here = threading.get_ident()
    assert jobs.run(thread_of, range(3), seconds=1e-4) == [here] * 3
    assert jobs.run(thread_of, [0], workers=8) == [here]


def test_pieces_run_at_the_same_time():
    barrier = threading.Barrier(3, timeout=PATIENCE)
    assert sorted(jobs.run(lambda _: barrier.wait(), range(3), workers=3, seconds=0)) == [0, 1, 2]


@pytest.mark.parametrize("shared", [False, True])
def test_a_job_inside_a_parallel_job_stays_on_its_thread(shared):
    def outer(_):
        inner = jobs.run(thread_of, range(3), workers=executor if shared else None)
        return set(inner) == {threading.get_ident()}

    with ThreadPoolExecutor(3) as executor:
        assert jobs.run(outer, range(2), workers=executor) == [True, True]


class Kernels:
    """A task that runs endless kernels, and records how each one ended."""

    def __init__(self, count):
        self.started = threading.Barrier(count + 1, timeout=PATIENCE)
        self.endings = []

    def __call__(self, _):
        try:
            self.started.wait()
            endless_kernel()
        except BaseException as ending:
            self.endings.append(type(ending))
            raise

    def wait_for_endings(self):
        deadline = time.monotonic() + PATIENCE
        while len(self.endings) < self.started.parties - 1 and time.monotonic() < deadline:
            time.sleep(0.01)
        return self.endings


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    ("start", "endings"),
    [
        (lambda task: task(0), [KeyboardInterrupt]),
        (lambda task: jobs.run(task, range(9), workers=1), [KeyboardInterrupt]),
        (lambda task: jobs.run(task, range(9), workers=2), [tracking.Stopped] * 2),
        (
            lambda task: jobs.run(partial(jobs.run, task, workers=2), ["abc", "def"], workers=2),
            [tracking.Stopped] * 4,
        ),
    ],
    ids=["no job", "inline", "threads", "nested"],
)
def test_sigint_stops_long_kernels(start, endings):
    def interrupt():
        kernels.started.wait()
        time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGINT)

    kernels = Kernels(len(endings))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        start(kernels)
    signal.signal(signal.SIGINT, previous)
    assert kernels.wait_for_endings() == endings
    assert jobs.run(abs, [-1, -2], workers=2) == [1, 2]


def test_one_failure_stops_the_kernels_on_other_threads():
    def task(piece):
        if piece < 2:
            kernels(piece)
        kernels.started.wait()
        raise ZeroDivisionError

    kernels = Kernels(2)
    with ThreadPoolExecutor(3) as executor, pytest.raises(ZeroDivisionError):
        jobs.run(task, range(3), workers=executor)
    assert kernels.wait_for_endings() == [tracking.Stopped] * 2


@pytest.fixture
def bars(monkeypatch):
    """Every count that each progress bar shows, with no wait before it appears."""
    shown = []

    class Bar(list):
        def __init__(self, initial, total, **_):
            self.n, self.total, self.closed = initial, total, False
            shown.append(self)
            self.update(0)

        def update(self, done):
            self.n += done
            self.append(self.n)

        def close(self):
            self.closed = True

    monkeypatch.setattr("tqdm.tqdm", Bar)
    monkeypatch.setattr(tracking, "_SECONDS_BEFORE_BAR", -1)
    monkeypatch.setattr(tracking, "_is_watched", lambda: True)
    return shown


def test_the_bar_ends_at_its_total_whatever_pieces_report(workers, bars):
    jobs.run(jobs.checkpoint, [0, 4, 500], sizes=[10, 20, 30], workers=workers)
    [bar] = bars
    assert bar == sorted(bar)
    assert (bar.n, bar.total, bar.closed) == (60, 60, True)


def test_inner_jobs_count_towards_the_outer_bar_if_units_match(bars):
    with jobs.progress(100, unit="letters"):
        jobs.checkpoint(5)
        jobs.run(jobs.checkpoint, [1, 2], sizes=[10, 20], unit="letters", workers=2)
        jobs.run(abs, range(7), unit="rounds")
    assert [bar.n for bar in bars] == [35]


@pytest.mark.parametrize(("terminal", "wait"), [(True, -1), (False, -1), (True, PATIENCE)])
def test_only_a_long_job_on_a_terminal_draws(terminal, wait, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)
    monkeypatch.setattr(tracking, "_SECONDS_BEFORE_BAR", wait)
    jobs.run(abs, range(3), label="counting", workers=1)
    assert ("counting" in screen.getvalue()) == (terminal and wait < 0)


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", True])
def test_bad_workers(count):
    with pytest.raises((ValueError, TypeError), match=f"workers is {count!r}, but must be"):
        jobs.run(abs, [1], workers=count)


def test_batches_cover_every_item_once_and_respect_the_size():
    lengths = np.random.default_rng(1).integers(0, 130, 500)
    groups = jobs.batches(lengths, 100)
    assert [i for group in groups for i in group] == list(range(500))
    assert all(len(group) == 1 or lengths[group].sum() <= 100 for group in groups)
    assert all(lengths[group.start : group.stop + 1].sum() > 100 for group in groups[:-1])
