#include "motifs/comparison.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "jobs/checkpoint.hpp"
#include "motifs/null_scores.hpp"

namespace randcore::motifs {
namespace {

// An alignment is recorded as its offset, plus this on the minus strand.
constexpr std::int16_t kMinusStrand = 4 * kMaxComparedWidth;
constexpr std::int16_t kNoScore = std::numeric_limits<std::int16_t>::min();

// A column's coordinates, in steps. Four probabilities that sum to 1 need only three, and these
// axes are at right angles, so they keep every distance.
std::vector<float> coordinates(std::span<const double> column) {
  // The kernels index their tables by distance, which this bounds.
  const bool valid = std::all_of(column.begin(), column.end(), [](double p) { return p >= 0; });
  if (!valid || std::accumulate(column.begin(), column.end(), 0.0) > 1.001) {
    throw std::invalid_argument("a column to compare does not hold probabilities");
  }
  const auto steps = [](double value) { return static_cast<float>(value * kStepsPerUnit); };
  if (column.size() == 4) {
    return {steps((column[0] + column[3] - (column[1] + column[2])) / 2),
            steps((column[0] - column[3]) / std::numbers::sqrt2),
            steps((column[1] - column[2]) / std::numbers::sqrt2)};
  }
  std::vector<float> result(column.size());
  std::transform(column.begin(), column.end(), result.begin(), steps);
  return result;
}

std::int16_t median_of(const DistanceCounts& counts) {
  const auto total = std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  std::int16_t median = 0;
  for (std::uint64_t seen = counts[0]; 2 * seen < total; seen += counts[++median]) {
  }
  return median;
}

// The largest p-value that has a q-value of at most `limit`, or -1. Counting what passes at the
// current rank, until that stops falling, spares sorting them.
double largest_discovery(std::vector<double> p_values, double limit) {
  const auto tests = static_cast<double>(p_values.size());
  for (std::size_t rank = p_values.size(); rank > 0;) {
    const double largest = limit * static_cast<double>(rank) / tests;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < rank; ++i) {
      p_values[kept] = p_values[i];
      kept += p_values[i] <= largest ? 1 : 0;
    }
    if (kept == rank) return largest;
    rank = kept;
  }
  return -1;
}

// Sorts the best of `tests` matches, and gives them their q-values.
void adjust(std::vector<Similarity>& matches, double tests) {
  std::sort(matches.begin(), matches.end(), [](const Similarity& a, const Similarity& b) {
    return a.p_value != b.p_value ? a.p_value < b.p_value : a.target < b.target;
  });
  double q_value = 1;
  for (std::size_t rank = matches.size(); rank > 0; --rank) {
    q_value = std::min(q_value, matches[rank - 1].p_value * tests / static_cast<double>(rank));
    matches[rank - 1].q_value = q_value;
  }
}

}  // namespace

Database::Database(std::span<const double> probabilities, std::span<const std::int64_t> widths,
                   std::size_t letters)
    : letters_(letters),
      columns_(
          static_cast<std::size_t>(std::accumulate(widths.begin(), widths.end(), std::int64_t{0}))),
      planes_(probabilities.size()),
      targets_(widths.size()) {
  const auto fits = [](std::int64_t w) { return w > 0 && w <= std::int64_t{kMaxComparedWidth}; };
  if (widths.empty() || !std::all_of(widths.begin(), widths.end(), fits) || letters == 0 ||
      columns_ * letters != probabilities.size()) {
    throw std::invalid_argument("the targets' widths do not fit their probabilities");
  }
  std::vector<std::size_t> starts(widths.size());
  std::exclusive_scan(widths.begin(), widths.end(), starts.begin(), std::size_t{0});
  std::iota(targets_.begin(), targets_.end(), 0);
  std::stable_sort(targets_.begin(), targets_.end(),
                   [&](std::int64_t a, std::int64_t b) { return widths[a] < widths[b]; });
  for (std::size_t rank = 0, column = 0; rank < targets_.size(); ++rank) {
    const auto width = static_cast<std::size_t>(widths[targets_[rank]]);
    if (groups_.empty() || groups_.back().width != width)
      groups_.push_back({width, 0, column, rank});
    ++groups_.back().count;
    column += width;
  }
  for (const TargetGroup& group : groups_) {
    for (std::size_t k = 0; k < group.count; ++k) {
      const std::size_t start = starts[targets_[group.first_target + k]];
      for (std::size_t j = 0; j < group.width; ++j) {
        std::size_t at = group.first_column + j * group.count + k;
        for (const float value :
             coordinates(probabilities.subspan((start + j) * letters, letters))) {
          planes_[at] = value;
          at += columns_;
        }
      }
    }
  }
}

std::vector<Similarity> Database::compare(std::span<const double> query, bool both_strands,
                                          double max_q_value,
                                          std::vector<std::int16_t>& scratch) const {
  const std::size_t width = query.size() / letters_;
  if (width == 0 || width > kMaxComparedWidth || (both_strands && letters_ != 4)) {
    throw std::invalid_argument("the query is empty, too wide, or has no second strand");
  }
  // The minus strand sets the query's reverse complement against the targets as they are.
  scratch.resize(std::max(scratch.size(), 2 * width * columns_ + kSlack));
  std::vector<const std::int16_t*> rows(2 * width);
  std::vector<std::int16_t> medians(2 * width);
  std::vector<DistanceCounts> counts(width);
  for (std::size_t i = 0; i < width; ++i) {
    const auto column = coordinates(query.subspan(i * letters_, letters_));
    const auto plus = std::span(scratch).subspan(2 * i * columns_, columns_);
    const auto minus =
        std::span(scratch).subspan((2 * i + 1) * columns_, both_strands ? columns_ : 0);
    counts[i] = simd::dispatch<Comparer>(
        [&](auto comparer) { return comparer.measure(column, planes_, plus, minus); });
    rows[i] = plus.data();
    rows[2 * width - 1 - i] = minus.data();
    medians[i] = medians[2 * width - 1 - i] = median_of(counts[i]);
  }

  std::vector<std::int16_t> scores(targets_.size() + kSlack);
  std::vector<std::int16_t> alignments(scores.size());
  for (const TargetGroup& group : groups_) {
    // The last group's vectors ran over into this one's place.
    std::fill_n(&scores[group.first_target], group.count, kNoScore);
    for (std::size_t first = 0; first < (both_strands ? 2 * width : width); first += width) {
      simd::dispatch<Comparer>([&](auto comparer) {
        comparer.align(group, std::span(rows).subspan(first, width),
                       std::span(medians).subspan(first, width), first == 0 ? 0 : kMinusStrand,
                       &scores[group.first_target], &alignments[group.first_target]);
      });
    }
  }
  scores.resize(targets_.size());
  const int lowest = *std::min_element(scores.begin(), scores.end());

  NullScores null(counts, std::span(medians).first(width), lowest, groups_.front().width,
                  groups_.back().width);
  std::vector<double> p_values(targets_.size());
  for (const TargetGroup& group : groups_) {
    const auto tail = null.tail(group.width);
    for (std::size_t rank = group.first_target; rank < group.first_target + group.count; ++rank) {
      const double chance = std::min(tail[scores[rank] - lowest], 1.0);
      p_values[rank] = both_strands ? chance * (2 - chance) : chance;
    }
  }

  // With no discovery, the best match's q-value depends on all the others.
  const double largest = largest_discovery(p_values, max_q_value);
  std::vector<Similarity> matches;
  for (const TargetGroup& group : groups_) {
    const auto overhang = static_cast<std::int64_t>(group.width) - static_cast<std::int64_t>(width);
    for (std::size_t rank = group.first_target; rank < group.first_target + group.count; ++rank) {
      if (largest >= 0 && p_values[rank] > largest) continue;
      const bool minus = alignments[rank] > kMinusStrand / 2;
      const std::int64_t offset =
          minus ? overhang + kMinusStrand - alignments[rank] : alignments[rank];
      matches.push_back({targets_[rank], offset, minus, p_values[rank], 1});
    }
  }
  adjust(matches, static_cast<double>(targets_.size()));
  if (largest < 0) matches.resize(1);
  jobs::checkpoint(1);
  return matches;
}

}  // namespace randcore::motifs
