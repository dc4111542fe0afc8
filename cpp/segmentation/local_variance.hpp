// The variance around each row, from successive differences: von Neumann's estimator, trimmed, in
// blocks of a fixed number of moves. It takes linear time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "jobs/pacer.hpp"
#include "segmentation/noise.hpp"
#include "simd/batch.hpp"

namespace randcore::segmentation {
inline namespace RANDCORE_TARGET {

using Vector = simd::Batch<double>;

constexpr std::size_t kBlock = 32;  // The moves behind one local variance.
constexpr double kTrim = 3.5;  // A difference of more standard deviations than this is no noise.
constexpr double kShrink =
    3;  // A local variance must differ by this many standard errors to count.

// A stretch of rows with about kBlock moves.
struct Block {
  std::size_t begin;
  std::size_t end;
  std::size_t series;
  double count;     // Of moves.
  double variance;  // Half their mean square.
  double density;   // Moves for each value.
};

// Up to two blocks' worth of squares, followed by zeros.
using Squares = std::array<double, 2 * kBlock>;

// The variance behind the first `count` squares, trimmed by their lower median: the largest that
// has at most half of the others below it. The median of a standard normal's square is 0.455.
inline double trimmed_variance(const Squares& squares, std::size_t count) {
  const Vector zero(0.0);
  const Vector half(0.5 * static_cast<double>(count - 1));
  Vector medians = zero;
  for (std::size_t first = 0; first < count; first += kBlock) {
    std::array<Vector, kBlock / Vector::size> below;
    below.fill(zero);
    const auto these = [&](std::size_t k) {
      return Vector::load_unaligned(&squares[first + k * Vector::size]);
    };
    for (std::size_t other = 0; other < count; ++other) {
      for (std::size_t k = 0; k < below.size(); ++k)
        below[k] = xsimd::incr_if(below[k], Vector(squares[other]) < these(k));
    }
    for (std::size_t k = 0; k < below.size(); ++k)
      medians = xsimd::max(medians, xsimd::select(below[k] <= half, these(k), zero));
  }
  const double limit = kTrim * kTrim / 0.455 * xsimd::reduce_max(medians);
  std::size_t kept = count;
  std::array<double, 8> sums{};  // As many on every target, so that all round alike.
  for (std::size_t first = 0; first < count; first += sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) {
      sums[k] += squares[first + k] > limit ? 0 : squares[first + k];
      kept -= squares[first + k] > limit ? 1 : 0;
    }
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(kept);
}

// Of several waits the longest counts as the next longest, so that one empty stretch is not taken
// for calm.
inline double density(std::span<const double> waits) {
  double sum = 0;
  double longest = 0;
  double next = 0;
  for (const double wait : waits) {
    sum += wait;
    next = std::max(next, std::min(wait, longest));
    longest = std::max(longest, wait);
  }
  return static_cast<double>(waits.size()) /
         (waits.size() > kLongestSpike ? sum - longest + next : sum);
}

inline void add_blocks(const Layout& layout, std::size_t series, std::span<const double> values,
                       std::span<const double> weights, std::vector<Block>& blocks) {
  const auto end = static_cast<std::size_t>(layout.offsets[series + 1]);
  const auto square = [&](std::size_t row) {
    const double step = values[row] - values[row - 1];
    return step * step *
           (weights.empty() ? 0.5 : weights[row] / (1 + weights[row] / weights[row - 1]));
  };
  jobs::Pacer pacer(16);
  std::array<double, 2 * kBlock> waits{};
  for (auto begin = static_cast<std::size_t>(layout.offsets[series]); begin < end;) {
    Squares squares{};
    std::size_t count = 0;
    std::size_t row = begin + 1;
    const bool dense = layout.repeats.empty() && row + 2 * kBlock <= end;
    for (std::size_t k = 0; dense && k < kBlock; ++k) {
      squares[k] = square(row + k);
      count += moves(values[row + k - 1], values[row + k]) ? 1 : 0;
    }
    if (count == kBlock) {
      blocks.push_back(
          {begin, begin + kBlock, series, kBlock, trimmed_variance(squares, kBlock), 1});
    } else {
      // A block takes the rest of the series, unless that has enough moves for another.
      std::size_t last = end;
      count = 0;
      for (double wait = 0; row < end && count < 2 * kBlock; ++row) {
        const bool moved = moves(values[row - 1], values[row]);
        waits[count] = wait += layout.size(row - 1);
        squares[count] = square(row);
        last = count == kBlock - 1 ? row : last;
        wait = moved ? 0 : wait;
        count += moved ? 1 : 0;
      }
      last = count == 2 * kBlock ? last : end;
      count = count == 2 * kBlock ? kBlock : count;
      std::fill(squares.begin() + static_cast<std::ptrdiff_t>(count), squares.end(), 0);
      blocks.push_back({begin, last, series, static_cast<double>(count),
                        count > 0 ? trimmed_variance(squares, count) : 0,
                        count > 0 ? density({waits.data(), count}) : 1});
    }
    pacer.passed(blocks.back().end - begin);
    begin = blocks.back().end;
  }
}

// Averages each block with its neighbours in the series.
inline std::vector<Block> smoothed(const std::vector<Block>& blocks) {
  std::vector<Block> result = blocks;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const Block& block = blocks[index];
    Block& mean = result[index];
    mean.variance *= block.count;
    mean.density *= block.count;
    for (const std::size_t other : {index - 1, index + 1}) {
      if (other >= blocks.size() || blocks[other].series != block.series) continue;
      const double count = blocks[other].count / 2;
      mean.variance += count * blocks[other].variance;
      mean.density += count * blocks[other].density;
      mean.count += count;
    }
    if (block.count == 0) continue;
    mean.variance /= mean.count;
    mean.density /= mean.count;
  }
  return result;
}

inline std::vector<Block> measure_blocks(const Layout& layout, std::span<const double> values,
                                         std::span<const double> weights) {
  std::vector<Block> blocks;
  blocks.reserve(values.size() / kBlock + layout.offsets.size());
  for (std::size_t series = 0; series + 1 < layout.offsets.size(); ++series)
    add_blocks(layout, series, values, weights, blocks);
  return smoothed(blocks);
}

// The median variance of a value. If nothing moves, any that is well above rounding error will do.
inline double typical_variance(const std::vector<Block>& blocks, std::span<const double> values) {
  std::vector<double> variances;
  for (const Block& block : blocks) {
    if (block.count > 0) variances.push_back(block.variance * block.density);
  }
  if (variances.empty()) return values.empty() ? 1 : std::max(1.0, 1e-12 * values[0] * values[0]);
  const auto middle = variances.begin() + std::ssize(variances) / 2;
  std::ranges::nth_element(variances, middle);
  return *middle;
}

// Moves a block's variance towards the typical one, unless it differs by several standard errors.
inline double shrunk_variance(const Block& block, double typical) {
  if (block.count == 0) return typical;
  const double distance = std::log(block.variance * block.density / typical);
  // Skewed noise is calm where it happens to be low, so a lower variance needs twice the proof.
  const double errors = distance < 0 ? 2 * kShrink : kShrink;
  const double doubt = errors * errors * 3 / block.count;  // 3 / n is the variance of `distance`.
  return typical * std::exp(distance * distance * distance / (distance * distance + doubt));
}

// Where the noise jumps, a block holds values from both sides, and its variance would overweight
// the noisy ones. So each takes the greatest of its own and its neighbours' in the series.
inline std::vector<double> local_variances(const std::vector<Block>& blocks, double typical) {
  std::vector<double> variances(blocks.size());
  double previous = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const double own = variances[index] = shrunk_variance(blocks[index], typical);
    if (index > 0 && blocks[index - 1].series == blocks[index].series) {
      variances[index - 1] = std::max(variances[index - 1], own);
      variances[index] = std::max(own, previous);
    }
    previous = own;
  }
  return variances;
}

}  // namespace RANDCORE_TARGET
}  // namespace randcore::segmentation
