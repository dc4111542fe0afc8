"""Each kernel against a slower, plainer calculation."""

import itertools
import math
import re
from collections import Counter

import numpy as np
import pytest
from scipy import special, stats

import randcore as rc
from randcore._core.motifs import discovery as core
from randcore.motifs._discovery._letters import Letters
from randcore.motifs._discovery._setting import Options, Setting
from randcore.reference.motifs import discovery as reference
from randcore.sequences import DNA, PROTEIN, encode

WORD = "GATTCAGC"


def letters_of(sequences, both_strands=False, alphabet=None):
    return Letters.join(encode(sequences, alphabet), both_strands)


def plain_problem(letters, model, width):
    """A problem with a uniform background and a flat prior for columns."""
    size = letters.alphabet.size
    background = np.full(letters.codes.size, 1 / size, np.float32)
    flat = [core.Family(1, 1e-12, 1, [list(range(size))])]
    model = getattr(core.Model, model)
    return core.Problem(letters.text, letters.ends, background, model, width, width, flat)


def start_at(problem, word, alphabet=DNA, trust=0.9):
    start = problem.start(encode(word, alphabet).codes.tolist(), trust)
    columns = np.reshape(start.probabilities, (len(word), -1))
    return start, [dict(zip(alphabet.letters, column, strict=True)) for column in columns]


@pytest.mark.parametrize("model", ["oops", "zoops"])
@pytest.mark.parametrize(
    ("alphabet", "word"), [(DNA, WORD), (DNA, WORD + "T"), (PROTEIN, "WYHAK")], ids=str
)
def test_posterior_is_that_of_the_reference(make, simd_target, model, alphabet, word):
    sequences = [make.random(1, length, alphabet.letters)[0] for length in (9, 31, 32, 33, 150)]
    sequences, _ = make.plant(sequences, word)
    letters = letters_of(sequences, alphabet=alphabet)
    problem = plain_problem(letters, model, len(word))
    start, matrix = start_at(problem, word, alphabet)
    uniform = dict.fromkeys(alphabet.letters, 1 / alphabet.size)
    weights, log_ratio = reference.expect(sequences, matrix, uniform, start.rate)

    posterior = problem.expect(start)
    found = np.zeros(letters.codes.size)
    found[posterior.hits["position"]] = posterior.hits["weight"]
    expected = np.concatenate([row + [0] * len(word) for row in weights])
    assert found == pytest.approx(expected, abs=1e-3)
    assert posterior.log_likelihood_ratio == pytest.approx(log_ratio, abs=0.03)


def test_both_strands_score_every_window_that_matters(make, simd_target):
    sequences = make.random(8, 400)
    sequences[1] = sequences[1][:200] + "GATTNAGC" + sequences[1][200:]
    letters = letters_of(sequences, both_strands=True)
    problem = plain_problem(letters, "zoops", len(WORD))
    start, matrix = start_at(problem, WORD, trust=0.5)
    text, expected = DNA.decode(letters.codes), {}
    for position, reverse in itertools.product(range(len(text) - len(WORD)), (False, True)):
        window = text[position : position + len(WORD)]
        if "N" not in window:
            window = make.reverse(window) if reverse else window
            [ratio] = reference.window_ratios(window, matrix, dict.fromkeys("ACGT", 0.25))
            expected[position, reverse] = math.log(ratio)

    found = {(hit[0], hit[1]): hit[2] for hit in problem.expect(start).hits.tolist()}
    assert len(found) > 10
    assert found == pytest.approx({key: expected[key] for key in found}, abs=0.005)
    assert max(expected[key] for key in expected.keys() - found) < math.log(0.02 * 800)


def test_any_number_model_sums_over_every_set_of_separate_sites():
    letters = letters_of(["TTACACACACACGGACACAGT"])
    problem = plain_problem(letters, "anr", 5)
    start, _ = start_at(problem, "ACACA")
    posterior = problem.expect(start)
    hits, density = posterior.hits, start.rate / 17
    total, marginals = 0.0, np.zeros(len(hits))
    for chosen in map(np.array, itertools.product([False, True], repeat=len(hits))):
        if (np.diff(hits["position"][chosen]) >= 5).all():
            term = np.prod(density * np.exp(hits["score"][chosen], dtype=float))
            total += term
            marginals += term * chosen
    assert len(hits) >= 5
    assert hits["weight"] == pytest.approx(marginals / total, abs=1e-5)
    assert posterior.log_likelihood_ratio == pytest.approx(math.log(total) - start.rate)


def test_evidence_of_certain_sites_is_the_dirichlet_multinomial_bayes_factor(make, simd_target):
    sites, _ = make.plant(["A" * 8] * 12, WORD, changes=1)
    problem = plain_problem(letters_of(sites), "oops", 8)
    fit = problem.refine(start_at(problem, WORD)[0], 5, 0, None)
    counts = rc.Motif.from_sites(sites).counts
    log_marginal = special.gammaln(counts + 1).sum() + 8 * (
        special.gammaln(4) - special.gammaln(16)
    )
    assert fit.evidence == pytest.approx(log_marginal + 96 * math.log(4), abs=0.05)
    assert fit.probabilities == pytest.approx(((counts + 1) / 16).ravel())


def test_evidence_is_a_close_lower_bound_on_the_exact_bayes_factor(make):
    sequences, _ = make.plant(make.random(5, 11), WORD)
    problem = plain_problem(letters_of(sequences), "oops", 8)
    terms = []
    for starts in itertools.product(range(4), repeat=5):
        sites = [text[at : at + 8] for text, at in zip(sequences, starts, strict=True)]
        counts = rc.Motif.from_sites(sites, alphabet="dna").counts
        terms.append(special.gammaln(counts + 1).sum() + 8 * math.log(6 / math.factorial(8)))
    exact = special.logsumexp(terms) + (40 - 5) * math.log(4)
    assert (
        exact - 0.5
        < problem.refine(start_at(problem, WORD)[0], 20, 0, None).evidence
        < exact + 0.02
    )


@pytest.mark.parametrize("shape", [(3, 0, 3), (3, 5, 3), (5, 0, 4), (3, 0, 4)])
def test_word_enrichment_is_the_poisson_likelihood_ratio(make, shape):
    left, gap, right = shape
    word = "GATTCAGCCTA"[: sum(shape)]
    sequences, _ = make.plant(make.random(30, 60), word)
    sequences[::2] = map(make.reverse, sequences[::2])
    [best] = plain_problem(letters_of(sequences, True), "zoops", 12).enriched_words(
        [shape], 1, None
    )
    found = DNA.decode(np.minimum(best.codes, 4))
    pattern = "|".join([found, make.reverse(found)]).replace("N", ".")
    seen = sum(len(re.findall(pattern, text)) for text in sequences)
    expected = 2 * 30 * (61 - len(word)) / 4 ** (left + right)
    assert found.count("N") == gap
    assert seen >= 30
    assert best.enrichment == pytest.approx(
        seen * math.log(seen / expected) - seen + expected, 5e-3
    )


@pytest.mark.parametrize(("length", "word"), [(20, 1), (50, 2), (200, 3), (800, 4)])
def test_shuffle_keeps_word_counts_and_missing_letters(make, length, word):
    sequences = [text + "NN" + text[::-1] for text in make.random(3, length)]
    letters = letters_of(sequences)
    before = DNA.decode(letters.codes).split("N")
    after = DNA.decode(letters.shuffled(rc.default_rng(1)).codes).split("N")

    def counts(runs, size):
        return [Counter(run[at : at + size] for at in range(len(run) - size + 1)) for run in runs]

    assert counts(before, word) == counts(after, word)
    assert counts(before, word + 1) != counts(after, word + 1)


def test_shuffle_is_uniform_over_sequences_with_the_same_pairs():
    def pairs(text):
        return text[0], Counter(itertools.pairwise(text))

    original = "HHTHTTTHHTHT"
    alike = {"".join(t) for t in itertools.product("HT", repeat=12) if pairs(t) == pairs(original)}
    letters = letters_of([original] * 20_000).shuffled(rc.default_rng(1))
    drawn = Counter(letters.alphabet.decode(letters.codes).split("-")[:-1])
    assert drawn.keys() == alike
    assert stats.chisquare(list(drawn.values())).pvalue > 0.01


def background_of(text, discount_repeats=True):
    options = Options("zoops", "em", (6, 20), discount_repeats)
    return Setting.of(letters_of([text], True), options).background


def test_background_learns_that_g_seldom_follows_c(make):
    text = make.random(1, 40_000)[0].replace("CG", "CA").replace("CG", "CA")
    background = background_of("CG" + text, discount_repeats=False)
    assert background[1] < 0.01
    assert np.exp(np.log(background[2:-1]).mean()) > 0.26


def test_fishers_tail_is_scipys():
    tables = [*itertools.product(range(4), repeat=4), (900, 100, 80, 1900), (480, 520, 510, 490)]
    for a, b, c, d in tables:
        found = core.log_fisher_tail(core.Share(a, a + b), core.Share(c, c + d))
        terms = stats.hypergeom.logpmf(range(a, a + b + 1), a + b + c + d, a + c, a + b)
        assert found == pytest.approx(special.logsumexp(terms) if a else 0, abs=1e-8)


def test_a_sequence_holds_a_motif_if_it_is_likelier_with_a_site(make, simd_target):
    sequences = make.plant(make.random(40, 70), WORD, changes=1)[0] + make.random(60, 45)
    problem = plain_problem(letters_of([*sequences, "ACG"]), "zoops", len(WORD))
    start, matrix = start_at(problem, WORD, trust=0.7)
    uniform = dict.fromkeys("ACGT", 0.25)
    ratios = [np.array(reference.window_ratios(text, matrix, uniform)) for text in sequences]
    holders = sum(each[each > math.exp(2)].sum() > each.size for each in ratios)
    share = problem.count_holders(start)
    assert 40 < holders < 60
    assert (share.holders, share.sequences) == (holders, 100)


def test_a_word_that_the_control_has_too_is_not_enriched(make):
    sequences, _ = make.plant(make.random(40, 60), "GATTCA", within=(0, 30))
    sequences[:25], _ = make.plant(sequences[:25], "CCGTAG", within=(30, 60))
    own, control = (
        plain_problem(letters_of(each), "zoops", 6)
        for each in (sequences, make.plant(make.random(80, 60), "GATTCA")[0])
    )
    best = [own.enriched_words([(3, 0, 3)], 1, other)[0].codes for other in (None, control)]
    assert [DNA.decode(np.array(codes)) for codes in best] == ["GATTCA", "CCGTAG"]


@pytest.mark.parametrize(
    ("other", "cosine"),
    [(WORD, 1), ("GCTGAATC", 1), (WORD + "TTGGCCAT", 0.5**0.5), ("GATTGAGC", (7 - 1 / 3) / 8)],
)
def test_similarity_is_the_cosine_at_the_best_offset_and_strand(other, cosine):
    problem = plain_problem(letters_of(["ACGT"], True), "zoops", 8)
    first, second = (start_at(problem, word)[0] for word in (WORD, other))
    assert problem.similarity(first, [second]) == pytest.approx(cosine)
    assert problem.similarity(second, [first]) == pytest.approx(cosine)


def test_cutting_keeps_every_letter_in_pieces_of_about_one_length(make):
    sequences = [make.random(1, length)[0] for length in (14, 30, 3, 25)]
    pieces = letters_of(sequences).cut(10)
    texts = DNA.decode(pieces.codes).split("N")[:-1]
    assert pieces.lengths.tolist() == list(map(len, texts)) == [14, 10, 10, 10, 3, 9, 8, 8]
    assert "".join(texts) == "".join(sequences)


@pytest.mark.parametrize("repeat", ["A" * 14, "CA" * 9, "GGAT" * 6])
def test_repeats_are_no_surprise_but_their_flanks_are(make, repeat):
    left, right = make.random(2, 2000)
    background = background_of(left + repeat + right)
    assert background[2005 : 1998 + len(repeat)].min() > 0.8
    assert np.median(background) == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_long_copy_is_masked_once_even_with_changes(make, reverse):
    sequences = make.random(8, 400)
    [copy], _ = make.plant(["A" * 200], sequences[0][100:300], changes=6)
    sequences[5] = (
        sequences[5][:50] + (make.reverse(copy) if reverse else copy) + sequences[5][250:]
    )
    letters = letters_of(sequences, True)
    masked = np.flatnonzero(letters.without_copies(20).codes != letters.codes) - 5 * 401
    assert (masked.min(), masked.max(), masked.size) == pytest.approx((50, 249, 200), abs=8)
