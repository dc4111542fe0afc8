#include "motifs/discovery/em.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace randcore::motifs::discovery {
namespace {

constexpr double kPalindromePrior = 0.25;
// Leaving a site out needs enough others for a motif, and changes nothing among very many.
constexpr double kFewestOthers = 6;
constexpr double kMostThatSway = 500;
constexpr float kFaintWeight = 0.01F;
constexpr double kFewestSites = 1.5;  // Fewer are no pattern.

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  return values;
}

void expect_into(const Placement& placement, const ScoreTable& table, double rate,
                 Posterior& posterior) {
  placement.find_hits(table, posterior);
  placement.weigh(rate, posterior);
}

}  // namespace

Candidate candidate_from_word(const Problem& problem, std::span<const std::uint8_t> word,
                              double trust) {
  Candidate candidate;
  candidate.width = static_cast<int>(word.size());
  candidate.rate = problem.model == Model::kOops ? 1 : 0.5;
  for (const std::uint8_t code : word) {
    const double share = code < problem.letters ? trust : 0;
    for (int letter = 0; letter < problem.letters; ++letter) {
      candidate.probabilities.push_back((1 - share) * problem.frequencies[letter] +
                                        (letter == code ? share : 0));
    }
  }
  return candidate;
}

double log_shape_prior(const Problem& problem, int width, bool palindrome) {
  // A motif that is no palindrome explains the sequences equally well from either strand.
  const double symmetry = palindrome ? kPalindromePrior : 2 * (1 - kPalindromePrior);
  const int widths = problem.max_width - problem.min_width + 1;
  const double sum = std::expm1(widths * kLogWidthRatio) / std::expm1(kLogWidthRatio);
  return std::log((problem.both_strands ? symmetry : 1) / sum) +
         (width - problem.min_width) * kLogWidthRatio;
}

void count_hit(const Problem& problem, const Hit& hit, double weight, std::span<double> counts) {
  const auto letters = static_cast<std::size_t>(problem.letters);
  const std::uint8_t* letter = &problem.text().codes[hit.position];
  for (std::size_t column = 0; column < counts.size(); column += letters, ++letter) {
    // Reversing a matrix over ACGT complements it too.
    const std::size_t cell = column + *letter;
    counts[hit.reverse ? counts.size() - 1 - cell : cell] += weight;
  }
}

Candidate fit_counts(const Problem& problem, std::span<const double> counts, bool palindrome) {
  const auto letters = static_cast<std::size_t>(problem.letters);
  Candidate fit{std::vector<double>(counts.size()), static_cast<int>(counts.size() / letters)};
  fit.palindrome = palindrome;
  fit.evidence = log_shape_prior(problem, fit.width, palindrome);
  const std::span<double> all(fit.probabilities);
  for (std::size_t first = 0; first < counts.size(); first += letters) {
    const std::span<double> column = all.subspan(first, letters);
    const std::size_t mirror = counts.size() - letters - first;
    if (!palindrome || first == mirror) {
      fit.evidence += problem.prior.log_marginal(counts.subspan(first, letters), column);
    } else if (first < mirror) {
      std::array<double, 4> tied{};
      for (int letter = 0; letter < 4; ++letter) {
        tied[letter] = counts[first + letter] + counts[mirror + complement(letter)];
      }
      fit.evidence += problem.prior.log_marginal(tied, column);
      std::ranges::reverse_copy(column, &all[mirror]);
    }
  }
  return fit;
}

ScoreTable score_table(const Problem& problem, const Candidate& candidate) {
  return {problem, logarithms(candidate.probabilities)};
}

Posterior expect(const Problem& problem, const Candidate& candidate) {
  Posterior posterior;
  expect_into(Placement(problem, candidate.width), score_table(problem, candidate), candidate.rate,
              posterior);
  return posterior;
}

Posterior expect_left_out(const Problem& problem, const Candidate& candidate) {
  Posterior posterior = expect(problem, candidate);
  if (posterior.sites < kFewestOthers || posterior.sites > kMostThatSway) return posterior;
  std::vector<double> counts(candidate.probabilities.size());
  for (const Hit& hit : posterior.hits) count_hit(problem, hit, hit.weight, counts);
  for (Hit& hit : posterior.hits) {
    if (hit.weight < kFaintWeight) continue;
    jobs::checkpoint();
    std::vector<double> own(counts.size());
    count_hit(problem, hit, 1, own);
    std::vector<double> others = counts;
    count_hit(problem, hit, -hit.weight, others);
    const std::vector<double> logs =
        logarithms(fit_counts(problem, others, candidate.palindrome).probabilities);
    hit.score = problem.surprisal(hit.position, candidate.width) +
                static_cast<float>(std::inner_product(own.begin(), own.end(), logs.begin(), 0.0));
  }
  Placement(problem, candidate.width).weigh(candidate.rate, posterior);
  return posterior;
}

Candidate run_em(const Problem& problem, Candidate candidate, int steps, Posterior& posterior) {
  const Placement placement(problem, candidate.width);
  std::vector<double> counts(candidate.probabilities.size());
  for (int step = 0; step < steps; ++step) {
    const std::vector<double> logs = logarithms(candidate.probabilities);
    expect_into(placement, ScoreTable(problem, logs), candidate.rate, posterior);
    if (posterior.sites < kFewestSites)
      return {.probabilities = candidate.probabilities, .width = candidate.width};
    std::ranges::fill(counts, 0.0);
    for (const Hit& hit : posterior.hits) count_hit(problem, hit, hit.weight, counts);

    Candidate next = fit_counts(problem, counts, candidate.palindrome);
    next.rate = placement.rate_given(posterior.sites);
    next.evidence += posterior.log_likelihood_ratio -
                     std::inner_product(counts.begin(), counts.end(), logs.begin(), 0.0) +
                     placement.log_occam_factor(posterior.sites, candidate.rate);
    const double gain = next.evidence - candidate.evidence;
    candidate = std::move(next);
    if (gain < 0.02 + 1e-4 * std::abs(candidate.evidence)) break;
  }
  return candidate;
}

}  // namespace randcore::motifs::discovery
