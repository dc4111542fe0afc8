import pickle

import numpy as np
import pandas as pd
import pytest

import randcore as rc
from randcore._table import Table, counted

HOSTILE = "<script>alert('$x$')</script>"


def test_a_table_aligns_its_cells_and_counts_the_rest():
    table = Table(
        {"gene": ["a", "bb", "c"], "n": [1234, None, 3], "p": [1 / 3, 0.5, 1.0]}, {}, 2, "gene"
    )
    assert str(table).splitlines() == [
        "gene      n       p",
        "a     1,234  0.3333",
        "bb              0.5",
        "... and 1 more gene",
    ]
    assert table.to_frame("gene").loc["c", "n"] == 3


def test_a_name_stays_text_in_a_notebook_and_in_a_terminal():
    genes = pd.DataFrame(np.arange(8.0).reshape(2, 4), index=[HOSTILE, "a\nb\x1b[2J"])
    result = rc.bootstrap(genes, "mean", 99, rng=1, axis=1)
    assert "<script" not in result._repr_html_()
    assert "&lt;script&gt;" in result._repr_html_()
    assert r"a\nb\x1b[2J" in repr(result)


def test_plurals():
    assert [counted(n, "site") for n in (0, 1, 2000)] == ["0 sites", "1 site", "2,000 sites"]


def test_a_pickle_from_a_newer_release_is_refused():
    result = rc.bootstrap([1, 2, 4], "mean", 99, rng=1)
    version, fields = pickle.loads(pickle.dumps(result)).__getstate__()
    with pytest.raises(ValueError, match="upgrade randcore"):
        result.__setstate__((version + 1, fields))
