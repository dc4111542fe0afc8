import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import signal

import randcore as rc
from randcore.sampling import _diagnostics

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # It announces its next version.
    import arviz


def correlated(chains, length, memory):
    noise = np.random.default_rng(1).normal(size=(chains, length))
    return signal.lfilter([1], [1, -memory], noise)


SERIES = {
    "independent": correlated(4, 1000, 0),
    "alternating": correlated(4, 1000, -0.7),
    "slow": correlated(4, 5001, 0.95),
    "drifting": correlated(4, 3000, 1),
    "short": correlated(3, 11, 0.5),
    "shortest": correlated(2, 4, 0),
    "apart": correlated(4, 500, 0.5) + np.arange(4)[:, None],
    "unequal spreads": correlated(4, 500, 0.5) * np.arange(1, 5)[:, None],
    "ties": correlated(4, 1000, 0.8).round(),
    "heavy tails": 1 / correlated(4, 1000, 0.8) ** 3,
    "tight clusters": 1e-7 * correlated(4, 1000, 0.5) + np.sign(correlated(4, 1000, 0.9)),
}


def from_arviz(values):
    sizes = arviz.ess(values, method="bulk"), arviz.ess(values, method="tail", prob=(0.05, 0.95))
    return np.hstack([arviz.rhat(values), *sizes, arviz.mcse(values)]).tolist()


@pytest.mark.parametrize("name", SERIES)
def test_diagnostics_agree_with_arviz(name, simd_target):
    [ours] = _diagnostics.diagnose(SERIES[name][..., None])
    assert list(ours) == pytest.approx(from_arviz(SERIES[name]), rel=1e-9)


def test_very_long_runs_are_diagnosed_nearly_alike_in_bounded_memory(monkeypatch):
    values = np.exp(correlated(4, 50_001, 0.8))
    monkeypatch.setattr(_diagnostics, "_MOST_RANKED", 1000)
    [ours], expected = _diagnostics.diagnose(values[..., None]), from_arviz(values)
    assert ours.rhat == pytest.approx(expected[0], abs=1e-5)
    assert ours.ess == pytest.approx(expected[1], rel=0.002)
    assert ours.ess_tail == pytest.approx(expected[2], rel=0.02)
    assert ours.mcse == pytest.approx(expected[3], rel=1e-4)


@pytest.fixture(scope="module")
def post():
    def log_density(**values):
        return -((values["$mu$"] - 1e6) ** 2 + (values["z"] ** 2).sum(axis=1)) / 2

    x0 = {"$mu$": 1e6, "z": np.zeros(2)}
    return rc.metropolis(log_density, x0, 3000, chains=16, vectorized=True, proposal=1.0, rng=1)


def test_arviz_takes_the_result_by_name(post):
    data = post.to_arviz()
    assert data.posterior["z"].shape == (16, 3000, 2)
    assert arviz.ess(data)["z"].values == pytest.approx(post.ess[1:])
    assert arviz.rhat(data)["$mu$"].values == pytest.approx(post.rhat[0])


def test_thinned_draws_are_nearly_independent(post):
    thinned = post.thinned("z")
    assert len(thinned) == len(post.thinned()) > post.ess.min() / 3
    assert np.corrcoef(post["z"][0, :-1, 0], post["z"][0, 1:, 0])[0, 1] > 0.8
    assert abs(np.corrcoef(thinned[:-1, 0], thinned[1:, 0])[0, 1]) < 0.07


def test_the_summary_is_a_table(post):
    frame = pd.DataFrame(post.summary(level=0.6827)).set_index("parameter")
    assert frame.loc["z[1]", ["low", "median", "high", "sd"]].tolist() == pytest.approx(
        [-1, 0, 1, 1], abs=0.07
    )
    assert str(post.summary()["parameter"]) == "['$mu$' 'z[0]' 'z[1]']"
    assert "999998.0" in repr(post)  # An interval keeps its digits beside a large mean.


def test_the_result_pickles(post):
    copy = pickle.loads(pickle.dumps(post))
    assert repr(copy) == repr(post)
    assert (copy["z"] == post["z"]).all()


def test_an_unknown_name_lists_the_known_ones(post):
    with pytest.raises(KeyError, match=r"only \$mu\$, z"):
        post["sigma"]


def test_a_plot_has_a_trace_and_a_density_for_each_parameter(post):
    panels = post.plot()
    assert [panel.get_ylabel() for panel in panels[::2]] == [r"\$mu\$", "z[0]", "z[1]"]
    heights, edges, _ = panels[3].patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1, abs=0.003)
    assert len(post.plot(parameters="z")) == 4
    panels[0].clear()
    assert post.plot(panels[0], parameters="z[1]")[0].get_ylabel() == "z[1]"


def test_arviz_keeps_parameters_that_are_named_like_its_dimensions():
    pytest.importorskip("arviz")
    x0 = {"chain": 0, "draw": [0, 0], "draw_": 0, "z": [0, 0], "z_dim_0": 0}
    post = rc.metropolis(
        lambda **p: -sum((v * v).reshape(len(v), -1).sum(1) for v in p.values()),
        x0,
        vectorized=True,
        rng=1,
    )
    stored = post.to_arviz().posterior
    for name, label in zip(x0, ["chain_", "draw__", "draw_", "z", "z_dim_0"], strict=True):
        assert (stored[label].to_numpy() == post[name]).all()


def test_a_posterior_shows_as_escaped_html_and_as_a_frame():
    post = rc.metropolis(lambda **p: -(p["<b>"] ** 2), {"<b>": 0}, vectorized=True, rng=1)
    assert "<td>&lt;b&gt;</td>" in post._repr_html_()
    assert post.to_frame().loc["<b>", "sd"] == pytest.approx(0.5**0.5, rel=0.02)
