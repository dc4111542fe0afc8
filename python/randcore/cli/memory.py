"""How much of a genome a command takes at a time."""

import os
from contextlib import suppress
from pathlib import Path

from randcore import jobs

# Enough short records for the work to outweigh the cost of a batch.
_FEWEST_LETTERS = 1 << 24
_ASSUMED_BYTES = 8 << 30
_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def letters_at_once(longest: int, bytes_a_letter: float, workers: int | None) -> int:
    """Return the size of a batch that gives each worker a record, of up to `longest` letters.

    Unless the user has chosen `workers`, the batch takes at most half of the available memory, so
    fewer threads work on long records than on short ones.
    """
    letters = jobs.thread_count(workers) * max(longest, _FEWEST_LETTERS)
    if workers is None:
        letters = min(letters, int(available_bytes() / 2 / bytes_a_letter))
    return letters


def available_bytes() -> int:
    """Return the least of the free memory, a container's or a job's limit, and `ulimit -v`."""
    bounds = []
    with suppress(AttributeError, ValueError, OSError):
        bounds.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError, IndexError):
        kilobytes = Path("/proc/meminfo").read_text().split("MemAvailable:")[1].split()[0]
        bounds.append(1024 * int(kilobytes))
    for path in (*_LIMITS, *_limits_of_job()):
        with suppress(OSError, ValueError):
            bounds.append(int(Path(path).read_text()))
    with suppress(ImportError):
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            bounds.append(limit)
    return min(bounds, default=_ASSUMED_BYTES)


def _limits_of_job() -> list[str]:
    """Return the files in which a scheduler such as Slurm limits this process's control group."""
    with suppress(OSError, IndexError):
        group = Path(Path("/proc/self/cgroup").read_text().split("0::")[1].strip())
        return [f"/sys/fs/cgroup{folder}/memory.max" for folder in (group, *group.parents)]
    return []
