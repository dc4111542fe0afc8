"""Run benchmarks from the repository's root: `python -m benchmarks [area ...]`."""

import argparse
import importlib
import pkgutil
import platform
from pathlib import Path

import numpy as np

import randcore as rc

AREAS = sorted(
    {module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])}
    - {"__main__", "chart", "harness"}
)

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("areas", nargs="*", metavar="area", help=f"any of {', '.join(AREAS)}")
areas = parser.parse_args().areas or AREAS
if unknown := set(areas) - set(AREAS):
    parser.error(f"no benchmark for {', '.join(sorted(unknown))}; choose from {', '.join(AREAS)}")

print(f"Python {platform.python_version()}, NumPy {np.__version__}, {rc.simd_target()}")
for area in areas:
    importlib.import_module(f"benchmarks.{area}").main()
