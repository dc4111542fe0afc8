#include "motifs/tally.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace randcore::motifs {

Tally::Tally(const Scanner& scanner) : scanner_(&scanner), levels_(scanner.motifs().size()) {}

void Tally::add(std::span<const Match> matches) {
  for (const Match match : matches) {
    auto& counts = levels_.at(match.motif());
    if (counts.empty()) counts.resize(scanner_->motifs()[match.motif()].tail.size());
    counts.at(match.penalty) += 1;
  }
}

std::vector<std::int64_t> Tally::finish(std::span<const double> tests) {
  if (tests.size() != levels_.size()) throw std::invalid_argument("each motif needs its tests");
  std::vector<std::int64_t> totals;
  for (std::size_t motif = 0; motif < levels_.size(); ++motif) {
    auto& levels = levels_[motif];
    const auto& p_values = scanner_->motifs()[motif].tail;
    double rank = std::accumulate(levels.begin(), levels.end(), 0.0);
    totals.push_back(static_cast<std::int64_t>(rank));
    double q_value = 1;
    for (std::size_t penalty = levels.size(); penalty-- > 0;) {
      if (levels[penalty] > 0) q_value = std::min(q_value, p_values[penalty] * tests[motif] / rank);
      rank -= levels[penalty];
      levels[penalty] = q_value;
    }
  }
  return totals;
}

std::vector<Hit> Tally::hits(std::span<const Match> matches, std::int64_t origin,
                             std::span<const std::int64_t> bounds) const {
  if (bounds.size() < 2) throw std::invalid_argument("hits need a sequence");
  std::vector<Hit> hits;
  hits.reserve(matches.size());
  auto end = bounds.begin() + 1;  // Of the sequence that holds the current match.
  for (const Match match : matches) {
    const double q_value = levels_.at(match.motif()).at(match.penalty);
    const Scanner::Motif& motif = scanner_->motifs()[match.motif()];
    const std::int64_t position = origin + match.position;
    if (position >= *end) end = std::upper_bound(end, bounds.end() - 1, position);
    const std::int64_t start = position - *(end - 1);
    hits.push_back({.motif = match.motif(),
                    .sequence = static_cast<std::size_t>(end - 1 - bounds.begin()),
                    .start = start,
                    .end = start + static_cast<std::int64_t>(motif.width),
                    .minus_strand = match.pattern % 2 == 1,
                    .score = motif.best_score - match.penalty,
                    .p_value = motif.tail[match.penalty],
                    .q_value = q_value});
  }
  return hits;
}

}  // namespace randcore::motifs
