"""Named parameters, their transforms, and calls of a user's function in each form."""

import ctypes
import math

import numpy as np
import pytest

from randcore._model import UserFunction, check_gradient, read_bounds, read_start

START = {
    "rate": 2.0,
    "cap": -1.0,
    "share": [0.2, 0.7],
    "rows": [[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]],
    "cuts": [[-1.0, 0.5, 2.0], [3.0, 4.0, 9.0]],
    "sizes": [0.5, 4.0],
    "mean": 3.0,
}
BOUNDS = {
    "rate": (1, None),
    "cap": (None, 0),
    "share": (0, 2),
    "rows": "simplex",
    "cuts": "ordered",
    "sizes": "positive_ordered",
}
POINTER = ctypes.POINTER(ctypes.c_double)


def test_free_coordinates_lead_back_to_the_point_and_never_out_of_bounds():
    layout, rows = read_start("start", START)
    bounds = read_bounds(BOUNDS, layout)
    free = bounds.transform.unconstrain(rows)
    assert free.shape == (1, layout.dimension - 2)
    np.testing.assert_allclose(bounds.transform.constrain(free), rows, rtol=1e-14)
    anywhere = np.random.default_rng(1).normal(0, 3, (200, free.size))
    bounds.require_inside("start", bounds.transform.constrain(anywhere))


def test_a_gradient_is_pulled_back_by_the_chain_rule():
    layout, rows = read_start("start", START)
    transform = read_bounds(BOUNDS, layout).transform
    free, weights = transform.unconstrain(rows[0]), np.sin(np.arange(layout.dimension))
    steps = 1e-6 * np.eye(len(free))
    slopes = (
        (transform.constrain(free + steps) - transform.constrain(free - steps)) @ weights / 2e-6
    )
    np.testing.assert_allclose(transform.pull_back(free, weights), slopes, atol=1e-8)


@pytest.mark.parametrize(
    ("value", "kind", "message"),
    [
        ([0.5, 0.6], "simplex", "positive and sum to 1"),
        ([1.0, 0.0], "simplex", "positive and sum to 1"),
        ([1.0, 1.0], "ordered", "must increase"),
        ([-1.0, 1.0], "positive_ordered", "increase from above 0"),
        (1.0, "simplex", "at least two entries"),
        ([0.5, 0.5], "sorted", "one of 'simplex', 'ordered'"),
    ],
)
def test_a_vector_that_breaks_its_rule_is_explained(value, kind, message):
    layout, rows = read_start("start", {"p": value})
    with pytest.raises(ValueError, match=message):
        read_bounds({"p": kind}, layout).require_inside("start", rows)


def value(a, b):
    return a * (b**2).sum(-1)


def slopes(a, b):
    return {"a": (b**2).sum(-1), "b": 2 * np.asarray(a)[..., None] * b}


@ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int, POINTER)
def c_value(n, x):
    return x[0] * (x[1] ** 2 + x[2] ** 2)


def fill(n, x, gradient):
    gradient[0], gradient[1], gradient[2] = x[1] ** 2 + x[2] ** 2, 2 * x[0] * x[1], 2 * x[0] * x[2]


c_slopes = ctypes.CFUNCTYPE(None, ctypes.c_int, POINTER, POINTER)(fill)
c_both = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int, POINTER, POINTER)(
    lambda n, x, gradient: fill(n, x, gradient) or c_value(n, x)
)


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize(
    ("function", "gradient"),
    [
        (value, slopes),
        (lambda a, b: (value(a, b), slopes(a, b)), True),
        (value, lambda a, b: tuple(slopes(a, b).values())),
        (c_value, c_slopes),
        (c_both, True),
        (c_value, slopes),
        (value, c_slopes),
    ],
)
def test_every_form_gives_the_same_values_and_gradients(function, gradient, vectorized):
    layout, _ = read_start("start", {"a": 0, "b": [0, 0]})
    user = UserFunction("f", function, layout, gradient=gradient, vectorized=vectorized)
    user.batch = 3
    rows = np.tile([[2.0, 1, 3], [-1, 0, 2]], (2, 1))
    values, gradients = user.differentiate(rows)
    assert values.tolist() == user.values(rows).tolist() == [20, -4] * 2
    assert gradients.tolist() == [[10, 4, 12], [4, 0, -4]] * 2
    assert user.value(rows[0]) == 20


def test_terms_are_added_up_and_counted():
    layout, rows = read_start("start", {"a": 4})
    user = UserFunction("f", lambda a: [a**0.5, 1, 2], layout, terms=True)
    assert (user.value(rows[0]), user.term_count) == (5, 3)
    assert math.isnan(user.value(-rows[0]))


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_forgiven_error_costs_only_the_points_that_cause_it(vectorized):
    layout, _ = read_start("start", 1.0)
    user = UserFunction(
        "f",
        lambda x: np.linalg.cholesky(np.reshape(x, (-1, 1, 1))).ravel(),
        layout,
        vectorized=vectorized,
    )
    rows = np.array([[4.0], [-1], [9], [16], [-2]])
    with user.forgiven():
        np.testing.assert_array_equal(user.values(rows), [2, np.nan, 3, 4, np.nan])
    with pytest.raises(np.linalg.LinAlgError):
        user.values(rows)


def test_an_error_that_no_point_causes_is_never_forgiven():
    user = UserFunction("f", lambda x: [x.item()], read_start("start", 1.0)[0], vectorized=True)
    with user.forgiven(), pytest.raises(ValueError, match="size 1"):
        user.values(np.ones((2, 1)))


def check(function, gradient, start, bounds=None):
    layout, rows = read_start("start", start)
    user = UserFunction("f", function, layout, gradient=gradient)
    check_gradient(user, read_bounds(bounds, layout), rows[0])


@pytest.mark.parametrize("bounds", [None, {"b": (-1, 1)}])
def test_a_wrong_gradient_is_named_even_where_it_vanishes_at_the_start(bounds):
    start = {"a": 1.0, "b": np.zeros(3)}
    check(value, slopes, start, bounds)
    with pytest.raises(ValueError, match=r"for b\[1\], but differences of f give"):
        check(value, lambda a, b: ((b**2).sum(), [2, 2.1, 2] * b * a), start, bounds)


def test_kinks_scales_and_single_precision_raise_no_alarm():
    scales = np.geomspace(1e-6, 1e6, 7)
    check(lambda x: abs(x).sum(), lambda x: np.where(x < 0, -1, 1), np.zeros(3))
    check(lambda x: np.cosh(x / scales).sum(), lambda x: np.sinh(x / scales) / scales, scales)
    check(lambda x: np.float32(1e4 + x @ x), lambda x: 2 * x, np.ones(3))
    with pytest.raises(ValueError, match=r"for x\[0\]"):
        check(lambda x: np.float32(10 + x @ x), lambda x: x, np.ones(3))


@pytest.mark.parametrize(
    ("gradient", "message"),
    [
        (
            lambda a, b: {"a": 1.0},
            r"keys \['a'\] as the gradient, but must give a dict of \['a', 'b'\]",
        ),
        (lambda a, b: {"a": 1.0, "b": 1.0}, r"shape \(\) as the gradient of b"),
        (lambda a, b: {"a": np.nan, "b": b}, "gradient is nan for a"),
        (True, r"must return \(value, gradient\)"),
        ("jax", "gradient is 'jax', but must be a function"),
    ],
)
def test_a_malformed_gradient_is_explained(gradient, message):
    with pytest.raises((TypeError, ValueError), match=message):
        check(value, gradient, {"a": 1.0, "b": np.ones(2)})


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("joint", [False, True])
def test_a_function_may_return_the_same_arrays_from_every_call(joint, vectorized):
    shape = (4,) if vectorized else ()
    value, slopes = np.empty(shape), np.empty((*shape, 2))

    def height(x):
        return np.sum(x * x, axis=-1, out=value)

    def gradient(x):
        return np.multiply(x, 2, out=slopes)

    function = UserFunction(
        "f",
        (lambda x: (height(x), gradient(x))) if joint else height,
        read_start("x0", [0, 0])[0],
        gradient=joint or gradient,
        vectorized=vectorized,
    )
    function.batch = 4
    rows = np.arange(20.0).reshape(10, 2)
    values, gradients = function.differentiate(rows)
    assert values.tolist() == function.values(rows).tolist() == (rows**2).sum(axis=1).tolist()
    assert gradients.tolist() == (2 * rows).tolist()


@pytest.mark.parametrize(
    ("start", "gradient"),
    [({"a": 1, "b": [2, 3]}, lambda a, b: 2 * np.append(a, b)), ({"a": [1]}, lambda a: [2 * a[0]])],
)
def test_a_gradient_may_hold_named_parameters_end_to_end(start, gradient):
    layout, rows = read_start("x0", start)
    function = UserFunction("f", lambda **_: 0.0, layout, gradient=gradient)
    assert function.differentiate(rows)[1].tolist() == (2 * rows).tolist()
