"""Reproduce the results of two lectures, and save their plots.

The lectures are Shai Carmi's on generating random numbers (Advanced Topics in Data Analysis, 2019)
and Hao Li's on likelihood (BP-203, Foundations for Mathematical Biology, 2001). Each lesson is a
short script in lessons/.
"""

import argparse
import importlib
from pathlib import Path

from matplotlib import pyplot

LESSONS = [
    "random",
    "sampling",
    "likelihood",
    "segmentation",
    "hmm",
    "motifs",
    "resampling",
    "simulate",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lessons", nargs="*", metavar="lesson", help=", ".join(LESSONS))
    parser.add_argument("-o", "--output", type=Path, default="tour-plots", help="folder for plots")
    arguments = parser.parse_args()
    if unknown := set(arguments.lessons) - set(LESSONS):
        parser.error(f"no lesson named {min(unknown)}; choose from {', '.join(LESSONS)}")
    arguments.output.mkdir(parents=True, exist_ok=True)
    pyplot.switch_backend("agg")

    def save(name: str) -> None:
        path = arguments.output / f"{name}.png"
        pyplot.savefig(path, dpi=110)
        pyplot.close("all")
        print(f"[saved {path}]")

    for name in arguments.lessons or LESSONS:
        lesson = importlib.import_module(f"lessons.{name}")
        title = lesson.__doc__.splitlines()[0]
        print(f"\n{title}\n{'=' * len(title)}")
        lesson.run(save)


if __name__ == "__main__":
    main()
