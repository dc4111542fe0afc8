// Weighted means of any window of a track, in constant time, or logarithmic if its rows are runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "segmentation/noise.hpp"

namespace randcore::segmentation {

using Times = std::vector<double>;

// Time counts values, so a row takes as long as it has repeats.
class Clock {
 public:
  explicit Clock(const Layout& layout);

  double time(std::int64_t row) const {
    return times_.empty() ? static_cast<double>(row) : times_[row];
  }

  // The row in which `time` falls, and the share of that row that lies before it.
  std::pair<std::int64_t, double> locate(double time) const {
    if (times_.empty()) return {static_cast<std::int64_t>(time), 0};
    const auto bucket = static_cast<std::size_t>(static_cast<std::int64_t>(time) >> shift_);
    const auto first = times_.begin() + buckets_[bucket];
    const auto row = std::upper_bound(first, times_.begin() + buckets_[bucket + 1], time) - 1;
    return {row - times_.begin(), time > *row ? (time - *row) / (row[1] - *row) : 0};
  }

  // The times at which the series start, and at which the last one ends.
  const Times& bounds() const { return bounds_; }

 private:
  Times times_;
  Times bounds_;
  // How many of `times_` come before each multiple of 2^shift_, which narrows the search.
  std::vector<std::uint32_t> buckets_;
  int shift_ = 0;
};

// The difference between the means of two adjacent windows, and the variance that each mean would
// have in independent noise.
struct Contrast {
  double difference;
  double before;
  double after;

  double square() const { return difference * difference / (before + after); }
};

// What each model of a series adds to the log-likelihood of one level, in independent noise.
struct Gains {
  double steps;
  double line;
  double both;  // Of steps, with one slope between them.
};

class Windows {
 public:
  Windows(const Layout& layout, const Clock& clock, const Track& track);

  const Clock& clock() const { return *clock_; }

  // The rows whose value differs from the one before.
  std::span<const std::uint32_t> moved() const { return moved_; }

  Contrast contrast(double start, double middle, double end) const {
    return between(sums_at(start), sums_at(middle), sums_at(end));
  }

  // The same, after taking out the means between `edges`, of which the second is the first after
  // `start`.
  Contrast residual_contrast(double start, double middle, double end,
                             std::span<const double> edges) const;

  // A window's own variance over the local one, if it is higher. Skewed noise is rough where it is
  // high.
  double roughness(double start, double end) const;

  // The row near `middle` that best splits a window, by least squares, as a time.
  double best_split(double start, double middle, double end) const;

  // For the series from `start` to `end`, which steps at `changes`.
  Gains gains(double start, std::span<const double> changes, double end) const;

 private:
  struct Sums {
    double weight;
    double value;
    double roughness;
  };

  Sums sums_at(double time) const {
    const auto [row, share] = clock_->locate(time);
    const Sums& sums = sums_[row];
    if (share == 0) return sums;
    const Sums& next = sums_[row + 1];
    return {sums.weight + share * (next.weight - sums.weight),
            sums.value + share * (next.value - sums.value), 0};
  }

  static Contrast between(const Sums& first, const Sums& second, const Sums& third) {
    if (second.weight <= first.weight || third.weight <= second.weight) return {0, 1, 1};
    const double before = 1 / (second.weight - first.weight);
    const double after = 1 / (third.weight - second.weight);
    return {(third.value - second.value) * after - (second.value - first.value) * before, before,
            after};
  }

  const Clock* clock_;
  std::vector<Sums> sums_;  // Of the rows before each.
  std::vector<std::uint32_t> moved_;
};

}  // namespace randcore::segmentation
