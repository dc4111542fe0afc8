"""Segmentation."""

import math
from functools import partial

import numpy as np

import randcore as rc
from benchmarks.sequences import PROTEIN
from benchmarks.surface.case import OURS, PLAIN, Cases
from benchmarks.surface.inputs import (
    command,
    letters,
    levels,
    low_complexity,
)
from randcore.reference import segmentation as plain_segmentation

cases = Cases()
segment = partial(rc.segment, workers=1)


def text_segments(title, make):
    @cases.add(f"`segment`, {title}", 200, 15_000)
    def contenders(n):
        from ruptures import KernelCPD

        text = make(n)
        yield OURS, partial(segment, text)
        codes, penalty = np.frombuffer(text.encode(), np.uint8), segment(text).penalty
        one_hot = (codes[:, None] == np.unique(codes)).astype(float)
        peer = KernelCPD("linear", min_size=1)
        scaled = 2 * penalty / one_hot.shape[1]
        yield "ruptures", lambda: peer.fit(one_hot).predict(pen=scaled)
        yield PLAIN, partial(plain_segmentation.segment, text, penalty=penalty)


text_segments("low-complexity DNA", low_complexity)
text_segments("protein", partial(letters, alphabet=PROTEIN))


def number_segments(title, model, draw):
    @cases.add(f"`segment`, {title}", 200, 150_000)
    def contenders(n):
        from skchange import detectors, interval_scorers

        values = draw(np.random.default_rng(6), levels(n))
        yield OURS, partial(segment, values, model)
        penalty, column = 1.5 * math.log(n), values.astype(float)[:, None]
        peer = {
            "normal_mean": detectors.FPOP(penalty=2 * penalty),
            "normal": detectors.PELT(interval_scorers.GaussianCost(), 2 * penalty, 1, 5),
            "poisson": detectors.PELT(interval_scorers.PoissonCost(), 2 * penalty),
        }[model]
        peer.fit(column[:200]).predict(column[:200])  # Compiles it.
        yield "skchange", partial(peer.fit(column).predict, column)
        sigma = 1.0 if model == "normal_mean" else 0.01
        twin = partial(plain_segmentation.segment, penalty=penalty, sigma=sigma)
        yield PLAIN, partial(twin, values.tolist(), model)


number_segments("float32 means", "normal_mean", lambda rng, x: rng.normal(x).astype(np.float32))
number_segments("variances", "normal", lambda rng, x: rng.normal(0, x))
number_segments("int16 counts", "poisson", lambda rng, x: rng.poisson(x).astype(np.int16))


@cases.add("`segment`, 4 columns", 200, 15_000)
def columns(n):
    from ruptures import KernelCPD

    values = np.random.default_rng(6).normal(levels(n)[:, None], size=(n, 4))
    penalty, peer = 3 * math.log(n), KernelCPD("linear", min_size=1)
    yield OURS, partial(segment, values, axis=0, sigma=1, penalty=penalty)
    yield "ruptures", lambda: peer.fit(values).predict(pen=2 * penalty)


@cases.add("`segment`, weighted means", 200, 150_000)
def weighted(n):
    from skchange.detectors import FPOP

    weights = np.random.default_rng(7).uniform(0.5, 2, n)
    values = np.random.default_rng(6).normal(levels(n), weights**-0.5)
    penalty, column = 1.5 * math.log(n), values[:, None]
    yield OURS, partial(segment, values, weights=weights, sigma=1, penalty=penalty)
    yield "skchange, unweighted", partial(FPOP(penalty=2 * penalty).fit(column).predict, column)


@cases.add("`change_profile`, protein", 200, 500_000)
def profile(n):
    from scipy.special import xlogy

    def with_numpy():
        codes = np.frombuffer(text.encode(), np.uint8)
        before = np.cumsum(codes == np.frombuffer(PROTEIN.encode(), np.uint8)[:, None], axis=1)
        sides = before, before[:, -1:] - before
        return sum(xlogy(c, c).sum(axis=0) - xlogy(c.sum(axis=0), c.sum(axis=0)) for c in sides)

    text = letters(n, PROTEIN)
    yield OURS, partial(rc.change_profile, text)
    yield "NumPy", with_numpy


command(cases, "segment", lambda n: [letters(n)], 500, 2_000_000)
