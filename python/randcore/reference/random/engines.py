"""The linear congruential generator and the Mersenne Twister."""

from collections.abc import Callable
from itertools import permutations

WORD = 2**32


class LCG:
    """x -> (a x + c) mod m."""

    def __init__(self, a: int, c: int, m: int, seed: int) -> None:
        self.a, self.c, self.m, self.x = a, c, m, seed % m

    def raw(self) -> int:
        """Take a step, and return x."""
        self.x = (self.a * self.x + self.c) % self.m
        return self.x

    def uniform(self) -> float:
        """Return x / m, kept below 1."""
        return min(float(self.raw()) / float(self.m), 1 - 2**-53)

    def word(self) -> int:
        """Return 32 bits, from the leading half of the binary digits of each x / m."""
        digits = ((self.m - 1).bit_length() + 1) // 2
        bits = count = 0
        while count < 32:
            bits = (bits << digits) + (self.raw() << digits) // self.m
            count += digits
        return bits >> (count - 32)

    def advance(self, steps: int) -> None:
        """Skip steps by repeated squaring: two steps of (a, c) are one of (a a, a c + c)."""
        a, c = self.a, self.c
        while steps:
            if steps % 2:
                self.x = (a * self.x + c) % self.m
            a, c, steps = a * a % self.m, (a * c + c) % self.m, steps // 2

    def period(self) -> int:
        """Walk until a value comes again, and return the steps between its two visits."""
        visited: dict[int, int] = {}
        x = self.x
        while x not in visited:
            visited[x] = len(visited)
            x = (self.a * x + self.c) % self.m
        return len(visited) - visited[x]


class MT19937:
    """The Mersenne Twister, for an integer seed."""

    def __init__(self, seed: int, like: str = "numpy") -> None:
        self.like = like
        self.key = _SEEDINGS[like](seed)
        self.position = 623 if like == "numpy" else 624

    def word(self) -> int:
        """Return 32 bits: the next word of the key, tempered."""
        if self.position == 624:
            self._twist()
        y = self.key[self.position]
        self.position += 1
        y ^= y >> 11
        y ^= (y << 7) & 0x9D2C5680
        y ^= (y << 15) & 0xEFC60000
        return y ^ (y >> 18)

    def uniform(self) -> float:
        """Return 53 bits of two words; or, like R, one word and never 0."""
        if self.like == "r":
            return self.word() / WORD or 0.5 * 2.328306437080797e-10
        return ((self.word() >> 5) * 2**26 + (self.word() >> 6)) / 2**53

    def _twist(self) -> None:
        key = self.key
        for i in range(624):
            joined = (key[i] & 0x80000000) | (key[(i + 1) % 624] & 0x7FFFFFFF)
            key[i] = key[(i + 397) % 624] ^ (joined >> 1) ^ (0x9908B0DF if joined % 2 else 0)
        self.position = 0


def _words_of(number: int) -> list[int]:
    return [(number >> shift) % WORD for shift in range(0, max(number.bit_length(), 1), 32)]


def _classic_key(seed: int) -> list[int]:
    """Seed as the authors' 2002 program does from one word."""
    key = [seed]
    for i in range(1, 624):
        key.append((1812433253 * (key[-1] ^ (key[-1] >> 30)) + i) % WORD)
    return key


def _python_key(seed: int) -> list[int]:
    """Seed as that program does from many words, in two passes over a fixed key."""
    words = _words_of(abs(seed))
    key = _classic_key(19650218)
    first_pass = max(624, len(words))
    for step in range(first_pass + 623):
        i, j = step % 623 + 1, step % len(words)
        factor, term = (1664525, words[j] + j) if step < first_pass else (1566083941, -i)
        key[i] = ((key[i] ^ (key[i - 1] ^ (key[i - 1] >> 30)) * factor) + term) % WORD
        key[0] = key[623] if i == 623 else key[0]
    return [2**31, *key[1:]]


def _r_key(seed: int) -> list[int]:
    scrambler = LCG(69069, 1, WORD, seed)
    scrambler.advance(51)
    return [scrambler.raw() for _ in range(624)]


def _numpy_key(seed: int) -> list[int]:
    """Seed as a SeedSequence does: hash the seed into a pool of four words, then the pool out."""

    def hasher(constant: int, factor: int) -> Callable[[int], int]:
        def scramble(word: int) -> int:
            nonlocal constant
            word ^= constant
            constant = constant * factor % WORD
            word = word * constant % WORD
            return word ^ (word >> 16)

        return scramble

    def mix(x: int, y: int) -> int:
        word = (0xCA01F9DD * x - 0x4973F715 * y) % WORD
        return word ^ (word >> 16)

    hash_in, hash_out = hasher(0x43B0D7E5, 0x931E8875), hasher(0x8B51F9DD, 0x58F38DED)
    words = _words_of(seed)
    pool = [hash_in(word) for word in [*words, 0, 0, 0][:4]]
    for source, target in permutations(range(4), 2):
        pool[target] = mix(pool[target], hash_in(pool[source]))
    for word in words[4:]:
        pool = [mix(old, hash_in(word)) for old in pool]
    return [2**31, *[hash_out(pool[i % 4]) for i in range(624)][1:]]


_SEEDINGS = {"numpy": _numpy_key, "r": _r_key, "python": _python_key, "randomstate": _classic_key}
