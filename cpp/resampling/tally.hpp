// Counts the resamples that are at least as extreme as the data, in each tail and for each row.
//
// It also counts for Westfall and Young's (1993) step-down max-T adjustment, where a row's observed
// score is compared with the most extreme resampled score among itself and all less extreme rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "resampling/tile.hpp"
#include "simd/dispatch.hpp"

namespace randcore::resampling {

// Scores from `low` to `high` tie with a row's observed one. The rows are in order of that score.
struct Ties {
  double low;
  double high;
};

struct TailCounts {
  std::int64_t below;
  std::int64_t above;
  std::int64_t minimum_below;
  std::int64_t maximum_above;
};

// The values' deviations from the first, the squares of those, and how many values lie below the
// ties and among them.
struct Totals {
  double deviations;
  double squares;
  double below;
  double tied;
};

template <simd::Target>
struct Tally {
  // The sums are made in one order on every CPU.
  static Totals totals(std::span<const double> values, Ties ties);

  // Adds the first `lanes` of each row's 32 scores.
  static void add(std::span<const double> scores, std::size_t lanes, std::span<const Ties> ties,
                  std::span<TailCounts> counts);
};

// Tallies `count` resamples, whose scores come 32 at a time from score_next(scores). Unless `kept`
// is empty, it gets all the scores of the first row.
template <class ScoreNext>
void tally(const ScoreNext& score_next, std::size_t count, std::size_t values,
           std::span<const Ties> ties, std::span<TailCounts> counts, std::span<double> kept) {
  std::vector<double> scores(ties.size() * kTile);
  jobs::Pacer pacer;
  for (std::size_t first = 0; first < count; first += kTile) {
    score_next(std::span(scores));
    const std::size_t lanes = std::min(kTile, count - first);
    simd::dispatch<Tally>([&](auto kernel) { kernel.add(scores, lanes, ties, counts); });
    if (!kept.empty()) std::copy_n(scores.begin(), lanes, &kept[first]);
    pacer.passed(values * kTile, lanes);
  }
}

}  // namespace randcore::resampling
