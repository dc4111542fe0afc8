"""The draws that have no promised stream against their exact distributions, tails included."""

import numpy as np
import pytest
from scipy import special, stats

import randcore as rc
from randcore import _core

N = 400_000
LEVELS = np.r_[3e-5, 3e-4, 3e-3, np.linspace(0.02, 0.98, 49), 1 - 3e-3, 1 - 3e-4, 1 - 3e-5]
CASES = [
    *[("gamma", (a, 2.5), stats.gamma(a, scale=2.5)) for a in (0.02, 0.5, 1, 1.01, 3.7, 1e3, 3e4)],
    ("standard_gamma", (1e18,), stats.norm(1e18, 1e9)),
    ("chisquare", (3,), stats.chi2(3)),
    ("lognormal", (1, 2), stats.lognorm(2, scale=np.e)),
    *[("beta", ab, stats.beta(*ab)) for ab in [(2, 5), (0.5, 0.5), (0.05, 3), (1, 1), (1e6, 0.7)]],
    *[("standard_t", (df,), stats.t(df)) for df in (0.3, 2, 4.5)],
    *[("f", dfs, stats.f(*dfs)) for dfs in [(5, 10), (0.5, 1.2), (30, 1)]],
    ("laplace", (3, 2), stats.laplace(3, 2)),
    ("logistic", (3, 2), stats.logistic(3, 2)),
    ("gumbel", (3, 2), stats.gumbel_r(3, 2)),
    ("standard_cauchy", (), stats.cauchy()),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    *[("weibull", (a,), stats.weibull_min(a)) for a in (0.2, 1.5)],
    *[("pareto", (a,), stats.lomax(a)) for a in (0.5, 3, 1e15)],
    *[("triangular", (1, 1 + 4 * c, 5), stats.triang(c, 1, 4)) for c in (0, 0.3, 1)],
    *[("wald", (m, s), stats.invgauss(m / s, scale=s)) for m, s in [(1, 2), (50, 0.5), (1, 99)]],
    ("wald", (1e20, 2), stats.levy(scale=2)),
    *[("geometric", (p,), stats.geom(p)) for p in (0.9, 0.3, 1e-12)],
    *[("poisson", (m,), stats.poisson(m)) for m in (1e-3, 0.7, 9.99, 10, 14.3, 250, 1e5, 1e9)],
    ("poisson", (1e15,), stats.norm(1e15, 1e15**0.5)),
    *[
        ("binomial", (n, p), stats.binom(n, p))
        for n, p in [(1, 0.3), (19, 0.5), (20, 0.5), (33, 0.31), (60, 0.97), (1000, 0.8)]
    ],
    ("binomial", (10**12, 4e-12), stats.poisson(4)),
    ("binomial", (10**15, 2e-14), stats.poisson(20)),
    ("binomial", (10**15, 0.2), stats.norm(2e14, 1.6e14**0.5)),
    *[
        ("negative_binomial", (n, p), stats.nbinom(n, p))
        for n, p in [(0.05, 0.01), (1, 0.5), (5, 0.1), (2.5, 1e-6), (1e6, 0.99999)]
    ],
]


def pearson_p_value(found, expected):
    """SciPy's own test insists on equal totals, which rare bins that are left out would spoil."""
    return stats.chi2.sf(((found - expected) ** 2 / expected).sum(), len(found) - 1)


def fit_p_value(values, distribution):
    edges = np.unique(distribution.ppf(LEVELS))
    edges = edges[distribution.cdf(edges) < 1 - 1e-5]
    expected = np.diff(distribution.cdf(edges), prepend=0, append=1) * len(values)
    observed = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
    return stats.chisquare(observed, expected).pvalue


@pytest.mark.parametrize(
    ("name", "parameters", "distribution"), CASES, ids=[f"{n}{p}" for n, p, _ in CASES]
)
def test_scalar_and_array_parameters_give_the_exact_distribution(name, parameters, distribution):
    method = getattr(rc.default_rng(1), name)
    assert fit_p_value(method(*parameters, size=N), distribution) > 1e-4
    arrays = [np.full(N, value) for value in parameters]
    assert fit_p_value(method(*arrays, size=N), distribution) > 1e-4


def test_each_draw_of_a_mixed_batch_has_its_own_parameters(simd_target):
    rng, size = rc.default_rng(1), (100_000, 3)
    shapes, means, n, p = [0.3, 40, 2], [0.5, 300, 9], [5, 400, 90], [0.9, 0.2, 0.95]
    for values, distributions in [
        (rng.gamma(shapes, size=size), map(stats.gamma, shapes)),
        (rng.beta(shapes, means, size), map(stats.beta, shapes, means)),
        (rng.standard_t(shapes, size), map(stats.t, shapes)),
        (rng.f(shapes, means, size), map(stats.f, shapes, means)),
        (rng.gumbel(means, shapes, size), map(stats.gumbel_r, means, shapes)),
        (rng.geometric(p, size), map(stats.geom, p)),
        (rng.poisson(means, size), map(stats.poisson, means)),
        (rng.binomial(n, p, size), map(stats.binom, n, p)),
        (rng.negative_binomial(shapes, p, size), map(stats.nbinom, shapes, p)),
    ]:
        assert min(map(fit_p_value, values.T, distributions)) > 1e-4


def test_every_target_gives_the_same_values(simd_target):
    def draw():
        rng, spread = rc.default_rng(1), np.geomspace(0.01, 1e6, 3001)
        counts = rng.poisson(spread), rng.binomial(spread.round(), 0.7), rng.poisson(4, 3001)
        others = rng.multinomial(500, [0.2] * 5, 99).ravel(), rng.permutation(3001)
        reals = rng.standard_t(spread + 1), rng.pareto(spread + 1), rng.wald(spread, 2)
        others += (*reals, rng.dirichlet([0.05, 0.09], 99).ravel(), rng.standard_cauchy(99))
        return np.r_[
            rng.gamma(spread), rng.beta(spread, 0.5), rng.lognormal(size=7), *counts, *others
        ]

    found = draw()
    _core.simd.use_target(_core.simd.supported_targets()[-1])
    np.testing.assert_allclose(found, draw(), rtol=1e-12 if simd_target == "baseline" else 0)


@pytest.mark.parametrize("size", [3, 5000])
def test_degenerate_parameters_give_their_only_value(size, simd_target):
    rng = rc.default_rng(1)
    zeros = [
        rng.gamma(0, 1, size),
        rng.gamma(2, 0, size),
        rng.gamma(1e-300, 1, size),
        rng.weibull(0, size),
        rng.rayleigh(0, size),
        rng.laplace(0, 0, size),
        rng.geometric(1, size) - 1,
        rng.geometric(1e-300, size) - (2**63 - 1),
        rng.dirichlet([0, 0], size),
        rng.dirichlet([0, 0.01], size).round(14) - [0, 1],
        rng.poisson(0, size),
        rng.binomial(0, 0.3, size),
        rng.binomial(9, 0, size),
        rng.binomial(9, 1, size) - 9,
        rng.negative_binomial(3, 1, size),
        rng.multinomial(0, [0.5, 0.5], size),
        rng.multinomial(99, [0, 1, 0], size) - [0, 99, 0],
        rng.multinomial(7, [1], size) - 7,
        rng.multinomial(2, [1], size) - 2,
    ]
    assert [np.count_nonzero(values) for values in zeros] == [0] * len(zeros)


@pytest.mark.parametrize("tiny", [1e-4, 1e-310])
def test_a_beta_of_tiny_shapes_is_a_coin(tiny, simd_target):
    values = rc.default_rng(1).beta(tiny, 3 * tiny, 100_000)
    assert np.all((values >= 0) & (values <= 1))
    assert stats.binomtest(np.sum(values > 0.5), len(values), 0.25).pvalue > 0.001


def test_standard_gamma_fills_out_in_either_order():
    expected = rc.default_rng(1).standard_gamma([1, 50], (300, 2)).astype(np.float32)
    for order in "CF":
        out = np.empty((300, 2), np.float32, order)
        assert rc.default_rng(1).standard_gamma([1, 50], dtype=np.float32, out=out) is out
        assert out.mean(axis=0) == pytest.approx(expected.mean(axis=0), rel=0.2)


@pytest.mark.parametrize("n", [3, 14])
def test_multinomial_outcomes_have_their_exact_chances(n):
    p = [0.5, 0.2, 0.3]
    rows, counts = np.unique(rc.default_rng(1).multinomial(n, p, N), axis=0, return_counts=True)
    expected = stats.multinomial(n, p).pmf(rows) * N
    common = expected > 10
    assert stats.chi2.sf(np.sum(((counts - expected) ** 2 / expected)[common]), common.sum()) > 1e-3


@pytest.mark.parametrize("categories", [2, 7, 5000])
def test_multinomial_takes_arrays_of_trials_and_of_chances(categories):
    p = special.softmax(np.random.default_rng(1).normal(size=(2, categories)), axis=1)
    n = np.array([[10**8], [10**9], [0]])
    counts = rc.default_rng(1).multinomial(n, p)
    assert np.array_equal(counts.sum(axis=2), np.broadcast_to(n, (3, 2)))
    assert stats.chisquare(counts[:2], n[:2, :, None] * p, axis=2).pvalue.min() > 1e-3


@pytest.mark.parametrize("alpha", [[1, 2, 3.5], [0.1, 0, 0.05], [0.09, 0.05, 0, 0.02]])
def test_a_dirichlets_shares_and_their_sums_are_betas(alpha):
    rows = rc.default_rng(1).dirichlet(alpha, (1000, 200)).reshape(-1, len(alpha))
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-15)
    for part in ([0], [len(alpha) - 1], [1, 2]):
        a = np.take(alpha, part).sum()
        edges = np.r_[1e-30, 1e-10, 1e-3, 0.1:1:0.1, 0.999, 1]
        expected = np.diff(stats.beta(a, sum(alpha) - a).cdf(edges), prepend=0) * len(rows)
        found = np.bincount(np.searchsorted(edges[:-1], rows[:, part].sum(axis=1)), minlength=14)
        common = expected > 10
        assert pearson_p_value(found[common], expected[common]) > 1e-4


@pytest.mark.parametrize("tiny", [1e-4, 1e-310])
def test_a_dirichlet_of_tiny_shapes_picks_a_corner(tiny, simd_target):
    rows = rc.default_rng(1).dirichlet([tiny, 2 * tiny, 5 * tiny], 80_000)
    np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-15)
    assert stats.chisquare(np.bincount(rows.argmax(axis=1)), [1e4, 2e4, 5e4]).pvalue > 1e-3


@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
def test_multivariate_normals_are_numpys_transform_of_our_normals(method):
    arguments = [1, 2, 3], [[2, 1, 0], [1, 3, -1], [0, -1, 4]], (2, 3001)
    expected = np.random.Generator.multivariate_normal(rc.default_rng(1), *arguments, method=method)
    found = rc.default_rng(1).multivariate_normal(*arguments, method=method)
    np.testing.assert_allclose(found, expected, atol=1e-13)


@pytest.mark.parametrize("uniform", [0, 2**-53, 0.5, 1 - 2**-53])
def test_the_ends_of_the_uniforms_give_finite_values(uniform, generator_giving, simd_target):
    draws = {"laplace": (), "logistic": (), "gumbel": (), "standard_cauchy": (), "rayleigh": ()}
    draws |= {"weibull": (2,), "pareto": (2,), "triangular": (0, 0, 1), "geometric": (0.5,)}
    for name, parameters in draws.items():
        assert abs(getattr(generator_giving([uniform]), name)(*parameters)) < 1e17, name


@pytest.mark.slow
@pytest.mark.parametrize("shape", [1, 1.3, 6])
def test_the_gammas_squeeze_leaves_no_bias(shape):
    values = rc.default_rng(1).standard_gamma([shape, shape], (10**7, 2)).ravel()
    assert fit_p_value(values, stats.gamma(shape)) > 1e-3
