"""What a result holds, prints and draws, and how a long job runs."""

import io
import itertools
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import randcore as rc
from randcore.reference import segmentation as reference
from randcore.segmentation import as_observations, from_change_points

DNA = "AATG" * 100 + "GGCA" * 50


@pytest.mark.parametrize("model", ["categorical", "poisson", "normal_mean", "normal"])
def test_a_gain_is_what_dropping_the_change_would_lose(simd_target, model):
    values = np.random.default_rng(1).poisson(np.repeat([1, 9, 4, 15], 37)).tolist()
    result = rc.segment(values, model, n_changes=3)
    bounds = [0, *result.change_points, len(values)]

    def fit(*edges):
        parts = itertools.pairwise(edges)
        return sum(reference.log_likelihood(values[a:b], model, result.sigma) for a, b in parts)

    expected = [fit(*bounds[i : i + 3]) - fit(bounds[i], bounds[i + 2]) for i in range(3)]
    assert result.gains == pytest.approx(expected)
    assert result.log_likelihood == pytest.approx(fit(*bounds))


def test_dna_has_its_frequencies_and_reaches_bed():
    result = rc.segment({"chr7": DNA})
    assert pd.DataFrame(result.segments).iloc[1].to_dict() == {
        "sequence": "chr7",
        "start": 399,
        "end": 600,
        "gc": pytest.approx(151 / 201),
        "freq_A": 50 / 201,
        "freq_C": 50 / 201,
        "freq_G": 101 / 201,
        "freq_T": 0,
        "n": 201,
    }
    rc.write_bed(result.segments, bed := io.StringIO())
    assert bed.getvalue().splitlines()[1].startswith("chr7\t399\t600\tgc=0.7512\t")


def test_a_result_prints_briefly_and_pickles():
    result = rc.segment(DNA * 30)
    text = repr(result)
    assert text.startswith("60 segments, categorical model (dna)\nlog-likelihood")
    assert text.endswith("... and 40 more segments")
    assert repr(pickle.loads(pickle.dumps(result))) == text


def test_given_changes_and_states_make_the_same_kind_of_result():
    data = as_observations({"a": [1.5, 2.5, np.nan, 9.0], "b": [4.0]})
    result = from_change_points(data, [[2, 3], []], states=[[0, 1, 2], [0]], log_likelihood=-7.0)
    assert result.segments["state"].tolist() == [0, 1, 2, 0]
    assert result.segments["mean"] == pytest.approx([2, np.nan, 9, 4], nan_ok=True)
    assert (result.log_likelihood, result.penalty) == (-7.0, None)
    legend = [text.get_text() for text in result.plot().get_legend().get_texts()]
    assert legend == ["values", "state 0", "state 1", "state 2"]
    with pytest.raises(ValueError, match="must increase"):
        from_change_points(data, [[3, 2], []])


def test_the_plot_draws_each_segment_at_its_level():
    result = rc.segment({"$a^$": DNA, "b": DNA})
    ax = result.plot(sequence="$a^$")
    ax.figure.canvas.draw()
    levels = ax.lines[1].get_xydata()
    assert levels[~np.isnan(levels[:, 0]), 0].tolist() == [0, 399, 399, 600]
    assert levels[[0, 3], 1].tolist() == result.segments["gc"][:2].tolist()
    assert result.plot().get_xlim() == (0, 1200)
    with pytest.raises(ValueError, match="sequence is 'c'"):
        result.plot(sequence="c")


@pytest.mark.parametrize(
    ("data", "model", "label"),
    [
        ("HTTH" * 9, None, "frequency of H"),
        ("MKV" * 99 + "DEW" * 99, None, "frequency"),
        (np.random.default_rng(2).normal(size=10**6), "normal", "value"),
    ],
    ids=["tosses", "protein", "numbers"],
)
def test_the_plot_stays_small(data, model, label):
    ax = rc.segment(data, model).plot()
    assert ax.get_ylabel() == label
    assert sum(len(line.get_xdata()) for line in ax.lines) < 2000


def test_workers_do_not_change_the_result():
    rng = np.random.default_rng(3)
    tracks = [rng.poisson(np.repeat(rng.integers(1, 9, 8), 10_000)) for _ in range(3)]
    expected = rc.segment(tracks, workers=1).segments.tolist()
    assert rc.segment(tracks, workers=2).segments.tolist() == expected
    with ThreadPoolExecutor(2) as executor:
        assert rc.segment(tracks, workers=executor).segments.tolist() == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_long_search():
    code = "from randcore import segment; print(flush=True); segment('A' * 10**6, n_changes=250)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=10)[1]
        finally:
            process.kill()


def track(name, levels, starts=None, sd=0.05):
    starts = 1000 * np.arange(len(levels)) if starts is None else starts
    values = np.random.default_rng(4).normal(levels, sd)
    return pd.DataFrame({"chrom": name, "start": starts, "end": starts + 1000, "value": values})


def test_log_ratios_are_called_against_zero_and_depth_against_its_median():
    ratios = track("c", np.repeat([0, 0.58, 0.15, -1], [200, 50, 100, 50]))
    expected = ["neutral", "gain", "neutral", "loss"]
    assert rc.segment(ratios).segments["call"].tolist() == expected
    depth = rc.segment(ratios.assign(value=30 * 2 ** ratios["value"]))
    assert depth.segments["call"].tolist() == expected
    assert depth.baseline == pytest.approx(30, rel=0.01)
    assert depth.calls(0.1).tolist() == ["neutral", "gain", "gain", "loss"]
    assert depth.calls(baseline=15).tolist() == ["gain", "gain", "gain", "neutral"]


def test_the_empty_stretches_of_an_exome_do_not_set_the_baseline():
    depth = np.repeat([0, 40, 0, 60, 0, 40], [900, 50, 900, 50, 900, 50])
    assert rc.segment(track("c", depth, sd=0), penalty=10).baseline == 40


def test_a_segment_is_cut_at_a_large_gap_which_is_no_change():
    starts = 1000 * np.arange(300) + 10**8 * (np.arange(300) >= 100)
    data = track("c", np.repeat([0, 1], [200, 100]), starts)
    for result in (rc.segment(data), rc.segment(data, n_changes=1)):
        assert result.segments[["start", "end", "n"]].tolist() == [
            (0, 100_000, 100),
            (100_100_000, 100_200_000, 100),
            (100_200_000, 100_300_000, 100),
        ]
        assert result.changes["position"].tolist() == [100_200_000]
        assert "cut at 1 large gap" in repr(result)
    assert len(rc.segment(data, max_gap=np.inf).segments) == 2


def test_one_missing_chromosome_does_not_flatten_the_plot():
    data = pd.concat([track("chr1", np.repeat([0, 0.5], 200)), track("chrY", np.full(30, -24))])
    result = rc.segment(data)
    low, high = result.plot().get_ylim()
    assert -0.5 < low < 0 < 0.5 < high < 1
    assert result.plot(ylim=(-30, 3)).get_ylim() == (-30, 3)
    ax = result.plot(region="chr1:150,000-250,000")
    assert (ax.get_xlim(), len(ax.lines[0].get_xdata())) == ((150_000, 250_000), 100)
    for region in ("chr2", "chr1:9000000-9000001", "chr1:5-2"):
        with pytest.raises(ValueError, match="region"):
            result.plot(region=region)


def test_regions_far_along_their_chromosomes_fill_the_plot():
    rows = [(name, 10**8 + at, 10**8 + at + 1, 0.5) for name in ("chr8", "9") for at in range(50)]
    result = rc.segment(rows)
    ax = result.plot()
    assert (ax.get_xlim(), ax.get_xticks().tolist()) == ((0, 100), [25, 75])
    assert ax.lines[0].get_xdata().tolist() == [at + 0.5 for at in range(100)]
    for region in ("8", "chr9"):
        assert result.plot(region=region).get_xlim() == (10**8, 10**8 + 50)


def test_joined_results_equal_one_call():
    records = {"a": DNA, "gap": "ACNNN", "b": DNA[::-1] * 2}
    whole = rc.segment(records)
    joined = whole.concatenate([rc.segment({name: text}) for name, text in records.items()])
    assert repr(joined) == repr(whole)
    assert joined.changes.tolist() == whole.changes.tolist()
    assert joined.plot().get_xlim() == (0, 1805)


def test_a_result_keeps_its_own_copy_of_the_data():
    values = np.repeat([0.5, 1.5], 20)
    result = rc.segment(values)
    values[:] = 9
    assert result.overview["mean"][[0, -1]].tolist() == [0.5, 1.5]
