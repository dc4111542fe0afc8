// Expectation-maximisation for a motif (Lawrence and Reilly 1990; Bailey and Elkan 1994), and the
// evidence by which motifs of any width are compared.
//
// The evidence is a lower bound on the log Bayes factor of "some motif" against "background alone",
// with the motif's probabilities, rate, width and symmetry integrated out: the variational bound at
// the current posterior of the sites (Cheeseman and Stutz 1996). A step takes time in proportion to
// the letters times the width.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "motifs/discovery/posterior.hpp"
#include "motifs/discovery/problem.hpp"

namespace randcore::motifs::discovery {

constexpr double kNoEvidence = -std::numeric_limits<double>::infinity();

struct Candidate {
  std::vector<double> probabilities;  // Column by column.
  int width = 0;
  double rate = 0.5;
  bool palindrome = false;  // Each column is tied to the complement of its mirror image.
  double evidence = kNoEvidence;
};

// A first guess that gives the share `trust` to the letters of `word` and the rest to the
// background, which alone has the columns of missing codes.
Candidate candidate_from_word(const Problem& problem, std::span<const std::uint8_t> word,
                              double trust);

// The log prior of one more column: known motifs grow rarer as they grow wider.
constexpr double kLogWidthRatio = -0.3;

// The log prior probability of a motif's width and symmetry.
double log_shape_prior(const Problem& problem, int width, bool palindrome);

// Adds a hit's letters, times `weight`, to the counts of the motif's columns.
void count_hit(const Problem& problem, const Hit& hit, double weight, std::span<double> counts);

// The best motif for these counts. Its evidence is their log marginal probability.
Candidate fit_counts(const Problem& problem, std::span<const double> counts, bool palindrome);

ScoreTable score_table(const Problem& problem, const Candidate& candidate);

Posterior expect(const Problem& problem, const Candidate& candidate);

// The same, but each likely site is scored by the motif of the other sites. A chance match would
// otherwise vouch for itself, by adding its own rare letters to the motif.
Posterior expect_left_out(const Problem& problem, const Candidate& candidate);

// Runs at most `steps` steps, and leaves the last one's sites in `posterior`.
Candidate run_em(const Problem& problem, Candidate candidate, int steps, Posterior& posterior);

}  // namespace randcore::motifs::discovery
