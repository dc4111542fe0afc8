"""Sequences with their background, made ready for the kernels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from randcore._core.motifs import discovery as core
from randcore.motifs._discovery._letters import Letters
from randcore.motifs._discovery._priors import column_families
from randcore.sequences import DNA

# The most contexts of the Markov chain, and how fast its higher orders are shrunk. A chain fitted
# to the motif's own sequences would otherwise learn the motif.
_CONTEXTS, _SHRINKAGE = 64, 10.0


@dataclass(frozen=True)
class Options:
    """What the user asked of a search."""

    model: str
    method: str
    widths: tuple[int, int]
    discount_repeats: bool


@dataclass(frozen=True, eq=False)
class Setting:
    """Letters, each with its probability under the `background`. It does not pickle."""

    letters: Letters
    options: Options
    chain: core.MarkovChain
    background: NDArray[np.float32]

    @classmethod
    def of(
        cls, letters: Letters, options: Options, chain: core.MarkovChain | None = None
    ) -> "Setting":
        """Predict the letters by `chain`, which by default is fitted to them."""
        if chain is None:
            order = sum(letters.alphabet.size**order <= _CONTEXTS for order in range(1, 6))
            if letters.alphabet == DNA and not (letters.both_strands or options.discount_repeats):
                order = 1  # A higher one would learn the short, repetitive sites on RNA.
            chain = core.MarkovChain(letters.text, order, _SHRINKAGE)
        is_dna = letters.alphabet == DNA
        background = letters.text.background(chain, options.discount_repeats, is_dna)
        return cls(letters, options, chain, background)

    def alike(self, letters: Letters) -> "Setting":
        """Return a setting in which other letters are scored just as these are."""
        return self if letters is self.letters else self.of(letters, self.options, self.chain)

    def without(self, positions: NDArray[Any]) -> "Setting":
        """Mark as missing the letters at `positions`."""
        return replace(self, letters=self.letters.without(positions))

    @cached_property
    def problem(self) -> core.Problem:
        """The kernels' view."""
        return self.problem_for(self.options.widths)

    def problem_for(self, widths: tuple[int, int]) -> core.Problem:
        """Return the kernels' view, for motifs of other widths."""
        letters, model = self.letters, getattr(core.Model, self.options.model)
        families = column_families(letters.alphabet)
        return core.Problem(letters.text, letters.ends, self.background, model, *widths, families)
