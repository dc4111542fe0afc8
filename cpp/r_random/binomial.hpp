// R's binomial distribution, after Kachitvichyanukul and Schmeiser (1988): inversion below a mean
// of 30, and otherwise BTPE, which rejects from a triangle, two parallelograms and two exponential
// tails. Both draw the rarer outcome. There are fewer than 2^31 - 1 trials.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "r_random/inversion.hpp"
#include "r_random/stream.hpp"

namespace randcore::r_random {

class Binomial {
 public:
  Binomial(double trials, double chance)
      : n_(trials),
        p_(std::min(chance, 1 - chance)),
        flipped_(chance > 0.5),
        inverted_(n_ * p_ < 30) {
    const double q = 1 - p_;
    ratio_ = {p_ / q, p_ / q * (n_ + 1)};
    inverted_ ? inversion_.start(power(q, static_cast<std::int64_t>(n_)), n_) : build_hat();
  }

  static bool random(double trials, double chance) {
    return trials > 0 && chance > 0 && chance < 1;
  }

  void repeat();
  bool fill(Stream& stream, std::span<std::int64_t> out);

  double operator()(Stream& stream) {
    if (!inverted_) return oriented(by_rejection(stream));
    int k = n_ * p_ > 0 ? -1 : 0;
    while (k < 0) {
      // Here the sum must exceed the uniform, which is to reach the next double up.
      const auto above = std::bit_cast<double>(std::bit_cast<std::uint64_t>(stream.uniform()) + 1);
      k = inversion_.find(above, ratio_);
    }
    return oriented(k);
  }

 private:
  // The mass of k over that of k - 1.
  struct Ratio {
    double odds;
    double scaled_odds;  // times (trials + 1)
    double operator()(double k) const { return scaled_odds / k - odds; }
  };

  // The hat: where its triangle ends, the rates of its tails, and the running areas of its parts.
  struct Hat {
    double left, right, height, left_rate, right_rate, triangle, middle, with_left, total;
  };

  static double power(double base, std::int64_t exponent) {
    double product = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) product *= (exponent & 1) != 0 ? base : 1;
    return product;
  }

  // k, or n - k if the rarer outcome is failure.
  [[nodiscard]] double oriented(double k) const {
    return std::abs(static_cast<double>(flipped_) * n_ - k);
  }

  void build_hat();
  Attempt attempt(double u, double v);
  double by_rejection(Stream& stream);
  bool accepts(double k, double v);

  double n_;
  double p_;
  bool flipped_;
  bool inverted_;
  double mode_ = 0;
  Ratio ratio_;
  Hat hat_;
  NearMode masses_;
  Inversion inversion_;
};

}  // namespace randcore::r_random
