// A Hampel filter that spares runs too long for chance, on top of the local variances.
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "jobs/pacer.hpp"
#include "segmentation/local_variance.hpp"
#include "segmentation/noise.hpp"
#include "simd/batch.hpp"

namespace randcore::segmentation {
namespace {

// Standard deviations from the running median at which a value is clipped.
constexpr double kClip = 2.5;
constexpr double kRunLevel = 0.01;  // A run is spared if chance gives fewer like it in a series.
constexpr std::size_t kReach = kLongestSpike;  // The running median is of 2 kReach + 1 values.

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
  const std::vector<double> variances = local_variances(blocks, typical);

  std::vector<Spike> spikes;
  std::size_t crowded = 0;  // The first row with no spike in its window so far.
  jobs::Pacer pacer(8);
  auto variance = variances.begin();
  for (const Block& block : blocks) {
    const double precision = 1 / *variance++;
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
