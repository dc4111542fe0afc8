"""Every public call beside its fastest peer and its plain-Python twin, with the worst ratio first.

The inputs are unlike those of the other benchmarks, on which the kernels were tuned.
"""

import contextlib
import importlib
import logging
import os
import resource
import tempfile
import time
import warnings
from collections.abc import Sequence

from benchmarks.harness import print_table, race
from benchmarks.surface.case import OURS, PLAIN, Case, SelfTimed

AREAS = [
    "draws",
    "r_draws",
    "files",
    "segmentation",
    "hmm",
    "motifs",
    "discovery",
    "sampling",
    "likelihood",
    "resampling",
]
HEADER = ["call", "n", "ms", "fastest peer", "ratio", "small n", "ratio"]
HEADER += ["plain Python", "ms at 10 n", "MB at 10 n"]


def cpu_seconds() -> float:
    """Return the CPU time of this process and of the commands that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def compare(
    case: Case, n: int, plain: bool
) -> tuple[float, str | None, float | None, float | None]:
    """Return our seconds, the fastest peer with its ratio to them, and the reference's ratio."""
    calls = {name: call for name, call in case.contenders(n) if plain or name != PLAIN}
    others = {name: call for name, call in calls.items() if isinstance(call, SelfTimed)}
    times = race({name: call for name, call in calls.items() if name not in others}, 3, cpu_seconds)
    times |= {name: min(peer.seconds() for _ in range(3)) for name, peer in others.items()}
    ours = times.pop(OURS)
    ratios = {name: seconds / ours for name, seconds in times.items()}
    reference = ratios.pop(PLAIN, None)
    peer = min(ratios, key=ratios.get, default=None)
    return ours, peer, ratios.get(peer), reference


def measure(case: Case) -> list[object]:
    *_, small_ratio, reference = compare(case, case.small, plain=True)
    seconds, peer, ratio, _ = compare(case, case.usual, plain=False)
    _, call = next(case.contenders(10 * case.usual))
    large = case.megabytes(call), 1e3 * race({OURS: call}, 1, cpu_seconds)[OURS]
    usual = [f"{case.usual:,}", 1e3 * seconds, peer, ratio]
    return [case.title, *usual, f"{case.small:,}", small_ratio, reference, *reversed(large)]


def worst_ratio(row: list[object]) -> float:
    return min((ratio for ratio in (row[4], row[6]) if ratio), default=float("inf"))


def main(only: str = "", areas: Sequence[str] = AREAS) -> None:
    """Time those cases of these areas whose titles contain `only`."""
    cases = [case for area in areas for case in importlib.import_module(f"{__name__}.{area}").cases]
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    os.environ["TQDM_DISABLE"] = "1"
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        warnings.catch_warnings(action="ignore"),
    ):
        rows = [measure(case) for case in cases if only in case.title]
    print_table(
        "One thread; a ratio is the other's time over ours", HEADER, sorted(rows, key=worst_ratio)
    )
