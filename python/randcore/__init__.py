"""Fast, reproducible random numbers, and likelihood inference on biological sequences."""

import importlib
from typing import TYPE_CHECKING

from randcore import _core

# Each area is imported when one of its names is first used, which keeps `import randcore` quick.
_AREAS = {
    "random": (
        "LCG",
        "MT19937",
        "AliasTable",
        "Generator",
        "InverseTable",
        "RStream",
        "check_randomness",
        "default_rng",
    ),
    "sequences": ("read_fasta", "write_bed"),
    "segmentation": ("change_profile", "segment"),
    "hmm": ("HMM", "fit_hmm"),
    "motifs": ("Motif", "find_motifs", "read_motifs", "scan", "write_motifs"),
    "sampling": ("InverseSampler", "RejectionSampler", "metropolis"),
    "likelihood": ("fit", "maximize_likelihood"),
    "resampling": ("bootstrap", "monte_carlo_test", "permutation_test", "replicate"),
    "simulate": (),
    "reference": (),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for area, names in _AREAS.items():
            if name == area or name in names:
                module = importlib.import_module(f"randcore.{area}")
                globals()[name] = module if name == area else getattr(module, name)
                return globals()[name]
        raise AttributeError(f"module 'randcore' has no attribute {name!r}")


def simd_target() -> str:
    """Name the instruction set in use: "avx512", "avx2", "neon" or "baseline"."""
    return _core.simd.active_target()
