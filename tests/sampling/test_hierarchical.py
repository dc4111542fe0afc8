"""Funnels, mirrored modes and failing arithmetic: a run is right, or says that it is not."""

import numpy as np
import pytest
from scipy import special, stats

import randcore as rc
from randcore._model import Layout, UserFunction, read_bounds
from randcore.sampling import ConvergenceWarning
from randcore.sampling._necks import missed_neck
from randcore.sampling._target import Target

POSITIVE = (0, None)


def one_way(means, squares_within, size):
    """A centred model of groups of `size` values, with inverse-gamma(0.001, 0.001) variances."""
    count = len(means)

    def log_density(mu, between, within, group):
        residual = squares_within + size * ((means - group) ** 2).sum(axis=-1)
        spread = ((group - mu[:, None]) ** 2).sum(axis=-1)
        return (
            -(residual + 0.002) / 2 / within
            - (count * size / 2 + 1.001) * np.log(within)
            - (spread + 0.002) / 2 / between
            - (count / 2 + 1.001) * np.log(between)
        )

    x0 = {"mu": 0.0, "between": 1.0, "within": 1.0, "group": np.zeros(count)}
    return log_density, x0, {"between": POSITIVE, "within": POSITIVE}


def between_by_quadrature(means, squares_within, size):
    """Return a grid of the log variance between groups, and the chance of each."""
    count, logs = len(means), np.linspace(-12, 8, 800)
    between, within = np.exp(logs)[:, None], np.exp(np.linspace(-2, 4, 300))
    total = between + within / size
    heights = (
        -(count - 1) / 2 * np.log(total)
        - count * means.var() / 2 / total
        - count * (size - 1) / 2 * np.log(within)
        - (squares_within + 0.002) / 2 / within
        - 0.001 * (1 / between + np.log(between * within))
    )
    return logs, special.softmax(heights).sum(axis=1)


def groups(count, spread):
    return spread * stats.norm.ppf((np.arange(count) + 0.5) / count), 7.0 * 5 * count, 6


@pytest.mark.filterwarnings("ignore::randcore.sampling.ConvergenceWarning")
@pytest.mark.parametrize(("count", "spread", "seed"), [(10, 2.2, 1), (10, 2.2, 2), (24, 1.75, 1)])
def test_a_neck_behind_a_bottleneck_is_entered_or_named(count, spread, seed):
    logs, chances = between_by_quadrature(*groups(count, spread))
    neck = chances[logs < -3].sum()
    assert neck > 0.005
    log_density, x0, bounds = one_way(*groups(count, spread))
    post = rc.metropolis(log_density, x0, bounds=bounds, vectorized=True, chains=16, rng=seed)
    entered = (np.log(post["between"]) < -3).mean() > neck / 3
    assert entered or "funnel's neck in between" in post.verdict


@pytest.mark.parametrize(
    ("counts", "spreads", "neck"),
    [
        ([120], [1.35], True),
        ([8, 85], [2.35, 5], True),
        ([12, 20, 20, 20], [1.9, 2, 2.1, 2.2], True),
        ([150, 30], [3, 4], False),
    ],
)
def test_a_neck_is_named_among_many_groups_and_beside_other_spreads(counts, spreads, neck):
    """Exact draws stand for the chains, with and without those that lie in the first neck."""
    rng, noise, logs = np.random.default_rng(1), 7 / 6, np.linspace(-12, 6, 2000)
    means = np.concatenate([groups(*each)[0] for each in zip(counts, spreads, strict=True)])
    members = np.repeat(np.eye(len(counts)), counts, axis=0)
    halves = np.array(counts) / 2 + 0.001

    def log_density(spread, group):
        squares = (group**2 @ members + 0.002) / 2 * np.exp(-spread)
        misfit = ((means - group) ** 2).sum(axis=1) / 2 / noise
        slopes = (means - group) / noise - group * (np.exp(-spread) @ members.T)
        return -misfit - (squares + halves * spread).sum(axis=1), (squares - halves, slopes)

    totals = np.exp(logs) + noise
    heights = -np.outer(counts, np.log(totals)) / 2 - np.outer(means**2 @ members, 0.5 / totals)
    chances = special.softmax(heights - 0.001 * (np.exp(-logs) + logs), axis=1)
    spread = np.column_stack([rng.choice(logs, 8000, p=each) for each in chances])
    shares = 1 / (1 + noise * np.exp(-spread) @ members.T)
    draws = np.hstack([spread, rng.normal(shares * means, np.sqrt(shares * noise))])
    layout = Layout.of({"spread": (len(counts),), "group": means.shape})
    function = UserFunction("log_density", log_density, layout, gradient=True, vectorized=True)
    target, outside = Target(function, read_bounds(None, layout), True), draws[draws[:, 0] > -2]
    with target.running():
        named = [missed_neck(target, x, target.explore(x), x[None]) for x in (outside, draws)]
    assert named == ["spread[0]" if neck else None, None]


def test_a_start_with_all_groups_equal_does_not_collapse_their_spread():
    logs, chances = between_by_quadrature(*groups(25, 5))
    log_density, x0, bounds = one_way(*groups(25, 5))
    post = rc.metropolis(log_density, x0, bounds=bounds, vectorized=True, chains=16, rng=1)
    assert post.converged
    assert np.log(post["between"]).mean() == pytest.approx(logs @ chances, abs=0.02)


def test_a_hopeless_run_stops_early_and_asks_for_a_gradient():
    log_density, x0, bounds = one_way(*groups(110, 1.3))
    with pytest.warns(ConvergenceWarning, match="cut short.*Give gradient="):
        post = rc.metropolis(log_density, x0, 100, bounds=bounds, vectorized=True, rng=1)
    assert post.thin == 1
    assert post.warmup < 5000


@pytest.mark.parametrize("seed", range(4))
def test_both_labellings_of_a_mixture_are_found(seed):
    levels = stats.norm.ppf((np.arange(40) + 0.5) / 40)
    waits = np.concatenate([55 + 6 * levels, 80 + 6 * levels, 80 + 5 * levels])

    def log_density(share, mean, sd):
        weights = np.column_stack([share, 1 - share]) / sd
        terms = np.log(weights)[..., None] - ((waits - mean[..., None]) / sd[..., None]) ** 2 / 2
        priors = ((mean - 70) ** 2 / 800 + sd**2 / 200).sum(axis=1)
        return np.logaddexp(terms[:, 0], terms[:, 1]).sum(axis=1) - priors

    x0, bounds = {"share": 0.5, "mean": [50, 80], "sd": [5, 5]}, {"share": (0, 1), "sd": POSITIVE}
    post = rc.metropolis(log_density, x0, bounds=bounds, vectorized=True, chains=8, rng=seed)
    assert (np.diff(post["mean"]) > 0).mean() == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("kind", [np.linalg.LinAlgError, RuntimeError])
def test_an_error_beyond_the_mass_does_not_end_the_run(kind, vectorized):
    def log_density(x):
        if np.abs(x).max() > 9:
            raise kind("too far")
        return -(x * x).sum(axis=-1) / 2

    post = rc.metropolis(log_density, [0, 0], vectorized=vectorized, chains=8, rng=1)
    assert post.converged
    assert post.draws.std() == pytest.approx(1, abs=0.03)
