#include "motifs/discovery/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace randcore::motifs::discovery {
namespace {

constexpr float kTellingScore = 2;  // A window with a lower log ratio is left out of the average.

double log_choose(double all, double some) {
  return log_gamma(all + 1) - log_gamma(some + 1) - log_gamma(all - some + 1);
}

// The log probability of a two-by-two table with these margins, and of those with a larger `a`.
// The terms fall from the first one on if a * d >= b * c.
double log_upper_tail(double a, double b, double c, double d) {
  const double first =
      log_choose(a + b, a) + log_choose(c + d, c) - log_choose(a + b + c + d, a + c);
  double sum = 1;
  for (double term = 1; term > 1e-16 * sum; ++a, --b, --c, ++d) {
    term *= b * c / ((a + 1) * (d + 1));
    sum += term;
  }
  return first + std::log(sum);
}

}  // namespace

Share count_holders(const Problem& problem, const Candidate& motif) {
  Posterior windows;
  scan_sequences(problem, score_table(problem, motif), kTellingScore, windows.hits, windows.ends);
  Share share;
  for (std::size_t sequence = 0; sequence < problem.sequences.size(); ++sequence) {
    const double places = problem.places(sequence, motif.width);
    double sum = 0;
    for (const Hit& hit : windows.hits_of(sequence)) sum += std::exp(hit.score);
    share.places += places;
    if (places > 0) ++share.sequences;
    if (sum > places) ++share.holders;
  }
  return share;
}

double log_fisher_tail(Share first, Share second) {
  const auto a = static_cast<double>(first.holders);
  const auto c = static_cast<double>(second.holders);
  const auto d = static_cast<double>(second.sequences) - c;
  const double alike = second.places > 0 ? std::round((c + d) * first.places / second.places) : 0;
  const double b = std::max(static_cast<double>(first.sequences), alike) - a;
  if (a == 0 || d == 0) return 0;
  if (a * d >= b * c) return std::min(0.0, log_upper_tail(a, b, c, d));
  return std::log1p(-std::exp(log_upper_tail(b + 1, a - 1, d - 1, c + 1)));
}

}  // namespace randcore::motifs::discovery
