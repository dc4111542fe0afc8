"""How the rows of a track count."""

import numpy as np
import pandas as pd
import pytest

from randcore.observations import expanded, read


def runs_of(depth, step=1, name="chr1"):
    starts = np.flatnonzero(np.diff(depth, prepend=-1))
    ends = np.append(starts[1:], len(depth))
    return pd.DataFrame(
        {"chrom": name, "start": starts * step, "end": ends * step, "value": depth[starts]}
    )


DEPTH = np.random.default_rng(1).poisson(np.repeat([0.3, 4, 0, 2], 200))


@pytest.mark.parametrize("scale", [1, 0.37])
def test_runs_expand_to_the_bins_that_were_merged(scale):
    table = runs_of(DEPTH * scale, 25)
    table.loc[len(table) - 1, "end"] -= 7
    bins = expanded(read(table))
    assert bins.values.tolist() == (DEPTH * scale).tolist()
    assert bins.intervals.starts.tolist() == list(range(0, 20_000, 25))
    assert bins.intervals.ends.tolist() == [*range(25, 20_000, 25), 19_993]
    pieces = expanded(read(table), 3)
    assert np.repeat(pieces.values, pieces.repeats).tolist() == bins.values.tolist()
    assert (
        pieces.intervals.starts.tolist()
        == (25 * (pieces.repeats.cumsum() - pieces.repeats)).tolist()
    )


def test_another_chromosome_does_not_change_how_a_row_counts():
    alone = runs_of(DEPTH)
    empty = pd.DataFrame([("chr2", 0, 242_193_529, 0)], columns=alone.columns)
    both = read(pd.concat([alone, empty, runs_of(DEPTH, 50, "chr3")]))
    assert both.repeats[both.span(0)].tolist() == (alone.end - alone.start).tolist()
    assert both.repeats[both.span(2)].tolist() == (alone.end - alone.start).tolist()
    assert len(both.values) == 2 * len(alone) + 1


@pytest.mark.parametrize(
    ("edges", "depths"),
    [
        ([0, 1_000_003, 1_000_154, 5_000_000, 5_000_170, 9_000_000], [0, 500, 0, 300, 0]),
        ([0, 1_000_003, 1_000_090, 1_000_154, 1_000_251, 9_000_000], [0, 50.5, 81.2, 30.7, 0]),
        ([0, 9_000_000, 9_000_150], [0, 500]),
    ],
)
def test_a_sparse_panel_counts_by_base(edges, depths):
    data = read(list(zip("ccccc", edges, edges[1:], depths, strict=False)))
    by_base = np.average(depths, weights=np.diff(edges))
    assert np.average(data.values, weights=data.repeats) == pytest.approx(by_base)


@pytest.mark.parametrize("digits", [0, 2, 3, 9])
def test_bins_of_uneven_width_are_one_value_each(digits):
    rng = np.random.default_rng(2)
    ends = rng.integers(200, 200_000, 3000).cumsum()
    values = rng.normal(0, 1, 3000).round(digits)
    table = {"chr": ["c"] * 3000, "start": [0, *ends[:-1]], "end": ends, "log2": values}
    assert read(table).repeats is None


def test_columns_are_found_by_name_in_any_order():
    table = pd.DataFrame(
        {"gene": "x", "depth": 9.0, "log2": [0.1, 0.2, 0.3], "Position": [7, 3, 3], "Chr": 1}
    )
    data = read(table.assign(w=[1, 2, 3]), weights="w")
    assert (data.names, data.values.tolist()) == (("1",), [0.2, 0.3, 0.1])
    assert data.weights.tolist() == [2, 3, 1]
    assert read(table, axis=0).columns == ("depth", "log2")
    assert read(pd.DataFrame({"year": [1871, 1872], "flow": [1120, 963]})).place(1).endswith("1872")
    with pytest.raises(ValueError, match="2 samples"):
        read(table.assign(sample=["a", "a", "b"]))


def test_ranges_of_overlapping_rows_do_not_overlap():
    data = read([("c", 0, 20, 1.5), ("c", 10, 30, 2.5), ("d", 5, 25, 3.5)])
    _, starts, ends = data.locate(np.arange(3), np.arange(1, 4))
    assert (starts.tolist(), ends.tolist()) == ([0, 10, 5], [10, 30, 25])


@pytest.mark.parametrize("size", [1, 7, 50, 10_000])
def test_bins_are_the_means_of_their_bases(size):
    means = [DEPTH[at : at + size].mean() for at in range(0, len(DEPTH), size)]
    for given in (runs_of(DEPTH), DEPTH):
        bins = expanded(read(given, bin_size=size))
        assert bins.values == pytest.approx(means)
        assert bins.intervals.starts.tolist() == list(range(0, len(DEPTH), size))
        assert bins.intervals.ends[-1] == len(DEPTH)


def test_bins_follow_weights_and_skip_gaps():
    rows = [("c", 0, 5, 1.0), ("c", 5, 10, 5.0), ("c", 7, 9, np.nan), ("c", 10**9, 2 * 10**9, 2.0)]
    bins = read(rows, weights=[3, 1, 1, 1], bin_size=10)
    assert bins.values.tolist() == [2, 2, 2, 2]
    assert bins.repeats.sum() == 1 + 10**8


def test_several_columns_are_binned_each_by_its_own_values():
    matrix = np.array([[1, np.nan], [3, 8], [5, np.nan]])
    frame = pd.DataFrame(matrix).assign(position=[0, 1, 2])
    for given in (matrix, frame):
        bins = read(given, axis=0, weights=[3, 1, 2], bin_size=2)
        np.testing.assert_array_equal(bins.values, [[1.5, 8], [5, np.nan]])
        assert bins.weights.tolist() == [2, 2]
