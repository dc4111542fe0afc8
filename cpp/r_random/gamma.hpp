// R's gamma distribution, by two algorithms of Ahrens and Dieter: GS (1974) for a shape below 1,
// and otherwise GD (1982), which squares a shifted normal and seldom has to reject it.
#pragma once

#include <cmath>

#include "r_random/stream.hpp"

namespace randcore::r_random {

class Gamma {
 public:
  Gamma(double shape, double scale)
      : shape_(random(shape, scale) ? shape : 0),
        scale_(scale),
        root_(std::sqrt(std::max(shape - 0.5, 0.0))) {}

  static bool random(double shape, double scale) { return shape > 0 && scale > 0; }

  double operator()(Stream& stream) const {
    if (shape_ < 1) return shape_ == 0 ? 0 : below_one(stream);
    const double t = stream.normal();
    const double x = root_ + 0.5 * t;
    // A positive normal is taken at once, and passes this test with any uniform in [0, 1).
    const double u = stream.uniform_if(t < 0);
    if ((5.656854 - root_ * 12) * u > t * t * t) return past_squeeze(stream, t, u);
    return scale_ * (x * x);
  }

  bool fill(Stream& stream, std::span<double> out) const;

 private:
  [[nodiscard]] Attempt attempt_below_one(double u, double threshold) const;
  double below_one(Stream& stream) const;
  double past_squeeze(Stream& stream, double t, double u) const;
  [[nodiscard]] double log_quotient(double t) const;

  double shape_;
  double scale_;
  double root_;  // of shape - 1/2
};

}  // namespace randcore::r_random
