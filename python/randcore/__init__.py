"""Fast, reproducible random numbers, and likelihood inference on biological sequences."""

import importlib
from typing import TYPE_CHECKING

from randcore import _core, _stored  # noqa: F401 (it lets old pickles find their classes)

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
    "numpy_random": (),
    "sequences": ("read_fasta", "read_regions", "write_bed"),
    "segmentation": ("change_profile", "segment"),
    "hmm": ("HMM", "fit_hmm"),
    "motifs": (
        "Motif",
        "compare_motifs",
        "find_motifs",
        "motif_enrichment",
        "read_motifs",
        "scan",
        "write_motifs",
    ),
    "sampling": ("InverseSampler", "RejectionSampler", "metropolis"),
    "likelihood": ("differential_expression", "fit", "maximize_likelihood", "regress"),
    "resampling": ("bootstrap", "monte_carlo_test", "permutation_test", "replicate"),
    "observations": (),
    "segments": (),
    "simulate": (),
    "jobs": (),
    "reference": (),
}

if TYPE_CHECKING:
    from randcore import hmm as hmm
    from randcore import jobs as jobs
    from randcore import likelihood as likelihood
    from randcore import motifs as motifs
    from randcore import numpy_random as numpy_random
    from randcore import observations as observations
    from randcore import random as random
    from randcore import reference as reference
    from randcore import resampling as resampling
    from randcore import sampling as sampling
    from randcore import segmentation as segmentation
    from randcore import segments as segments
    from randcore import sequences as sequences
    from randcore import simulate as simulate
    from randcore.hmm import HMM as HMM
    from randcore.hmm import fit_hmm as fit_hmm
    from randcore.likelihood import differential_expression as differential_expression
    from randcore.likelihood import fit as fit
    from randcore.likelihood import maximize_likelihood as maximize_likelihood
    from randcore.likelihood import regress as regress
    from randcore.motifs import Motif as Motif
    from randcore.motifs import compare_motifs as compare_motifs
    from randcore.motifs import find_motifs as find_motifs
    from randcore.motifs import motif_enrichment as motif_enrichment
    from randcore.motifs import read_motifs as read_motifs
    from randcore.motifs import scan as scan
    from randcore.motifs import write_motifs as write_motifs
    from randcore.random import LCG as LCG
    from randcore.random import MT19937 as MT19937
    from randcore.random import AliasTable as AliasTable
    from randcore.random import Generator as Generator
    from randcore.random import InverseTable as InverseTable
    from randcore.random import RStream as RStream
    from randcore.random import check_randomness as check_randomness
    from randcore.random import default_rng as default_rng
    from randcore.resampling import bootstrap as bootstrap
    from randcore.resampling import monte_carlo_test as monte_carlo_test
    from randcore.resampling import permutation_test as permutation_test
    from randcore.resampling import replicate as replicate
    from randcore.sampling import InverseSampler as InverseSampler
    from randcore.sampling import RejectionSampler as RejectionSampler
    from randcore.sampling import metropolis as metropolis
    from randcore.segmentation import change_profile as change_profile
    from randcore.segmentation import segment as segment
    from randcore.sequences import read_fasta as read_fasta
    from randcore.sequences import read_regions as read_regions
    from randcore.sequences import write_bed as write_bed

    __version__: str
else:
    __all__ = [*(name for names in _AREAS.values() for name in names), "simd_target"]

    def __dir__() -> list[str]:
        return [*__all__, *_AREAS, "__version__"]

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("randcore")
        for area, names in _AREAS.items():
            if name == area or name in names:
                module = importlib.import_module(f"randcore.{area}")
                globals()[name] = module if name == area else getattr(module, name)
                return globals()[name]
        raise AttributeError(f"module 'randcore' has no attribute {name!r}")


def simd_target() -> str:
    """Name the instruction set in use: "avx512", "avx2", "neon" or "baseline".

    Examples
    --------
    >>> rc.simd_target() in ("avx512", "avx2", "neon", "baseline")
    True
    """
    return _core.simd.active_target()
