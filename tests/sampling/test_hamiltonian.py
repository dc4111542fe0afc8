"""Hamiltonian proposals, on densities whose moments are known."""

import _thread
import math
import threading

import numpy as np
import pytest
from scipy import special, stats

import randcore as rc
from randcore import _core
from randcore._model import UserFunction, read_bounds, read_start
from randcore.reference import sampling as plain
from randcore.sampling import ConvergenceWarning
from randcore.sampling._chains import Chains, Hamiltonian, Record
from randcore.sampling._target import Target

COMPILED = "float64(intc, CPointer(float64), CPointer(float64))"


def assert_moments(post, mean, sd, kurtosis=3):
    """Both must be within 4.5 standard errors."""
    assert post.converged
    assert (np.abs(post.draws.mean(axis=(0, 1)) - mean) < 4.5 * post.mcse).all()
    error = np.sqrt((kurtosis - 1) / 2 / np.minimum(post.ess, post.ess_tail))
    assert (np.abs(post.draws.std(axis=(0, 1)) / sd - 1) < 4.5 * error).all()


def bell(x):
    return -(x * x).sum(axis=-1) / 2, -x


def funnel(x):
    """Neal's funnel, whose first coordinate is N(0, 3)."""
    x = np.asarray(x)
    v, z, precision = x[..., :1], x[..., 1:], np.exp(-x[..., :1])
    squares = (z * z).sum(axis=-1, keepdims=True) * precision
    value = -v * v / 18 - (z.shape[-1] * v + squares) / 2
    return value[..., 0], np.concatenate([-v / 9 - (z.shape[-1] - squares) / 2, -z * precision], -1)


def untuned(density, starts, step_size, lengths, draws, rng):
    """Run paths with a fixed step and no metric."""
    layout, rows = read_start("x0", starts)
    function = UserFunction("f", density, layout, gradient=True, vectorized=True)
    target = Target(function, read_bounds(None, layout), tuned=True)
    metric = np.ones(layout.dimension), np.empty(0), np.empty(0)
    leapfrog = _core.sampling.Leapfrog(*metric, step_size, lengths[0], lengths[-1], False)
    record = Record(1, np.empty((len(rows), draws, layout.dimension)))
    with target.running():
        Hamiltonian(leapfrog).run(Chains(target, *target.start(rows), rng), record)
    return record.points


def test_a_chain_equals_its_plain_twin_through_retried_paths(simd_target):
    start, rng, steps = [-2.0, 0.1, -0.3], rc.default_rng(4), []

    def counted(x):
        steps.append(x)
        return funnel(x)

    def normal():
        return next(waiting)

    def normals():
        while True:
            yield from rng.standard_normal(3)

    waiting = normals()
    expected = plain.hamiltonian(counted, start, 0.9, range(1, 4), 25, normal, rng.random)
    assert len(steps) > 2 * 25 * 4  # So many paths were retried.
    found = untuned(funnel, start, 0.9, range(1, 4), 25, rc.default_rng(4))
    np.testing.assert_allclose(found[0], expected, rtol=1e-6, atol=1e-8)


def test_retried_paths_leave_exact_draws_from_a_funnel_exact():
    rng = np.random.default_rng(1)
    v = rng.normal(0, 3, 20_000)
    starts = np.column_stack([v, np.exp(v / 2)[:, None] * rng.normal(size=(len(v), 2))])
    ends = untuned(funnel, starts, 1.0, range(1, 4), 8, rc.default_rng(1))[:, -1]
    assert (ends[:, 0] != v)[v < -4].mean() > 0.8  # The full step is far too long there.
    assert stats.kstest(ends[:, 0], stats.norm(0, 3).cdf).pvalue > 0.001
    assert stats.kstest(ends[:, 1] * np.exp(-ends[:, 0] / 2), "norm").pvalue > 0.001


def autoregression(scales, correlation=0.9):
    def density(x):
        z = x / scales
        shocks = (z[..., 1:] - correlation * z[..., :-1]) / (1 - correlation**2)
        slopes = -np.concatenate([z[..., :1], shocks], axis=-1)
        slopes[..., :-1] += correlation * shocks
        return (z * slopes).sum(axis=-1) / 2, slopes / scales

    return density


@pytest.mark.parametrize("dimension", [2, 30, pytest.param(2000, marks=pytest.mark.slow)])
def test_correlated_normals_with_scales_from_1e_minus_4_to_1e4(dimension):
    scales = np.geomspace(1e-4, 1e4, dimension)
    post = rc.metropolis(
        autoregression(scales), np.ones(dimension), gradient=True, vectorized=True, rng=1
    )
    assert_moments(post, 0, scales)
    assert post.ess.min() > 0.25 * post.draws[..., 0].size


def test_plain_vectorised_and_compiled_forms_give_the_same_draws():
    @pytest.importorskip("numba").cfunc(COMPILED)
    def compiled(n, x, gradient):
        gradient[0], gradient[1] = 2 / x[0] - 1, -x[1]
        return 2 * math.log(x[0]) - x[0] - x[1] * x[1] / 2

    def value(rate, z):
        return 2 * np.log(rate) - rate - z * z / 2

    def slopes(rate, z):
        return {"z": -z, "rate": 2 / rate - 1}

    def run(density, **options):
        x0, bounds = {"rate": 1, "z": 0}, {"rate": (0, None)}
        return rc.metropolis(density, x0, 500, bounds=bounds, chains=8, rng=1, **options)

    post = run(compiled, gradient=True)
    assert_moments(post, [3, 0], [math.sqrt(3), 1], kurtosis=5)
    for vectorized in (False, True):
        np.testing.assert_allclose(
            run(value, gradient=slopes, vectorized=vectorized).draws, post.draws, atol=1e-4
        )


def test_a_vectorised_density_always_gets_as_many_points_as_there_are_chains():
    shapes = set()

    def density(x):
        shapes.add(x.shape)
        return bell(x)

    rc.metropolis(density, np.zeros(3), gradient=True, vectorized=True, chains=6, rng=1)
    assert shapes == {(6, 3)}


@pytest.mark.parametrize("gradient", [False, True])
def test_a_simplex_and_an_ordered_vector_need_no_jacobian(gradient):
    counts = np.array([1.0, 2, 7])

    def density(p, z, t):
        value = np.log(p) @ (counts - 1) - (z * z).sum(axis=-1) / 2 - t.sum(axis=-1)
        return (value, ((counts - 1) / p, -z, -np.ones_like(t))) if gradient else value

    x0 = {"p": [0.3, 0.3, 0.4], "z": [0, 1], "t": [1, 2]}
    bounds = {"p": "simplex", "z": "ordered", "t": "positive_ordered"}
    post = rc.metropolis(
        density, x0, gradient=gradient, bounds=bounds, vectorized=True, chains=16, rng=1
    )
    # Dirichlet; the smaller and larger of two normals; and of two exponentials.
    means = [*counts / 10, -(math.pi**-0.5), math.pi**-0.5, 0.5, 1.5]
    variances = [*counts * (10 - counts) / 1100, 1 - 1 / math.pi, 1 - 1 / math.pi, 0.25, 1.25]
    assert_moments(post, means, np.sqrt(variances), kurtosis=9)
    np.testing.assert_allclose(post["p"].sum(axis=-1), 1)


def test_minus_infinity_serves_as_a_bound():
    def half(x):
        return np.where(x > 0, -x * x / 2, -np.inf), -x

    post = rc.metropolis(half, 1.0, gradient=True, vectorized=True, rng=1)
    assert_moments(post, math.sqrt(2 / math.pi), math.sqrt(1 - 2 / math.pi), kurtosis=4)


def test_separate_modes_get_their_weights():
    def mixture(x):
        near, far = -x * x / 2, math.log(3) - (x - 30) ** 2 / 2
        return np.logaddexp(near, far), 30 * special.expit(far - near) - x

    post = rc.metropolis(mixture, 0.0, gradient=True, vectorized=True, rng=1)
    assert_moments(post, 22.5, math.sqrt(1 + 900 * 3 / 16))


def test_divergences_count_against_convergence():
    def cliff(x):
        return -x * x / 2 - 1e12 * np.maximum(x - 2, 0), -x - 1e12 * (x > 2)

    with pytest.warns(ConvergenceWarning, match="paths diverged"):
        post = rc.metropolis(cliff, 0.0, 200, gradient=True, vectorized=True, rng=1)
    assert post.divergences > 0
    assert not post.converged


@pytest.mark.parametrize(("limit", "harmless"), [(12, True), (2, False)])
def test_an_error_matters_only_where_the_chains_go(limit, harmless):
    def density(x):
        if np.abs(x).max() > limit:
            raise RuntimeError("no solution")
        return bell(x)

    def run():
        return rc.metropolis(density, np.zeros(2), 500, gradient=True, vectorized=True, rng=1)

    if harmless:
        assert_moments(run(), 0, 1)
    else:
        with pytest.raises(RuntimeError, match="no solution"):
            run()


@pytest.mark.parametrize("warmup", [0, 3, 50, 333])
def test_counts_are_as_asked_and_a_seed_repeats(warmup):
    def run():
        options = {"gradient": True, "vectorized": True, "warmup": warmup, "thin": 2, "rng": 1}
        return rc.metropolis(bell, np.zeros(2), 700, chains=3, **options)

    post = run()
    assert (post.draws.shape, post.warmup, post.thin) == ((3, 700, 2), warmup, 2)
    assert (post.draws == run().draws).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gradient": lambda x: -x * [1, 2]}, r"gradient is .* for x\[1\], but differences"),
        ({"gradient": lambda x: np.where(x > 2, np.nan, -x)}, r"gradient is nan for x"),
        ({"gradient": True, "proposal": 1.0}, "proposal= or gradient=, not both"),
        ({"bounds": "ordered", "proposal": 1.0}, "with proposal= it must be a pair"),
    ],
)
def test_a_bad_argument_is_explained(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        rc.metropolis(lambda x: bell(x)[0], [0, 1], rng=1, **options)


@pytest.mark.filterwarnings("ignore::randcore.sampling.ConvergenceWarning")
def test_a_flat_direction_among_many_is_never_called_converged():
    weights = np.append(0, np.ones(24))
    try:
        post = rc.metropolis(
            lambda x: bell(weights * x),
            np.zeros(25),
            100,
            gradient=True,
            vectorized=True,
            chains=4,
            warmup=200,
            rng=1,
        )
    except ValueError as error:
        assert "improper" in str(error)  # noqa: PT017
    else:
        assert "improper" in post.verdict


def test_a_wrong_sign_among_many_parameters_is_refused():
    with pytest.raises(ValueError, match="check its sign"):
        rc.metropolis(
            lambda x: (-bell(x)[0], x), np.zeros(30), gradient=True, vectorized=True, rng=1
        )


def test_ctrl_c_stops_a_compiled_run():
    @pytest.importorskip("numba").cfunc(COMPILED)
    def density(n, x, gradient):
        gradient[0] = -x[0]
        return -x[0] * x[0] / 2

    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        rc.metropolis(density, 0, 10, gradient=True, thin=10**9, rng=1)
