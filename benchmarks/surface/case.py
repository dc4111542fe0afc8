"""One row of the table: a job, and everyone who can do it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.harness import added_megabytes

OURS, PLAIN = "randcore", "plain Python"

# Prepares an input of size n, and yields each contender's name and call, ours first.
Contenders = Callable[[int], Iterator[tuple[str, Callable[[], object]]]]


@dataclass(frozen=True)
class Case:
    title: str
    small: int
    usual: int
    contenders: Contenders
    megabytes: Callable[[Callable[[], object]], float] = added_megabytes


@dataclass(frozen=True)
class SelfTimed:
    """A peer in another process, or one whose time is on record: a call returns its seconds."""

    seconds: Callable[[], float]


class Cases(list[Case]):
    def add(self, title: str, small: int, usual: int, **options) -> Callable[[Contenders], None]:
        return lambda contenders: self.append(Case(title, small, usual, contenders, **options))
