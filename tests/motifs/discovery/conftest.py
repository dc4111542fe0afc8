from pathlib import Path

import numpy as np
import pytest


class Maker:
    """Makes random sequences, and plants words in them."""

    def __init__(self):
        self.rng = np.random.RandomState(1)

    def random(self, count, length, letters="ACGT", p=None):
        return ["".join(row) for row in self.rng.choice(list(letters), (count, length), p=p)]

    def plant(self, sequences, word, changes=0, within=None):
        """Returns the sequences with a copy of `word` in each, and where each copy starts."""
        planted, starts = [], []
        for sequence in sequences:
            copy = list(word)
            for column in self.rng.choice(len(word), changes, replace=False):
                copy[column] = self.rng.choice([base for base in "ACGT" if base != word[column]])
            low, high = within or (0, len(sequence))
            start = self.rng.randint(low, high - len(word) + 1)
            planted.append(sequence[:start] + "".join(copy) + sequence[start + len(word) :])
            starts.append(start)
        return planted, starts

    @staticmethod
    def reverse(text):
        return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


@pytest.fixture
def make():
    return Maker()


@pytest.fixture(scope="session")
def promoters():
    return Path(__file__).parents[3] / "examples" / "pho4_promoters.fa"
