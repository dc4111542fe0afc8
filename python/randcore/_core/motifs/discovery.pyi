from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from randcore._core.random import Engine

MAX_WIDTH: int

class Text:
    def __init__(self, codes: NDArray[np.uint8], letters: int, both_strands: bool, /) -> None: ...
    def frequencies(self) -> list[float]: ...
    def shuffled(self, engine: Engine, most_order: int = 6) -> NDArray[np.uint8]: ...
    def without_copies(self, min_score: int, common: int, /) -> NDArray[np.uint8]: ...
    def background(
        self, chain: MarkovChain, discount_repeats: bool, is_dna: bool, /
    ) -> NDArray[np.float32]: ...

class MarkovChain:
    def __init__(self, training: Text, order: int, shrinkage: float, /) -> None: ...

class Model:
    oops: ClassVar[Model]
    zoops: ClassVar[Model]
    anr: ClassVar[Model]

class Family:
    def __init__(
        self, weight: float, spread: float, focus: float, groups: list[list[int]], /
    ) -> None: ...

class Candidate:
    probabilities: list[float]
    width: int
    rate: float
    palindrome: bool
    evidence: float
    has_sites: bool

class Ball:
    word: list[int]
    width: int
    radius: int
    evidence: float

class Share:
    holders: int
    sequences: int
    def __init__(self, holders: int, sequences: int, /) -> None: ...

def log_fisher_tail(first: Share, second: Share, /) -> float: ...

class Word:
    codes: list[int]
    enrichment: float

class Posterior:
    log_likelihood_ratio: float
    # With the fields position, reverse, score and weight.
    hits: NDArray[np.void]

class Problem:
    def __init__(
        self,
        text: Text,
        ends: NDArray[np.int64],
        background: NDArray[np.float32],
        model: Model,
        min_width: int,
        max_width: int,
        families: list[Family],
        /,
    ) -> None: ...
    def enriched_words(
        self, shapes: Sequence[tuple[int, int, int]], count: int, control: Problem | None, /
    ) -> list[Word]: ...
    def count_holders(self, motif: Candidate, /) -> Share: ...
    def similarity(self, motif: Candidate, others: Sequence[Candidate], /) -> float: ...
    def start(self, word: Sequence[int], trust: float, /) -> Candidate: ...
    def refine(
        self, start: Candidate, steps: int, turns: int, sampler: Engine | None, /
    ) -> Candidate: ...
    def search_neighbours(self, width: int, starts: int, enough: float, /) -> Ball: ...
    def expect(self, motif: Candidate | Ball, /) -> Posterior: ...
    def expect_left_out(self, motif: Candidate, /) -> Posterior: ...
    def call_sites(self, posterior: Posterior, /) -> NDArray[np.void]: ...
