// Inversion of a short discrete distribution, whose masses each follow from the one before.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace randcore::r_random {

// Drops the fraction of x, within 2^63 of 0, without the library call that x86 before SSE4 needs.
inline double truncated(double x) { return static_cast<double>(static_cast<std::int64_t>(x)); }

class Inversion {
 public:
  static constexpr int kLongest = 111;

  // The values run from 0 to `last`, and 0 has mass `first`.
  void start(double first, double last) {
    first_ = first;
    last_ = static_cast<int>(std::min<double>(last, kLongest));
  }

  // The least value whose running sum reaches u, or -1 if rounding has left them all short.
  // `ratio(k)` is the mass of k over that of k - 1.
  template <class Ratio>
  int find(double u, const Ratio& ratio) const {
    if (!guided_) return walk(u, ratio);
    int k = guide_[static_cast<int>(u * kCells)];
    while (k <= last_ && u > sums_[k]) ++k;
    return k <= last_ ? k : -1;
  }

  // Builds a guide table (Chen and Asau 1974), after which most draws take one comparison.
  template <class Ratio>
  void guide(const Ratio& ratio) {
    double mass = sums_[0] = first_;
    for (int k = 1; k <= last_; ++k) sums_[k] = sums_[k - 1] + (mass *= ratio(k));
    int k = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      while (k < last_ && sums_[k] * kCells < cell) ++k;
      guide_[cell] = static_cast<std::uint8_t>(k);
    }
    guided_ = true;
  }

 private:
  // Counts the sums below u a block at a time, since a branch after each would often be mistaken.
  template <class Ratio>
  int walk(double u, const Ratio& ratio) const {
    double mass = first_;
    double sum = mass;
    int below = static_cast<int>(u > sum);
    for (int k = 0; k < last_;) {
      for (const int end = std::min(k + 8, last_); k < end;) {
        sum += mass *= ratio(++k);
        below += static_cast<int>(u > sum);
      }
      if (below <= k) break;
    }
    return below <= last_ ? below : -1;
  }

  static constexpr int kCells = 256;
  double first_ = 0;
  int last_ = 0;
  bool guided_ = false;
  std::array<double, kLongest + 1> sums_;
  std::array<std::uint8_t, kCells> guide_;
};

// Remembers a costly function of a count near the mode, once many draws are known to follow.
class NearMode {
 public:
  void enable() { values_.assign(2 * kReach, -1); }

  // `value()` is not negative.
  template <class Value>
  double at(double offset, const Value& value) {
    if (values_.empty() || std::abs(offset) >= kReach) return value();
    double& kept = values_[static_cast<std::size_t>(offset + kReach)];
    return kept < 0 ? kept = value() : kept;
  }

 private:
  static constexpr std::size_t kReach = 128;
  std::vector<double> values_;
};

}  // namespace randcore::r_random
