// The noise in a track, and the changes that it does not explain. docs/segmentation.md gives the
// method: weight each value by the local noise, clip spikes, search, and keep the changes that
// stand out from the Allan variance at their own scale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace randcore::segmentation {

// A run of more values than this is never a spike.
constexpr std::size_t kLongestSpike = 4;

// A spike of more standard deviations than this is an outlier.
constexpr double kOutlier = 6;

// Series without missing values, laid end to end, that share one kind of noise.
struct Layout {
  std::span<const std::int64_t> offsets;
  // How many equal values each row stands for. If this is empty, one.
  std::span<const std::int64_t> repeats;

  double size(std::size_t row) const {
    return repeats.empty() ? 1 : static_cast<double>(repeats[row]);
  }
};

// What `LocalNoise::clean` makes of a column of values.
struct Track {
  std::span<const double> values;
  std::span<const double> precisions;
  std::span<const double> spikes;
};

// Whether two neighbours differ by more than rounding. Noise is measured only at such moves, so a
// long run of one value says nothing about the noise elsewhere.
inline bool moves(double from, double to) {
  const double step = to - from;
  return step * step > 1e-28 * from * from;
}

// How many of some increasing `scores` are about as far out as `height`, on its side of 0.
// Neighbours share their median and local variance, so their scores share an error, which the
// margin allows for.
inline double count_beyond(std::span<const double> scores, double height) {
  height *= 0.85;
  return static_cast<double>(height > 0
                                 ? scores.end() - std::ranges::lower_bound(scores, height)
                                 : std::ranges::upper_bound(scores, height) - scores.begin());
}

struct Cleaned {
  double sigma = 1;                    // The typical noise of a value of weight 1.
  std::vector<double> spikes;          // How far out each clipped value was, in increasing order.
  std::vector<std::int64_t> outliers;  // The rows that were clipped from far away.
};

template <simd::Target>
struct LocalNoise {
  // The standard deviation of a value of weight 1, in the median stretch.
  static double typical(const Layout& layout, std::span<const double> values,
                        std::span<const double> weights);

  // Fills `precisions` from the differences between neighbours around each row, and `clipped` with
  // the values, less their spikes. `weights` are relative precisions, and may be empty.
  static Cleaned clean(const Layout& layout, std::span<const double> values,
                       std::span<const double> weights, std::span<double> clipped,
                       std::span<double> precisions);
};

// The rows at which `values` steps, if it has no noise but single spikes, as in a track of copy
// numbers. If any run of equal values is brief enough to be noise, there are none.
std::vector<std::int64_t> clean_steps(const Layout& layout, std::span<const double> values);

struct Tested {
  std::vector<std::int64_t> changes;
  double inflation = 1;  // The variance of a long mean, over that in independent noise.
};

// Returns the `candidates` that stand out in any of `tracks`. Both lists are increasing rows. With
// `relocate`, changes may then move to fit the first track better.
Tested test_changes(const Layout& layout, std::span<const Track> tracks,
                    std::span<const std::int64_t> candidates, double sensitivity, bool relocate);

}  // namespace randcore::segmentation
