"""The forms that data comes in, and bad input."""

import numpy as np
import pandas as pd
import pytest

import randcore as rc

STEP = np.random.default_rng(1).normal(np.repeat([0, 8], 30))


def places(result):
    return result.segments[["sequence", "start", "end"]].tolist()


@pytest.mark.parametrize(
    ("data", "model"),
    [
        ("AT" * 15 + "gc" * 15, "categorical"),
        (list("AT" * 15 + "GC" * 15), "categorical"),
        ("KR" * 15 + "DE" * 15, "categorical"),
        (["sun"] * 30 + ["rain"] * 29 + [None], "categorical"),
        (["Y"] * 30 + ["N"] * 30, "categorical"),
        (np.repeat(["exon", "intron"], 30), "categorical"),
        (pd.Series(["exon"] * 30 + ["intron"] * 30, dtype="category"), "categorical"),
        (STEP > 4, "categorical"),
        ([2] * 30 + [20] * 30, "poisson"),
        (pd.Series([None] + [2] * 29 + [20] * 30, dtype="Int64"), "poisson"),
        (STEP, "normal_mean"),
        (STEP.astype(np.float32)[::-1], "normal_mean"),
        (STEP[:, None], "normal_mean"),
        (pd.DataFrame({"depth": STEP}), "normal_mean"),
        (
            np.ma.masked_array(np.where(np.arange(60) < 9, 99, STEP), np.arange(60) < 9),
            "normal_mean",
        ),
    ],
)
def test_each_form_gets_its_model(data, model):
    result = rc.segment(data, penalty=20)
    assert (result.model, result.change_points.tolist()) == (model, [30])
    assert rc.segment(data).model == model


def test_sequences_are_segmented_one_at_a_time():
    records = {"a": "AT" * 50 + "GC" * 50, "empty": "", "gap": "NNNN", "b": "A" * 40 + "C" * 30}
    result = rc.segment(records)
    assert places(result) == [
        ("a", 0, 100),
        ("a", 100, 200),
        ("gap", 0, 4),
        ("b", 0, 40),
        ("b", 40, 70),
    ]
    assert result.changes[["sequence", "position"]].tolist() == [("a", 100), ("b", 40)]
    assert result.penalty[[0, 3]] == pytest.approx(2.5 * np.log([200, 70]))
    alone = [rc.segment(records[name]).log_likelihood for name in "ab"]
    assert result.log_likelihood == pytest.approx(sum(alone))


@pytest.mark.parametrize("model", ["poisson", "normal_mean", "normal"])
def test_short_and_missing_series_do_not_stop_the_others(model):
    counts = np.random.default_rng(2).poisson(np.repeat([5, 50], 40))
    result = rc.segment({"one": [3], "none": [], "gap": [np.nan] * 20, "long": counts}, model)
    assert places(result) == [("one", 0, 1), ("gap", 0, 20), ("long", 0, 40), ("long", 40, 80)]
    assert np.isfinite(result.log_likelihood)


def test_a_run_of_missing_letters_is_no_region():
    low, high = "AT" * 200, "GC" * 200
    result = rc.segment("N" * 50 + low + "N" * 10**6 + low + "-" * 7 + high + "N" * 9)
    assert result.change_points.tolist() == [10**6 + 850]
    assert result.segments[["end", "gc", "n"]].tolist()[1] == (10**6 + 1266, 1.0, 400)
    assert rc.segment(low + high.lower(), mask_lowercase=True).n_changes == 0


def test_a_track_keeps_its_coordinates_in_any_order():
    starts = 1000 + 50 * np.arange(60) + 400 * (np.arange(60) >= 30)
    one = pd.DataFrame({"chrom": "chr2", "start": starts, "end": starts + 50, "log2": STEP})
    table = pd.concat([one, one.assign(chrom="chr1")[:20]])
    expected = [("chr2", 1000, 2500), ("chr2", 2900, 4400), ("chr1", 1000, 2000)]
    assert places(rc.segment(table)) == expected
    assert places(rc.segment(table.to_records(index=False))) == expected
    assert places(rc.segment(table.to_dict("list"))) == expected
    assert places(rc.segment(table.to_numpy().tolist())) == expected
    assert places(rc.segment(table.set_axis(range(4), axis=1))) == expected
    assert sorted(places(rc.segment(table.sample(frac=1, random_state=1)))) == sorted(expected)


def test_merging_equal_bins_changes_nothing():
    counts = np.random.default_rng(3).poisson(np.repeat([0.2, 3, 0.2], 300))
    edges = np.minimum(25 * np.arange(901), 22_490)

    def track(rows):
        bounds = edges[[*rows, 900]]
        return {
            "chrom": ["c"] * len(rows),
            "start": bounds[:-1],
            "end": bounds[1:],
            "value": counts[rows],
        }

    binned = rc.segment(track(np.arange(900)))
    merged = rc.segment(track(np.flatnonzero(np.diff(counts, prepend=-1))))
    assert merged.segments.tolist() == binned.segments.tolist()
    assert merged.segments["end"] == pytest.approx([7500, 15_000, 22_490], abs=60)


@pytest.mark.parametrize("values", [STEP, STEP.round()])
@pytest.mark.parametrize("widths", [(4000, 6000), (1, 9)])
def test_rows_that_were_not_merged_are_one_value_each(widths, values):
    ends = np.cumsum(np.random.default_rng(4).integers(*widths, 60))
    table = {"chrom": ["c"] * 60, "start": [0, *ends[:-1]], "end": ends, "value": values}
    assert rc.segment(table).segments[["end", "n"]].tolist() == [(ends[29], 30), (ends[59], 30)]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("", {}, "data is empty"),
        ([], {}, "data is empty"),
        ({}, {}, "data is empty"),
        ("NNNN", {}, "only missing"),
        ([np.nan, None], {}, "only missing"),
        ([1, np.inf], {}, r"data\[1\] is inf"),
        ({"a": [1], "b": [2, -np.inf]}, {}, r"data\['b'\]\[1\] is -inf"),
        ([1, -2], {"model": "poisson"}, r"data\[1\] is -2.0.*not negative"),
        ([1, 2.5], {"model": "poisson"}, r"data\[1\] is 2.5.*whole"),
        ([1e200, 2], {}, "rescale"),
        ([1.5, "NA", 2.5], {}, r"data\[1\] is NA"),
        (np.zeros((5, 3)), {}, r"shape \(5, 3\)"),
        (np.arange(300), {"model": "categorical"}, "300 different labels"),
        ("ACGT", {"model": "normal"}, "data is text"),
        ("ACGT", {"model": "gauss"}, "must be one of"),
        ("ACGT" * 9 + "!", {}, "'!' at position 36"),
        ("ACGT", {"penalty": -1}, "penalty is -1.0"),
        ("ACGT", {"penalty": np.nan}, "penalty is nan"),
        ("ACGT", {"penalty": 1, "n_changes": 1}, "both given"),
        ("ACGT", {"n_changes": -1}, "at least 0"),
        ("ACNGT", {"n_changes": 4}, "at most 3 fit"),
        ("ACGTACG", {"n_changes": 2, "min_size": 3}, "at most 1 fit"),
        ("ACGT", {"min_size": 0}, "at least 1"),
        ("ACGT", {"min_size": 5}, "at most 4"),
        ([1, 5], {"sigma": 1}, "'poisson' model has none"),
        (STEP, {"sensitivity": 0}, "sensitivity is 0.0"),
        (STEP, {"sensitivity": 2, "penalty": 3}, "drop it"),
        (STEP, {"max_gap": -1}, "max_gap is -1.0"),
        (np.ones((5, 300)), {"axis": 0}, "300 columns"),
        (np.ones((5, 3)), {"axis": 0, "model": "normal", "sigma": [1, 2]}, "has 3 columns"),
        (STEP, {"sigma": 0}, "must be positive"),
        (STEP, {"alphabet": "dna"}, "for text"),
        ("A" * 10**5, {"n_changes": 10**4}, "ask for fewer"),
        ([("c", 9, 3, 1.5)], {}, "greater than start"),
        (pd.DataFrame({"a": STEP, "b": STEP}), {}, "pass it alone"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_values_are_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        rc.segment(data, **options)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (None, {}, "data is None"),
        ([1j, 2j], {}, "real numbers"),
        ("genome.fa", {}, "read_fasta"),
        ("ACGT", {"penalty": "bic"}, "must be a number"),
        ("ACGT", {"n_changes": 1.5}, "must be an integer"),
    ],
)
def test_bad_types_are_named(data, options, message):
    with pytest.raises(TypeError, match=message):
        rc.segment(data, **options)
