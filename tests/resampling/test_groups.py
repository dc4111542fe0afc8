"""Permutation tests of more than two groups, and what many genes share."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import randcore as rc

GROUPS = [[0.1, 0.4, 0.3], [0.7, 0.4], [0.9, 0.6, 0.2]]


@pytest.mark.parametrize("statistic", ["mean", stats.f_oneway])
def test_all_dealings_give_scipys_exact_test(statistic):
    found = rc.permutation_test(groups=GROUPS, statistic=statistic)
    tenths = [np.multiply(group, 10).round() for group in GROUPS]
    right = stats.permutation_test(
        tenths, lambda *g, axis: stats.f_oneway(*g, axis=axis).statistic, alternative="greater"
    )
    assert (found.n_resamples, found.exact) == (560, True)
    assert (found.statistic, found.p_value) == pytest.approx((right.statistic, right.pvalue))
    np.testing.assert_allclose(
        np.sort(found.null_distribution), np.sort(right.null_distribution), atol=1e-12
    )


@pytest.mark.parametrize("sizes", [(5, 9, 4, 7), (300, 200, 100)])
def test_a_name_and_a_function_see_the_same_random_dealings(sizes):
    groups = np.split(rc.default_rng(1).normal(size=sum(sizes)), np.cumsum(sizes[:-1]))
    named, function = (
        rc.permutation_test(groups=groups, statistic=statistic, rng=2, workers=2)
        for statistic in ("mean", stats.f_oneway)
    )
    np.testing.assert_allclose(named.null_distribution, function.null_distribution, atol=1e-10)
    assert named.p_value == pytest.approx(stats.f_oneway(*groups).pvalue, abs=0.02)


def test_each_gene_has_the_p_value_of_its_own_test():
    groups = list(rc.default_rng(1).normal(size=(3, 40, 3)))
    groups[0][0] += 9
    for group in groups:
        group[1] = 2
    genes = rc.permutation_test(groups=groups, axis=1)
    assert genes.p_value[2] == rc.permutation_test(groups=[g[2] for g in groups]).p_value
    assert np.flatnonzero(~genes.tested).tolist() == [1]
    assert genes.smallest_p_value == pytest.approx(6 / 1680)
    q_values = stats.false_discovery_control(np.delete(genes.p_value, 1))
    np.testing.assert_array_equal(genes.to_frame()["q_value"], np.insert(q_values, 1, np.nan))


def test_two_groups_are_x_and_y():
    found = rc.permutation_test(groups={"a": GROUPS[0], "b": GROUPS[2]}, statistic="t")
    assert found.p_value == rc.permutation_test(GROUPS[0], GROUPS[2], "t").p_value


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": GROUPS[:1]}, "at least 2"),
        ({"groups": GROUPS, "x": [1, 2]}, "either"),
        ({"groups": GROUPS, "statistic": "median"}, "kruskal"),
        ({"groups": GROUPS, "paired": True}, "need 2"),
        ({"groups": [[1], [2], [3]]}, "one value"),
        ({"groups": [[1, 2], [], [3]]}, r"groups\[1\] is empty"),
        ({}, "x is missing"),
    ],
)
def test_bad_groups_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.permutation_test(**options)


@pytest.mark.parametrize(("sizes", "resamples"), [((3, 3), 9999), ((3, 4), 9999), ((9, 9), 199)])
def test_pure_noise_stands_at_the_expected_line(sizes, resamples):
    x, y = np.split(rc.default_rng(1).normal(size=(40_000, sum(sizes))), sizes[:1], axis=1)
    ax = rc.permutation_test(x, y, n_resamples=resamples, axis=1, rng=1).plot()
    heights = [bar.get_height() for bar in ax.patches]
    np.testing.assert_allclose(heights, ax.lines[0].get_ydata()[1:], rtol=0.1)


def mixed(frame):
    return frame.astype({frame.columns[0]: float}).astype(dict.fromkeys(frame.columns[1:], "f4"))


NARROW = {
    "nullable": lambda frame: frame.astype("Float32"),
    "Arrow": lambda frame: frame.astype("float32[pyarrow]"),
    "mixed": mixed,
    "half": lambda frame: frame.astype("f2"),
    "polars": lambda frame: pl.from_pandas(mixed(frame)),
    "objects": lambda frame: np.array([list(row) for row in frame.to_numpy("f4")], dtype=object),
    "rows": lambda frame: [frame.to_numpy("f4")[0], frame.to_numpy()[1]],
}


@pytest.mark.parametrize("narrow", NARROW.values(), ids=NARROW)
def test_narrow_floats_in_any_container_keep_their_ties(narrow):
    x, y = (
        narrow(pd.DataFrame([row, row], columns=list("abcd")))
        for row in ([0.2, 0.8, 0.6, 0.9], [0.5, 0.6, 0.9, 0.7])
    )
    assert rc.permutation_test(x, y, axis=1).p_value == pytest.approx([62 / 70] * 2)


def test_groups_may_be_a_groupby():
    table = pd.DataFrame({"diet": list("abcabca"), "weight": [1.0, 4, 9, 2, 6, 7, 3]})
    found = rc.permutation_test(groups=table.groupby("diet")["weight"])
    assert found.statistic == pytest.approx(stats.f_oneway([1, 2, 3], [4, 6], [9, 7]).statistic)


def test_a_third_positional_sample_is_told_of_groups():
    with pytest.raises(TypeError, match="groups="):
        rc.permutation_test([1, 2], [3, 4], [5, 6])
