"""Side-by-side timing, peak memory and Markdown tables for every benchmark."""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from timeit import Timer


def race(
    contenders: Mapping[str, Callable[[], object]],
    rounds: int = 7,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Return each contender's best seconds a call.

    They take turns, so that a busy moment hits them alike. A quick call is repeated for about
    5 ms a turn, and a slow one sits out the remaining rounds once it has used 3 seconds.
    """
    turns, best, spent = {}, {}, {}
    for name, call in contenders.items():
        timer = Timer(call, timer=clock)
        first = timer.timeit(1)
        if first < 1:  # The first call may have paid for imports and cold caches.
            first = timer.timeit(1)
        number = max(1, int(0.005 / max(first, 1e-7)))
        turns[name] = partial(timer.timeit, number), number
        best[name] = spent[name] = first
    for _ in range(rounds):
        for name, (turn, number) in turns.items():
            if spent[name] < 3:
                seconds = turn()
                best[name] = min(best[name], seconds / number)
                spent[name] += seconds
    return best


def peak_megabytes(code: str) -> float:
    """Return the peak resident memory of a fresh interpreter that runs `code` (Linux only)."""
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    output = subprocess.check_output([sys.executable, "-c", f"{code}\n{report}"], text=True)
    return int(output.split()[-1]) * 1024 / 1e6


def added_megabytes(call: Callable[[], object]) -> float:
    """Return how far a call raises this process's resident memory (Linux with glibc only)."""

    def peak() -> int:
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    before = peak()
    call()
    return (peak() - before) * 1024 / 1e6


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table row by row, with floats to three significant figures."""
    print(f"\n{title}\n")
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)
