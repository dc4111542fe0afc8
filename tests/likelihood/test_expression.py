"""Differential expression."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

import randcore as rc

CONDITION = ["control"] * 4 + ["heat"] * 4
DEPTHS = np.array([0.5, 1, 2, 1, 1.5, 0.7, 1, 3])


def simulated(effects=1.0, genes=3000, seed=1):
    """Counts whose dispersion falls with the mean, and varies about that between genes."""
    rng = np.random.default_rng(seed)
    base = rng.lognormal(5, 1.5, (genes, 1))
    sizes = rng.chisquare(20, (genes, 1)) / 20 / (0.04 + 1 / base)
    return rng.negative_binomial(sizes, sizes / (sizes + base * DEPTHS * effects))


COUNTS = simulated()
FOUND = rc.differential_expression(COUNTS, CONDITION)


def test_p_values_are_uniform_when_nothing_differs():
    p = FOUND.p_value[~np.isnan(FOUND.p_value)]
    assert stats.kstest(p, "uniform").pvalue > 0.01
    assert FOUND.q_value[~np.isnan(FOUND.q_value)] == approx(stats.false_discovery_control(p))
    assert np.nanmin(FOUND.q_value) > 0.05


def test_the_depths_and_the_spread_of_dispersions_are_recovered():
    assert FOUND.size_factors == approx(DEPTHS / stats.gmean(DEPTHS), rel=0.02)
    assert 15 < FOUND.prior_df < 40


@pytest.mark.parametrize("dispersion", [0.003, 0.05, 0.4, 2])
def test_a_common_dispersion_is_found_without_bias(dispersion):
    rng, size = np.random.default_rng(3), 1 / dispersion
    counts = rng.negative_binomial(size, size / (size + rng.lognormal(8, 1, (2000, 1)) * DEPTHS))
    found = rc.differential_expression(counts, CONDITION)
    assert found.dispersion.mean() == approx(dispersion, rel=0.04)
    assert found.prior_df > 50


def test_fold_changes_are_covered_and_false_calls_are_few():
    changes = np.zeros(3000)
    changes[:300] = np.resize([2, -2], 300)
    effects = 2 ** np.outer(changes, np.arange(8) >= 4)
    found = rc.differential_expression(simulated(effects), CONDITION)
    called = found.q_value < 0.05
    assert called[:300].mean() > 0.9
    assert called[300:].sum() < 0.08 * called.sum()
    assert np.nanstd((found.log2_fold_change - changes) / found.stderr) == approx(1.03, abs=0.05)


def test_the_statistic_is_a_regressions_ratio_over_the_shared_dispersion():
    keep = FOUND.mean > 20
    held = {"exposure": FOUND.size_factors, "fixed": {"dispersion": FOUND.dispersion[keep]}}
    full, null = (
        rc.regress(COUNTS[keep], design, "negative_binomial", axis=1, **held)
        for design in ({"x": CONDITION}, {})
    )
    statistic = full.likelihood_ratio_test(null).statistic / FOUND.quasi_dispersion[keep]
    assert FOUND.log2_fold_change[keep] == approx(full.params["x[heat]"] / np.log(2), abs=1e-9)
    assert FOUND.p_value[keep] == approx(stats.f.sf(statistic, 1, FOUND.prior_df + 6), abs=1e-4)


def test_pairing_removes_the_donors_variation():
    donors = np.tile(np.random.default_rng(2).lognormal(0, 1, (3000, 4)), 2)
    donors[:200, 4:] *= 3
    counts, design = simulated(donors), {"donor": list("pqrs") * 2, "condition": CONDITION}
    paired, plain = (rc.differential_expression(counts, d).q_value for d in (design, CONDITION))
    assert (paired[:200] < 0.05).sum() > 150 > 20 > (plain < 0.05).sum()


def test_several_levels_are_tested_together_or_one_at_a_time():
    effects, design = np.ones((3000, 8)), {"time": list("aaabbbcc")}
    effects[:100, 6:] = 8
    counts = simulated(effects)
    every, b, c = (
        rc.differential_expression(counts, design, "time", level=x) for x in (None, *"bc")
    )
    assert np.nanmin(b.q_value) > 0.05
    assert (every.q_value[:100] < 0.05).mean() > 0.9
    assert every.to_frame()["log2_fold_change:time[c]"].to_numpy() == approx(
        c.log2_fold_change, nan_ok=True, abs=1e-9
    )


def test_a_gene_that_is_off_in_one_condition_has_a_finite_change():
    counts = np.vstack([[0, 0, 0, 0, 150, 70, 100, 300], [0] * 8, [1] * 8, COUNTS])
    found = rc.differential_expression(counts, CONDITION)
    assert found.log2_fold_change[0] == approx(np.log2(100 * stats.gmean(DEPTHS) / 0.125), abs=0.1)
    assert found.q_value[0] < 1e-4
    assert np.isnan(found.p_value[1:3]).all()
    assert found.mean[1] == 0


NAMES = [f"s{n}" for n in range(8)]
FRAME = pd.DataFrame(COUNTS, [f"<g{n}>" for n in range(3000)], NAMES)
SHEET = pd.DataFrame({"condition": CONDITION}, NAMES).iloc[[5, 0, 7, 2, 1, 4, 3, 6]]


@pytest.mark.parametrize(
    "design",
    [SHEET, SHEET.condition, SHEET.reset_index(), SHEET.reset_index().to_dict("list")],
    ids=["index", "series", "column", "dict"],
)
def test_samples_are_matched_by_name(design):
    frame = rc.differential_expression(FRAME, design).to_frame()
    assert frame.index.equals(FRAME.index)
    np.testing.assert_array_equal(frame.p_value, FOUND.p_value)


def test_the_reference_sets_the_sign_and_is_printed():
    turned = rc.differential_expression(COUNTS, CONDITION, reference="heat")
    assert turned.log2_fold_change == approx(-FOUND.log2_fold_change, nan_ok=True, abs=1e-9)
    assert "condition: control against heat" in repr(turned)
    matrix = rc.differential_expression(COUNTS, np.c_[np.arange(8) >= 4, np.ones(8)], 0)
    assert matrix.p_value == approx(FOUND.p_value, nan_ok=True, abs=1e-6)


def test_the_result_pickles_prints_and_plots():
    found = pickle.loads(pickle.dumps(rc.differential_expression(FRAME, SHEET)))
    assert f"&lt;g{np.nanargmin(FOUND.p_value)}&gt;" in found._repr_html_()
    ma, dispersion = found.plot(fdr=0.9)
    ma.figure.canvas.draw()
    assert len(ma.lines[1].get_xdata()) == (FOUND.q_value < 0.9).sum()
    assert dispersion.lines[2].get_ydata()[-1] == approx(0.2, rel=0.15)


def test_workers_do_not_change_the_result():
    counts = simulated(genes=20_000)
    one, two = (rc.differential_expression(counts, CONDITION, workers=n) for n in (1, 2))
    np.testing.assert_array_equal(one.p_value, two.p_value)


@pytest.mark.parametrize("genes", [1, 2, 30])
def test_a_handful_of_genes_can_be_tested(genes):
    found = rc.differential_expression(COUNTS[:genes], CONDITION, size_factors=DEPTHS)
    assert found.log2_fold_change == approx(FOUND.log2_fold_change[:genes], abs=0.15)
    assert (found.q_value > 0.05).all()


@pytest.mark.parametrize(
    ("counts", "design", "options", "message"),
    [
        (COUNTS / DEPTHS, CONDITION, {}, "must be raw read counts"),
        (COUNTS.T, CONDITION, {}, "transpose"),
        (COUNTS[:, 3:5], CONDITION[3:5], {}, "no replicates"),
        (COUNTS, {"name": NAMES, "condition": CONDITION}, {}, "no replicates"),
        (COUNTS, {"day": list("aabbccdd"), "condition": CONDITION}, {}, "confounded with day"),
        (COUNTS, ["control"] * 8, {}, "two levels"),
        (COUNTS, {"group": CONDITION}, {}, "test is 'condition', but must be one of 'group'"),
        (COUNTS, CONDITION, {"reference": "cold"}, "a level of 'condition'"),
        (COUNTS, CONDITION, {"level": "control"}, r"one of \['heat'\]"),
        (COUNTS, CONDITION[1:], {}, "design has 7 rows"),
        (COUNTS * (np.arange(8) != 2), CONDITION, {}, "column 2 of counts has no reads"),
        (COUNTS * (np.arange(3000)[:, None] % 8 != range(8)), CONDITION, {}, "give size_factors"),
        (FRAME, SHEET.rename({"s0": "S0"}), {}, "different labels"),
        (FRAME.reset_index(), SHEET, {}, "index_col=0"),
    ],
)
def test_bad_input_names_its_cause(counts, design, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.differential_expression(counts, design, **options)


def test_pasilla_has_about_as_many_calls_as_with_edger_and_none_within_a_condition(public_data):
    counts = pd.read_csv(public_data / "counts" / "pasilla.tsv.gz", sep="\t", index_col=0)
    found = rc.differential_expression(counts, counts.columns.str[:-1], reference="untreated")
    assert (found.q_value < 0.05).sum() == approx(642, rel=0.05)
    assert found.to_frame().log2_fold_change["FBgn0261552"] < -1.5  # pasilla itself
    halves = rc.differential_expression(counts.iloc[:, :4], list("abab"))
    assert not (halves.q_value < 0.05).any()


def test_samples_are_matched_by_numeric_names_and_within_a_dict():
    numbered = FRAME.set_axis([str(101 + n) for n in range(8)], axis=1)
    sheet = pd.DataFrame({"id": range(101, 109), "condition": CONDITION}).sample(8, random_state=1)
    for counts, design in [
        (numbered, sheet),
        (numbered, sheet.set_index("id")),
        (numbered.rename(columns=int), sheet),
        (numbered, {"condition": sheet.set_index("id").condition}),
    ]:
        found = rc.differential_expression(counts, design)
        assert found.p_value == approx(FOUND.p_value, nan_ok=True)


def test_a_misspelt_sample_is_named():
    sheet = pd.DataFrame({"name": ["S0", *NAMES[1:]], "condition": CONDITION})
    for design in (sheet, sheet.set_index("name")):
        with pytest.raises(ValueError, match="'s0'"):
            rc.differential_expression(FRAME, design)


def test_a_boolean_condition_is_a_contrast_of_true_against_false():
    found = rc.differential_expression(COUNTS, np.equal(CONDITION, "heat"))
    assert found.contrasts == ["condition: True against False"]
    assert found.log2_fold_change == approx(FOUND.log2_fold_change, nan_ok=True)
