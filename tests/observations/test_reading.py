"""What each container is read as."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from randcore.observations import Present, read


def spelled(data):
    return [(*data.labels, None)[code] for code in data.values]


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize(
    "words", [["AA", "AG", "AA", "GG"] * 3, ["N", "T", "T", "N"], ["sun", "rain"] * 2, ["G", "N"]]
)
def test_words_that_look_like_dna_are_still_labels(container, words):
    data = read(container(words))
    assert (spelled(data), data.alphabet, data.single) == (words, None, True)


@pytest.mark.parametrize(
    ("given", "lengths"),
    [
        ("ACGTN", [5]),
        (list("ACGTN"), [5]),
        (["ACGT", "GG"], [4, 2]),
        (["MKVLAW", "MDE"], [6, 3]),
        (pd.Series(["ACGT" * 10, "GC" * 30]), [40, 60]),
        (pd.Series(["ACGTAC", "GGCA"]), [6, 4]),
        (iter(["HTTH", "HHT"]), [4, 3]),
    ],
)
def test_sequences_get_an_alphabet(given, lengths):
    data = read(given)
    assert data.alphabet is not None
    assert data.lengths.tolist() == lengths


def test_a_models_own_labels_decide():
    days = ["walk", "shop", "clean"]
    assert read(days, labels=days).values.tolist() == [0, 1, 2]
    assert read([days, days[:1]], labels=days).lengths.tolist() == [3, 1]
    assert read(["abba", "ba"], labels=["b", "a"]).values.tolist() == [1, 0, 0, 1, 0, 1]
    assert read("NYN", labels=["Y", "N"]).values.tolist() == [1, 0, 1]
    assert read([3, 0, None], labels="ACGT", alphabet="dna").values.tolist() == [3, 0, 4]
    assert read(np.array([6, 1]), labels=list("123456")).values.tolist() == [5, 0]
    assert read([np.nan], labels=days, allow_all_missing=True).values.tolist() == [3]
    with pytest.raises(ValueError, match="'swim' at position 1"):
        read(["walk", "swim"], labels=days)


@pytest.mark.parametrize(
    ("given", "options", "kind"),
    [
        ([0, 3, 2, 5], {}, "counts"),
        ([0, 3, 2, 5], {"categorical": True}, "labels"),
        (pd.Series([0, 3, 2, 5], dtype="category"), {}, "labels"),
        ([0, 1, 1], {}, "labels"),
        ([0, 1, 1], {"categorical": False}, "counts"),
        ([0, -3], {}, "measurements"),
        (pd.Series([0.5, None], dtype="Float32"), {}, "measurements"),
        (pd.Series(["1", "2", "X"]), {"categorical": True}, "labels"),
    ],
)
def test_the_kind_of_numbers(given, options, kind):
    assert read(given, **options).kind == kind


def test_only_the_numbers_that_occur_become_labels():
    data = read(np.array([5, 2, 5]), categorical=True)
    assert (data.labels, data.values.tolist()) == (("2", "5"), [1, 0, 1])


def test_a_nested_list_is_read_as_the_equal_array():
    matrix = np.arange(12.0).reshape(6, 2)
    assert read(matrix[:, :1].tolist()).values.tolist() == [0, 2, 4, 6, 8, 10]
    assert read(matrix[:, :1].tolist()).single
    for given, axis in [(matrix, 0), (matrix.tolist(), 0), (matrix.T, 1)]:
        assert read(given, axis=axis).values.tolist() == matrix.tolist()
    frame = pd.DataFrame(matrix, columns=["tumour", "relapse"])
    both = read({"chr1": frame, "chr2": frame[:2]}, axis=0)
    assert (both.columns, both.lengths.tolist()) == (("tumour", "relapse"), [6, 2])


def test_lists_of_labels_are_series_though_they_have_one_length():
    assert read([["walk", "shop"]] * 3).lengths.tolist() == [2, 2, 2]
    assert read([["walk", None, "shop", "shop"]] * 5).lengths.tolist() == [4] * 5
    assert read([[6, 1]] * 3, labels=list("123456")).lengths.tolist() == [2, 2, 2]


def test_groups_are_named_series():
    groups = pd.DataFrame({"arm": list("qpq"), "log2": [0.5, 1.5, 2.5]}).groupby("arm")["log2"]
    data = read(groups)
    parts = data.split(data.values, groups)
    assert {name: part.tolist() for name, part in parts.items()} == {"p": [1.5], "q": [0.5, 2.5]}


def test_a_value_without_weight_is_missing():
    data = read({"a": [4, 5], "b": [6]}, weights={"b": [2], "a": [0, 0.5]})
    np.testing.assert_array_equal(data.values, [np.nan, 5, 6])
    assert data.weights.tolist() == [0, 0.5, 2]
    present = Present(data.values, 0)
    assert data.weights[present.kept].tolist() == [0.5, 2]
    assert present.positions(np.arange(2)).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (pd.Series(["0.5", ".", "0.5", "0.7"]), {}, r"data\[1\] is \..*to_numeric"),
        (pd.Series([".", ".", ".", "1.5"]), {}, r"data\[0\] is \."),
        (["12", "15", ".", "11"], {}, r"data\[2\] is \."),
        (pd.Series(["0,5", "0,7"]), {}, "numbers written as text"),
        ([1.5, "NA", 2.5], {}, r"data\[1\] is NA"),
        (["walk", "shop", "clean"], {}, "may be labels or sequences"),
        ([[1, 2], [3, 4], [5, 6]], {}, "axis=0"),
        (np.zeros((5, 3)), {}, r"shape \(5, 3\)"),
        ([1, 2], {"weights": [1]}, "one for each"),
        ([1, 2], {"weights": [1, -1]}, r"weights\[1\] is -1"),
        ("ACGT", {"bin_size": 2}, "no average"),
        ("ACGT", {"axis": 0}, "columns of numbers"),
        ({"a": [1], "b": [2, -np.inf]}, {}, r"data\['b'\]\[1\] is -inf"),
        ([np.nan, None], {}, "only missing"),
        ("NNNN", {}, "only missing"),
        ([], {}, "is empty"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(given, options, message):
    with pytest.raises(ValueError, match=message):
        read(given, **options)


@pytest.mark.parametrize("path", ["depth.bedGraph", "data/tumour.cnr.gz", Path("x"), __file__])
def test_a_path_is_not_taken_for_a_protein(path):
    with pytest.raises(TypeError, match="read_track"):
        read(path)


def test_observations_pickle_under_public_names():
    stored = pickle.dumps(read([("c", 0, 10, 1.5), ("c", 10, 20, 2.5)]))
    assert b"observations._" not in stored
    assert pickle.loads(stored).intervals.ends.tolist() == [10, 20]


def test_groups_become_series_under_their_keys():
    frame = pd.DataFrame({"id": [*"aab"], "day": [1, 1, 2], "x": [0.5, 1.5, 2.5]})
    for groups in (frame.groupby(["id"])["x"], frame.groupby("id")["x"].apply(list)):
        data = read(groups)
        assert (data.names, data[0].tolist(), data[1].tolist()) == (("a", "b"), [0.5, 1.5], [2.5])
    assert read(frame.groupby(["id", "day"])["x"]).names == ("a_1", "b_2")
    with pytest.raises(ValueError, match="as a dict"):
        read(list(frame.groupby("id")["x"]))


def test_many_equally_long_lists_of_labels_are_series():
    data = read([[None, None]] + [["sun", "rain"]] * 5)
    assert (len(data), spelled(data)[:4]) == (6, [None, None, "sun", "rain"])


def test_a_chromosome_under_any_name_keeps_its_rows_apart():
    frame = pd.DataFrame({"LG": [*"ab"], "start": 0, "end": 5, "value": [0.5, 1.5]})
    assert read(frame).names == ("a", "b")
    assert read(frame.drop(columns="LG").assign(chr=[1.0, 2.0])).names == ("1", "2")


def test_the_weights_of_probes_are_not_a_column_of_data():
    frame = pd.DataFrame({"position": [1, 2], "a": 0.5, "b": 1.5, "weight": [1.0, 3.0]})
    data = read(frame, axis=0)
    assert (data.columns, data.weights.tolist()) == (("a", "b"), [1, 3])
