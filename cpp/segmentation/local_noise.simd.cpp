// Local variances from successive differences (von Neumann's estimator, trimmed), and a Hampel
// filter that spares runs too long for chance. Both take linear time.
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>

#include "jobs/pacer.hpp"
#include "segmentation/noise.hpp"
#include "simd/batch.hpp"

namespace randcore::segmentation {
namespace {

using Vector = simd::Batch<double>;

constexpr std::size_t kBlock = 32;  // The moves behind one local variance.
constexpr double kTrim = 3.5;  // A difference of more standard deviations than this is no noise.
constexpr double kShrink =
    3;  // A local variance must differ by this many standard errors to count.
// Standard deviations from the running median at which a value is clipped.
constexpr double kClip = 2.5;
constexpr double kRunLevel = 0.01;  // A run is spared if chance gives fewer like it in a series.
constexpr std::size_t kReach = kLongestSpike;  // The running median is of 2 kReach + 1 values.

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
double trimmed_variance(const Squares& squares, std::size_t count) {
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
double density(std::span<const double> waits) {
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

void add_blocks(const Layout& layout, std::size_t series, std::span<const double> values,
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
std::vector<Block> smoothed(const std::vector<Block>& blocks) {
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

std::vector<Block> measure_blocks(const Layout& layout, std::span<const double> values,
                                  std::span<const double> weights) {
  std::vector<Block> blocks;
  blocks.reserve(values.size() / kBlock + layout.offsets.size());
  for (std::size_t series = 0; series + 1 < layout.offsets.size(); ++series)
    add_blocks(layout, series, values, weights, blocks);
  return smoothed(blocks);
}

// The median variance of a value. If nothing moves, any that is well above rounding error will do.
double typical_variance(const std::vector<Block>& blocks, std::span<const double> values) {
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
double shrunk_variance(const Block& block, double typical) {
  if (block.count == 0) return typical;
  const double distance = std::log(block.variance * block.density / typical);
  // Skewed noise is calm where it happens to be low, so a lower variance needs twice the proof.
  const double errors = distance < 0 ? 2 * kShrink : kShrink;
  const double doubt = errors * errors * 3 / block.count;  // 3 / n is the variance of `distance`.
  return typical * std::exp(distance * distance * distance / (distance * distance + doubt));
}

template <class Value>
XSIMD_INLINE void sort_three(Value& low, Value& middle, Value& high) {
  const Value least = xsimd::min(low, middle);
  const Value most = xsimd::max(low, middle);
  low = xsimd::min(least, high);
  middle = xsimd::max(least, xsimd::min(most, high));
  high = xsimd::max(most, high);
}

// In a square with sorted rows and columns, the median is that of the rising diagonal.
template <class Load>
XSIMD_INLINE auto median_of_nine(Load load) {
  std::array x{load(0), load(1), load(2), load(3), load(4), load(5), load(6), load(7), load(8)};
  for (std::size_t row = 0; row < 9; row += 3) sort_three(x[row], x[row + 1], x[row + 2]);
  for (std::size_t column = 0; column < 3; ++column)
    sort_three(x[column], x[column + 3], x[column + 6]);
  sort_three(x[2], x[4], x[6]);
  return x[4];
}

// The ends take the median of the nearest nine. A shorter series is left as it is.
void running_median(std::span<const double> values, std::span<double> medians) {
  const std::size_t size = values.size();
  if (size <= 2 * kReach) {
    std::ranges::copy(values, medians.begin());
    return;
  }
  std::size_t first = 0;
  for (; first + 2 * kReach + Vector::size <= size; first += Vector::size) {
    median_of_nine([&](std::size_t k) {
      return Vector::load_unaligned(&values[first + k]);
    }).store_unaligned(&medians[first + kReach]);
  }
  for (; first + 2 * kReach < size; ++first) {
    medians[first + kReach] = median_of_nine([&](std::size_t k) { return values[first + k]; });
  }
  std::ranges::fill(medians.first(kReach), medians[kReach]);
  std::ranges::fill(medians.last(kReach), medians[size - kReach - 1]);
}

// A value beyond kClip.
struct Spike {
  std::size_t row;
  std::size_t series;
  double score;  // Its signed distance from the median, in standard deviations.
  bool spared = false;
};

// Spares each run of k neighbours, all beyond some height, for which n p^k is small, where p is the
// share of the other values that reach that height.
void spare_runs(const Layout& layout, std::span<const double> scores, std::vector<Spike>& spikes) {
  const auto rows = static_cast<double>(layout.offsets.back());
  for (auto first = spikes.begin(); first != spikes.end(); ++first) {
    const auto length =
        static_cast<double>(layout.offsets[first->series + 1] - layout.offsets[first->series]);
    double height = first->score;
    for (auto last = first + 1; last != spikes.end() && last - first < std::ptrdiff_t{kReach};
         ++last) {
      if (last->row != last[-1].row + 1 || last->series != first->series ||
          last->score * height < 0)
        break;
      height = std::abs(last->score) < std::abs(height) ? last->score : height;
      const auto run = static_cast<double>(last - first + 1);
      const double share = (count_beyond(scores, height) - run + 0.5) / rows;
      if (length * std::pow(share, run) > kRunLevel) continue;
      std::for_each(first, last + 1, [](Spike& spike) { spike.spared = true; });
    }
  }
}

}  // namespace

template <simd::Target kTarget>
Cleaned LocalNoise<kTarget>::clean(const Layout& layout, std::span<const double> values,
                                   std::span<const double> weights, std::span<double> clipped,
                                   std::span<double> precisions) {
  for (std::size_t series = 0; series + 1 < layout.offsets.size(); ++series) {
    const auto begin = static_cast<std::size_t>(layout.offsets[series]);
    const auto size = static_cast<std::size_t>(layout.offsets[series + 1]) - begin;
    running_median(values.subspan(begin, size), clipped.subspan(begin, size));
    // A median of noisy neighbours is noisy too, so no value is judged as far more precise than
    // they are.
    if (!weights.empty())
      running_median(weights.subspan(begin, size), precisions.subspan(begin, size));
  }
  const std::vector<Block> blocks = measure_blocks(layout, values, weights);
  const double typical = typical_variance(blocks, values);

  std::vector<Spike> spikes;
  std::size_t crowded = 0;  // The first row with no spike in its window so far.
  jobs::Pacer pacer(8);
  for (const Block& block : blocks) {
    const double precision = 1 / shrunk_variance(block, typical);
    // In sparse data a spike must stand out from the moves, and not just from the zeros.
    const double sharpness = precision * block.density;
    const auto first = static_cast<std::size_t>(layout.offsets[block.series]);
    const auto last = static_cast<std::size_t>(layout.offsets[block.series + 1]);
    for (std::size_t row = block.begin; row < block.end; ++row) {
      if (row >= crowded && row + Vector::size <= block.end && layout.repeats.empty()) {
        const Vector these = Vector::load_unaligned(&values[row]);
        const Vector shares = weights.empty() ? Vector(1.0) : Vector::load_unaligned(&weights[row]);
        const Vector distances = these - Vector::load_unaligned(&clipped[row]);
        if (xsimd::none(distances * distances * sharpness * shares > kClip * kClip)) {
          these.store_unaligned(&clipped[row]);
          (precision * shares).store_unaligned(&precisions[row]);
          row += Vector::size - 1;
          continue;
        }
      }
      const double weight = weights.empty() ? 1 : weights[row];
      const double judged = weights.empty() ? 1 : std::min(weight, 2 * precisions[row]);
      double median = clipped[row];
      // Spikes that crowd a window would carry its median, so those behind count as clipped.
      if (row < crowded && row >= first + kReach && row + kReach < last) {
        median = median_of_nine([&](std::size_t k) {
          return k < kReach ? clipped[row - kReach + k] : values[row - kReach + k];
        });
      }
      const double distance = values[row] - median;
      clipped[row] = values[row];
      precisions[row] = precision * weight * layout.size(row);
      if (distance * distance * sharpness * judged > kClip * kClip &&
          layout.size(row) <= kLongestSpike) {
        const double score = distance * std::sqrt(sharpness * judged);
        spikes.push_back({row, block.series, score});
        clipped[row] = median + distance * kClip / std::abs(score);
        crowded = row + kReach + 1;
      }
    }
    pacer.passed(block.end - block.begin);
  }

  std::vector<double> scores(spikes.size());
  std::ranges::transform(spikes, scores.begin(), &Spike::score);
  std::ranges::sort(scores);
  spare_runs(layout, scores, spikes);
  std::vector<double> spared;
  Cleaned cleaned{.sigma = std::sqrt(typical), .spikes = {}, .outliers = {}};
  for (const Spike& spike : spikes) {
    if (spike.spared) {
      clipped[spike.row] = values[spike.row];
      spared.push_back(spike.score);
    } else if (std::abs(spike.score) > kOutlier)
      cleaned.outliers.push_back(static_cast<std::int64_t>(spike.row));
  }
  std::ranges::sort(spared);
  std::ranges::set_difference(scores, spared, std::back_inserter(cleaned.spikes));
  return cleaned;
}

template <simd::Target kTarget>
double LocalNoise<kTarget>::typical(const Layout& layout, std::span<const double> values,
                                    std::span<const double> weights) {
  return std::sqrt(typical_variance(measure_blocks(layout, values, weights), values));
}

template struct LocalNoise<simd::kTarget>;

}  // namespace randcore::segmentation
