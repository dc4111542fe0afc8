"""However an array is laid out, it gives the same result; what cannot be used is refused quickly.

Run as a script, this file caps its own memory and CPU time, and prints what is not refused.
"""

import dis
import io
import re
import subprocess
import sys
import warnings
from functools import cache, partial

import numpy as np
import pytest
from scipy import stats

import randcore as rc
from randcore.hmm import Categorical, Normal, Poisson
from randcore.segmentation import as_observations, from_change_points
from randcore.sequences import DNA, write_bedgraph, write_tsv

# Every value is exact in float16, so that no dtype changes it.
COUNTS = np.array([1.0, 3, 2, 1, 4, 2, 3, 1, 9, 12, 8, 11, 10, 13, 9, 12])
REALS = COUNTS + np.resize([0.25, 0.5, 0.125], 16)
TOSSES = np.array([0.0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1])
SHARES = np.array([0.125, 0.5, 0.25, 0.125])
PAIR = np.array([1.0, 4])
CHAIN = np.array([[0.75, 0.25], [0.125, 0.875]])
MATRIX = COUNTS.reshape(4, 4)
UNIFORMS = rc.default_rng(1).integers(2048, size=1000) / 2048
PLACES = np.arange(16.0)
TEXT = "ACGTTGCAAGGCTTACGATCGGATATCGCGATTAGC" * 3
MOTIF = rc.Motif(MATRIX)


def draw(method, *before, **options):
    return lambda x: getattr(rc.default_rng(1), method)(*before, x, **options)


def fitted(data, family, **options):
    fit = rc.fit(data, family, **options)
    return fit.params, fit.stderr, fit.log_likelihood


def maximized(start=PAIR, **options):
    def log_likelihood(a, b=0):
        return -np.sum((a - 2) ** 2 + b)

    return rc.maximize_likelihood(log_likelihood, {"a": start}, n_restarts=0, **options).params


def segmented(data, *arguments):
    return rc.segment(data, *arguments).segments


def track(start=PLACES, end=PLACES + 1, value=REALS):
    return segmented({"chrom": ["chr1"] * 16, "start": start, "end": end, "value": value})


def chain(emissions, start=(0.5, 0.5), transitions=CHAIN):
    return rc.HMM(start, transitions, emissions)


def trained(data, emission=None):
    return rc.fit_hmm(data, 2, emission, rng=1, n_starts=1, max_iterations=3).history


def bowl(x):
    return -np.sum(x * x, axis=-1)


def walked(x0=PAIR, draws=5, log_density=bowl, **options):
    options = {"chains": 2, "warmup": 0, "proposal": 1.0, "vectorized": True} | options
    return rc.metropolis(log_density, x0, draws, rng=1, **options).draws


def reads(n_reads=20, read_length=4, **options):
    return rc.simulate.reads([TEXT, TEXT[::-1]], n_reads, read_length, rng=1, **options).sequences


def written(write, table):
    write(table, file := io.StringIO())
    return file.getvalue()


@cache
def inverse():
    return rc.InverseSampler(cdf=lambda x: x * x, support=(0, 1))


def cut(changes=(1, 4), states=(0, 1, 0)):
    return from_change_points(as_observations(REALS), [changes], states=[states]).segments


COINS, LEVELS, RATES = map(chain, (Categorical(CHAIN), Normal([2, 10], 1), Poisson([2, 10])))
FAMILIES = {
    TOSSES.tobytes(): ("bernoulli", "categorical"),
    COUNTS.tobytes(): ("poisson", "geometric", "negative_binomial"),
    REALS.tobytes(): ("normal", "lognormal", "exponential", "gamma", "weibull", "student_t"),
    SHARES.tobytes(): ("beta",),
}
ROWS = np.array(
    [("chr1", 0, 5, 0.5), ("chr1", 5, 9, 2.0), ("chr1", 9, 12, 2.5)],
    [("sequence", "U4"), ("start", "i8"), ("end", "i8"), ("value", "f8")],
)

# A call for each argument that takes an array, and a clean array for it.
CALLS = {
    "normal loc": (draw("normal"), REALS),
    "normal scale": (draw("normal", 0), REALS),
    "uniform": (draw("uniform", 0), REALS),
    "exponential": (draw("exponential"), REALS),
    "lognormal": (draw("lognormal"), REALS),
    "gamma": (draw("gamma"), REALS),
    "standard_gamma": (draw("standard_gamma"), REALS),
    "beta": (draw("beta", 2), REALS),
    "chisquare": (draw("chisquare"), REALS),
    "poisson": (draw("poisson"), REALS),
    "binomial n": (draw("binomial", p=0.5), COUNTS),
    "binomial p": (draw("binomial", 9), SHARES),
    "negative_binomial": (draw("negative_binomial", 9), SHARES),
    "integers": (draw("integers", 0), COUNTS),
    "roll": (draw("roll"), COUNTS),
    "choice a": (draw("choice", size=3), REALS),
    "choice p": (draw("choice", 4, 9, True), SHARES),
    "permutation": (draw("permutation"), REALS),
    "alias weights": (lambda x: rc.AliasTable(x).sample(20, rng=1), COUNTS),
    "alias values": (lambda x: rc.AliasTable(SHARES, x).sample(20, rng=1), COUNTS[:4]),
    "table weights": (lambda x: rc.InverseTable(x).sample(20, rng=1), COUNTS),
    "table quantile": (rc.InverseTable(COUNTS).quantile, SHARES),
    "runif": (lambda x: rc.RStream(1).runif(16, 0, x), REALS),
    "rnorm": (lambda x: rc.RStream(1).rnorm(16, x), REALS),
    "rexp": (lambda x: rc.RStream(1).rexp(16, x), REALS),
    "R sample x": (lambda x: rc.RStream(1).sample(x), REALS),
    "R sample prob": (lambda x: rc.RStream(1).sample(16, prob=x), COUNTS),
    "check_randomness": (lambda x: rc.check_randomness(x).tests["statistic"], UNIFORMS),
    "sampler quantile": (lambda x: inverse().quantile(x), SHARES),
    "sampler support": (lambda x: rc.InverseSampler(np.exp, support=x).quantile(0.5), PAIR),
    "sampler points": (
        lambda x: rc.InverseSampler(np.exp, support=(0, 5), points=x).quantile(0.5),
        PAIR,
    ),
    "metropolis x0": (walked, PAIR),
    "metropolis starts": (walked, CHAIN),
    "metropolis named": (lambda x: walked({"x": x}), PAIR),
    "metropolis bounds": (lambda x: walked([2.0, 3.0], bounds=x), PAIR),
    "metropolis proposal": (lambda x: walked(proposal=x), PAIR),
    "metropolis density": (lambda x: walked(CHAIN, log_density=lambda points: x), PAIR),
    **{
        f"fit {family}": (partial(fitted, family=family), np.frombuffer(data))
        for data, families in FAMILIES.items()
        for family in families
    },
    "fit long counts": (partial(fitted, family="poisson"), np.resize(COUNTS, 1024)),
    "fit rows": (partial(fitted, family="negative_binomial", axis=1), MATRIX),
    "fit columns": (partial(fitted, family="gamma", axis=0), MATRIX),
    "fit weights": (lambda x: fitted(REALS, "gamma", weights=x), COUNTS),
    "fit exposure": (lambda x: fitted(COUNTS, "negative_binomial", exposure=x), REALS),
    "fit trials": (lambda x: fitted(TOSSES, "binomial", trials=x), COUNTS),
    "fit fixed": (lambda x: fitted(MATRIX, "gamma", axis=1, fixed={"shape": x}), SHARES),
    "fit sample": (lambda x: rc.fit(COUNTS, "poisson").sample(rng=1, exposure=x), REALS),
    "fit predict": (lambda x: rc.fit(TOSSES, "bernoulli").predict(trials=x).mean, COUNTS),
    "maximize start": (maximized, PAIR),
    "maximize fixed": (lambda x: maximized(fixed={"b": x}), PAIR),
    "maximize bounds": (lambda x: maximized(bounds={"a": x}), PAIR),
    "segment reals": (segmented, REALS),
    "segment counts": (segmented, COUNTS),
    "segment tosses": (segmented, TOSSES),
    "segment normal": (lambda x: segmented(x, "normal"), REALS),
    "segment list": (lambda x: segmented([x, x]), COUNTS),
    "segment dict": (lambda x: segmented({"a": x, "b": REALS}), COUNTS),
    "segment start": (track, PLACES),
    "segment value": (lambda x: track(value=x), REALS),
    "segment table": (segmented, ROWS),
    "change_profile": (rc.change_profile, REALS),
    "change points": (cut, PAIR),
    "change states": (lambda x: cut(states=x), COUNTS[:3]),
    "HMM start": (lambda x: chain(LEVELS.emissions, x).posterior(REALS), CHAIN[0]),
    "HMM transitions": (lambda x: chain(LEVELS.emissions, transitions=x).posterior(REALS), CHAIN),
    "HMM probabilities": (lambda x: chain(Categorical(x)).posterior(TOSSES), CHAIN),
    "HMM mu": (lambda x: chain(Normal(x, 1)).posterior(REALS), PAIR),
    "HMM sigma": (lambda x: chain(Normal(PAIR, x)).posterior(REALS), PAIR),
    "HMM rate": (lambda x: chain(Poisson(x)).posterior(COUNTS), PAIR),
    "HMM coins": (COINS.posterior, TOSSES),
    "HMM coin list": (lambda x: COINS.log_likelihoods([x, x]), TOSSES),
    "HMM viterbi": (LEVELS.viterbi, REALS),
    "HMM likelihood": (RATES.log_likelihood, COUNTS),
    "HMM segment": (lambda x: RATES.segment(x).segments, COUNTS),
    "fit_hmm coins": (trained, TOSSES),
    "fit_hmm levels": (trained, REALS),
    "fit_hmm rates": (partial(trained, emission="poisson"), COUNTS),
    "decode": (DNA.decode, COUNTS[:8]),
    "write_bed": (partial(written, rc.write_bed), ROWS),
    "write_bedgraph": (partial(written, write_bedgraph), ROWS),
    "write_tsv": (partial(written, write_tsv), ROWS),
    "motif counts": (lambda x: rc.Motif(x).probabilities, MATRIX),
    "motif background": (lambda x: rc.Motif(MATRIX, background=x).background, SHARES),
    "scan background": (lambda x: rc.scan(MOTIF, TEXT, 0.1, background=x).tolist(), SHARES),
    "permutation x": (lambda x: rc.permutation_test(x, REALS, "mean", 99, rng=1).p_value, COUNTS),
    "permutation y": (lambda x: rc.permutation_test(REALS, x, "median", 99, rng=1).p_value, COUNTS),
    "permutation rows": (lambda x: rc.permutation_test(x, MATRIX.T, axis=1).p_value, MATRIX),
    "bootstrap": (lambda x: rc.bootstrap(x, "mean", 999, rng=1).distribution, COUNTS),
    "bootstrap rows": (lambda x: rc.bootstrap(x, "mean", 999, rng=1, axis=1).stderr, MATRIX),
    "reads expression": (lambda x: reads(expression=x), PAIR),
    "reads error_rate": (lambda x: reads(error_rate=x), SHARES),
}


def unaligned(array):
    view = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    view[...] = array
    return view


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = {
    "strided": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "Fortran": np.asfortranarray,
    "read-only": read_only,
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": unaligned,
}


def disguises(clean):
    """Yield the same values in each layout, and in each dtype that holds them."""
    bases = [clean]
    if not clean.dtype.names:
        with np.errstate(all="ignore"):
            others = [clean.astype(dtype) for dtype in ("i8", "u8", "i2", "u1", "?", *"efgO")]
        others = [other for other in others if (other == clean).all()]
        yield from ((str(other.dtype), other) for other in others)
        bases += [other for other in others if other.dtype == np.int64]
    for base in bases:
        yield from ((f"{name} {base.dtype}", lay(base)) for name, lay in LAYOUTS.items())


def is_clear(error):
    """Tell one of our own refusals from an accident inside NumPy or a binding."""
    if not isinstance(error, TypeError | ValueError):
        return False
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    frame = last.tb_frame
    raised = dis.opname[frame.f_code.co_code[last.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")
    return raised and frame.f_globals["__name__"].startswith("randcore")


def outcome(call, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", rc.sampling.ConvergenceWarning)
        try:
            return call(*arguments)
        except Exception as error:
            return error


@pytest.mark.parametrize("name", CALLS)
def test_layout_and_dtype_change_nothing(name):
    call, clean = CALLS[name]
    expected = outcome(call, clean.copy())
    assert not isinstance(expected, Exception)
    for label, array in disguises(clean):
        found = outcome(call, array)
        assert not isinstance(found, Exception), label
        np.testing.assert_equal(found, expected, label)
        np.testing.assert_array_equal(array, clean, f"{label} was written to")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("method", ["shuffle", "random", "standard_normal", "standard_exponential"])
def test_an_array_is_filled_in_place_or_left_alone(method, layout):
    def fill(array):
        return getattr(rc.default_rng(1), method)(**{"x" if method == "shuffle" else "out": array})

    fill(expected := REALS.copy())
    found = outcome(fill, array := LAYOUTS[layout](REALS.copy()))
    refused = isinstance(found, TypeError | ValueError)
    np.testing.assert_array_equal(array, REALS if refused else expected)


# Where nothing in gives nothing out, or changes nothing; and where items need not be numbers.
TAKES_EMPTY = re.compile(
    r"normal|uniform|exponential|lognormal|(standard_)?gamma|beta|chisquare|poisson|(negative_)?binomial|"
    r"integers|roll|permutation$|R sample x|.* quantile|sampler points|fit (sample|predict)|"
    r"segment dict|decode|write"
)
TAKES_ANY = re.compile(r"choice a|permutation$|alias values|R sample x|fit categorical")
TAKES_TEXT = re.compile(r"segment (?!normal|start)|change_profile|fit_hmm (?!rates)")


@pytest.mark.parametrize("name", CALLS)
def test_what_is_not_real_numbers_is_refused(name):
    call, clean = CALLS[name]
    misfits = [] if TAKES_EMPTY.match(name) else [clean[:0]]
    if not TAKES_ANY.match(name):
        items = [1 + 2j, object(), np.datetime64("2020-01-01")]
        items += [] if TAKES_TEXT.match(name) else ["no number"]
        misfits += [np.full(clean.shape, item) for item in items]
    for array in misfits:
        assert is_clear(found := outcome(call, array)), (array, found)
    if TAKES_EMPTY.match(name):
        assert not isinstance(outcome(call, clean[:0]), Exception)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (partial(rc.segment, TEXT), "mask_lowercase"),
        (partial(rc.fit, TEXT, "categorical"), "mask_lowercase"),
        (partial(rc.fit_hmm, TEXT), "long_lived"),
        (walked, "vectorized"),
        (partial(rc.RejectionSampler, bowl, None), "vectorized"),
    ],
)
def test_the_word_no_does_not_pass_for_true(call, name):
    with pytest.raises(TypeError, match=f"{name} is 'no', but must be True or False"):
        call(**{name: "no"})


@pytest.mark.parametrize(
    "call", [cut, lambda x: cut([2], x), DNA.decode, lambda x: track(x[0] + PLACES)]
)
@pytest.mark.parametrize("first", [-1, 1.5])
def test_positions_are_neither_rounded_nor_counted_from_the_end(call, first):
    with pytest.raises(ValueError, match="must be a whole number, and not negative"):
        call([first, 3])


HUGE = 10**12


def filled(value, *shape):
    return np.broadcast_to(value, shape)


# Absurd sizes, and then each limit that the manual states, passed by as little as is cheap.
TOO_LARGE = {
    "random": lambda: rc.default_rng(1).random(HUGE),
    "normal": lambda: rc.default_rng(1).normal(size=(10**6, 10**6)),
    "permutation": lambda: rc.default_rng(1).permutation(HUGE),
    "choice": lambda: rc.default_rng(1).choice(HUGE, HUGE, replace=False),
    "random_raw": lambda: rc.MT19937(1).random_raw(HUGE),
    "table": lambda: rc.AliasTable(SHARES).sample(HUGE),
    "rnorm": lambda: rc.RStream(1).rnorm(HUGE),
    "R sample": lambda: rc.RStream(1).sample(HUGE),
    "inverse": lambda: inverse().sample(HUGE),
    "rejection": lambda: rc.RejectionSampler(lambda x: -x * x, stats.norm()).sample(HUGE),
    "draws": lambda: walked(draws=HUGE),
    "all draws": lambda: walked(draws=10**9, chains=1000),
    "thin": lambda: walked(thin=HUGE),
    "warmup": lambda: walked(warmup=10 * HUGE),
    "fit sample": lambda: rc.fit(COUNTS, "poisson").sample(HUGE),
    "fit row samples": lambda: rc.fit(MATRIX, "poisson", axis=1).sample(HUGE // 20),
    "HMM sample": lambda: COINS.sample(HUGE),
    "n_states range": lambda: rc.fit_hmm(TOSSES, range(1, HUGE)),
    "n_changes": lambda: rc.segment(REALS, n_changes=HUGE),
    "min_size": lambda: rc.segment(REALS, min_size=HUGE),
    "replicate": lambda: rc.replicate(id, HUGE),
    "monte_carlo_test": lambda: rc.monte_carlo_test(0, id, HUGE),
    "escape_times": lambda: rc.simulate.escape_times(HUGE),
    "n_reads": lambda: reads(HUGE),
    "read_length": lambda: reads(read_length=HUGE),
    "motif width": lambda: rc.find_motifs([TEXT] * 3, width=HUGE),
    "array of sequences": lambda: rc.scan(MOTIF, filled("ACGT", HUGE)),
    "2^31 sides": lambda: rc.default_rng(1).roll(2**31),
    "a mean of 10^15": lambda: rc.default_rng(1).poisson(1.1e15),
    "10^15 trials": lambda: rc.default_rng(1).binomial(10**15 + 1, 0.5),
    "a modulus of 2^64": lambda: rc.LCG(5, 1, 2**64 + 1),
    "10^8 uniforms": lambda: rc.check_randomness(rc.default_rng(1), 10**8 + 1),
    "10^8 given uniforms": lambda: rc.check_randomness(filled(0.5, 10**8 + 1)),
    "2^31 - 1 weights": lambda: rc.AliasTable(filled(1.0, 2**31)),
    "10^8 control letters": lambda: rc.find_motifs([TEXT] * 3, control=[TEXT * 10_000] * 93),
    "500 parameters": lambda: walked(np.zeros(501)),
    "a million chains": lambda: walked(chains=10**6 + 1),
    "100,000 starts": lambda: rc.fit_hmm(TOSSES, n_starts=100_001),
    "values of 1e100": lambda: rc.fit([1, 2e100], "normal"),
    "1,024 states": lambda: Poisson(np.ones(1025)),
    "1,024 fitted states": lambda: rc.fit_hmm(TEXT * 20, 1025),
    "255 emitted labels": lambda: Categorical(np.full((2, 256), 1 / 256)),
    "255 labels": lambda: rc.segment(np.arange(256), "categorical"),
    "2^32 - 2 values": lambda: rc.segment(filled(1.0, 2**32 - 1)),
    "2^32 - 2 values in a list": lambda: rc.segment([REALS, filled(1.0, 2**32 - 1)]),
    "2^28 ties": lambda: rc.segment("A" * 100_000, n_changes=10_000),
    "1,000 positions": lambda: rc.scan(rc.Motif(np.ones((1001, 4))), TEXT * 10),
    "10^8 hits": lambda: rc.scan([MOTIF] * 100, TEXT * 10_000, p_value=1),
    "10^8 letters": lambda: rc.find_motifs([TEXT * 10_000] * 93),
    "100,000 shuffles": lambda: rc.find_motifs([TEXT] * 3, n_shuffles=100_001),
    "10^8 values to resample": lambda: rc.bootstrap(filled(1.0, 10**8 + 1)),
    "10^8 values to permute": lambda: rc.permutation_test(filled(1.0, 10**8 + 1), REALS),
    "10^8 resamples": lambda: rc.bootstrap(REALS, n_resamples=10**8 + 1),
    "10^8 permutations": lambda: rc.permutation_test(REALS, COUNTS, n_resamples=10**8 + 1),
    "values of 1e75": lambda: rc.bootstrap([1, 2, 2e75]),
    "100,000 pores": lambda: rc.simulate.escape_times(1, pore_radius=1e-4, n_pores=100_001),
}


def refuse_under_a_cap():
    """Allow all the calls together half a gigabyte and half a minute of CPU time."""
    import resource

    calls = TOO_LARGE | {
        f"huge {name}": partial(call, filled(clean[0], HUGE // clean[0].size, *clean.shape[1:]))
        for name, (call, clean) in CALLS.items()
        if name != "choice a"  # It draws from a view of any length.
    }
    with open("/proc/self/statm") as sizes:
        memory = int(sizes.read().split()[0]) * resource.getpagesize() + 2**29
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    for name, call in calls.items():
        found = outcome(call)
        # NumPy's refusal to allocate terabytes is as clear as ours.
        vast = isinstance(found, MemoryError) and any(unit in str(found) for unit in ("TiB", "PiB"))
        if not (vast or is_clear(found)):
            print(f"{name}: {found!r:.200}", flush=True)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_what_is_too_large_is_refused_before_the_work():
    run = subprocess.run([sys.executable, __file__], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")


if __name__ == "__main__":
    refuse_under_a_cap()
