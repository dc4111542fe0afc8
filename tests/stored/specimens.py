"""One small object of each type that users store, and what can be asked of it.

Old pickles name `Laplace`, `log_normal` and `log_likelihood`, so those stay here as they are.
"""

import io
import warnings
from collections.abc import Mapping

import numpy as np

import randcore as rc

COUNTS = [1, 3, 2, 1, 4, 2, 3, 1, 9, 12, 8, 11, 10, 13, 9, 12]
GENES = [COUNTS[:8], COUNTS[8:], COUNTS[::2]]
DNA = "ATTATAATTTATCACGTGATTAATGCGCCGGCCACGTGGCGCCGCG"


class Laplace:
    """A proposal that, unlike SciPy's, pickles in the same way under every version."""

    def rvs(self, size, random_state):
        return random_state.exponential(size=size) * (2 * random_state.integers(2, size=size) - 1)

    def logpdf(self, x):
        return -np.abs(x) - np.log(2)


def log_normal(x):
    return -x * x / 2


def log_likelihood(rate):
    return np.multiply(COUNTS, np.log(rate)) - rate


def used(source):
    """Draw three normals, which leaves half of a pair waiting in the engine."""
    rc.default_rng(source).normal(size=3)
    return source


def make():
    """Return the objects, by the names of their files."""
    stream = rc.RStream(1)
    stream.rnorm(3)
    rejection = rc.RejectionSampler(log_normal, Laplace())
    rejection.sample(10, rng=1)
    with warnings.catch_warnings(action="ignore", category=rc.sampling.ConvergenceWarning):
        posterior = rc.metropolis(log_normal, {"x": 0.0}, 60, chains=2, proposal=2.0, rng=1)
    counts = rc.fit(COUNTS, "negative_binomial", exposure=2)
    hmm = rc.fit_hmm(COUNTS, 2, "poisson", rng=1)
    letters = rc.hmm.Categorical([[0.4, 0.1, 0.1, 0.4], [0.1, 0.4, 0.4, 0.1]], "dna")
    track = [("chr1", 10 * i, 10 * i + 10, count + i / 7) for i, count in enumerate(COUNTS)]
    flanks = ["".join(row) for row in rc.default_rng(1).choice(list("ACGT"), (8, 24))]
    (motif,) = rc.find_motifs([f"{x[:12]}GCACGTGA{x[12:]}" for x in flanks], 8, rng=1)
    bootstrap = rc.bootstrap(COUNTS, "mean", 199, rng=1)
    parallel = rc.RStream(1, kind="L'Ecuyer-CMRG", sample_kind="Rounding").next_stream()
    numpys = rc.numpy_random.default_rng(1), rc.numpy_random.RandomState(1)
    for generator in numpys:
        generator.normal(size=3)
    groups = {"condition": ["a", "a", "a", "b", "b", "b"]}
    levels = np.outer(np.arange(1, 201), [1, 1, 1, 1, 1, 1]) * (1 + 3 * np.eye(200, 6, 3))
    expression = rc.default_rng(1).poisson(levels)
    observations = rc.observations.read(track)
    return {
        "r_stream_parallel": parallel,
        "mrg32k3a": used(rc.random.MRG32k3a(1)),
        "numpy_generator": numpys[0],
        "numpy_random_state": numpys[1],
        "input": rc.sequences.read_input(io.StringIO("1.5\n2.5\n")),
        "observations_track": observations,
        "intervals": observations.intervals,
        "segmentation_columns": rc.segment(np.transpose([COUNTS, COUNTS[::-1]]) / 3, axis=0),
        "hmm_negative_binomial": rc.hmm.NegativeBinomial([2, 10], 0.1),
        "hmm_student_t": rc.hmm.StudentT([2, 10], 1.5),
        "hmm_bernoulli": rc.hmm.Bernoulli([0.1, 0.9]),
        "motif_rna": rc.Motif.from_consensus("UGUANAUA"),
        "comparison": rc.compare_motifs(motif, ["CACGTG", "GATA", "TGACTCA"]),
        "enrichment": rc.motif_enrichment(motif, [f"{x}GCACGTGA" for x in flanks], flanks, rng=1),
        "fit_regression": rc.regress(COUNTS, np.c_[np.ones(16), np.arange(16)], "poisson"),
        "fit_censored": rc.fit(COUNTS, "weibull", censored=np.greater(COUNTS, 11)),
        "differential_expression": rc.differential_expression(expression, groups),
        "bootstrap_vector": rc.bootstrap(COUNTS, lambda x: [x.mean(), x.std()], 99, rng=1),
        "mt19937": used(rc.MT19937(1)),
        "mt19937_state": used(rc.MT19937(1, like="r")).state,
        "lcg": used(rc.LCG(6364136223846793005, 1, 2**64, seed=1)),
        "lcg_state": used(rc.LCG(16807, 0, 2**31 - 1, seed=1)).state,
        "generator": used(rc.default_rng(2)),
        "r_stream": stream,
        "alias_table": rc.AliasTable([4, 5, 1], ["a", "b", "c"]),
        "inverse_table": rc.InverseTable([4, 5, 1], [1, 3, 6]),
        "randomness_report": rc.check_randomness(rc.default_rng(1), 1000),
        "inverse_sampler": rc.InverseSampler(np.exp, support=(0, 1)),
        "inverse_sampler_ppf": rc.InverseSampler(ppf=np.sqrt),
        "rejection_sampler": rejection,
        "posterior": posterior,
        "summary": posterior.summary(),
        "fit": counts,
        "fit_rows": rc.fit(GENES, "gamma", axis=1, fixed={"shape": 2}),
        "fit_letters": rc.fit(DNA, "categorical"),
        "fit_custom": rc.maximize_likelihood(log_likelihood, {"rate": 1}, {"rate": (0, None)}),
        "prediction": counts.predict(exposure=3),
        "likelihood_ratio_test": counts.likelihood_ratio_test(
            rc.fit(COUNTS, "poisson", exposure=2)
        ),
        "record": rc.sequences.Record("PHO5", "PHO5 promoter", DNA),
        "alphabet": rc.sequences.as_alphabet("HT"),
        "encoded_sequences": rc.sequences.encode({"a": DNA, "b": "ANT"}),
        "observations": rc.segmentation.as_observations(track),
        "segmentation": rc.segment(DNA, n_changes=1),
        "segmentation_track": rc.segment(track),
        "hmm": hmm,
        "hmm_sample": hmm.sample(10, rng=1),
        "hmm_categorical": letters,
        "hmm_normal": rc.hmm.Normal([0, 3], 0.5),
        "hmm_poisson": hmm.emissions,
        "motif": motif,
        "hits": rc.scan(motif, {"a": DNA}, p_value=0.01),
        "permutation_test": rc.permutation_test(*GENES[:2], n_resamples=99, rng=1),
        "bootstrap": bootstrap,
        "interval": bootstrap.interval,
        "escape_times": rc.simulate.escape_times(5, pore_radius=None, start=0.99, rng=1),
        "reads": rc.simulate.reads({"a": DNA, "b": DNA[::-1]}, 6, 10, rng=1),
    }


def continued(source):
    rng = rc.default_rng(source)
    return rng.normal(size=2), rng.random(700)[::233], rng.integers(1000, size=3)


def restored(engine, state):
    engine.state = state
    return continued(engine)


def spawned(source):
    return continued(source), continued(source.spawn(1)[0])


def drawn(sampler):
    return sampler.sample(8, rng=1)


def decoded(emissions, data):
    return rc.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], emissions).posterior(data)[::8]


# What an object does, beyond having attributes.
USES = {
    "mt19937": spawned,
    "mt19937_state": lambda state: restored(rc.MT19937(), state),
    "lcg": continued,
    "lcg_state": lambda state: restored(rc.LCG(16807, 0, 2**31 - 1), state),
    "generator": spawned,
    "r_stream": lambda stream: (stream.rnorm(2), stream.sample(10)),
    "r_stream_parallel": lambda stream: (stream.sample(10), stream.next_stream().rgamma(2, 3)),
    "mrg32k3a": continued,
    "numpy_generator": lambda rng: (rng.normal(size=2), rng.random(700)[::233]),
    "numpy_random_state": lambda rng: (rng.normal(size=2), rng.random(700)[::233]),
    "observations_track": lambda observations: rc.segment(observations, n_changes=1).segments,
    "hmm_negative_binomial": lambda emissions: decoded(emissions, COUNTS),
    "hmm_student_t": lambda emissions: decoded(emissions, COUNTS),
    "hmm_bernoulli": lambda emissions: decoded(emissions, np.greater(COUNTS, 5)),
    "fit_regression": lambda fit: fit.interval("coefficients"),
    "fit_censored": lambda fit: fit.interval("shape"),
    "alias_table": drawn,
    "inverse_table": drawn,
    "inverse_sampler": drawn,
    "inverse_sampler_ppf": drawn,
    "rejection_sampler": drawn,
    "posterior": lambda posterior: (posterior["x"][:, -1], posterior.summary()),
    "fit": lambda fit: fit.interval("dispersion"),
    "fit_rows": lambda fit: fit.interval("scale"),
    "fit_letters": lambda fit: fit.interval("p"),
    "fit_custom": lambda fit: fit.interval("rate"),
    "prediction": lambda prediction: prediction.interval(),
    "record": lambda record: rc.sequences.encode(record).codes,
    "alphabet": lambda alphabet: rc.sequences.encode("THH-", alphabet).codes,
    "encoded_sequences": lambda encoded: rc.segment(encoded, penalty=3).segments,
    "observations": lambda observations: rc.segment(observations, n_changes=1).segments,
    "hmm": lambda hmm: (hmm.viterbi(COUNTS), hmm.log_likelihood(COUNTS)),
    "hmm_categorical": lambda emissions: decoded(emissions, DNA),
    "hmm_normal": lambda emissions: decoded(emissions, COUNTS),
    "motif": lambda motif: rc.scan(motif, DNA, p_value=0.01)["start"],
}


def facts(name, thing):
    """Return the object's values, its public attributes and what it does, flat and fit for JSON."""
    found = dict(_leaves("", thing))
    return found | dict(_leaves("use", USES[name](thing))) if name in USES else found


def _leaves(path, value):
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.names:
        flat = np.ravel(value)  # A long array is known by its shape and some of its values.
        yield f"{path} shape", list(value.shape)
        yield path, flat[:: 1 + flat.size // 20].tolist()
    elif isinstance(value, str | int | float | None):
        yield path, [value]
    elif isinstance(value, np.ndarray | Mapping | list | tuple):
        keys = range(len(value)) if isinstance(value, list | tuple) else value
        for key in value.dtype.names if isinstance(value, np.ndarray) else keys:
            yield from _leaves(f"{path}[{key}]", value[key])
    if type(value).__module__.startswith("randcore"):
        inherited = {*dir(np.ndarray if isinstance(value, np.ndarray) else None), *_MACHINERY}
        for key in dir(value):
            if key[0] != "_" and key not in inherited and not callable(getattr(value, key)):
                yield from _leaves(f"{path}.{key}", getattr(value, key))


_MACHINERY = ("capsule", "cffi", "ctypes", "lock")
