#include "segmentation/summaries.hpp"

#include <algorithm>
#include <vector>

#include "jobs/checkpoint.hpp"
#include "math/log_gamma.hpp"

namespace randcore::segmentation {

void count_letters(std::span<const std::uint8_t> codes, std::span<const double> weights,
                   std::span<const std::int64_t> bounds, std::size_t letters,
                   std::span<double> rows) {
  // Neighbours go to different tallies, so that a run of one letter does not wait on itself.
  constexpr std::size_t kTallies = 4;
  std::vector<std::int64_t> tallies((letters + 1) * kTallies);
  for (std::size_t segment = 0; segment + 1 < bounds.size(); ++segment) {
    std::ranges::fill(tallies, 0);
    const auto end = static_cast<std::size_t>(bounds[segment + 1]);
    for (auto index = static_cast<std::size_t>(bounds[segment]); index < end; ++index) {
      ++tallies[std::min<std::size_t>(codes[index], letters) * kTallies + index % kTallies];
      if (index % (1U << 22U) == 0) jobs::checkpoint();
    }
    const auto row = rows.subspan(segment * (letters + 1), letters + 1);
    row[letters] = 0;
    for (std::size_t letter = 0; letter < letters; ++letter) {
      const std::int64_t* const tally = &tallies[letter * kTallies];
      const auto count = static_cast<double>(tally[0] + tally[1] + tally[2] + tally[3]);
      row[letter] = weights.empty() ? count : 0;
      row[letters] += count;
    }
    if (weights.empty()) continue;
    for (auto index = static_cast<std::size_t>(bounds[segment]); index < end; ++index) {
      if (codes[index] < letters) row[codes[index]] += weights[index];
    }
  }
}

std::vector<std::int64_t> find_jumps(std::span<const double> values,
                                     std::span<const double> weights, double least) {
  std::vector<std::int64_t> places;
  for (std::size_t index = 1; index < values.size(); ++index) {
    const double step = values[index] - values[index - 1];
    const double weight = weights.empty() ? 1 : std::min(weights[index - 1], weights[index]);
    if (step * step * weight > least * least) places.push_back(static_cast<std::int64_t>(index));
  }
  return places;
}

double log_factorials(std::span<const double> counts, std::span<const double> weights) {
  if (weights.empty()) return math::sum_log_factorials(counts);
  double sum = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 1) sum += weights[index] * math::log_gamma(counts[index] + 1);
    if (index % (1U << 20U) == 0) jobs::checkpoint();
  }
  return sum;
}

}  // namespace randcore::segmentation
