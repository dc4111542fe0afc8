// Inversion of a short discrete distribution, whose masses each follow from the one before.
// The running sums are worked out as far as a draw needs, and kept for the next.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace randcore::r_random {

class Inversion {
 public:
  static constexpr int kLongest = 111;

  // The values run from 0 to `last`, and 0 has mass `first`.
  void start(double first, double last) {
    sums_[0] = mass_ = first;
    last_ = static_cast<int>(std::min<double>(last, kLongest));
  }

  // The least value whose running sum reaches u, or -1 if rounding has left them all short.
  // `ratio(k)` is the mass of k over that of k - 1.
  template <class Ratio>
  int find(double u, const Ratio& ratio) {
    for (int k = guided_ ? guide_[static_cast<int>(u * kCells)] : 0; k <= last_; ++k) {
      if (k > known_) {
        mass_ *= ratio(k);
        sums_[k] = sums_[known_++] + mass_;
      }
      if (u <= sums_[k]) return k;
    }
    return -1;
  }

  // Builds a guide table (Chen and Asau 1974), after which most draws take one comparison.
  template <class Ratio>
  void guide(const Ratio& ratio) {
    find(2, ratio);
    int k = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      while (k < last_ && sums_[k] * kCells < cell) ++k;
      guide_[cell] = static_cast<std::uint8_t>(k);
    }
    guided_ = true;
  }

 private:
  static constexpr int kCells = 256;
  double mass_ = 0;
  int known_ = 0;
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
