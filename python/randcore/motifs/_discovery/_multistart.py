"""One search for the best motifs: many starts, of which fewer and fewer are refined further."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from randcore import jobs
from randcore._core.motifs.discovery import Candidate
from randcore.motifs._discovery._objective import CONVINCING, Fit, Objective
from randcore.motifs._discovery._setting import Setting
from randcore.random import Generator, engine_of
from randcore.sequences import DNA

# The share of a first guess that goes to its letters: of any word, an enriched one, an exact one.
TRUST, _WORD_TRUST, _EXACT_TRUST = 0.6, 0.95, 0.999
_WORDS, _EXACT_WORDS = 24, 3
_WINDOWS = {True: 12, False: 160}  # By whether it is DNA: words say less in a larger alphabet.
_WINDOW_WIDTH = 12
_WIDEST_GAP = 16
_LONGEST_WORD = 11
_HALF = 10  # The most columns that a spacer and a second half-site add.
# Each round's steps of EM or sampling, its turns of reframing, and how many candidates survive it.
_FINALISTS = 3
_ROUNDS = [(2, 1, 10), (6, 2, _FINALISTS), (30, 6, _FINALISTS)]
# Motifs this similar are bound for the same optimum, and ones this similar are forms of one motif.
SAME, VARIANT = 0.9, 0.65
_LETTERS_WORTH_THREADS = 30_000

_NEIGHBOUR_WIDTHS = range(11, 33)
_NEIGHBOUR_WIDTH = 15  # Where a range of widths allows it.
_NEIGHBOUR_STARTS = 12_000
_DECISIVE = 10.0

_evidence = attrgetter("evidence")


@dataclass(frozen=True)
class Multistart:
    """A search for motifs that are no variants of the `earlier` ones."""

    objective: Objective
    rng: Generator
    earlier: Sequence[Candidate] = ()
    threads: int = 1

    def run(self) -> list[Fit]:
        """Return a few different motifs, best first; none if nothing occurs twice."""
        setting = self.objective.setting
        words = _words(setting, self.objective.control)
        starts = self._starts(words, _WORD_TRUST) + self._starts(_windows(setting, self.rng), TRUST)
        found = self._compete(starts, _ROUNDS)
        # A word in a small share of many sequences is swamped by its near matches unless it starts
        # exact. Such starts lead early whatever their promise, so they run apart from the others.
        found = self._joined(found, self._starts(words[:_EXACT_WORDS], _EXACT_TRUST))
        if found and found[0].evidence > CONVINCING:
            found = self._joined(found, self._widened(found[0].motif))
        return found

    def resume(self, motif: Candidate) -> Fit | None:
        """Refine a motif that was found in other letters."""
        fit = self._refine(motif, *_ROUNDS[-1][:2], self.rng)
        return fit if self._distinct([fit]) else None

    def branch(self, best: Fit | None) -> Fit | None:
        """Look for a long, heavily changed word that beats `best` and is convincing by itself."""
        setting = self.objective.setting
        problem, (low, high) = setting.problem, setting.options.widths
        width = min(max(low, _NEIGHBOUR_WIDTH), high)
        applies = setting.letters.alphabet == DNA and width in _NEIGHBOUR_WIDTHS
        if not applies or (best and best.motif.evidence > _DECISIVE):
            return None
        to_beat = max(CONVINCING, best.evidence) if best else CONVINCING
        ball = problem.search_neighbours(width, _NEIGHBOUR_STARTS, _DECISIVE)
        if ball.evidence <= to_beat:
            return None
        # No search of shuffles will vouch for this word, so it must fail in a shuffle itself.
        shuffled = setting.alike(setting.letters.shuffled(self.rng))
        if shuffled.problem.expect(ball).log_likelihood_ratio > CONVINCING:
            return None
        start = problem.start(ball.word, TRUST)
        fits = [
            self._refine(start, *_ROUNDS[-1][:2], self.rng),
            Fit(start, self.objective.discounted(ball.evidence, start), ball),
        ]
        fit = max(fits, key=_evidence)
        return fit if fit.evidence > to_beat and self.is_new(fit.motif) else None

    def is_new(self, motif: Candidate) -> bool:
        """Tell whether a motif is no variant of an earlier one."""
        problem = self.objective.setting.problem
        return not self.earlier or problem.similarity(motif, self.earlier) < VARIANT

    def _starts(self, words: list[list[int]], trust: float) -> list[Fit]:
        starts = (self.objective.setting.problem.start(word, trust) for word in words)
        return [Fit(start, start.evidence) for start in starts]

    def _widened(self, motif: Candidate) -> list[Fit]:
        """Start again from a motif's consensus, with free columns on one side or the other.

        Sites chosen for one half of a degenerate dimer are those whose other half is weak, so
        their flanks give no sign of it.
        """
        setting = self.objective.setting
        word = np.reshape(motif.probabilities, (motif.width, -1)).argmax(axis=1).tolist()
        free = [setting.letters.alphabet.missing] * min(
            _HALF, setting.options.widths[1] - len(word)
        )
        return self._starts([word + free, free + word] if free else [], TRUST)

    def _joined(self, found: list[Fit], starts: list[Fit]) -> list[Fit]:
        """Add the best of some late starts to those `found`, if it soon leads them."""
        late = self._compete(starts, _ROUNDS[1:2])[:1]
        if late and (not found or late[0].evidence > found[0].evidence):
            return self._distinct(self._compete(late, _ROUNDS[2:]) + found)
        return found

    def _compete(self, fits: list[Fit], rounds: list[tuple[int, int, int]]) -> list[Fit]:
        """Refine the best candidates in each round, and return the last round's, best first."""
        for steps, turns, count in rounds:
            fits = self._distinct(self._round(fits, steps, turns), count)
        return fits

    def _round(self, fits: list[Fit], steps: int, turns: int) -> list[Fit]:
        setting = self.objective.setting
        streams = jobs.Streams(self.rng) if setting.options.method == "gibbs" else None

        def improve(index: int) -> Fit:
            rng = streams[index] if streams else self.rng
            start = fits[index]
            fit = self._refine(start.motif, steps, turns, rng)
            # Sampling can wander off, and EM drift to what the control has too.
            return fit if fit.evidence >= start.evidence else start

        if setting.letters.codes.size < _LETTERS_WORTH_THREADS:
            return [improve(index) for index in range(len(fits))]
        return jobs.run(improve, range(len(fits)), workers=self.threads, unit="starts")

    def _refine(self, start: Candidate, steps: int, turns: int, rng: Generator) -> Fit:
        setting = self.objective.setting
        if setting.options.method != "gibbs":
            return self.objective.fit(setting.problem.refine(start, steps, turns, None))
        with engine_of(rng) as engine:
            return self.objective.fit(setting.problem.refine(start, steps, turns, engine))

    def _distinct(self, fits: list[Fit], count: int = _FINALISTS) -> list[Fit]:
        """Return the `count` best, leaving out each that repeats a better or an earlier one."""
        similarity = self.objective.setting.problem.similarity
        kept: list[Fit] = []
        for fit in sorted(fits, key=_evidence, reverse=True):
            if len(kept) == count or not fit.motif.has_sites:
                break
            if similarity(fit.motif, [other.motif for other in kept]) < SAME and self.is_new(
                fit.motif
            ):
                kept.append(fit)
        return kept


def _words(setting: Setting, control: Setting | None) -> list[list[int]]:
    """Return the most enriched words, whole or in two spaced halves."""
    widest = setting.options.widths[1]
    length = min(widest, 6, 15 // (setting.letters.alphabet.size - 1).bit_length())
    gaps = range(min(widest - length, _WIDEST_GAP) + 1)
    shapes = [(length - length // 2, gap, length // 2) for gap in gaps]
    if setting.letters.alphabet == DNA:
        # A motif with few sites stands out only in words that chance gives about once.
        rare = min(max(setting.letters.codes.size.bit_length() // 2 + 1, 8), _LONGEST_WORD)
        longer = sorted({min(widest, 8), min(widest, rare)} - {length})
        shapes += [(total - 4, 0, 4) for total in longer]
    other = control.problem if control else None
    return [word.codes for word in setting.problem.enriched_words(shapes, _WORDS, other)]


def _windows(setting: Setting, rng: Generator) -> list[list[int]]:
    low, high = setting.options.widths
    width = max(low, min(_WINDOW_WIDTH, high, int(setting.letters.runs[1].max())))
    count = _WINDOWS[setting.letters.alphabet == DNA]
    windows: list[list[int]] = setting.letters.random_windows(width, count, rng).tolist()
    return windows
