import numpy as np
import pytest

import randcore as rc


def untemper(word):
    for shift, mask in [(-18, 0xFFFFFFFF), (15, 0xEFC60000), (7, 0x9D2C5680), (-11, 0xFFFFFFFF)]:
        before = word
        for _ in range(5):
            before = word ^ ((before << shift if shift > 0 else before >> -shift) & mask)
        word = before
    return word


@pytest.fixture(scope="session")
def engine_giving():
    """Makes a Mersenne Twister whose next words are the given ones, up to 623 of them."""

    def make(words, like="numpy"):
        engine = rc.MT19937(1, like=like)
        state = engine.state
        state["state"]["key"][: len(words)] = [untemper(int(word)) for word in words]
        state["state"]["pos"] = 0
        engine.state = state
        return engine

    return make


@pytest.fixture(scope="session")
def generator_giving(engine_giving):
    """Makes a generator whose next uniforms are the given multiples of 2^-53."""

    def make(uniforms):
        bits = (np.asarray(uniforms) * 2**53).astype(np.int64)
        words = np.column_stack([bits >> 26 << 5, bits % 2**26 << 6])
        return rc.Generator(engine_giving(words.ravel()))

    return make
