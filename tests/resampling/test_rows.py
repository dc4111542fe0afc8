"""Bootstraps of tables and of several values, limits of a statistic, and reused buffers."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import randcore as rc

DOSE = np.linspace(0, 5, 25)
GROWTH = 1 + 2 * DOSE + rc.default_rng(1).normal(size=25) * (1 + DOSE)
SYMMETRIC = stats.norm.ppf((np.arange(30) + 0.5) / 30)
FRAME = pd.DataFrame({"dose": DOSE, "growth": GROWTH, "plate": list("abcde") * 5})


def slope(x, y):
    return np.polyfit(x, y, 1)[0]


def line(table):
    return dict(
        zip(("slope", "intercept"), np.polyfit(table["dose"], table["growth"], 1), strict=True)
    )


def ends(result):
    return np.array([result.statistic, *result.interval, result.stderr])


@pytest.mark.parametrize("table", [FRAME, FRAME.to_records(), pl.from_pandas(FRAME)], ids=type)
def test_rows_of_a_table_are_resampled_as_pairs_are(table):
    found = rc.bootstrap(table, line, 299, rng=1)
    assert (found.index, found.distribution.shape) == (["slope", "intercept"], (299, 2))
    right = rc.bootstrap(
        np.arange(25), lambda i: slope(DOSE[i.astype(int)], GROWTH[i.astype(int)]), 299, rng=1
    )
    np.testing.assert_allclose(ends(found)[:, 0], ends(right))
    assert found.to_frame().loc["slope", "low"] == pytest.approx(right.interval.low)
    assert "intercept" in repr(found)
    assert [label.get_text() for label in found.plot().get_xticklabels()] == found.index


def test_a_regression_on_a_matrix_has_the_sandwich_standard_errors():
    rng = rc.default_rng(2)
    design = np.c_[np.ones(300), rng.normal(size=300)]
    y = design @ [1, 2] + rng.normal(size=300) * abs(design[:, 1])
    found = rc.bootstrap(
        (design, y), lambda x, y: np.linalg.lstsq(x, y)[0], 1999, rng=1, paired=True
    )
    spread = np.linalg.pinv(design) * (y - design @ found.statistic)
    np.testing.assert_allclose(found.stderr, np.linalg.norm(spread, axis=1), rtol=0.06)


def test_three_paired_arrays_stay_together_and_may_hold_labels():
    def mismatches(number, double, name):
        return [np.sum(2 * number != double) + np.sum(number.astype(str) != name), number.mean()]

    number = np.arange(12)
    found = rc.bootstrap(
        (number, 2 * number, number.astype(str)), mismatches, 99, rng=1, paired=True
    )
    assert not found.distribution[:, 0].any()
    assert found.stderr[1] > 0.5


@pytest.mark.parametrize(
    "quartiles",
    [lambda x: np.quantile(x, [0.25, 0.75]), lambda x, axis: np.quantile(x, [0.25, 0.75], axis)],
)
def test_each_value_of_a_vector_has_the_interval_that_it_has_alone(quartiles):
    found = rc.bootstrap(GROWTH, quartiles, 199, rng=1)
    alone = rc.bootstrap(GROWTH, lambda x: np.quantile(x, 0.75), 199, rng=1)
    np.testing.assert_allclose(ends(found)[:, 1], ends(alone))


@pytest.mark.parametrize(
    ("data", "statistic", "options", "message"),
    [
        (FRAME[:6], lambda t: t.groupby("plate")["dose"].mean(), {}, "rare category"),
        (FRAME[["dose", "growth"]], np.mean, {}, "give axis=1"),
        (np.ones((5, 2)), lambda rows: rows.sum(), {}, "give axis=1"),
        (FRAME, lambda t: t, {}, "a number or a row"),
        ((FRAME, GROWTH[1:]), max, {"paired": True}, "equally long"),
        ((FRAME, FRAME["dose"][::-1]), max, {"paired": True}, "align them"),
        ((FRAME, GROWTH), lambda t, y: slope(t["dose"], y), {}, "paired=True"),
        ((DOSE, DOSE, DOSE), "mean", {}, "one or two"),
    ],
)
def test_what_cannot_be_resampled_is_named(data, statistic, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.bootstrap(data, statistic, 99, rng=1, **options)


@pytest.mark.parametrize("mean", [-0.09, -0.005])
@pytest.mark.parametrize("sign", [1, -1])
def test_bca_of_a_clipped_mean_is_the_clipped_interval_of_the_mean(mean, sign):
    x = SYMMETRIC + mean
    right = stats.bootstrap((x,), np.mean, random_state=1).confidence_interval.high
    found = rc.bootstrap(x, lambda v, axis: sign * np.maximum(v.mean(axis), 0), rng=1).interval
    assert sorted(sign * np.array(found)) == pytest.approx([0, right], abs=0.02)


def test_bca_in_a_dead_zone_is_the_shrunken_interval_of_the_mean():
    def shrunken(mean):
        return mean - np.clip(mean, -0.2, 0.2)

    x = SYMMETRIC + 0.12
    right = shrunken(np.array(rc.bootstrap(x, "mean", rng=1).interval))
    found = rc.bootstrap(x, lambda v, axis: shrunken(v.mean(axis)), rng=1).interval
    assert found == pytest.approx(right, abs=0.02)


@pytest.mark.parametrize("wrap", [lambda b: b, lambda b: (b, b), lambda b: {"draws": [b]}])
def test_a_reused_buffer_gives_what_new_arrays_give(wrap):
    buffer = np.empty(3)
    reused = rc.replicate(lambda rng: wrap(rng.random(out=buffer)), 600, rng=1)
    np.testing.assert_equal(reused, rc.replicate(lambda rng: wrap(rng.random(3)), 600, rng=1))


def test_a_statistic_may_return_the_same_buffer_each_time():
    buffer = np.empty(())
    reused = rc.bootstrap(GROWTH, lambda x: np.mean(x, out=buffer), 99, rng=1)
    assert reused.interval == rc.bootstrap(GROWTH, lambda x: x.mean(), 99, rng=1).interval


def test_values_that_come_in_another_order_are_matched_by_name():
    table = pd.DataFrame({"kind": ["a"] * 21 + ["b"] * 19})
    shares = rc.bootstrap(table, lambda rows: rows["kind"].value_counts(), 99, rng=1)
    alone = rc.bootstrap(table, lambda rows: (rows["kind"] == "a").sum(), 99, rng=1)
    assert shares.index == ["a", "b"]
    assert shares.distribution[:, 0].tolist() == alone.distribution.tolist()


def test_a_list_of_paired_arrays_is_the_samples_and_a_named_tuple_names_the_values():
    x, y = np.random.default_rng(1).normal(size=(2, 20))
    found = rc.bootstrap([x, y], stats.linregress, 99, rng=1, paired=True).to_frame()
    assert found["statistic"]["slope"] == pytest.approx(np.polyfit(x, y, 1)[0])


def test_a_table_of_one_row_names_the_values():
    table = pd.DataFrame({"a": [1.0, 2, 6], "b": [0.0, 5, 1]})
    found = rc.bootstrap(table, lambda rows: rows.agg(["mean"]), 99, rng=1)
    assert (found.index, found.statistic.tolist()) == (["a", "b"], [3, 2])


def test_a_matrix_is_told_how_to_resample_its_rows():
    with pytest.raises(ValueError, match=r"axis=1.*paired=True"):
        rc.bootstrap(np.ones((5, 2)), lambda rows: rows.sum())


def test_the_value_that_has_no_interval_is_named():
    with pytest.raises(ValueError, match="value 'distinct' of every resample"):
        rc.bootstrap(DOSE, lambda x: {"mean": x.mean(), "distinct": len(set(x))}, 99, rng=1)
