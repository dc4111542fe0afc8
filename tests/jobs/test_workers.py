"""Every long job gives the same result on one thread, two, a process pool and a Dask cluster."""

import io
import multiprocessing
import operator
import os
import random
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest
from scipy.spatial.distance import euclidean

import randcore as rc

_rng = random.Random(1)
X, Y = np.random.default_rng(1).normal(size=(2, 3000))
GENES = np.random.default_rng(2).normal(size=(400, 20))
DNA = ["".join(_rng.choices("ACGT", [gc, 1, 1, gc], k=500)) for gc in [1, 3] * 10]
PROMOTERS = [f"{text[:i]}TGACTCAGCA{text[i:100]}" for i, text in enumerate(DNA)]


def fields(result, *names):
    return [getattr(result, name) for name in names]


def p_values(*arguments, **options):
    test = rc.permutation_test(*arguments, rng=1, **options)
    return fields(test, "p_value", "adjusted_p_value", "null_distribution")


def intervals(*arguments, **options):
    return fields(rc.bootstrap(*arguments, rng=1, **options), "interval", "stderr", "distribution")


def monte_carlo(workers):
    test = rc.monte_carlo_test(2, operator.methodcaller("normal"), 49, rng=1, workers=workers)
    return fields(test, "p_value", "null_distribution")


def escapes(workers):
    escape = rc.simulate.escape_times(2000, n_pores=2, start="uniform", rng=1, workers=workers)
    return fields(escape, "times", "exits", "path")


def kept_reads(workers):
    run = rc.simulate.reads(DNA, 30_000, rng=1, both_strands=True, workers=workers)
    return fields(run, "letters", "origins", "counts")


def streamed_reads(workers):
    file = io.BytesIO()
    run = rc.simulate.reads(DNA, 100_000, rng=1, output=file, workers=workers)
    return hash(file.getvalue()), run.counts


def segments(workers):
    return rc.segment(["".join(DNA) * 30, "".join(DNA[::-1]) * 30], workers=workers).segments


def hmm(workers):
    model = rc.fit_hmm(DNA, n_states=2, n_starts=3, rng=1, workers=workers)
    return model.start, model.transitions, model.posterior(DNA[0])


def motifs(workers):
    (motif,) = rc.find_motifs(PROMOTERS, width=10, rng=1, workers=workers)
    return fields(motif, "probabilities", "sites", "p_value")


def hits(workers):
    motifs = [
        rc.Motif(matrix) for matrix in np.random.default_rng(1).dirichlet([0.3] * 4, (40, 10))
    ]
    return np.asarray(rc.scan(motifs, ["".join(DNA) * 200] * 2, workers=workers))


JOBS = {
    "replicate": partial(rc.replicate, operator.methodcaller("random", 3), 40, rng=1),
    "monte_carlo_test": monte_carlo,
    "permutation_test": partial(p_values, X, Y, "t"),
    "permutation_test, exact": partial(p_values, GENES[:, :6], GENES[:, 6:12], axis=1),
    "permutation_test, genes": partial(p_values, GENES, X[:20], "correlation", axis=1),
    "permutation_test, function": partial(p_values, X[:30], Y[:30], euclidean, 299, paired=True),
    "bootstrap": partial(intervals, (X, Y), "correlation"),
    "bootstrap, genes": partial(intervals, GENES, "median", axis=1),
    "bootstrap, function": partial(intervals, X[:300], np.std, 999),
    "escape_times": escapes,
    "reads": kept_reads,
    "reads, streamed": streamed_reads,
    "segment": segments,
    "fit_hmm": hmm,
    "find_motifs": motifs,
    "scan": hits,
}


@cache
def on_one_thread(name):
    return JOBS[name](workers=1)


@pytest.fixture(scope="module")
def threads():
    return 2


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture(scope="module")
def dask():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        yield client.get_executor()


@pytest.fixture(params=["threads", "processes", "dask"])
def workers(request):
    return request.getfixturevalue(request.param)


class Watched(Executor):
    """Counts the pieces. Given a `marker` file, it kills the worker that first runs the third."""

    def __init__(self, executor, marker=None):
        self.executor, self.marker, self.pieces = executor, marker, 0

    def submit(self, task, /, *arguments):
        self.pieces += 1
        marker = self.marker if self.pieces == 3 else None

        def fatal_once(*arguments):
            if not marker.exists():
                marker.touch()
                os._exit(1)
            return task(*arguments)

        return self.executor.submit(fatal_once if marker else task, *arguments)


@pytest.mark.parametrize("name", JOBS)
def test_the_job_is_large_enough_to_be_shared(name):
    with ThreadPoolExecutor(1) as pool:
        executor = Watched(pool)
        JOBS[name](workers=executor)
    assert executor.pieces > 1


@pytest.mark.parametrize("name", JOBS)
def test_the_result_does_not_depend_on_the_workers(name, workers):
    np.testing.assert_equal(JOBS[name](workers=workers), on_one_thread(name))


@pytest.mark.parametrize("name", ["replicate", "permutation_test", "reads, streamed"])
def test_the_result_survives_the_death_of_a_dask_worker(name, dask, tmp_path):
    executor = Watched(dask, tmp_path / "died")
    np.testing.assert_equal(JOBS[name](workers=executor), on_one_thread(name))
    assert executor.marker.exists()


def test_a_workers_exception_reaches_the_caller(workers):
    with pytest.raises(ValueError, match="scale is -1"):
        rc.replicate(operator.methodcaller("normal", 0, -1), 5, workers=workers)
