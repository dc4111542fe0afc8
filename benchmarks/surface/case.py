"""One row of the table: a job, and everyone who can do it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

OURS, PLAIN = "randcore", "plain Python"

# Prepares an input of size n, and yields each contender's name and call, ours first.
Contenders = Callable[[int], Iterator[tuple[str, Callable[[], object]]]]


@dataclass(frozen=True)
class Case:
    title: str
    small: int
    usual: int
    contenders: Contenders


class Cases(list[Case]):
    def add(self, title: str, small: int, usual: int) -> Callable[[Contenders], None]:
        return lambda contenders: self.append(Case(title, small, usual, contenders))
